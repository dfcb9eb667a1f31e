//! The model loader. The checksum is made right, so that damage reaches the checks behind it.
#![no_main]

use deprs_core::format::{Chunks, Format, TextReader};
use deprs_core::kernel::Backend;
use deprs_core::parallel::Next;
use deprs_core::store::reseal;
use deprs_core::stream::{Cutter, Input, Plan};
use deprs_core::{Model, NEVER, Options, Parser, Tuning};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(Model::from_bytes(bytes));
    let Some(Ok(model)) = reseal(bytes).map(|bytes| Model::from_bytes(&bytes)) else { return };
    let tuning = Tuning { backend: Backend::best(), int8: true, caches: true };
    let Ok(parser) = Parser::new(model, tuning) else { return };
    let reader = TextReader::new("Cats didn't sing. É!".as_bytes(), "utf-8").unwrap();
    let mut cutter = Cutter::of_text(Input::default(), Chunks::new(reader, Format::Text));
    let Ok(Next::Job { job, .. }) = cutter.cut::<()>() else { panic!("the text is one job") };
    for tags_only in [false, true] {
        let options = Options { tags_only, confidence: true, ..Options::default() };
        drop(Plan { options, ..Plan::default() }.work(Some(&parser), &job, NEVER));
    }
});
