//! The tests of readers and model files, in one program so that it is linked once.

mod models;
mod readers;

use deprs_batch::io::{Format, TreebankReader};
use deprs_document::Batch;
use proptest::test_runner::{Config, RngSeed};

const TINY: &str = include_str!("../../../../tests/fixtures/tiny.conllu");

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn read(bytes: &[u8], format: Format, trees: bool) -> deprs_document::Result<Vec<Batch>> {
    let mut reader =
        TreebankReader::new(Box::new(std::io::Cursor::new(bytes.to_vec())), format, "utf-8", trees)?;
    std::iter::from_fn(|| reader.read().transpose()).collect()
}
