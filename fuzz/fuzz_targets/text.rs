//! The three readers of plain text, through the whole pipeline. Their output must read as trees.
#![no_main]

use std::sync::LazyLock;

use deprs_core::format::{Chunks, Conllu, ConlluWriter, Format, ReadOptions, TextReader, read_treebank};
use deprs_core::kernel::Backend;
use deprs_core::{Error, Model, Parser, Tuning, Workers};

static PARSER: LazyLock<Parser> = LazyLock::new(|| {
    let model = Model::from_bytes(include_bytes!("../../tests/fixtures/format-1/context.deprs")).unwrap();
    Parser::new(model, Tuning { backend: Backend::best(), int8: true, caches: true })
});

fn chunks(bytes: &[u8], format: Format) -> Chunks<&[u8]> {
    Chunks::new(TextReader::new(bytes, "utf-8").unwrap(), format)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let format = [Format::Text, Format::Lines, Format::Tokens][bytes.len() % 3];
    let (mut writer, mut written) = (ConlluWriter::default(), Vec::new());
    let sink = |conllu, _| writer.write(&conllu, &mut written);
    match PARSER.stream(chunks(bytes, format), Default::default(), Workers::ALONE, Conllu::new, sink) {
        Ok(report) => {
            let strictly = ReadOptions { trees: true, skip_errors: false };
            let batches = chunks(&written, Format::Conllu)
                .map(|chunk| read_treebank(&chunk.unwrap(), Format::Conllu, strictly).unwrap().0);
            assert_eq!(batches.map(|batch| batch.words()).sum::<usize>(), report.words);
        }
        Err(error) => assert!(matches!(error, Error::Input { line: Some(_), .. })),
    }
});
