//! The treebank readers. What they accept is written as CoNLL-U that reads back the same.
#![no_main]

use deprs_batch::io::{Format, TreebankReader, write_conllu};

fn rewritten(bytes: &[u8], format: Format, trees: bool) -> deprs_document::Result<Vec<u8>> {
    let mut reader =
        TreebankReader::new(Box::new(std::io::Cursor::new(bytes.to_vec())), format, "utf-8", trees)?;
    let mut written = Vec::new();
    while let Some(batch) = reader.read()? {
        write_conllu(&batch, 0, &mut written)?;
    }
    Ok(written)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in [Format::Conllu, Format::Malt, Format::Mst, Format::Iob2] {
        drop(rewritten(bytes, format, true));
        if let Ok(written) = rewritten(bytes, format, false) {
            assert_eq!(rewritten(&written, Format::Conllu, false).unwrap(), written);
        }
    }
});
