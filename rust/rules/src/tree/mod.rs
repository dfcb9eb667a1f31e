//! One sentence's basic tree, indexed for walks. Words go by their ids, from 1, with ROOT at 0.

mod relation;
mod words;

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use deprs_document::language::Listing;
use deprs_document::{Batch, Column, Sentence, WordLists};

pub use relation::Relation;

/// What the rules read of one word.
struct Node<'a> {
    /// A head outside the sentence, or the word itself, counts as none.
    head: Option<usize>,
    relation: Relation,
    /// A bit for the relation of each dependent. Most questions about a word end here.
    relations_below: u32,
    label: &'a str,
    form: &'a str,
    upos: &'a str,
    /// The label of its entity.
    entity: Option<&'a str>,
    continues_entity: bool,
    /// Where the lists have its lemma or its form. It is looked up when first asked for.
    listing: OnceCell<Listing>,
}

impl<'a> Node<'a> {
    fn new(head: Option<usize>, [label, form, upos]: [&'a str; 3]) -> Self {
        Self {
            head,
            relation: Relation::of(label),
            relations_below: 0,
            label,
            form,
            upos,
            entity: None,
            continues_entity: false,
            listing: OnceCell::new(),
        }
    }
}

/// A view of one sentence of a batch at a time. Its buffers serve every sentence.
pub struct Tree<'a> {
    batch: &'a Batch,
    /// Whether another language that the sentence may be in would read it as negated. It then has no answers.
    pub(crate) is_doubtful: bool,
    /// The batch's index of word 1.
    first: usize,
    /// Per id.
    nodes: Vec<Node<'a>>,
    /// A bit for each relation in the sentence.
    relations: u32,
    has_brackets: bool,
    /// The dependents of `id` are `dependents[starts[id]..starts[id + 1]]`, in order.
    starts: Vec<usize>,
    dependents: Vec<usize>,
    top_down: Vec<usize>,
    lists: &'static WordLists,
}

impl<'a> Tree<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        Self {
            batch,
            is_doubtful: false,
            first: 0,
            nodes: Vec::new(),
            relations: 0,
            has_brackets: false,
            starts: Vec::new(),
            dependents: Vec::new(),
            top_down: Vec::new(),
            lists: WordLists::for_rules(None),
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
        let batch = self.batch;
        self.nodes.clear();
        self.nodes.reserve(count + 1);
        self.nodes.push(Node::new(None, [""; 3]));
        self.nodes.extend(sentence.words.clone().enumerate().map(|(place, word)| {
            let head = batch.head(word).map(|head| head as usize);
            let cell = |column| batch.get(column, word);
            let cells = [cell(Column::Deprel), cell(Column::Form), cell(Column::Upos)];
            Node::new(head.filter(|&head| head <= count && head != place + 1), cells)
        }));
        for entity in batch.entities(sentence) {
            for word in entity.words.clone() {
                let node = &mut self.nodes[word + 1 - self.first];
                (node.entity, node.continues_entity) = (Some(entity.label), word != entity.words.start);
            }
        }
        self.has_brackets = self.nodes.iter().any(|node| matches!(node.form, "(" | "（"));
        self.relations = self.nodes.iter().fold(0, |all, node| all | node.relation.bit());
        self.index();
    }

    fn index(&mut self) {
        self.index_dependents();
        self.top_down.clear();
        self.top_down.reserve(self.nodes.len());
        self.top_down.push(0);
        let mut next = 0;
        while let Some(&id) = self.top_down.get(next) {
            for place in self.starts[id]..self.starts[id + 1] {
                self.top_down.push(self.dependents[place]);
            }
            next += 1;
        }
    }

    /// A counting sort by head, filled from the back so that `starts` ends at each group's start.
    fn index_dependents(&mut self) {
        self.starts.clear();
        self.starts.resize(self.nodes.len() + 1, 0);
        for node in &mut self.nodes {
            node.relations_below = 0;
        }
        for head in self.nodes.iter().filter_map(|node| node.head) {
            self.starts[head] += 1;
        }
        for id in 1..self.starts.len() {
            self.starts[id] += self.starts[id - 1];
        }
        self.dependents.resize(self.starts[self.nodes.len()], 0);
        for id in self.ids().rev() {
            if let Some(head) = self.head(id) {
                self.nodes[head].relations_below |= self.relation(id).bit();
                self.starts[head] -= 1;
                self.dependents[self.starts[head]] = id;
            }
        }
    }

    /// The number of words.
    pub fn words(&self) -> usize {
        self.nodes.len() - 1
    }

    pub fn ids(&self) -> RangeInclusive<usize> {
        1..=self.words()
    }

    /// The ids that have one of these relations, in order.
    pub(crate) fn ids_with(&self, relations: &[Relation]) -> Vec<usize> {
        let wanted = Relation::bits(relations);
        if self.relations & wanted == 0 {
            return Vec::new();
        }
        select((1..self.nodes.len()).collect(), |id| self.relation(id).bit() & wanted != 0)
    }

    /// Each after its head, the words that have one of `relations`, or a dependent with one of `below`.
    pub(crate) fn top_down_with(&self, relations: &[Relation], below: &[Relation]) -> Vec<usize> {
        let (own, below) = (Relation::bits(relations), Relation::bits(below));
        let is_wanted = |node: &Node| (node.relation.bit() & own) | (node.relations_below & below) != 0;
        select(self.top_down().to_vec(), |id| is_wanted(&self.nodes[id]))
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
        self.nodes[id].label
    }

    /// It is empty for an id outside the sentence.
    pub fn form(&self, id: usize) -> &'a str {
        self.nodes.get(id).map_or("", |node| node.form)
    }

    pub fn upos(&self, id: usize) -> &'a str {
        self.nodes[id].upos
    }

    /// The label of the entity that the word is part of.
    pub fn entity_label(&self, id: usize) -> Option<&'a str> {
        self.nodes.get(id)?.entity
    }

    /// Whether the word is in one entity with the word before it.
    pub fn continues_entity(&self, id: usize) -> bool {
        self.nodes.get(id).is_some_and(|node| node.continues_entity)
    }

    /// Has the rules see `id` in another relation. Its label stays.
    pub fn set_relation(&mut self, id: usize, relation: Relation) {
        self.nodes[id].relation = relation;
        self.relations |= relation.bit();
        if let Some(head) = self.nodes[id].head {
            let bits = self.dependents(head).iter().map(|&word| self.relation(word).bit());
            self.nodes[head].relations_below = bits.fold(0, |all, bit| all | bit);
        }
    }

    /// Has the rules see `id` under another label.
    pub(crate) fn relabel(&mut self, id: usize, label: &'a str) {
        self.nodes[id].label = label;
        self.set_relation(id, Relation::of(label));
    }

    /// Hangs `id` on another word, which must not be below it.
    pub(crate) fn attach(&mut self, id: usize, head: usize, label: &'a str) {
        self.nodes[id].head = Some(head);
        self.relabel(id, label);
        self.index();
    }

    /// Puts `id` in the place of its head, which then hangs on it as `label`. It takes over the head's
    /// dependents from the word `first_taken` on.
    pub(crate) fn promote(&mut self, id: usize, label: &'a str, first_taken: usize) {
        let Some(head) = self.nodes[id].head.filter(|&head| head != 0 && self.nodes[head].head != Some(id))
        else {
            return;
        };
        for &sibling in &self.dependents[self.starts[head]..self.starts[head + 1]] {
            if sibling >= first_taken {
                self.nodes[sibling].head = Some(id);
            }
        }
        self.nodes[id].head = self.nodes[head].head;
        self.relabel(id, self.nodes[head].label);
        self.attach(head, id, label);
    }

    pub fn head(&self, id: usize) -> Option<usize> {
        self.nodes[id].head
    }

    pub fn relation(&self, id: usize) -> Relation {
        self.nodes[id].relation
    }

    pub fn dependents(&self, id: usize) -> &[usize] {
        &self.dependents[self.starts[id]..self.starts[id + 1]]
    }

    #[inline(always)]
    pub fn dependents_by(&self, id: usize, relation: Relation) -> impl DoubleEndedIterator<Item = usize> {
        let dependents = if self.has(id, relation) { self.dependents(id) } else { &[] };
        dependents.iter().copied().filter(move |&dependent| self.relation(dependent) == relation)
    }

    /// The first dependent with this relation.
    #[inline(always)]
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
        self.nodes[id].relations_below & relation.bit() != 0
    }

    /// Whether a dependent has one of these relations.
    pub fn has_any(&self, id: usize, relations: &[Relation]) -> bool {
        self.nodes[id].relations_below & Relation::bits(relations) != 0
    }

    /// Whether some word has, or has had, one of these relations.
    pub(crate) fn has_anywhere(&self, relations: &[Relation]) -> bool {
        self.relations & Relation::bits(relations) != 0
    }

    /// Whether a round bracket opens anywhere in the sentence.
    pub(crate) fn has_brackets(&self) -> bool {
        self.has_brackets
    }

    /// The first word below `id`, or `id` itself, if no arcs cross.
    pub(crate) fn left_edge(&self, id: usize) -> usize {
        let leftmost = |&word: &usize| self.dependents(word).first().copied().filter(|&first| first < word);
        std::iter::successors(Some(id), leftmost).last().unwrap_or(id)
    }

    /// Whether `id` or its auxiliary shows tense and person.
    pub(crate) fn is_finite(&self, id: usize) -> bool {
        self.has_feature(self.first_verb(id), "VerbForm=Fin")
    }

    /// The clause's first auxiliary, or else its copula, or else its head.
    pub(crate) fn first_verb(&self, clause: usize) -> usize {
        self.dependent_by(clause, Relation::Aux)
            .or(self.dependent_by(clause, Relation::Cop))
            .unwrap_or(clause)
    }
}

/// It does not branch at each id, as `retain` would.
fn select(mut ids: Vec<usize>, is_chosen: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut count = 0;
    for place in 0..ids.len() {
        ids[count] = ids[place];
        count += usize::from(is_chosen(ids[place]));
    }
    ids.truncate(count);
    ids
}
