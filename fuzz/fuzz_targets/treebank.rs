//! The three treebank readers. What they accept is written as CoNLL-U that reads back the same.
#![no_main]

use deprs_core::format::{Chunks, Conllu, ConlluWriter, Format, ReadOptions, TextReader, read_treebank};

fn rewritten(bytes: &[u8], format: Format, options: ReadOptions) -> deprs_core::Result<Vec<u8>> {
    let (mut writer, mut written) = (ConlluWriter::default(), Vec::new());
    for chunk in Chunks::new(TextReader::new(bytes, "utf-8")?, format) {
        writer.write(&Conllu::new(&read_treebank(&chunk?, format, options)?.0), &mut written)?;
    }
    Ok(written)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in [Format::Conllu, Format::Malt, Format::Mst] {
        drop(rewritten(bytes, format, ReadOptions { trees: true, skip_errors: true }));
        if let Ok(written) = rewritten(bytes, format, ReadOptions::default()) {
            assert_eq!(rewritten(&written, Format::Conllu, ReadOptions::default()).unwrap(), written);
        }
    }
});
