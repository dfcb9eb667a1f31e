//! The core's tests, in one program so that it is linked once.

mod decoders;
mod kernels;
mod models;
mod perceptron_trace;
mod readers;

use deprs_core::Batch;
use deprs_core::io::{Format, TreebankReader};
use proptest::test_runner::{Config, RngSeed};

const TINY: &str = include_str!("../../../../tests/fixtures/tiny.conllu");

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn read(bytes: &[u8], format: Format, trees: bool) -> deprs_core::Result<Vec<Batch>> {
    let mut reader =
        TreebankReader::new(Box::new(std::io::Cursor::new(bytes.to_vec())), format, "utf-8", trees)?;
    std::iter::from_fn(|| reader.read().transpose()).collect()
}
