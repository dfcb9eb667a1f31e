//! The core's tests, in one program so that it is linked once.

mod decoders;
mod kernels;
mod models;
mod perceptron_trace;
mod readers;

use deprs_core::Batch;
use deprs_core::format::{Chunks, Format, ReadOptions, TextReader, read_treebank};
use proptest::test_runner::{Config, RngSeed};

const TINY: &str = include_str!("../../../../tests/fixtures/tiny.conllu");

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn chunks(bytes: &[u8], format: Format) -> Chunks<&[u8]> {
    Chunks::new(TextReader::new(bytes, "utf-8").unwrap(), format)
}

fn read(bytes: &[u8], format: Format, options: ReadOptions) -> deprs_core::Result<Vec<Batch>> {
    chunks(bytes, format).map(|chunk| Ok(read_treebank(&chunk?, format, options)?.0)).collect()
}
