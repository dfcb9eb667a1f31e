//! Scoring.

use deprs_document::evaluation;
use deprs_document::evaluation::Count;
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use crate::interpreter::detached;
use crate::treebank::next_batch;

#[derive(IntoPyObject)]
struct Group<K> {
    key: K,
    gold: usize,
    system: usize,
    correct: usize,
}

#[derive(IntoPyObject)]
pub struct Tally {
    metrics: Vec<Group<&'static str>>,
    by_relation: Vec<Group<String>>,
    by_length: Vec<Group<usize>>,
    /// Gold relation, system relation and count, in the order in which they first came.
    confusions: Vec<(String, String, usize)>,
}

fn groups<K>(counts: impl IntoIterator<Item = (K, Count)>) -> Vec<Group<K>> {
    counts
        .into_iter()
        .map(|(key, Count { gold, system, correct })| Group { key, gold, system, correct })
        .collect()
}

/// Each side is an iterator of `Sentences`, which are emptied.
#[pyfunction]
pub fn tally(py: Python, gold: Py<PyIterator>, system: Py<PyIterator>, no_punct: bool) -> PyResult<Tally> {
    let tally = detached(py, 1, |_| {
        evaluation::evaluate(&mut || next_batch(&gold), &mut || next_batch(&system), no_punct)
    })?;
    let metrics = groups(tally.metrics());
    let mut confusions: Vec<_> = tally.confusions.into_iter().collect();
    confusions.sort_by_key(|&(_, (order, _))| order);
    Ok(Tally {
        metrics,
        by_relation: groups(tally.by_relation),
        by_length: groups(tally.by_length),
        confusions: confusions
            .into_iter()
            .map(|((gold, system), (_, count))| (gold, system, count))
            .collect(),
    })
}
