//! Names that hold a conjunction, such as "Procter & Gamble", are one thing and not two.

use deprs_document::{Batch, Sentence};

use super::phrases::Phrase;
use deprs_document::language::WordClass;

use super::tree::{Relation, Tree};

/// Makes the conjuncts inside each name parts of it, so that the rules do not take them apart.
pub(crate) fn join_names(tree: &mut Tree) {
    for id in tree.ids_with(&[Relation::Conj]) {
        if is_inside_name(tree, id) {
            tree.set_relation(id, Relation::Flat);
            if let Some(conjunction) = tree.dependent_by(id, Relation::Cc) {
                tree.set_relation(conjunction, Relation::Flat);
            }
        }
    }
}

fn is_inside_name(tree: &Tree, conjunct: usize) -> bool {
    let first = tree.first_conjunct(conjunct);
    if first < conjunct && (first + 1..=conjunct).all(|id| tree.continues_entity(id)) {
        return true;
    }
    if tree.form(conjunct - 1) == "et" && matches!(tree.form(conjunct), "al" | "al.") {
        return true;
    }
    let is_capitalised = |id| tree.form(id).starts_with(char::is_uppercase) && tree.upos(id) != "PRON";
    let Some(and) = tree.dependent_in(conjunct, Relation::Cc, WordClass::And) else { return false };
    let others = || tree.dependents_by(first, Relation::Conj);
    let is_name = if tree.form(and) == "&" {
        // In "A & B and C" it joins two names, but in "A, B & C" it ends a list.
        others().next() == Some(conjunct)
    } else {
        others().count() == 1 && has_singular_verb(tree, first)
    };
    is_name && !tree.has(conjunct, Relation::Det) && tree.upos(conjunct) == "PROPN" && is_capitalised(first)
}

/// Two subjects would take a plural.
fn has_singular_verb(tree: &Tree, subject: usize) -> bool {
    let Some(verb) = tree.head(subject).filter(|&verb| verb > subject) else { return false };
    let auxiliary = tree.dependent_by(verb, Relation::Aux).or(tree.dependent_by(verb, Relation::Cop));
    let finite = auxiliary.unwrap_or(verb);
    // An English past tense has no number of its own, so a tagger guesses it.
    let shows_number = tree.has_feature(finite, "Tense=Pres") || tree.relation(finite) == Relation::Cop;
    tree.relation(subject) == Relation::Nsubj && shows_number && tree.has_feature(finite, "Number=Sing")
}

/// The named entities of a sentence, each with its label. The root is the first word whose head is outside.
pub fn entity_phrases<'a>(batch: &'a Batch, sentence: &Sentence) -> impl Iterator<Item = (Phrase, &'a str)> {
    let before = sentence.words.start;
    batch.entities(sentence).map(move |entity| {
        let ids = entity.words.start + 1 - before..entity.words.end + 1 - before;
        let is_root =
            |id: &usize| batch.head(before + id - 1).is_none_or(|head| !ids.contains(&(head as usize)));
        (Phrase::new(ids.clone().collect(), ids.clone().find(is_root).unwrap_or(ids.start)), entity.label)
    })
}
