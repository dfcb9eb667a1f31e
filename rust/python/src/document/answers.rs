//! What the rules find in a sentence: spans, triples and opinions. Their `to_dict` is their view's row.

use std::sync::{Arc, OnceLock};

use deprs_batch::views::{EntityRows, OpinionRows, TripleRows};
use deprs_document::view::{Rows, Value, View};
use deprs_document::{Batch, Column, WordLists};
use deprs_rules::{Phrase, Surface, Tree};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyDict, PyString, PyTuple};

use super::sentence::{Sentence, Stored};
use super::word::Word;
use crate::interpreter::{InputError, exception};
use crate::model::language_of;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    NounPhrases,
    Entities,
    Triples,
    Opinions,
}

impl Kind {
    /// The sentence's attribute.
    fn name(self) -> &'static str {
        ["noun_phrases", "entities", "triples", "opinions"][self as usize]
    }

    fn view(self) -> Option<&'static dyn View> {
        match self {
            Self::NounPhrases => None,
            Self::Entities => Some(&EntityRows),
            Self::Triples => Some(&TripleRows),
            Self::Opinions => Some(&OpinionRows),
        }
    }
}

/// A sentence as it was when one kind of answer was read off it.
struct Source {
    sentence: Py<Sentence>,
    stored: Stored,
    kind: Kind,
    /// The view's rows, once one has been asked for.
    rows: OnceLock<Vec<Vec<Py<PyAny>>>>,
}

/// One answer: its place among those of its source.
#[derive(Clone)]
struct Answer(Arc<Source>, usize);

struct PythonRows<'py>(Python<'py>, Vec<Vec<Py<PyAny>>>);

impl Rows for PythonRows<'_> {
    fn push(&mut self, values: &[Value]) {
        self.1.push(values.iter().map(|&value| crate::views::python_value(self.0, value)).collect());
    }

    fn count(&self) -> usize {
        self.1.len()
    }
}

impl Source {
    fn of(sentence: &Bound<Sentence>, kind: Kind) -> PyResult<Arc<Self>> {
        let py = sentence.py();
        let stored = sentence.borrow_mut().current(py).map_err(exception)?.clone();
        let language =
            sentence.borrow().language().filter(|_| kind.view().is_some_and(View::reads_word_lists));
        if let Some(code) = language
            && !WordLists::can_tell_negation(language_of(&code)?)
        {
            // Python words the refusal, since it knows which languages have rules.
            py.import("deprs.views")?
                .call_method1("View", (kind.name(),))?
                .call_method1("check_languages", ([code],))?;
        }
        Ok(Arc::new(Self { sentence: sentence.clone().unbind(), stored, kind, rows: OnceLock::new() }))
    }
}

impl Answer {
    fn word(&self, py: Python, id: usize) -> Word {
        Word::new(self.0.sentence.bind(py), id)
    }

    fn part(&self, name: &'static str, phrase: &Phrase) -> Span {
        Span {
            answer: self.clone(),
            part: Some(name),
            phrase: phrase.clone(),
            unsaid: PyOnceLock::new(),
            label: None,
        }
    }

    fn entity_label(&self, phrase: &Phrase) -> Option<&str> {
        let Stored { batch, .. } = &self.0.stored;
        let root = self.0.stored.words().nth(phrase.root - 1).filter(|_| phrase.implied.is_none())?;
        Some(batch.entities(self.0.stored.sentence()).find(|entity| entity.words.contains(&root))?.label)
    }

    /// None if no table has such rows.
    fn row<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let Some(view) = self.0.kind.view() else { return Ok(None) };
        if self.0.rows.get().is_none() {
            let mut rows = PythonRows(py, Vec::new());
            view.rows(self.0.stored.located(), &mut rows).map_err(InputError::new_err)?;
            self.0.rows.get_or_init(|| rows.1);
        }
        let values = &self.0.rows.get().expect("just filled")[self.1];
        view.fields().into_iter().map(|field| field.name).zip(values).into_py_dict(py).map(Some)
    }

    fn reduced<'py>(&self, py: Python<'py>, part: Option<&str>) -> PyResult<Bound<'py, PyTuple>> {
        (self.0.sentence.getattr(py, "_answer")?, (self.0.kind.name(), self.1, part)).into_pyobject(py)
    }

    fn is_same(&self, other: &Self) -> bool {
        self.0.sentence.is(&other.0.sentence) && (self.0.kind, self.1) == (other.0.kind, other.1)
    }

    fn hash(&self, phrase: &Phrase) -> usize {
        (self.0.sentence.as_ptr() as usize).wrapping_mul(31).wrapping_add(phrase.root)
    }

    /// `name(part, ..., flag=True, qualifier='may')`
    fn shown(
        &self,
        py: Python,
        name: &str,
        parts: &[Option<&Phrase>],
        flags: &[(&str, bool)],
        qualifier: Option<usize>,
    ) -> PyResult<String> {
        let surface = Surface::new(self.0.stored.located());
        let quoted = |text: &str| PyString::new(py, text).repr().map(|own| own.to_string());
        let parts =
            parts.iter().map(|part| part.map_or(Ok("None".into()), |own| quoted(&surface.phrase_text(own))));
        let mut shown = parts.collect::<PyResult<Vec<_>>>()?;
        shown.extend(flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| format!("{flag}=True")));
        if let Some(id) = qualifier {
            shown.push(format!("qualifier={}", quoted(&surface.text([id]))?));
        }
        Ok(format!("{name}({})", shown.join(", ")))
    }
}

pub(super) fn spans(sentence: &Bound<Sentence>, kind: Kind) -> PyResult<Vec<Span>> {
    let source = Source::of(sentence, kind)?;
    let (batch, own) = (&*source.stored.batch, source.stored.sentence());
    let found: Vec<_> = if kind == Kind::Entities {
        deprs_rules::entity_phrases(batch, own)
            .map(|(phrase, label)| (phrase, Some(label.to_owned())))
            .collect()
    } else {
        deprs_rules::noun_phrases(&Tree::of(batch, own)).into_iter().map(|phrase| (phrase, None)).collect()
    };
    let span = |(place, (phrase, label))| Span {
        answer: Answer(source.clone(), place),
        part: None,
        phrase,
        unsaid: PyOnceLock::new(),
        label,
    };
    Ok(found.into_iter().enumerate().map(span).collect())
}

pub(super) fn triples(sentence: &Bound<Sentence>) -> PyResult<Vec<Triple>> {
    let source = Source::of(sentence, Kind::Triples)?;
    let found =
        deprs_rules::triples(&source.stored.batch, source.stored.sentence()).map_err(InputError::new_err)?;
    Ok(found.into_iter().enumerate().map(|(place, own)| Triple(Answer(source.clone(), place), own)).collect())
}

pub(super) fn opinions(sentence: &Bound<Sentence>) -> PyResult<Vec<Opinion>> {
    let source = Source::of(sentence, Kind::Opinions)?;
    let found =
        deprs_rules::opinions(&source.stored.batch, source.stored.sentence()).map_err(InputError::new_err)?;
    Ok(found
        .into_iter()
        .enumerate()
        .map(|(place, own)| Opinion(Answer(source.clone(), place), own))
        .collect())
}

/// Words around `root`, in the order of reading. `start` and `end` are offsets, where the words have any.
///
/// A part of a triple may have gaps, as "picked up" has in "picked it up"; its offsets cover them. It may
/// also end in a word that the sentence leaves unsaid, such as an apposition's "is", which has no offsets.
#[pyclass(module = "deprs", frozen)]
pub struct Span {
    answer: Answer,
    /// Its name in its answer, unless it is all of that.
    part: Option<&'static str>,
    phrase: Phrase,
    /// An unsaid word is the one word of a sentence of its own, which is made when it is first needed.
    unsaid: PyOnceLock<Py<Sentence>>,
    /// A named entity's kind, such as "PER".
    #[pyo3(get)]
    label: Option<String>,
}

impl Span {
    fn implied_word(&self, py: Python) -> PyResult<Option<Word>> {
        let Some(word) = self.phrase.implied else { return Ok(None) };
        let sentence = self.unsaid.get_or_try_init(py, || {
            let (mut batch, mut cells) = (Batch::default(), [""; 9]);
            (cells[Column::Form as usize], cells[Column::Lemma as usize]) = (&word.form, &word.lemma);
            batch.push_word(cells).map_err(exception)?;
            batch.end_sentence();
            Py::new(py, Sentence::of(batch.into(), 0, 0))
        })?;
        Ok(Some(Word::new(sentence.bind(py), 1)))
    }

    fn said_words(&self, py: Python) -> impl Iterator<Item = Word> {
        self.phrase.words.iter().map(move |&id| self.answer.word(py, id))
    }
}

#[pymethods]
impl Span {
    #[getter]
    fn words<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.said_words(py).chain(self.implied_word(py)?).collect::<Vec<_>>())
    }

    #[getter]
    fn root(&self, py: Python) -> PyResult<Word> {
        let implied = if self.phrase.has_implied_root() { self.implied_word(py)? } else { None };
        Ok(implied.unwrap_or_else(|| self.answer.word(py, self.phrase.root)))
    }

    #[getter]
    fn start(&self, py: Python) -> Option<u32> {
        self.said_words(py).filter_map(|word| word.start(py)).min()
    }

    #[getter]
    fn end(&self, py: Python) -> Option<u32> {
        self.said_words(py).filter_map(|word| word.end(py)).max()
    }

    /// The forms, with one space wherever the text had white space or other words.
    ///
    /// A contraction such as "du" stays whole if all its words are in the span.
    #[getter]
    fn text(&self) -> String {
        Surface::new(self.answer.0.stored.located()).phrase_text(&self.phrase)
    }

    /// An entity's row of `deprs entities`. Any other span gives its text, label, root's lemma and offsets.
    fn to_dict<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyDict>> {
        let (py, span) = (this.py(), this.get());
        if let Some(row) = span.part.map_or_else(|| span.answer.row(py), |_| Ok(None))? {
            return Ok(row);
        }
        let value = |name| if name == "lemma" { span.root(py)?.lemma(py) } else { this.getattr(name) };
        let fields = ["text", "label", "lemma", "start", "end"].map(|name| Ok((name, value(name)?)));
        fields.into_iter().collect::<PyResult<Vec<_>>>()?.into_py_dict(py)
    }

    fn __str__(&self) -> String {
        self.text()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let label = self.label.as_ref().map(|label| format!(", label='{label}'")).unwrap_or_default();
        Ok(format!("Span({}{label})", PyString::new(py, &self.text()).repr()?))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.answer.0.sentence.is(&other.answer.0.sentence)
            && (&self.phrase, &self.label) == (&other.phrase, &other.label)
    }

    fn __hash__(&self) -> usize {
        self.answer.hash(&self.phrase)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        self.answer.reduced(py, self.part)
    }
}

/// One statement. A passive that names its agent is turned active.
#[pyclass(module = "deprs", frozen)]
pub struct Triple(Answer, deprs_rules::Triple);

#[pymethods]
impl Triple {
    #[getter]
    fn subject(&self) -> Span {
        self.0.part("subject", &self.1.subject)
    }

    /// The verb, with its auxiliaries, negation, particle and preposition.
    #[getter]
    fn predicate(&self) -> Span {
        self.0.part("predicate", &self.1.predicate)
    }

    #[getter]
    fn object(&self) -> Option<Span> {
        Some(self.0.part("object", self.1.object.as_ref()?))
    }

    #[getter]
    fn negated(&self) -> bool {
        self.1.negated
    }

    /// "subject" or "object" if that holds the negation, as "nobody" does; else "predicate" if it is negated.
    #[getter]
    fn negated_part(&self) -> Option<&'static str> {
        self.1.negated_part.map(deprs_rules::Part::name)
    }

    /// The object without the phrases that follow it.
    #[getter]
    fn object_core(&self) -> Option<Span> {
        Some(self.0.part("object_core", self.1.object_core.as_ref()?))
    }

    #[getter]
    fn time(&self) -> Option<Span> {
        Some(self.0.part("time", self.1.roles.time.as_ref()?))
    }

    #[getter]
    fn place(&self) -> Option<Span> {
        Some(self.0.part("place", self.1.roles.place.as_ref()?))
    }

    /// A sum of money, a percentage, a measure or a count.
    #[getter]
    fn amount(&self) -> Option<Span> {
        Some(self.0.part("amount", self.1.roles.amount.as_ref()?))
    }

    /// Whether the subject undergoes it, in a passive that names no agent.
    #[getter]
    fn passive(&self) -> bool {
        self.1.passive
    }

    /// What keeps it from being a plain statement, such as "may", "if", "few", "said" or "?".
    #[getter]
    fn qualifier(&self, py: Python) -> Option<Word> {
        Some(self.0.word(py, self.1.qualifier?))
    }

    /// The label of the entity that heads the subject.
    #[getter]
    fn subject_type(&self) -> Option<&str> {
        self.0.entity_label(&self.1.subject)
    }

    #[getter]
    fn object_type(&self) -> Option<&str> {
        self.0.entity_label(self.1.object.as_ref()?)
    }

    /// Its row of `deprs triples`.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        self.0.row(py)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let deprs_rules::Triple { subject, predicate, object, negated, passive, qualifier, .. } = &self.1;
        let parts = [Some(subject), Some(predicate), object.as_ref()];
        self.0.shown(py, "Triple", &parts, &[("negated", *negated), ("passive", *passive)], *qualifier)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.is_same(&other.0) && self.1 == other.1
    }

    fn __hash__(&self) -> usize {
        self.0.hash(&self.1.predicate)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        self.0.reduced(py, None)
    }
}

/// A thing, and the adjective or the verb that judges it.
#[pyclass(module = "deprs", frozen)]
pub struct Opinion(Answer, deprs_rules::Opinion);

#[pymethods]
impl Opinion {
    #[getter]
    fn aspect(&self) -> Span {
        self.0.part("aspect", &self.1.aspect)
    }

    /// The whole aspect as a dictionary has it: "wine list" for "Wine lists".
    #[getter]
    fn aspect_phrase_lemma(&self) -> String {
        let stored = &self.0.0.stored;
        deprs_rules::aspect_phrase_lemma(&Tree::of(&stored.batch, stored.sentence()), &self.1)
    }

    #[getter]
    fn opinion(&self) -> Span {
        self.0.part("opinion", &self.1.opinion)
    }

    #[getter]
    fn negated(&self) -> bool {
        self.1.negated
    }

    /// What keeps it from being a plain statement, such as "would" or "if".
    #[getter]
    fn qualifier(&self, py: Python) -> Option<Word> {
        Some(self.0.word(py, self.1.qualifier?))
    }

    /// Its row of `deprs opinions`.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        self.0.row(py)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let parts = [Some(&self.1.aspect), Some(&self.1.opinion)];
        self.0.shown(py, "Opinion", &parts, &[("negated", self.1.negated)], self.1.qualifier)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.is_same(&other.0) && self.1 == other.1
    }

    fn __hash__(&self) -> usize {
        self.0.hash(&self.1.opinion)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        self.0.reduced(py, None)
    }
}
