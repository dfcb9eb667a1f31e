//! The model loader. The checksum is made right, so that damage reaches the checks behind it.
#![no_main]

mod run;

use deprs_batch::io::Format;
use deprs_batch::options::ReadOptions;
use deprs_batch::run::Models;
use deprs_kernel::Backend;
use deprs_model::store::reseal;
use deprs_model::{Model, ParseOptions, Parser, Tuning};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(Model::from_bytes(bytes));
    let Some(Ok(model)) = reseal(bytes).map(|bytes| Model::from_bytes(&bytes)) else { return };
    let tuning = Tuning { backend: Backend::best(), int8: true, caches: true };
    let Ok(parser) = Parser::new(model, tuning) else { return };
    let models = Models::of(parser.into());
    for tags_only in [false, true] {
        let options = ParseOptions { tags_only, confidence: true, reparse: true, ..ParseOptions::default() };
        drop(run::parsed(
            &models,
            "Cats didn't sing. É!".as_bytes(),
            Format::Text,
            ReadOptions::default(),
            options,
        ));
    }
});
