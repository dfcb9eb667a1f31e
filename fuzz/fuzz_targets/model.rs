//! The model loader. The checksum is made right, so that damage reaches the checks behind it.
#![no_main]

use deprs_core::store::reseal;
use deprs_core::kernel::Backend;
use deprs_core::stream::Record;
use deprs_core::{Model, Options, Parser, Tuning, Workers};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(Model::from_bytes(bytes));
    let Some(Ok(model)) = reseal(bytes).map(|bytes| Model::from_bytes(&bytes)) else { return };
    let parser = Parser::new(model, Tuning { backend: Backend::best(), int8: true, caches: true });
    for tags_only in [false, true] {
        let records = [Record::Text("Cats didn't sing. É!".as_bytes())].into_iter();
        let options = Options { tags_only, confidence: true, ..Options::default() };
        drop(parser.parse_records(records, options, Workers::ALONE, drop));
    }
});
