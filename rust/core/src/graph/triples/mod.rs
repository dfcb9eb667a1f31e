//! Who did what: subject, predicate and object, read off the enhanced graph of an English sentence.

mod clauses;
mod phrases;
mod stance;
mod verbs;

pub use clauses::{Triple, Triples};
pub use phrases::Phrase;

use super::tree::{Relation, Tree};
use crate::document::{Batch, Column, Sentence};

/// What a sentence whose triples were cut off tells the user.
pub const TOO_MANY: &str = "a sentence has too many triples, so some are missing";

/// The triples of one sentence, in the order of their predicates.
pub fn triples(batch: &Batch, sentence: &Sentence) -> Triples {
    of_tree(&Tree::of(batch, sentence))
}

pub(crate) fn of_tree(tree: &Tree) -> Triples {
    let mut found = clauses::read(tree);
    let object = |triple: &Triple| triple.object.as_ref().map(|object| object.root);
    found.triples.sort_by_key(|triple| (triple.predicate.root, triple.subject.root, object(triple)));
    found
}

/// A predicate as a dictionary has it: "pick up", "live in", and for a passive "be born in".
pub(crate) fn predicate_lemma(tree: &Tree, triple: &Triple) -> String {
    let (predicate, is_passive) = (&triple.predicate, triple.passive);
    let mut words = if is_passive { vec!["be"] } else { Vec::new() };
    for &id in predicate.words.iter().filter(|&&id| tree.relation(id) != Relation::Aux) {
        let keeps_form = id != predicate.root || is_passive;
        words.push(if keeps_form { tree.get(Column::Form, id) } else { tree.lemma(id) });
    }
    words.join(" ").to_lowercase()
}

/// A qualifier's lemma, unless that would mislead: "according to", "used to", and "if" for "had he run".
pub(crate) fn qualifier_name(tree: &Tree, id: usize) -> String {
    if tree.relation(id) == Relation::Case || verbs::is_semi_modal(tree, id) {
        return format!("{} to", tree.get(Column::Form, id).to_lowercase());
    }
    let is_auxiliary = matches!(tree.relation(id), Relation::Aux | Relation::Cop);
    let is_inverted = is_auxiliary && tree.is_one_of(id, &["be", "have"]);
    if is_inverted { "if".to_owned() } else { tree.lemma(id).to_lowercase() }
}
