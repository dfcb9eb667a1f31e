//! One sentence's basic tree, indexed for walks. Words go by their ids, from 1, with ROOT at 0.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::RangeInclusive;

use deprs_document::language::{Classes, WordClass};
use deprs_document::{Batch, Column, Entity, Sentence, WordLists, entries};

/// The universal part of a label, for those that some rule asks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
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
    Flat,
    Iobj,
    Mark,
    Nmod,
    Nsubj,
    Nummod,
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
            "flat" => Self::Flat,
            "iobj" => Self::Iobj,
            "mark" => Self::Mark,
            "nmod" => Self::Nmod,
            "nsubj" => Self::Nsubj,
            "nummod" => Self::Nummod,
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
pub struct Tree<'a> {
    batch: &'a Batch,
    /// Whether another language that the sentence may be in would read it as negated. It then has no answers.
    pub(crate) is_doubtful: bool,
    /// The batch's index of word 1.
    first: usize,
    /// Per id. A head outside the sentence, or the word itself, counts as none.
    heads: Vec<Option<usize>>,
    labels: Vec<&'a str>,
    tags: Vec<&'a str>,
    relations: Vec<Relation>,
    /// The dependents of `id` are `dependents[starts[id]..starts[id + 1]]`, in order.
    starts: Vec<usize>,
    dependents: Vec<usize>,
    top_down: Vec<usize>,
    entities: Vec<Entity<'a>>,
    lists: &'static WordLists,
    /// Per id, the classes of its lemma and of its form. Rules ask about few words, so each is looked up
    /// when asked.
    classes: Vec<OnceCell<[&'static [WordClass]; 2]>>,
}

impl<'a> Tree<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        Self {
            batch,
            is_doubtful: false,
            first: 0,
            heads: Vec::new(),
            labels: Vec::new(),
            tags: Vec::new(),
            relations: Vec::new(),
            starts: Vec::new(),
            dependents: Vec::new(),
            top_down: Vec::new(),
            entities: Vec::new(),
            lists: WordLists::for_rules(None),
            classes: Vec::new(),
        }
    }

    pub fn of(batch: &'a Batch, sentence: &Sentence) -> Self {
        let mut tree = Self::new(batch);
        tree.load(sentence);
        tree
    }

    pub fn load(&mut self, sentence: &Sentence) {
        let count = sentence.words.len();
        (self.first, self.is_doubtful) = (sentence.words.start, sentence.is_doubtful);
        self.lists = WordLists::for_rules(sentence.language);
        self.entities.clear();
        self.entities.extend(self.batch.entities(sentence));
        self.classes.clear();
        self.classes.resize(count + 1, OnceCell::new());
        self.heads.clear();
        self.heads.reserve(count + 1);
        self.heads.push(None);
        self.labels.clear();
        self.labels.reserve(count + 1);
        self.labels.push("");
        self.tags.clear();
        self.tags.extend(
            std::iter::once("").chain(sentence.words.clone().map(|word| self.batch.get(Column::Upos, word))),
        );
        self.relations.clear();
        self.relations.reserve(count + 1);
        self.relations.push(Relation::Other);
        for (id, word) in (1..).zip(sentence.words.clone()) {
            let head = self.batch.head(word).map(|head| head as usize);
            self.heads.push(head.filter(|&head| head <= count && head != id));
            let label = self.batch.get(Column::Deprel, word);
            self.labels.push(label);
            self.relations.push(Relation::of(label));
        }
        self.index();
    }

    fn index(&mut self) {
        self.index_dependents();
        self.top_down.clear();
        self.top_down.reserve(self.heads.len());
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
        self.labels[id]
    }

    pub fn form(&self, id: usize) -> &'a str {
        self.get(Column::Form, id)
    }

    pub fn upos(&self, id: usize) -> &'a str {
        self.tags[id]
    }

    /// The lemma, or the form where there is none.
    pub fn lemma(&self, id: usize) -> &'a str {
        match self.get(Column::Lemma, id) {
            "" => self.get(Column::Form, id),
            lemma => lemma,
        }
    }

    /// The lemma, less the endings and joints that it shows: "깨끗하" for Korean "깨끗+하+다", and "akkukesto"
    /// for Finnish "akku#kesto".
    pub fn stem(&self, id: usize) -> Cow<'a, str> {
        let (lemma, endings) = (self.lemma(id), &self.lists.endings);
        match lemma.split_once('+').filter(|(first, _)| !endings.is_empty() && !first.is_empty()) {
            Some((first, rest)) => {
                let derived = rest.split('+').take_while(|morpheme| !endings.contains(morpheme));
                std::iter::once(first).chain(derived).collect()
            }
            None if lemma.contains('#') && !self.form(id).contains('#') => lemma.replace('#', "").into(),
            None => lemma.into(),
        }
    }

    /// The word lists of the sentence's language.
    pub fn lists(&self) -> &'static WordLists {
        self.lists
    }

    /// Whether the word's lemma or form is in `class`. An id outside the sentence is in none.
    pub fn is(&self, id: usize, class: WordClass) -> bool {
        let classes = &self.lists.classes;
        let Some(known) = self.classes.get(id).filter(|_| classes.has_any(class)) else { return false };
        let [of_lemma, of_form] = known.get_or_init(|| {
            let (stem, form) = (self.stem(id), self.form(id));
            [classes.of(&stem), if form == stem { &[] } else { classes.of(form) }]
        });
        of_lemma.contains(&class)
            || of_form.contains(&class)
            || (classes.has_shapes(class)
                && (classes.has_shape(self.form(id), class) || classes.has_shape(&self.stem(id), class)))
    }

    /// The words of a phrase of `class` that `id` is part of.
    pub fn phrase_around(&self, id: usize, class: WordClass) -> Option<RangeInclusive<usize>> {
        let phrases = self.lists.classes.phrases(class);
        if phrases.is_empty() || !self.ids().contains(&id) {
            return None;
        }
        let spellings = |id| [self.form(id), self.lemma(id)].map(Classes::spelled);
        let is_among = |spellings: &[Cow<str>; 2], word: &str| spellings.iter().any(|own| own == word);
        let own = spellings(id);
        phrases.iter().find_map(|phrase| {
            let places = (0..phrase.len().min(id)).filter(|&place| is_among(&own, &phrase[place]));
            places.map(|place| id - place..=id - place + phrase.len() - 1).find(|ids| {
                *ids.end() <= self.words()
                    && ids.clone().zip(phrase).all(|(id, word)| is_among(&spellings(id), word))
            })
        })
    }

    /// The first dependent with this relation that is in `class`.
    pub fn dependent_in(&self, id: usize, relation: Relation, class: WordClass) -> Option<usize> {
        self.dependents_by(id, relation).find(|&dependent| self.is(dependent, class))
    }

    /// Whether FEATS has `pair`, such as `Voice=Pass`.
    pub fn has_feature(&self, id: usize, pair: &str) -> bool {
        entries(self.get(Column::Feats, id)).any(|other| other == pair)
    }

    /// The value of the feature `name` in FEATS.
    pub fn feature(&self, id: usize, name: &str) -> Option<&'a str> {
        entries(self.get(Column::Feats, id)).find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// The entity that the word is part of.
    fn entity(&self, id: usize) -> Option<&Entity<'a>> {
        let word = (self.first + id).checked_sub(1)?;
        let next = self.entities.get(self.entities.partition_point(|entity| entity.words.end <= word));
        next.filter(|entity| entity.words.start <= word)
    }

    /// The label of the entity that the word is part of.
    pub fn entity_label(&self, id: usize) -> Option<&'a str> {
        Some(self.entity(id)?.label)
    }

    /// Whether the word is in one entity with the word before it.
    pub fn continues_entity(&self, id: usize) -> bool {
        self.entity(id).is_some_and(|entity| entity.words.start + 1 < self.first + id)
    }

    /// Has the rules see `id` in another relation. Its label stays.
    pub fn set_relation(&mut self, id: usize, relation: Relation) {
        self.relations[id] = relation;
    }

    /// Has the rules see `id` under another label.
    pub(crate) fn relabel(&mut self, id: usize, label: &'a str) {
        (self.labels[id], self.relations[id]) = (label, Relation::of(label));
    }

    /// Hangs `id` on a word that is above it already.
    pub(crate) fn raise(&mut self, id: usize, head: usize, label: &'a str) {
        self.heads[id] = Some(head);
        self.relabel(id, label);
        self.index();
    }

    /// Puts `id` in the place of its head, which then hangs on it as `label`. It takes over the head's
    /// dependents from the word `first_taken` on.
    pub(crate) fn promote(&mut self, id: usize, label: &'a str, first_taken: usize) {
        let Some(head) = self.heads[id].filter(|&head| head != 0 && self.heads[head] != Some(id)) else {
            return;
        };
        for &sibling in &self.dependents[self.starts[head]..self.starts[head + 1]] {
            if sibling >= first_taken {
                self.heads[sibling] = Some(id);
            }
        }
        self.heads[id] = self.heads[head];
        self.relabel(id, self.labels[head]);
        self.raise(head, id, label);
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
