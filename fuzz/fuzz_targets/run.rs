//! What the targets share: a whole run over bytes in memory.

use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use deprs_batch::io::{Format, Location, Opener, ReadAt, TableColumns, Target};
use deprs_batch::options::{ReadOptions, WriteOptions};
use deprs_batch::run::{Input, Job, Models, Output, Rows};
use deprs_document::{Result, Workers};
use deprs_model::ParseOptions;

#[derive(Clone, Default)]
struct Memory(Arc<Mutex<Vec<u8>>>);

impl Opener for Memory {
    fn stream(&self) -> std::io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(Cursor::new(self.0.lock().unwrap().clone())))
    }

    fn wait(&self) -> std::io::Result<()> {
        Ok(())
    }

    fn random_access(&self) -> std::io::Result<Option<Arc<dyn ReadAt>>> {
        Ok(None)
    }
}

impl Write for Memory {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Target for Memory {
    fn commit(self: Box<Self>, _: Option<&Path>) -> std::io::Result<()> {
        Ok(())
    }
}

/// CoNLL-U, and the number of words that went into it.
pub fn parsed(
    models: &Models,
    bytes: &[u8],
    format: Format,
    read: ReadOptions,
    parse: ParseOptions,
) -> Result<(String, usize)> {
    let input = Input::new(Location::Other(Arc::new(Memory(Arc::new(bytes.to_vec().into())))), format);
    let (job, written) =
        (Job::new(models, read, parse, WriteOptions::default(), Rows::Words), Memory::default());
    let output = Output::File(Box::new(written.clone()), "output".into());
    let stats = job.write(
        &[input],
        output,
        (Format::Conllu, None),
        &TableColumns::default(),
        Workers::ALONE,
        &mut |_| Ok(()),
    )?;
    let conllu = written.0.lock().unwrap().clone();
    Ok((String::from_utf8(conllu).unwrap(), stats.words))
}
