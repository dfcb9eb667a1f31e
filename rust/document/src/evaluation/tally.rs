//! The counts behind each metric's F1.

use std::collections::BTreeMap;

use super::alignment::gold_twins;
use super::side::{Extent, Head, Side, Word};

/// The shared task's lists of relations.
const CONTENT: [&str; 29] = [
    "acl",
    "advcl",
    "advmod",
    "amod",
    "appos",
    "ccomp",
    "compound",
    "conj",
    "csubj",
    "dep",
    "discourse",
    "dislocated",
    "expl",
    "fixed",
    "flat",
    "goeswith",
    "iobj",
    "list",
    "nmod",
    "nsubj",
    "nummod",
    "obj",
    "obl",
    "orphan",
    "parataxis",
    "reparandum",
    "root",
    "vocative",
    "xcomp",
];
const FUNCTIONAL: [&str; 7] = ["aux", "case", "cc", "clf", "cop", "det", "mark"];

/// The counts for one metric.
#[derive(Clone, Copy, Debug, Default)]
pub struct Count {
    /// The number of items in the gold.
    pub gold: usize,
    /// The number of items in the system's analysis.
    pub system: usize,
    /// The number of items that are in both.
    pub correct: usize,
}

/// All counts so far.
#[derive(Debug, Default)]
pub struct Tally {
    tokens: Count,
    pub(super) sentences: Count,
    /// The words that count, those of them whose gold has a head, and the content words among these.
    /// The last two are correct if head and relation are.
    words: Count,
    arcs: Count,
    content_arcs: Count,
    right: Right,
    /// The entities are counted by label.
    entities: BTreeMap<String, Count>,
    /// Labelled attachment by relation.
    pub by_relation: BTreeMap<String, Count>,
    /// Labelled attachment by the length of the gold sentence.
    pub by_length: BTreeMap<usize, Count>,
    /// For a gold relation and another from the system: how many other pairs came before it, and how often it came.
    pub confusions: BTreeMap<(String, String), (usize, usize)>,
}

/// How many aligned words are right by each of the other metrics.
#[derive(Debug, Default)]
struct Right {
    upos: usize,
    xpos: usize,
    feats: usize,
    all_tags: usize,
    lemma: usize,
    head: usize,
    morphology: usize,
    content_lemma: usize,
}

fn count_extents(count: &mut Count, gold: &[Extent], system: &[Extent]) {
    count.gold += gold.len();
    count.system += system.len();
    let key = |extent: &Extent| (extent.start, extent.end);
    count.correct +=
        system.iter().filter(|extent| gold.binary_search_by_key(&key(extent), key).is_ok()).count();
}

/// For each word, the indices of its functional dependents.
fn function_words(words: &[Word]) -> Vec<Vec<usize>> {
    let mut dependents = vec![Vec::new(); words.len()];
    for (index, word) in words.iter().enumerate() {
        if let Some(Head::Word(head)) = word.head
            && FUNCTIONAL.contains(&word.relation.as_str())
        {
            dependents[head].push(index);
        }
    }
    dependents
}

fn is_content(word: &Word) -> bool {
    CONTENT.contains(&word.relation.as_str())
}

fn has_same_morphology(gold: &Word, system: &Word) -> bool {
    gold.relation == system.relation && gold.upos == system.upos && gold.feats == system.feats
}

impl Tally {
    /// Each metric under the official scorer's name.
    pub fn metrics(&self) -> Vec<(&'static str, Count)> {
        let among = |all: Count, correct| Count { correct, ..all };
        let mut metrics = vec![
            ("Tokens", self.tokens),
            ("Sentences", self.sentences),
            ("Words", self.words),
            ("UPOS", among(self.words, self.right.upos)),
            ("XPOS", among(self.words, self.right.xpos)),
            ("UFeats", among(self.words, self.right.feats)),
            ("AllTags", among(self.words, self.right.all_tags)),
            ("Lemmas", among(self.words, self.right.lemma)),
            ("UAS", among(self.arcs, self.right.head)),
            ("LAS", self.arcs),
            ("CLAS", self.content_arcs),
            ("MLAS", among(self.content_arcs, self.right.morphology)),
            ("BLEX", among(self.content_arcs, self.right.content_lemma)),
        ];
        // Gold that has no dates says nothing of a system's.
        let labelled = self.entities.values().filter(|count| count.gold > 0).copied();
        let sum = |a: Count, b: Count| Count {
            gold: a.gold + b.gold,
            system: a.system + b.system,
            correct: a.correct + b.correct,
        };
        metrics.extend(labelled.reduce(sum).map(|count| ("Entities", count)));
        metrics
    }

    /// The counts that an arc of this relation, in a sentence of this length, adds to.
    fn arc_counts(&mut self, word: &Word, length: usize) -> impl Iterator<Item = &mut Count> {
        let by_relation = self.by_relation.entry(word.relation.clone()).or_default();
        let content = is_content(word).then_some(&mut self.content_arcs);
        [&mut self.arcs, by_relation, self.by_length.entry(length).or_default()].into_iter().chain(content)
    }

    /// Counts two analyses of the same text.
    pub(super) fn add(&mut self, gold: &Side, system: &Side, no_punct: bool) {
        count_extents(&mut self.tokens, &gold.tokens, &system.tokens);
        count_extents(&mut self.sentences, &gold.sentences, &system.sentences);
        for (_, label) in &gold.entities {
            self.entities.entry(label.clone()).or_default().gold += 1;
        }
        for entity in &system.entities {
            let count = self.entities.entry(entity.1.clone()).or_default();
            count.system += 1;
            count.correct += usize::from(gold.entities.contains(entity));
        }
        let is_counted = |word: &Word| !(no_punct && word.is_punctuation());
        for word in gold.words.iter().filter(|word| is_counted(word)) {
            self.words.gold += 1;
            if word.head.is_some() {
                for count in self.arc_counts(word, word.sentence_length) {
                    count.gold += 1;
                }
            }
        }
        let twins = gold_twins(&gold.words, &system.words);
        let (gold_marks, system_marks) = (function_words(&gold.words), function_words(&system.words));
        for (index, word) in system.words.iter().enumerate() {
            // A twin decides for both whether they count.
            let twin = twins[index].map(|twin| &gold.words[twin]);
            if !is_counted(twin.unwrap_or(word)) {
                continue;
            }
            self.words.system += 1;
            if let Some(twin) = twin {
                self.count_tags(twin, word);
            }
            if twin.is_some_and(|twin| twin.head.is_none()) {
                continue;
            }
            let head = match word.head {
                Some(Head::Word(head)) => twins[head].map(Head::Word),
                other => other,
            };
            let is_attached = twin.is_some_and(|twin| twin.head == head);
            let is_labelled = is_attached && twin.is_some_and(|twin| twin.relation == word.relation);
            self.right.head += usize::from(is_attached);
            for count in self.arc_counts(word, twin.unwrap_or(word).sentence_length) {
                count.system += 1;
                count.correct += usize::from(is_labelled);
            }
            let (Some(twin), Some(twin_index)) = (twin, twins[index]) else { continue };
            if twin.relation != word.relation {
                let (pair, seen) = ((twin.relation.clone(), word.relation.clone()), self.confusions.len());
                self.confusions.entry(pair).or_insert((seen, 0)).1 += 1;
            }
            if is_labelled && is_content(word) {
                let (golds, systems) = (&gold_marks[twin_index], &system_marks[index]);
                let is_same = |(&g, &s): (&usize, &usize)| {
                    twins[s] == Some(g) && has_same_morphology(&gold.words[g], &system.words[s])
                };
                let has_same_marks = golds.len() == systems.len() && golds.iter().zip(systems).all(is_same);
                self.right.morphology += usize::from(has_same_morphology(twin, word) && has_same_marks);
                self.right.content_lemma += usize::from(twin.lemma.is_empty() || twin.lemma == word.lemma);
            }
        }
    }

    fn count_tags(&mut self, gold: &Word, system: &Word) {
        let (upos, xpos, feats) =
            (gold.upos == system.upos, gold.xpos == system.xpos, gold.feats == system.feats);
        self.words.correct += 1;
        self.right.upos += usize::from(upos);
        self.right.xpos += usize::from(xpos);
        self.right.feats += usize::from(feats);
        self.right.all_tags += usize::from(upos && xpos && feats);
        self.right.lemma += usize::from(gold.lemma.is_empty() || gold.lemma == system.lemma);
    }
}
