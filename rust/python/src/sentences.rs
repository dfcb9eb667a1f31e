//! Batches to and from the values that `deprs.Sentence` packs and unpacks.

use std::collections::HashMap;

use deprs_core::{Batch, Column, Error, Language, Sentence};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::interpreter::exception;

/// What `Sentence._pack` gives.
#[derive(FromPyObject)]
pub struct Packed<'py> {
    /// None for a missing one. Heads are integers.
    #[pyo3(item(0))]
    columns: [Option<Bound<'py, PyList>>; 9],
    #[pyo3(item(1))]
    extra_lines: Vec<(usize, String)>,
    #[pyo3(item(2))]
    has_offsets: bool,
    /// Its own and its document's.
    #[pyo3(item(3))]
    languages: [Option<String>; 2],
}

fn text<'a>(value: &'a Bound<PyAny>) -> Result<&'a str, Error> {
    let fault = |cause: &str| Error::Input { line: None, cause: format!("{value:?} is not {cause}") };
    value.cast::<PyString>().map_err(|_| fault("a string"))?.to_str().map_err(|_| fault("valid Unicode"))
}

/// Adds a sentence to `batch`, or nothing if it is bad.
pub fn push(batch: &mut Batch, sentence: &Packed) -> Result<(), Error> {
    let [language, document_language] =
        sentence.languages.each_ref().map(|code| code.as_deref().map(str::parse).transpose());
    let (first, language, document_language) = (batch.words(), language?, document_language?);
    push_open(batch, sentence).inspect_err(|_| batch.drop_open_sentence())?;
    // Offsets that were read from CoNLL-U are no reason to add comments to it.
    let was_read = first < batch.words() && batch.has_token_range(first);
    let pushed = batch.end_sentence();
    (pushed.from_text, pushed.language, pushed.document_language) =
        (sentence.has_offsets && !was_read, language, document_language);
    batch.read_last_language();
    Ok(())
}

fn push_open(batch: &mut Batch, Packed { columns, extra_lines, .. }: &Packed) -> Result<(), Error> {
    let words = columns[0].as_ref().map_or(0, |forms| forms.len());
    if columns.iter().flatten().any(|column| column.len() != words) {
        return Err(Error::Input {
            line: None,
            cause: format!("a sentence of {words} words has a column of another length"),
        });
    }
    for word in 0..words {
        let values = columns.each_ref().map(|column| column.as_ref()?.get_item(word).ok());
        let head = values[Column::Head as usize].as_ref().and_then(|head| head.extract::<i64>().ok());
        let head = head.filter(|&head| head >= 0).map(|head| head.to_string()).unwrap_or_default();
        let mut cells = [""; 9];
        for ((cell, value), column) in cells.iter_mut().zip(&values).zip(Column::ALL) {
            *cell = match value {
                _ if column == Column::Head => &head,
                Some(value) if column == Column::Form => text(value)?,
                Some(value) if !value.is_none() => {
                    Some(text(value)?).filter(|&cell| cell != "_").unwrap_or("")
                }
                _ => "",
            };
        }
        batch.push_word(cells)?;
    }
    for (before, line) in extra_lines {
        batch.push_line(*before, line)?;
    }
    Ok(())
}

/// One batch of all `sentences`.
pub fn gather(sentences: &Bound<PyAny>) -> PyResult<Batch> {
    let mut batch = Batch::default();
    for sentence in sentences.try_iter()? {
        push(&mut batch, &sentence?.extract()?).map_err(exception)?;
    }
    Ok(batch)
}

/// The attributes of a `deprs.Sentence`.
#[derive(IntoPyObject)]
struct Fields<'a, 'py> {
    forms: Bound<'py, PyList>,
    lemmas: Bound<'py, PyList>,
    upos: Bound<'py, PyList>,
    xpos: Bound<'py, PyList>,
    feats: Bound<'py, PyList>,
    heads: Bound<'py, PyArray1<i32>>,
    deprels: Bound<'py, PyList>,
    deps: Bound<'py, PyList>,
    misc: Bound<'py, PyList>,
    extra_lines: Vec<(usize, &'a str)>,
    offsets: Option<Vec<(u32, u32)>>,
    head_probs: Option<Bound<'py, PyArray1<f32>>>,
    language: Option<Bound<'py, PyString>>,
    _document_language: Option<Bound<'py, PyString>>,
}

/// Each sentence as a dict for `Sentence._unpack`.
pub fn unpack<'py>(py: Python<'py>, batch: &Batch) -> PyResult<Vec<Bound<'py, PyDict>>> {
    py.check_signals()?;
    // Equal tags share one object, which saves most of a treebank's memory.
    let mut known = HashMap::new();
    let code = |language: Option<Language>| {
        Some(PyString::intern(py, language.filter(|&known| known != Language::UNDETERMINED)?.code()))
    };
    let shares = batch.sentences().len() > 1;
    let unpack_one = |sentence: &Sentence| {
        let words = || sentence.words.clone();
        let mut cells = |column| {
            let string = |word| match batch.get(column, word) {
                "" => None,
                cell if shares => Some(known.entry(cell).or_insert_with(|| PyString::new(py, cell)).clone()),
                cell => Some(PyString::new(py, cell)),
            };
            PyList::new(py, words().map(string))
        };
        let head = |word| batch.head(word).and_then(|head| i32::try_from(head).ok()).unwrap_or(-1);
        let offsets: Option<Vec<_>> =
            words().map(|word| batch.offsets(word).map(<(u32, u32)>::from)).collect();
        let head_probs: Option<Vec<_>> = words().map(|word| batch.head_prob(word)).collect();
        let fields = Fields {
            language: code(sentence.language),
            _document_language: code(sentence.document_language),
            forms: cells(Column::Form)?,
            lemmas: cells(Column::Lemma)?,
            upos: cells(Column::Upos)?,
            xpos: cells(Column::Xpos)?,
            feats: cells(Column::Feats)?,
            heads: PyArray1::from_iter(py, words().map(head)),
            deprels: cells(Column::Deprel)?,
            deps: cells(Column::Deps)?,
            misc: cells(Column::Misc)?,
            extra_lines: batch.extra_lines(sentence).collect(),
            offsets: offsets.filter(|offsets| !offsets.is_empty()),
            head_probs: head_probs
                .filter(|values| !values.is_empty())
                .map(|values| PyArray1::from_vec(py, values)),
        };
        fields.into_pyobject(py)
    };
    batch.sentences().iter().map(unpack_one).collect()
}
