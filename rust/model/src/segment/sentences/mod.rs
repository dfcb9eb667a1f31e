//! Sentences: the passages that hold them, the rules for where they start, and their way into a batch.

pub(super) mod list_marker;
pub(super) mod passage;
pub(super) mod rules;
pub(super) mod run_ons;
pub(super) mod tickers;
pub(super) mod writer;
