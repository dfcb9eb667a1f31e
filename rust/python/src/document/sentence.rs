//! A view of one sentence of a batch.
//!
//! Python gets a column as a list when it asks, and may edit that. Words read such a list in place of the
//! batch. Before any rule runs, an edited sentence is copied to a batch of its own.

use std::ops::Range;
use std::sync::Arc;

use deprs_document::view::Located;
use deprs_document::{Batch, Column, Entity, EntitySpan, Language, Result};
use numpy::PyArray1;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyIterator, PyList, PySlice, PyString, PyTuple};

use super::answers::{self, Kind, Opinion, Span, Triple};
use super::columns::{Columns, cell};
use super::word::Word;
use crate::interpreter::{ArgumentError, exception};
use crate::model::language_of;

const COLUMN_NAMES: [&str; 9] =
    ["forms", "lemmas", "upos", "xpos", "feats", "heads", "deprels", "deps", "misc"];

/// A sentence where it lies.
#[derive(Clone, Default)]
pub struct Stored {
    pub batch: Arc<Batch>,
    index: usize,
    /// Its place in its document, from 0.
    number: usize,
}

impl Stored {
    pub fn sentence(&self) -> &deprs_document::Sentence {
        &self.batch.sentences()[self.index]
    }

    pub fn words(&self) -> Range<usize> {
        self.sentence().words.clone()
    }

    pub fn located(&self) -> Located<'_> {
        Located { batch: &self.batch, sentence: self.sentence(), number: self.number as i32, origin: 0 }
    }
}

/// One sentence, with a list for each CoNLL-U column. A missing value is None, and a missing head -1.
///
/// `heads` is a NumPy int32 array, 1-based, with 0 for the root. Indexing gives `Word`s, from 0.
#[pyclass(module = "deprs", weakref)]
pub struct Sentence {
    pub(super) stored: Stored,
    pub(super) columns: Columns,
    /// Why the sentence is empty, after parsing with `on_error="skip"`.
    #[pyo3(get, set)]
    error: Option<String>,
}

/// What a pickle holds beside the columns: the comments, range lines and empty nodes, the offsets, the heads'
/// probabilities, the entities, the language and its document's, the number and the error.
type State = (
    Vec<(usize, String)>,
    Vec<[u32; 2]>,
    Vec<f32>,
    Option<Vec<(usize, usize, String)>>,
    [Option<String>; 2],
    [bool; 2],
    usize,
    Option<String>,
);

impl Sentence {
    pub fn of(batch: Arc<Batch>, index: usize, number: usize) -> Self {
        Self { stored: Stored { batch, index, number }, columns: Columns::default(), error: None }
    }

    /// A sentence without words.
    pub fn empty(error: Option<String>) -> Self {
        let mut batch = Batch::default();
        batch.end_sentence();
        Self { error, ..Self::of(batch.into(), 0, 0) }
    }

    /// The sentence with all its edits.
    pub fn current(&mut self, py: Python) -> Result<&Stored> {
        let (batch, words) = (&self.stored.batch, self.stored.words());
        let is_edited = |column| self.columns.has_other(py, column, batch, words.clone());
        if self.columns.has_other_heads(py, batch, words.clone()) || Column::ALL.into_iter().any(is_edited) {
            // DEPS that the user has edited too is theirs.
            let keeps_deps = is_edited(Column::Deps);
            self.change(py, |new, old| mend_stale(new, old, keeps_deps))?;
        }
        Ok(&self.stored)
    }

    /// `heads` can be assigned to, so whatever reads DEPS, MISC or a probability first looks for changes.
    pub(super) fn drop_stale(&mut self, py: Python) -> PyResult<()> {
        if self.columns.has_other_heads(py, &self.stored.batch, self.stored.words()) {
            self.current(py).map_err(exception)?;
        }
        Ok(())
    }

    /// Copies the edited sentence to a batch of its own, where `change` may alter it. That also gets the old one.
    fn change(&mut self, py: Python, change: impl FnOnce(&mut Batch, &Stored)) -> Result<()> {
        let mut batch = Batch::default();
        self.columns.push_words(py, &self.stored.batch, self.stored.words(), &mut batch)?;
        batch.end_sentence_like(&self.stored.batch, self.stored.index);
        batch.copy_predictions(&self.stored.batch, self.stored.sentence());
        change(&mut batch, &self.stored);
        self.stored = Stored { batch: batch.into(), index: 0, ..self.stored };
        for column in [Column::Deps, Column::Misc] {
            if let Some(list) = self.columns.list(py, column) {
                let cells = self.stored.words().map(|word| cell(self.stored.batch.get(column, word)));
                cells
                    .enumerate()
                    .for_each(|(index, cell)| list.set_item(index, cell).expect("as many words"));
            }
        }
        Ok(())
    }

    fn edit(&mut self, py: Python, change: impl FnOnce(&mut Batch)) -> PyResult<()> {
        self.current(py).map_err(exception)?;
        self.change(py, |batch, _| change(batch)).map_err(exception)
    }

    /// Adds the sentence to `target`, or nothing if it is bad.
    pub fn push_onto(&mut self, py: Python, target: &mut Batch) -> Result<()> {
        let stored = self.current(py)?;
        let pushed = Columns::default().push_words(py, &stored.batch, stored.words(), target);
        pushed.inspect_err(|_| target.drop_open_sentence())?;
        target.end_sentence_like(&stored.batch, stored.index);
        Ok(())
    }

    /// The cell of the word at `index`.
    pub(super) fn cell<'py>(
        &self,
        py: Python<'py>,
        column: Column,
        index: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        match self.columns.list(py, column) {
            Some(list) => list.get_item(index),
            None => Ok(cell(self.stored.batch.get(column, self.word(index)?)).into_pyobject(py)?),
        }
    }

    /// The batch's index of the word at `index`.
    pub(super) fn word(&self, index: usize) -> PyResult<usize> {
        self.stored.words().nth(index).ok_or_else(|| PyIndexError::new_err("the sentence has no such word"))
    }

    pub(super) fn head(&self, py: Python, index: usize) -> Option<usize> {
        let head =
            self.columns.head(py, index).or_else(|| Some(self.stored.batch.head(self.word(index).ok()?)));
        head.flatten().map(|head| head as usize)
    }

    pub(super) fn list<'py>(&mut self, py: Python<'py>, column: Column) -> PyResult<Bound<'py, PyList>> {
        if matches!(column, Column::Deps | Column::Misc) {
            self.drop_stale(py)?;
        }
        if let Some(list) = self.columns.list(py, column) {
            return Ok(list.clone());
        }
        let list =
            PyList::new(py, self.stored.words().map(|word| cell(self.stored.batch.get(column, word))))?;
        self.columns.lists[column as usize] = Some(list.clone().unbind());
        Ok(list)
    }

    fn set_list(&mut self, column: Column, cells: &Bound<PyAny>) -> PyResult<()> {
        let list = match cells.cast::<PyList>() {
            Ok(list) => list.clone(),
            Err(_) => PyList::new(cells.py(), cells.try_iter()?.collect::<PyResult<Vec<_>>>()?)?,
        };
        self.columns.lists[column as usize] = Some(list.unbind());
        Ok(())
    }

    fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.stored.batch.extra_lines(self.stored.sentence())
    }

    fn all_words<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyList>> {
        let count = this.borrow().__len__(this.py());
        PyList::new(this.py(), (1..count + 1).map(|id| Word::new(this, id)))
    }
}

/// Drops the probabilities of the heads that have changed, and derives DEPS again if it was filled.
fn mend_stale(new: &mut Batch, old: &Stored, keeps_deps: bool) {
    let changed =
        old.words().enumerate().filter(|&(index, word)| new.heads.get(index) != Some(&old.batch.head(word)));
    let changed: Vec<_> = changed.map(|(index, _)| index).filter(|&index| index < new.words()).collect();
    changed.iter().for_each(|&index| new.drop_head_prob(index));
    let has_deps = old.words().any(|word| !old.batch.get(Column::Deps, word).is_empty());
    if has_deps && !keeps_deps && !changed.is_empty() {
        deprs_rules::enhance(new, |_| true);
    }
}

#[pymethods]
impl Sentence {
    #[new]
    #[pyo3(signature = (
        forms, *, lemmas=None, upos=None, xpos=None, feats=None, heads=None, deprels=None, deps=None, misc=None,
        comments=None
    ))]
    #[allow(clippy::too_many_arguments)]
    pub fn new<'py>(
        forms: &Bound<'py, PyAny>,
        lemmas: Option<&Bound<'py, PyAny>>,
        upos: Option<&Bound<'py, PyAny>>,
        xpos: Option<&Bound<'py, PyAny>>,
        feats: Option<&Bound<'py, PyAny>>,
        heads: Option<&Bound<'py, PyAny>>,
        deprels: Option<&Bound<'py, PyAny>>,
        deps: Option<&Bound<'py, PyAny>>,
        misc: Option<&Bound<'py, PyAny>>,
        comments: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Self> {
        if forms.is_instance_of::<PyString>() {
            return Err(ArgumentError::new_err("a Sentence takes a list of tokens, not a str"));
        }
        let (py, mut batch) = (forms.py(), Batch::default());
        for comment in comments.map(|lines| lines.try_iter()).transpose()?.into_iter().flatten() {
            batch.push_line(0, comment?.extract()?).map_err(exception)?;
        }
        batch.end_sentence();
        batch.read_last_language();
        let (mut sentence, mut count) = (Self::of(batch.into(), 0, 0), None);
        let given = [Some(forms), lemmas, upos, xpos, feats, heads, deprels, deps, misc];
        for ((column, name), cells) in Column::ALL.into_iter().zip(COLUMN_NAMES).zip(given) {
            let cells: Vec<_> = match cells {
                Some(cells) => cells.try_iter()?.collect::<PyResult<_>>()?,
                None => vec![py.None().into_bound(py); count.unwrap_or(0)],
            };
            let count = *count.get_or_insert(cells.len());
            if cells.len() != count {
                return Err(ArgumentError::new_err(format!(
                    "{} {name} were given for {count} forms",
                    cells.len()
                )));
            }
            let cells = PyList::new(py, cells)?;
            if column == Column::Head {
                sentence.set_heads(&cells)
            } else {
                sentence.set_list(column, &cells)
            }?;
        }
        // A bad token is reported by the call that gets the sentence, which may be told to skip it.
        if sentence.current(py).is_ok() {
            sentence.columns = Columns::default();
        }
        Ok(sentence)
    }

    #[getter]
    fn forms<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.list(py, Column::Form)
    }

    #[setter]
    fn set_forms(&mut self, cells: &Bound<PyAny>) -> PyResult<()> {
        self.set_list(Column::Form, cells)
    }

    #[getter]
    fn lemmas<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.list(py, Column::Lemma)
    }

    #[setter]
    fn set_lemmas(&mut self, cells: &Bound<PyAny>) -> PyResult<()> {
        self.set_list(Column::Lemma, cells)
    }

    #[getter]
    fn upos<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.list(py, Column::Upos)
    }

    #[setter]
    fn set_upos(&mut self, cells: &Bound<PyAny>) -> PyResult<()> {
        self.set_list(Column::Upos, cells)
    }

    #[getter]
    fn xpos<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.list(py, Column::Xpos)
    }

    #[setter]
    fn set_xpos(&mut self, cells: &Bound<PyAny>) -> PyResult<()> {
        self.set_list(Column::Xpos, cells)
    }

    #[getter]
    fn feats<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.list(py, Column::Feats)
    }

    #[setter]
    fn set_feats(&mut self, cells: &Bound<PyAny>) -> PyResult<()> {
        self.set_list(Column::Feats, cells)
    }

    #[getter]
    fn deprels<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.list(py, Column::Deprel)
    }

    #[setter]
    fn set_deprels(&mut self, cells: &Bound<PyAny>) -> PyResult<()> {
        self.set_list(Column::Deprel, cells)
    }

    #[getter]
    fn deps<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.list(py, Column::Deps)
    }

    #[setter]
    fn set_deps(&mut self, cells: &Bound<PyAny>) -> PyResult<()> {
        self.set_list(Column::Deps, cells)
    }

    #[getter]
    fn misc<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.list(py, Column::Misc)
    }

    #[setter]
    fn set_misc(&mut self, cells: &Bound<PyAny>) -> PyResult<()> {
        self.set_list(Column::Misc, cells)
    }

    #[getter]
    pub(super) fn heads<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i32>> {
        let Stored { batch, .. } = &self.stored;
        let head = |word| batch.head(word).and_then(|head| i32::try_from(head).ok()).unwrap_or(-1);
        let all = || PyArray1::from_iter(py, self.stored.words().map(head)).unbind();
        self.columns.heads.get_or_insert_with(all).bind(py).clone()
    }

    #[setter]
    fn set_heads(&mut self, heads: &Bound<PyAny>) -> PyResult<()> {
        let values = heads.try_iter()?.map(|head| Ok(head?.extract::<Option<i32>>()?.unwrap_or(-1)));
        self.columns.heads = Some(PyArray1::from_vec(heads.py(), values.collect::<PyResult<_>>()?).unbind());
        Ok(())
    }

    /// Comments, range lines and empty nodes, each with the number of words before it.
    #[getter]
    fn extra_lines(&self) -> Vec<(usize, &str)> {
        self.lines().collect()
    }

    #[setter]
    fn set_extra_lines(&mut self, py: Python, lines: Vec<(usize, String)>) -> PyResult<()> {
        let mut replaced = Ok(());
        self.edit(py, |batch| replaced = batch.replace_last_lines(&lines))?;
        replaced.map_err(exception)
    }

    /// Each word's (start, end) in the text that was parsed, in code points.
    #[getter]
    fn offsets(&self) -> Option<Vec<(u32, u32)>> {
        let offsets = self.stored.words().map(|word| self.stored.batch.offsets(word).map(<(u32, u32)>::from));
        offsets.collect::<Option<Vec<_>>>().filter(|offsets| !offsets.is_empty())
    }

    /// Where it starts in the text that was parsed.
    #[getter]
    fn start(&self) -> Option<u32> {
        Some(self.stored.batch.offsets(self.stored.words().next()?)?[0])
    }

    #[getter]
    fn end(&self) -> Option<u32> {
        Some(self.stored.batch.offsets(self.stored.words().next_back()?)?[1])
    }

    /// Each head's probability, after parsing with `confidence=True`.
    #[getter]
    fn head_probs<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyArray1<f32>>>> {
        self.drop_stale(py)?;
        let values = self.stored.batch.head_probs.get(self.stored.words());
        Ok(values
            .filter(|values| values.iter().any(|own| !own.is_nan()))
            .map(|own| PyArray1::from_slice(py, own)))
    }

    /// Its language's code, after parsing or from a `# lang` comment.
    #[getter]
    pub(super) fn language(&self) -> Option<String> {
        self.stored.sentence().language.filter(|&known| known != Language::UNDETERMINED).map(String::from)
    }

    #[setter]
    fn set_language(&mut self, py: Python, code: Option<&str>) -> PyResult<()> {
        let language = code.map(language_of).transpose()?;
        self.edit(py, |batch| batch.sentences[0].language = language)
    }

    /// Fill `deps` from the basic tree, in place of any earlier graph and its empty nodes.
    pub(super) fn enhance(&mut self, py: Python) -> PyResult<()> {
        self.edit(py, |batch| deprs_rules::enhance(batch, |_| true))
    }

    #[getter]
    fn comments(&self) -> Vec<&str> {
        self.lines().map(|(_, line)| line).filter(|line| line.starts_with('#')).collect()
    }

    /// The value of the comment `# key = value`.
    fn comment(&self, key: &str) -> Option<&str> {
        self.stored.batch.comment(self.stored.sentence(), key)
    }

    /// The `# text` comment, or else the forms with spaces between.
    #[getter]
    fn text(&mut self, py: Python) -> PyResult<String> {
        if let Some(text) = self.comment("text").and_then(cell) {
            return Ok(text.to_owned());
        }
        Ok(self.list(py, Column::Form)?.extract::<Vec<String>>()?.join(" "))
    }

    /// Each range line's first word, last word and form.
    #[getter]
    fn multiword_tokens(&self) -> Vec<(usize, usize, &str)> {
        let tokens = self.stored.batch.multiword_tokens(self.stored.sentence());
        tokens.map(|token| (*token.ids.start(), *token.ids.end(), token.form)).collect()
    }

    /// The first word whose head is 0.
    #[getter]
    fn root(this: &Bound<Self>) -> Option<Word> {
        Word::new(this, 0).children(this.py()).into_iter().next()
    }

    /// For ROOT at 0 and each word by its id, the ids of its dependents.
    fn dependents(&self, py: Python) -> Vec<Vec<usize>> {
        let mut table = vec![Vec::new(); self.__len__(py) + 1];
        for id in 1..table.len() {
            if let Some(dependents) = self.head(py, id - 1).and_then(|head| table.get_mut(head)) {
                dependents.push(id);
            }
        }
        table
    }

    /// Base noun phrases: each nominal with the determiners, adjectives and compounds next to it.
    #[getter]
    fn noun_phrases(this: &Bound<Self>) -> PyResult<Vec<Span>> {
        answers::spans(this, Kind::NounPhrases)
    }

    /// The named entities, each with its `label`.
    #[getter]
    fn entities(this: &Bound<Self>) -> PyResult<Vec<Span>> {
        answers::spans(this, Kind::Entities)
    }

    /// Who did what, in the order of the predicates.
    #[getter]
    fn triples(this: &Bound<Self>) -> PyResult<Vec<Triple>> {
        answers::triples(this)
    }

    /// Things, and the adjectives and verbs of liking that judge them.
    #[getter]
    fn opinions(this: &Bound<Self>) -> PyResult<Vec<Opinion>> {
        answers::opinions(this)
    }

    /// Its text, language and words, as plain values that `json.dumps` takes.
    fn to_dict<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyDict>> {
        let words = Self::all_words(this)?.iter().map(|word| word.call_method0("to_dict"));
        let words = PyList::new(this.py(), words.collect::<PyResult<Vec<_>>>()?)?.into_any();
        [("text", this.getattr("text")?), ("language", this.getattr("language")?), ("words", words)]
            .into_py_dict(this.py())
    }

    pub(super) fn __len__(&self, py: Python) -> usize {
        self.columns.list(py, Column::Form).map_or(self.stored.words().len(), |forms| forms.len())
    }

    fn __getitem__<'py>(this: &Bound<'py, Self>, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        if index.is_instance_of::<PySlice>() {
            return Self::all_words(this)?.as_any().get_item(index);
        }
        let (index, count): (isize, _) = (index.extract()?, this.borrow().__len__(this.py()) as isize);
        if !(-count..count).contains(&index) {
            return Err(PyIndexError::new_err("the sentence has no such word"));
        }
        Ok(Bound::new(this.py(), Word::new(this, index.rem_euclid(count) as usize + 1))?.into_any())
    }

    fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        Self::all_words(this)?.try_iter()
    }

    fn __eq__(this: &Bound<Self>, other: &Bound<Self>) -> PyResult<bool> {
        let current = |own: &Bound<Self>| own.borrow_mut().current(own.py()).cloned().map_err(exception);
        let (first, second) = (current(this)?, current(other)?);
        let (own, others) = (this.borrow(), other.borrow());
        let has_same_cells = |(a, b)| {
            let is_same =
                |column| column == Column::Head || first.batch.get(column, a) == second.batch.get(column, b);
            first.batch.head(a) == second.batch.head(b) && Column::ALL.into_iter().all(is_same)
        };
        Ok(first.words().len() == second.words().len()
            && first.words().zip(second.words()).all(has_same_cells)
            && own.lines().eq(others.lines())
            && (own.offsets(), &own.error) == (others.offsets(), &others.error))
    }

    fn __repr__(&mut self, py: Python) -> PyResult<String> {
        Ok(format!("Sentence({})", self.list(py, Column::Form)?.repr()?))
    }

    fn _repr_html_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("deprs.display")?.call_method1("html_figure", (this,))
    }

    fn __copy__(&mut self, py: Python) -> PyResult<Self> {
        let stored = self.current(py).map_err(exception)?.clone();
        Ok(Self { stored, columns: Columns::default(), error: self.error.clone() })
    }

    fn __getnewargs_ex__<'py>(
        this: &Bound<'py, Self>,
    ) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        // The copy's lists are thrown away, so that this sentence does not hold its columns twice.
        let (py, copy) = (this.py(), Bound::new(this.py(), this.borrow_mut().__copy__(this.py())?)?);
        let columns = COLUMN_NAMES[1..].iter().map(|&name| Ok((name, copy.getattr(name)?)));
        Ok((
            PyTuple::new(py, [copy.getattr("forms")?])?,
            columns.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?,
        ))
    }

    fn __getstate__(&self) -> State {
        let (batch, sentence, words) = (&self.stored.batch, self.stored.sentence(), self.stored.words());
        let entities = batch.entities(sentence).map(|Entity { words: own, label }| {
            (own.start - words.start, own.end - words.start, label.to_owned())
        });
        let languages = [sentence.language, batch.document_of(self.stored.index).language];
        (
            self.lines().map(|(before, line)| (before, line.to_owned())).collect(),
            self.offsets().into_iter().flatten().map(<[u32; 2]>::from).collect(),
            batch.head_probs.get(words.clone()).unwrap_or_default().to_vec(),
            sentence.entities.is_some().then(|| entities.collect()),
            languages.map(|language| language.map(String::from)),
            [sentence.is_guess, sentence.is_doubtful],
            self.stored.number,
            self.error.clone(),
        )
    }

    fn __setstate__(&mut self, py: Python, state: State) -> PyResult<()> {
        let (lines, offsets, head_probs, entities, languages, doubts, number, error) = state;
        let [language, document_language] =
            languages.map(|code| code.as_deref().map(language_of).transpose());
        let (language, document_language) = (language?, document_language?);
        (self.stored.number, self.error) = (number, error);
        self.set_extra_lines(py, lines)?;
        self.edit(py, |batch| {
            batch.sentences[0].language = language;
            batch.set_document_language(document_language);
            [batch.sentences[0].is_guess, batch.sentences[0].is_doubtful] = doubts;
            (batch.offsets, batch.head_probs) = (offsets, head_probs);
            if let Some(entities) = entities {
                let stored = |(start, end, label): (_, _, String)| EntitySpan {
                    words: start..end,
                    label: batch.store(&label),
                };
                let spans: Vec<_> = entities.into_iter().map(stored).collect();
                batch.set_entities(0, spans);
            }
        })
    }

    /// One of its answers, or a `part` of that, for a pickle to call.
    fn _answer<'py>(
        this: &Bound<'py, Self>,
        kind: &str,
        place: usize,
        part: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let answer = this.getattr(kind)?.get_item(place)?;
        part.map_or(Ok(answer.clone()), |part| answer.getattr(part))
    }
}
