//! The readers of plain text, markup and tables, through the whole stream. Their output must read as trees.
#![no_main]

use std::sync::LazyLock;

use deprs_core::format::{Chunks, Format, Numbering, ReadOptions, TextReader, read_treebank};
use deprs_core::kernel::Backend;
use deprs_core::parallel::Next;
use deprs_core::segment::{Markup, TextOptions};
use deprs_core::stream::{Cutter, Input, Output, Plan};
use deprs_core::{Error, Model, NEVER, Parser, Result, Tuning};

const FORMATS: [Format; 6] =
    [Format::Text, Format::Lines, Format::Tokens, Format::Jsonl, Format::Csv, Format::Tsv];
const MARKUPS: [Option<Markup>; 3] = [None, Some(Markup::Html), Some(Markup::Markdown)];

static PARSER: LazyLock<Parser> = LazyLock::new(|| {
    let model = Model::from_bytes(include_bytes!("../../tests/fixtures/format-1/context.deprs")).unwrap();
    Parser::new(model, Tuning { backend: Backend::best(), int8: true, caches: true }).unwrap()
});

fn chunks(bytes: &[u8], format: Format) -> Chunks<&[u8]> {
    Chunks::new(TextReader::new(bytes, "utf-8").unwrap(), format)
}

/// CoNLL-U, and the number of words that went into it.
fn parsed(bytes: &[u8], format: Format, markup: Option<Markup>) -> Result<(Vec<u8>, usize)> {
    let plan = Plan { column: "text".into(), ..Plan::default() };
    let input = Input { text: TextOptions { markup, ..TextOptions::default() }, ..Input::default() };
    let mut cutter = Cutter::of_text(input, chunks(bytes, format));
    let (mut written, mut words) = (Vec::new(), 0);
    while let Next::Job { job, .. } = cutter.cut::<()>()? {
        let piece = plan.work(Some(&*PARSER), &job, NEVER)?;
        let Output::Text(conllu) = piece.output else { panic!("the plan asks for CoNLL-U") };
        conllu.write(Numbering::default(), &mut written)?;
        words += piece.counts.words;
    }
    Ok((written, words))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let format = FORMATS[bytes.len() % FORMATS.len()];
    match parsed(bytes, format, MARKUPS[bytes.len() / FORMATS.len() % MARKUPS.len()]) {
        Ok((written, words)) => {
            let strictly = ReadOptions { trees: true, skip_errors: false };
            let batches = chunks(&written, Format::Conllu)
                .map(|chunk| read_treebank(&chunk.unwrap(), Format::Conllu, strictly).unwrap().0);
            assert_eq!(batches.map(|batch| batch.words()).sum::<usize>(), words);
        }
        // A missing column is on no line.
        Err(error) => {
            assert!(matches!(error, Error::Input { line, .. } if line.is_some() || format.is_table()))
        }
    }
});
