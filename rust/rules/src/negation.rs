//! The words that deny a clause or a noun phrase, or leave it true of only some.

use deprs_document::language::WordClass::*;

use super::tree::{Relation, Tree};

/// "not", "never" or "no longer", but not the "not" of "not only" or of "not all birds".
pub(crate) fn is_negation(tree: &Tree, id: usize) -> bool {
    if tree.is(id, WeakNegation) {
        return !is_restricted(tree, id);
    }
    if tree.is(id, Negation) || has_negative_feature(tree, id) {
        return !tree.is(id + 1, Only) && !limits_subject(tree, id);
    }
    tree.is(id, NegativeComplement) && tree.is(id - 1, NegativeDeterminer)
}

fn has_negative_feature(tree: &Tree, id: usize) -> bool {
    matches!(tree.feature(id, "Polarity").or(tree.feature(id, "PronType")), Some("Neg"))
        // French taggers mark the "plus" and "que" after "ne" too, and "ne" decides for them.
        && !tree.is(id, Restriction)
}

/// Whether a weak negation means "only", as in "ne mange que du pain" and "n'est pas seulement".
fn is_restricted(tree: &Tree, id: usize) -> bool {
    let next_words = || (id + 1..=tree.words()).take(6);
    match next_words().find(|&word| tree.is(word, Negation) || tree.is(word, NegativePronoun)) {
        Some(negation) => tree.is(negation + 1, Only),
        None => next_words().any(|word| tree.is(word, Restriction) && tree.upos(word) == "ADV"),
    }
}

/// Whether `id` stands before the quantifier of a subject, as in "not all birds".
fn limits_subject(tree: &Tree, id: usize) -> bool {
    let is_subject = |word| tree.relation(word) == Relation::Nsubj;
    tree.is(id + 1, Quantifier) && (is_subject(id + 1) || tree.head(id + 1).is_some_and(is_subject))
}

/// Whether the word itself, or one that hangs on it, denies it.
pub(crate) fn denies(tree: &Tree, id: usize) -> bool {
    is_negative_verb(tree, id) || tree.dependents(id).iter().any(|&word| denies_head(tree, word, id))
}

fn denies_head(tree: &Tree, word: usize, head: usize) -> bool {
    let is_denied_below = || {
        let is_denial = |&below: &usize| is_negation(tree, below) || is_negative_verb(tree, below);
        tree.dependents(word).iter().any(is_denial)
    };
    match tree.relation(word) {
        Relation::Cc => is_negation(tree, word),
        // "does not always pay", but not "not surprisingly, he pays".
        Relation::Advmod => {
            let follows_subject = tree.dependent_by(head, Relation::Nsubj) < Some(word);
            is_negation(tree, word) || (follows_subject && !tree.is(word, Only) && is_denied_below())
        }
        Relation::Aux | Relation::Cop | Relation::Mark => is_negative_verb(tree, word) || is_denied_below(),
        // "by no means" and "at no time did he", but not "in no time he did".
        Relation::Obl if has_negative_determiner(tree, word) => {
            tree.is(word, NegativeComplement) || inverted_auxiliary(tree, head) > Some(word)
        }
        _ => false,
    }
}

fn is_negative_verb(tree: &Tree, id: usize) -> bool {
    let is_verb = matches!(tree.upos(id), "VERB" | "AUX");
    tree.is(id, NegativeVerb) || (is_verb && tree.has_feature(id, "Polarity=Neg"))
}

/// The auxiliary or copula that stands before the clause's subject.
pub(crate) fn inverted_auxiliary(tree: &Tree, clause: usize) -> Option<usize> {
    let subject = tree.dependent_by(clause, Relation::Nsubj)?;
    let mut before = tree.dependents(clause).iter().copied().take_while(|&id| id < subject);
    before.find(|&id| matches!(tree.relation(id), Relation::Aux | Relation::Cop))
}

pub(crate) fn has_negative_determiner(tree: &Tree, noun: usize) -> bool {
    tree.dependents(noun).iter().any(|&word| {
        matches!(tree.relation(word), Relation::Det | Relation::Amod | Relation::Nummod | Relation::Advmod)
            && tree.is(word, NegativeDeterminer)
            // "no more than ten" counts, and denies nothing.
            && !tree.is(word + 1, NegativeComplement) | (word + 1 == noun)
    })
}

/// "nobody" and "nothing", but not French "une personne".
pub(crate) fn is_negative_pronoun(tree: &Tree, id: usize) -> bool {
    (tree.is(id, NegativePronoun) && !tree.has(id, Relation::Det) && !tree.has_feature(id, "Number=Plur"))
        || tree.has_feature(id, "PronType=Neg")
}

/// Whether a subject or object denies its clause: "nobody", "no dogs", "neither A nor B", "A, not B".
pub(crate) fn is_negative(tree: &Tree, id: usize) -> bool {
    let shares_determiner = tree.relation(id) == Relation::Conj
        && !tree.has(id, Relation::Det)
        && tree.dependent_in(id, Relation::Cc, But).is_none();
    is_negative_pronoun(tree, id)
        || has_negative_determiner(tree, id)
        || (shares_determiner && has_negative_determiner(tree, tree.first_conjunct(id)))
        || (denies(tree, id) && !tree.has(id, Relation::Cop) && tree.upos(id) != "VERB")
}

/// The first word of what keeps a statement from holding of `noun` in general: "few", "not all", "hardly any".
pub(crate) fn limiter(tree: &Tree, noun: usize) -> Option<usize> {
    let is_modifier = |&word: &usize| {
        matches!(tree.relation(word), Relation::Det | Relation::Amod | Relation::Nummod | Relation::Advmod)
    };
    tree.dependents(noun).iter().copied().filter(is_modifier).chain([noun]).find_map(|word| {
        let before = word - 1;
        if tree.is(word, Few) {
            return (!tree.is(before, Article)).then_some(word);
        }
        let is_limited = tree.is(word, Quantifier) && (tree.is(before, Doubt) || tree.is(before, Negation));
        is_limited.then_some(before)
    })
}
