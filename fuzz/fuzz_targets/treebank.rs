//! The three treebank readers. What they accept is written as CoNLL-U that reads back the same.
#![no_main]

use deprs_core::format::{Chunks, Format, Numbering, ReadOptions, Rendered, TextReader, read_treebank};

fn rewritten(bytes: &[u8], format: Format, options: ReadOptions) -> deprs_core::Result<Vec<u8>> {
    let mut written = Vec::new();
    for chunk in Chunks::new(TextReader::new(bytes, "utf-8")?, format) {
        let (batch, _) = read_treebank(&chunk?, format, options)?;
        Rendered::conllu(&batch).write(Numbering::default(), &mut written)?;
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
