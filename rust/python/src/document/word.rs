//! A view of one word of a sentence.

use std::collections::BTreeSet;

use deprs_document::{Column, NER, entries};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyType};

use super::sentence::Sentence;
use crate::interpreter::ArgumentError;

const FIELDS: [&str; 13] =
    ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc", "ner", "start", "end"];

type Cell<'py> = PyResult<Bound<'py, PyAny>>;

/// A view of one word of a sentence. `id` counts from 1; a pattern's anchor has 0, and no values.
#[pyclass(module = "deprs", frozen)]
pub struct Word {
    #[pyo3(get)]
    sentence: Py<Sentence>,
    #[pyo3(get)]
    id: usize,
}

impl Word {
    fn cell<'py>(&self, py: Python<'py>, column: Column) -> Cell<'py> {
        match self.id.checked_sub(1) {
            Some(index) => self.sentence.borrow(py).cell(py, column, index),
            None => Ok(py.None().into_bound(py)),
        }
    }

    fn cell_text(&self, py: Python, column: Column) -> PyResult<String> {
        Ok(self.cell(py, column)?.extract::<Option<String>>()?.unwrap_or_default())
    }

    fn offsets(&self, py: Python) -> Option<[u32; 2]> {
        let sentence = self.sentence.borrow(py);
        sentence.stored.batch.offsets(sentence.word(self.id.checked_sub(1)?).ok()?)
    }

    fn others(&self, py: Python, ids: impl IntoIterator<Item = usize>) -> Vec<Self> {
        ids.into_iter().map(|id| Self::new(self.sentence.bind(py), id)).collect()
    }

    /// The ids of this word and of all below it that `follows` leads to. Cycles do no harm.
    fn below(&self, py: Python, follows: impl Fn(&Self) -> PyResult<bool>) -> PyResult<BTreeSet<usize>> {
        let (mut found, mut pending) = (BTreeSet::from([self.id]), self.children(py));
        while let Some(word) = pending.pop() {
            if follows(&word)? && found.insert(word.id) {
                pending.extend(word.children(py));
            }
        }
        Ok(found)
    }

    fn is_conjunct(&self, py: Python) -> PyResult<bool> {
        Ok(self.cell_text(py, Column::Deprel)?.split(':').next() == Some("conj"))
    }

    fn attach(&self, py: Python, head: usize, deprel: Option<&str>) -> PyResult<()> {
        let mut sentence = self.sentence.borrow_mut(py);
        sentence.heads(py).set_item(self.id - 1, head)?;
        deprel.map_or(Ok(()), |deprel| sentence.list(py, Column::Deprel)?.set_item(self.id - 1, deprel))
    }
}

#[pymethods]
impl Word {
    #[new]
    pub fn new(sentence: &Bound<Sentence>, id: usize) -> Self {
        Self { sentence: sentence.clone().unbind(), id }
    }

    #[getter]
    fn form<'py>(&self, py: Python<'py>) -> Cell<'py> {
        if self.id == 0 { Ok("__0__".into_pyobject(py)?.into_any()) } else { self.cell(py, Column::Form) }
    }

    /// Its form, by the name that spaCy gives it.
    #[getter]
    fn text<'py>(&self, py: Python<'py>) -> Cell<'py> {
        self.form(py)
    }

    #[getter]
    pub(super) fn lemma<'py>(&self, py: Python<'py>) -> Cell<'py> {
        self.cell(py, Column::Lemma)
    }

    #[getter]
    fn upos<'py>(&self, py: Python<'py>) -> Cell<'py> {
        self.cell(py, Column::Upos)
    }

    #[getter]
    fn xpos<'py>(&self, py: Python<'py>) -> Cell<'py> {
        self.cell(py, Column::Xpos)
    }

    #[getter]
    fn feats<'py>(&self, py: Python<'py>) -> Cell<'py> {
        self.cell(py, Column::Feats)
    }

    /// `feats` as a mapping, such as {"Number": "Sing"}.
    #[getter]
    fn features<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let feats = self.cell_text(py, Column::Feats)?;
        let pairs = entries(&feats).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        pairs.filter(|(name, _)| !matches!(*name, "" | "_")).into_py_dict(py)
    }

    /// The parent's id; 0 for the root.
    #[getter]
    fn head(&self, py: Python) -> Option<usize> {
        self.sentence.borrow(py).head(py, self.id.checked_sub(1)?)
    }

    #[getter]
    fn deprel<'py>(&self, py: Python<'py>) -> Cell<'py> {
        self.cell(py, Column::Deprel)
    }

    /// The enhanced edges as DEPS has them, such as "2:nsubj|4:nsubj:xsubj".
    #[getter]
    fn deps<'py>(&self, py: Python<'py>) -> Cell<'py> {
        self.sentence.borrow_mut(py).drop_stale(py)?;
        self.cell(py, Column::Deps)
    }

    #[getter]
    fn misc<'py>(&self, py: Python<'py>) -> Cell<'py> {
        self.sentence.borrow_mut(py).drop_stale(py)?;
        self.cell(py, Column::Misc)
    }

    /// The IOB2 tag in its MISC, such as "B-PER" or "O", after parsing with `entities=True`.
    #[getter]
    fn ner(&self, py: Python) -> PyResult<Option<String>> {
        let misc = self.cell_text(py, Column::Misc)?;
        Ok(entries(&misc).find_map(|entry| entry.strip_prefix(NER)).map(str::to_owned))
    }

    #[getter]
    fn head_prob(&self, py: Python) -> PyResult<Option<f32>> {
        let mut sentence = self.sentence.borrow_mut(py);
        sentence.drop_stale(py)?;
        let word = self.id.checked_sub(1).map(|index| sentence.word(index)).transpose()?;
        Ok(word.and_then(|word| sentence.stored.batch.head_prob(word)))
    }

    #[getter]
    pub(super) fn start(&self, py: Python) -> Option<u32> {
        Some(self.offsets(py)?[0])
    }

    #[getter]
    pub(super) fn end(&self, py: Python) -> Option<u32> {
        Some(self.offsets(py)?[1])
    }

    #[getter]
    fn parent(&self, py: Python) -> Option<Self> {
        self.head(py).filter(|&head| head > 0).map(|head| Self::new(self.sentence.bind(py), head))
    }

    #[getter]
    pub(super) fn children(&self, py: Python) -> Vec<Self> {
        let sentence = self.sentence.borrow(py);
        if sentence.columns.heads.is_some() {
            return self.others(
                py,
                (1..=sentence.__len__(py)).filter(|id| sentence.head(py, id - 1) == Some(self.id)),
            );
        }
        let heads = (1..).zip(&sentence.stored.batch.heads[sentence.stored.words()]);
        self.others(py, heads.filter(|&(_, &head)| head == Some(self.id as u32)).map(|(id, _)| id))
    }

    /// The parent, its parent, and so on up to the root.
    #[getter]
    fn ancestors(&self, py: Python) -> Vec<Self> {
        let mut seen = BTreeSet::from([self.id]);
        let path = std::iter::successors(self.parent(py), |word| word.parent(py));
        path.take_while(|word| seen.insert(word.id)).collect()
    }

    /// The other words of its coordination, in sentence order.
    #[getter]
    fn conjuncts(&self, py: Python) -> PyResult<Vec<Self>> {
        let mut first = Self::new(self.sentence.bind(py), self.id);
        for above in self.ancestors(py) {
            if !first.is_conjunct(py)? {
                break;
            }
            first = above;
        }
        let all = first.below(py, |word| word.is_conjunct(py))?;
        Ok(self.others(py, all.into_iter().filter(|&id| id != self.id)))
    }

    /// The word and all below it, in sentence order.
    #[getter]
    fn subtree(&self, py: Python) -> PyResult<Vec<Self>> {
        Ok(self.others(py, self.below(py, |_| Ok(true))?))
    }

    /// Attach the word to `head`, a Word or an id, and give it `deprel`. The sentence stays a tree.
    ///
    /// With 0 the word becomes the root, and the old root its dependent, labelled `dep`. The old head's
    /// probability is dropped, and DEPS, if it was filled, is derived again.
    #[pyo3(signature = (head, deprel=None))]
    fn set_head(&self, head: &Bound<PyAny>, mut deprel: Option<String>) -> PyResult<()> {
        let (py, count) = (head.py(), self.sentence.borrow(head.py()).__len__(head.py()));
        let id = match head.cast::<Self>() {
            Ok(word) if !word.get().sentence.is(&self.sentence) => {
                return Err(ArgumentError::new_err(format!("{head} is a word of another sentence")));
            }
            Ok(word) => Some(word.get().id),
            Err(_) => head.extract().ok(),
        };
        let Some(id) = id.filter(|&id| id <= count && self.id > 0) else {
            return Err(ArgumentError::new_err(format!(
                "a head is a Word or an id from 0 to {count}, not {head:?}"
            )));
        };
        let parent = Self::new(self.sentence.bind(py), id);
        if id == self.id || parent.ancestors(py).iter().any(|above| above.id == self.id) {
            let (word, parent) = (self.__repr__(py)?, parent.__repr__(py)?);
            let cause =
                format!("attaching {word} to {parent} would make a cycle; attach {parent} elsewhere first");
            return Err(ArgumentError::new_err(cause));
        }
        for root in parent.children(py).into_iter().filter(|root| id == 0 && root.id != self.id) {
            deprel = deprel.or(root.deprel(py)?.extract()?);
            root.attach(py, self.id, Some("dep"))?;
        }
        self.attach(py, id, deprel.as_deref())?;
        let mut sentence = self.sentence.borrow_mut(py);
        let has_deps = sentence.list(py, Column::Deps)?.iter().any(|cell| !cell.is_none());
        if has_deps { sentence.enhance(py) } else { Ok(()) }
    }

    /// Its columns, entity tag and offsets, as plain values.
    fn to_dict<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyDict>> {
        let fields = FIELDS.into_iter().map(|name| Ok((name, this.getattr(name)?)));
        fields.collect::<PyResult<Vec<_>>>()?.into_py_dict(this.py())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.sentence.is(&other.sentence) && self.id == other.id
    }

    fn __hash__(&self) -> usize {
        (self.sentence.as_ptr() as usize).wrapping_mul(31).wrapping_add(self.id)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("Word({}, {})", self.id, self.form(py)?.repr()?))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> (Bound<'py, PyType>, (Py<Sentence>, usize)) {
        (this.get_type(), (this.get().sentence.clone_ref(this.py()), this.get().id))
    }
}
