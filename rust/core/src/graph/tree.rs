//! One sentence's basic tree, indexed for walks. Words go by their ids, from 1, with ROOT at 0.

use std::ops::RangeInclusive;

use crate::document::{Batch, Column, Sentence};

/// The universal part of a label, for those that some rule asks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Acl,
    Advcl,
    Advmod,
    Amod,
    Appos,
    Aux,
    Case,
    Cc,
    Ccomp,
    Compound,
    Conj,
    Cop,
    Csubj,
    Det,
    Discourse,
    Expl,
    Fixed,
    Iobj,
    Mark,
    Nmod,
    Nsubj,
    Obj,
    Obl,
    Parataxis,
    Punct,
    Vocative,
    Xcomp,
    Other,
}

impl Relation {
    pub fn of(label: &str) -> Self {
        let end = label.bytes().position(|byte| byte == b':').unwrap_or(label.len());
        match &label[..end] {
            "acl" => Self::Acl,
            "advcl" => Self::Advcl,
            "advmod" => Self::Advmod,
            "amod" => Self::Amod,
            "appos" => Self::Appos,
            "aux" => Self::Aux,
            "case" => Self::Case,
            "cc" => Self::Cc,
            "ccomp" => Self::Ccomp,
            "compound" => Self::Compound,
            "conj" => Self::Conj,
            "cop" => Self::Cop,
            "csubj" => Self::Csubj,
            "det" => Self::Det,
            "discourse" => Self::Discourse,
            "expl" => Self::Expl,
            "fixed" => Self::Fixed,
            "iobj" => Self::Iobj,
            "mark" => Self::Mark,
            "nmod" => Self::Nmod,
            "nsubj" => Self::Nsubj,
            "obj" => Self::Obj,
            "obl" => Self::Obl,
            "parataxis" => Self::Parataxis,
            "punct" => Self::Punct,
            "vocative" => Self::Vocative,
            "xcomp" => Self::Xcomp,
            _ => Self::Other,
        }
    }

    pub fn is_subject(self) -> bool {
        matches!(self, Self::Nsubj | Self::Csubj)
    }
}

/// A view of one sentence of a batch at a time. Its buffers serve every sentence.
pub(crate) struct Tree<'a> {
    batch: &'a Batch,
    /// The batch's index of word 1.
    first: usize,
    /// Per id. A head outside the sentence, or the word itself, counts as none.
    heads: Vec<Option<usize>>,
    relations: Vec<Relation>,
    /// The dependents of `id` are `dependents[starts[id]..starts[id + 1]]`, in order.
    starts: Vec<usize>,
    dependents: Vec<usize>,
    top_down: Vec<usize>,
}

impl<'a> Tree<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        Self {
            batch,
            first: 0,
            heads: Vec::new(),
            relations: Vec::new(),
            starts: Vec::new(),
            dependents: Vec::new(),
            top_down: Vec::new(),
        }
    }

    pub fn of(batch: &'a Batch, sentence: &Sentence) -> Self {
        let mut tree = Self::new(batch);
        tree.load(sentence);
        tree
    }

    pub fn load(&mut self, sentence: &Sentence) {
        let count = sentence.words.len();
        self.first = sentence.words.start;
        self.heads.clear();
        self.heads.reserve(count + 1);
        self.heads.push(None);
        self.relations.clear();
        self.relations.reserve(count + 1);
        self.relations.push(Relation::Other);
        for (id, word) in (1..).zip(sentence.words.clone()) {
            let head = self.batch.head(word).map(|head| head as usize);
            self.heads.push(head.filter(|&head| head <= count && head != id));
            self.relations.push(Relation::of(self.batch.get(Column::Deprel, word)));
        }
        self.index_dependents();
        self.top_down.clear();
        self.top_down.reserve(count + 1);
        self.top_down.push(0);
        let mut next = 0;
        while let Some(&id) = self.top_down.get(next) {
            self.top_down.extend(&self.dependents[self.starts[id]..self.starts[id + 1]]);
            next += 1;
        }
    }

    /// A counting sort by head, filled from the back so that `starts` ends at each group's start.
    fn index_dependents(&mut self) {
        self.starts.clear();
        self.starts.resize(self.heads.len() + 1, 0);
        for &head in self.heads.iter().flatten() {
            self.starts[head] += 1;
        }
        for id in 1..self.starts.len() {
            self.starts[id] += self.starts[id - 1];
        }
        self.dependents.resize(self.starts[self.heads.len()], 0);
        for (id, head) in self.heads.iter().enumerate().rev() {
            if let Some(head) = *head {
                self.starts[head] -= 1;
                self.dependents[self.starts[head]] = id;
            }
        }
    }

    /// The number of words.
    pub fn words(&self) -> usize {
        self.heads.len() - 1
    }

    pub fn ids(&self) -> RangeInclusive<usize> {
        1..=self.words()
    }

    /// The words that ROOT reaches, each after its head. Those on a cycle are not among them.
    pub fn top_down(&self) -> &[usize] {
        &self.top_down[1..]
    }

    /// One cell; empty where the value is missing, and for ROOT.
    pub fn get(&self, column: Column, id: usize) -> &'a str {
        if id == 0 { "" } else { self.batch.get(column, self.first + id - 1) }
    }

    pub fn label(&self, id: usize) -> &'a str {
        self.get(Column::Deprel, id)
    }

    pub fn upos(&self, id: usize) -> &'a str {
        self.get(Column::Upos, id)
    }

    /// The lemma, or the form where there is none.
    pub fn lemma(&self, id: usize) -> &'a str {
        match self.get(Column::Lemma, id) {
            "" => self.get(Column::Form, id),
            lemma => lemma,
        }
    }

    /// Whether the lemma is one of `lemmas`, in any letter case.
    pub fn is_one_of(&self, id: usize, lemmas: &[&str]) -> bool {
        let lemma = self.lemma(id);
        lemmas.iter().any(|other| lemma.eq_ignore_ascii_case(other))
    }

    /// Whether FEATS has `pair`, such as `Voice=Pass`.
    pub fn has_feature(&self, id: usize, pair: &str) -> bool {
        self.get(Column::Feats, id).split('|').any(|other| other == pair)
    }

    pub fn head(&self, id: usize) -> Option<usize> {
        self.heads[id]
    }

    pub fn relation(&self, id: usize) -> Relation {
        self.relations[id]
    }

    pub fn dependents(&self, id: usize) -> &[usize] {
        &self.dependents[self.starts[id]..self.starts[id + 1]]
    }

    pub fn dependents_by(&self, id: usize, relation: Relation) -> impl DoubleEndedIterator<Item = usize> {
        self.dependents(id).iter().copied().filter(move |&dependent| self.relation(dependent) == relation)
    }

    /// The first dependent with this relation.
    pub fn dependent_by(&self, id: usize, relation: Relation) -> Option<usize> {
        self.dependents_by(id, relation).next()
    }

    /// The first dependent with this whole label.
    pub fn dependent_labelled(&self, id: usize, label: &str) -> Option<usize> {
        self.dependents(id).iter().copied().find(|&dependent| self.label(dependent) == label)
    }

    /// The word that the conjunct `id` hangs on, or else `id` itself.
    pub fn first_conjunct(&self, id: usize) -> usize {
        self.head(id).filter(|_| self.relation(id) == Relation::Conj).unwrap_or(id)
    }

    /// Whether `id` is a preposition without its noun, as in "the town we live in".
    pub fn is_stranded(&self, id: usize) -> bool {
        self.relation(id) == Relation::Obl && self.upos(id) == "ADP" && self.dependents(id).is_empty()
    }

    pub fn has(&self, id: usize, relation: Relation) -> bool {
        self.dependent_by(id, relation).is_some()
    }
}
