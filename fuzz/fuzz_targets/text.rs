//! The readers of plain text, markup and tables, through a whole run. Their output must read as trees.
#![no_main]

mod run;

use std::sync::LazyLock;

use deprs_batch::io::{Format, Layout, read_treebank};
use deprs_batch::options::ReadOptions;
use deprs_batch::run::Models;
use deprs_document::Error;
use deprs_kernel::Backend;
use deprs_model::segment::Markup;
use deprs_model::{Model, ParseOptions, Parser, Tuning};

const FORMATS: [Format; 7] =
    [Format::Text, Format::Lines, Format::Tokens, Format::Jsonl, Format::Json, Format::Csv, Format::Tsv];
const MARKUPS: [Option<Markup>; 3] = [None, Some(Markup::Html), Some(Markup::Markdown)];

static MODELS: LazyLock<Models> = LazyLock::new(|| {
    let model = Model::from_bytes(include_bytes!("../../tests/fixtures/format-1/context.deprs")).unwrap();
    Models::of(
        Parser::new(model, Tuning { backend: Backend::best(), int8: true, caches: true }).unwrap().into(),
    )
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let format = FORMATS[bytes.len() % FORMATS.len()];
    let read = ReadOptions {
        markup: MARKUPS[bytes.len() / FORMATS.len() % MARKUPS.len()],
        ..ReadOptions::default()
    };
    match run::parsed(&MODELS, bytes, format, read, ParseOptions { reparse: true, ..ParseOptions::default() })
    {
        Ok((written, words)) => {
            assert_eq!(read_treebank(&written, Format::Conllu, true).unwrap().words(), words)
        }
        // A missing column is on no line.
        Err(error) => assert!(
            matches!(error, Error::Input { line, .. } if line.is_some() || format.layout() == Layout::Table)
        ),
    }
});
