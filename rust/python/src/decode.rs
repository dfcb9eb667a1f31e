//! The decoders over NumPy scores. `deprs.decode` checks shapes and values first.

use deprs_kernel::decode::{
    ArcScores, ChuLiuEdmonds, Eisner, NoTree, SiblingEisner, SiblingScores, Viterbi, all_arcs,
};
use numpy::{PyArray1, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::interpreter::ArgumentError;

type Decoded<'py> = PyResult<Bound<'py, PyArray1<i32>>>;

fn run<'py>(
    py: Python<'py>,
    what: &str,
    decode: impl FnOnce(&mut Vec<u32>) -> Result<(), NoTree> + Send,
) -> Decoded<'py> {
    let mut result = Vec::new();
    py.detach(|| decode(&mut result))
        .map_err(|NoTree| ArgumentError::new_err(format!("the scores forbid every {what}")))?;
    Ok(PyArray1::from_iter(py, result.into_iter().map(|value| value as i32)))
}

fn arc_scores(scores: PyReadonlyArray2<f64>) -> ArcScores<f64> {
    let scores = scores.as_array();
    ArcScores::from_fn(scores.nrows() - 1, |head, dependent| scores[[head, dependent]])
}

#[pyfunction]
pub fn eisner<'py>(py: Python<'py>, scores: PyReadonlyArray2<f64>) -> Decoded<'py> {
    let scores = arc_scores(scores);
    run(py, "projective tree with one root", |heads| Eisner::default().decode(&scores, heads))
}

#[pyfunction]
pub fn mst<'py>(py: Python<'py>, scores: PyReadonlyArray2<f64>) -> Decoded<'py> {
    let scores = arc_scores(scores);
    run(py, "tree with one root", |heads| ChuLiuEdmonds::default().decode(&scores, heads))
}

#[pyfunction]
pub fn sibling_eisner<'py>(py: Python<'py>, scores: PyReadonlyArray3<f64>) -> Decoded<'py> {
    let (dense, mut scores) = (scores.as_array(), SiblingScores::default());
    let words = dense.dim().0 - 1;
    scores.reset(words);
    for (head, dependent) in all_arcs(words) {
        for sibling in SiblingScores::<f64>::siblings(head, dependent) {
            scores.push(head, sibling, dependent, dense[[head, sibling, dependent]]);
        }
    }
    run(py, "projective tree with one root", |heads| SiblingEisner::default().decode(&scores, heads))
}

#[pyfunction]
pub fn viterbi<'py>(
    py: Python<'py>,
    emissions: PyReadonlyArray2<f64>,
    transitions: PyReadonlyArray2<f64>,
) -> Decoded<'py> {
    let (tags, emissions, transitions) =
        (emissions.as_array().ncols(), emissions.as_slice()?, transitions.as_slice()?);
    run(py, "sequence", |path| {
        match Viterbi::default().decode(tags, emissions.chunks_exact(tags), transitions, path) {
            f64::NEG_INFINITY => Err(NoTree),
            _ => Ok(()),
        }
    })
}
