//! Opinions: a thing, and the adjective or the verb that judges it.

mod judgements;
mod polarity;
mod wording;

use deprs_document::language::WordClass;
use deprs_document::{Batch, Sentence};

use super::negation::limiter;
use super::phrases::Phrase;
use super::recast::recast;
use super::stance::Stances;
use super::tree::{Relation, Tree};

pub use wording::aspect_phrase_lemma;

/// One judgement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opinion {
    /// The thing that is judged, with its compounds: "battery life". It is unsaid in "Too slow".
    pub aspect: Phrase,
    /// The judgement, with its adverbs of degree: "too short".
    pub opinion: Phrase,
    /// The judging word as a dictionary has it, with a verb's particle: "fall apart".
    pub opinion_lemma: String,
    /// Whether the sentence denies it.
    pub negated: bool,
    /// The id of the word that keeps it from being a plain statement, such as "would" or "if".
    pub qualifier: Option<usize>,
}

/// The opinions of one sentence, in the order of their judging words.
///
/// # Errors
/// If its labels are not those of Universal Dependencies.
pub fn opinions(batch: &Batch, sentence: &Sentence) -> Result<Vec<Opinion>, &'static str> {
    of_tree(&mut Tree::of(batch, sentence))
}

pub fn of_tree(tree: &mut Tree) -> Result<Vec<Opinion>, &'static str> {
    recast(tree)?;
    if tree.is_doubtful {
        return Ok(Vec::new());
    }
    recast_contraries(tree);
    let tree = &*tree;
    let stances = Stances::new(tree);
    let opinion = |judgement: judgements::Judgement| {
        let stance = polarity::stance_of(tree, &stances, judgement)?;
        let aspect = match judgement.thing {
            Some(noun) => wording::aspect(tree, noun, judgement.word),
            None => Phrase::implied(tree.lists().implied.thing.as_ref()?, judgement.word),
        };
        let (opinion, opinion_lemma) = wording::opinion(tree, judgement);
        let qualifier = judgement.thing.and_then(|noun| limiter(tree, noun)).or(stance.qualifier);
        Some(Opinion { aspect, opinion, opinion_lemma, negated: stance.negated, qualifier })
    };
    let mut found: Vec<_> = judgements::find(tree).into_iter().filter_map(opinion).collect();
    found.sort_by_key(|found| (found.opinion.root, found.aspect.root));
    found.dedup();
    Ok(found)
}

/// Makes "clean" the head of "is far from clean", so that it has the subject.
fn recast_contraries(tree: &mut Tree) {
    for id in tree.ids() {
        let is_below = tree.upos(id) == "ADJ" && tree.relation(id) != Relation::Amod;
        let phrase = is_below.then(|| tree.phrase_around(id - 1, WordClass::Contrary)).flatten();
        if phrase.zip(tree.head(id)).is_some_and(|(ids, head)| *ids.end() < id && ids.contains(&head)) {
            tree.promote(id, "dep", 1);
        }
    }
}
