//! Model-labelled sentences, kept on disk in a form that can be read in any order.
//!
//! A sentence's record has a line per word: form, UPOS, XPOS, FEATS, head, label and entity tag, with tabs between.
//! Memory holds only the counts, and where each record starts.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use deprs_document::spelling::{hash, key};
use deprs_document::{Batch, Error, Result};

use super::counts::Counts;
use super::example::{Cells, Census, Example, Numbering};

/// Model-labelled training data.
pub struct Silver {
    file: File,
    /// Where each record starts, and where the last ends.
    starts: Vec<u64>,
    pub(crate) counts: Counts,
    pub(crate) fingerprint: u64,
    census: Census,
}

impl Silver {
    /// Starts an empty store in a new file at `path`, which the caller removes afterwards.
    pub fn new(path: &Path) -> Result<Self> {
        let file = File::options().read(true).write(true).create_new(true).open(path)?;
        Ok(Self {
            file,
            starts: vec![0],
            counts: Counts::default(),
            fingerprint: 0,
            census: Census::default(),
        })
    }

    /// Adds the sentences of `batch`.
    pub fn add(&mut self, batch: &Batch) -> Result<()> {
        let (mut records, end) = (String::new(), self.starts[self.starts.len() - 1]);
        for words in self.census.admit(batch, 0..batch.sentences().len())? {
            let start = records.len();
            for word in words {
                let Cells { form, tags: [upos, xpos, feats], head, label, entity } = Cells::of(batch, word);
                let head = head.map_or(-1, i64::from);
                write!(records, "{form}\t{upos}\t{xpos}\t{feats}\t{head}\t{label}").expect("a string");
                records.extend([if entity.is_empty() { "" } else { "\t" }, entity, "\n"]);
            }
            self.fingerprint = key([self.fingerprint, hash(&records[start..])]);
            self.starts.push(end + records.len() as u64);
        }
        self.counts.add(batch);
        self.counts.forget_rare_forms();
        self.file.seek(SeekFrom::Start(end))?;
        Ok(self.file.write_all(records.as_bytes())?)
    }

    /// Facts about the sentences so far.
    pub fn census(&self) -> &Census {
        &self.census
    }

    pub(crate) fn example(&mut self, sentence: usize, numbering: &Numbering) -> Result<Example> {
        let Some(&[start, end]) = self.starts.get(sentence..sentence + 2) else {
            return Err(Error::Argument("a minibatch must name sentences of the training data".into()));
        };
        let mut record = vec![0; (end - start) as usize];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut record)?;
        let record = String::from_utf8_lossy(&record);
        let mut words = Vec::new();
        for line in record.split_terminator('\n') {
            let mut cells = line.split('\t');
            let [form, upos, xpos, feats, head, label, entity] =
                std::array::from_fn(|_| cells.next().unwrap_or(""));
            words.push(Cells { form, tags: [upos, xpos, feats], head: head.parse().ok(), label, entity });
        }
        Ok(numbering.example(&words))
    }
}
