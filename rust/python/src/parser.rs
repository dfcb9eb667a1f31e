//! The parser, and its call for lists of sentences. All other input goes through `run`.

use deprs_core::Batch;
use deprs_core::stream::{self, Target};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::interpreter::detached;
use crate::model::Model;
use crate::piece::Counts;
use crate::plan::Call;
use crate::sentences;

/// In running text, with its space.
const BYTES_PER_WORD: usize = 6;

/// The sentences that could be taken; per input, why it could not; and the counts of each job.
type Parsed<'py> = (Vec<Bound<'py, PyDict>>, Vec<Option<String>>, Vec<Counts>);

#[pyclass(module = "deprs._core", frozen)]
pub struct Parser {
    pub parser: deprs_core::Parser,
    #[pyo3(get)]
    kernel: &'static str,
}

impl Parser {
    /// The size of a job, where the words are given.
    pub fn job_words(&self) -> usize {
        self.parser.job_text_bytes() / BYTES_PER_WORD
    }
}

#[pymethods]
impl Parser {
    #[new]
    fn new(py: Python, model: &Model, kernel: Option<&str>, int8: bool) -> PyResult<Self> {
        let (parser, kernel) = model.parser(py, kernel, int8)?;
        Ok(Self { parser, kernel })
    }

    fn parse_sentences<'py>(
        &self,
        py: Python<'py>,
        given: &Bound<'py, PyAny>,
        call: Call,
    ) -> PyResult<Parsed<'py>> {
        let (mut batches, mut faults) = (vec![Batch::default()], Vec::new());
        let job_words = self.job_words();
        for sentence in given.try_iter()? {
            if batches.last().is_some_and(|batch| batch.words() >= job_words) {
                py.check_signals()?;
                batches.push(Batch::default());
            }
            let pushed = sentences::push(batches.last_mut().expect("never empty"), &sentence?.extract()?);
            faults.push(pushed.err().map(|fault| fault.to_string()));
        }
        let plan = call.plan(py, Target::Sentences)?;
        let done = detached(py, call.threads, |workers| {
            workers.map(batches, |mut batch, check| {
                let mut counts = stream::Counts::default();
                plan.annotate(Some(&self.parser), &mut batch, &mut counts, check)?;
                Ok((batch, counts))
            })
        })?;
        let (mut parsed, mut all_counts) = (Vec::new(), Vec::new());
        for (batch, counts) in done {
            parsed.extend(sentences::unpack(py, &batch)?);
            all_counts.push(counts.into());
        }
        Ok((parsed, faults, all_counts))
    }
}
