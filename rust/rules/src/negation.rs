//! The words that deny a clause or a noun phrase, or leave it true of only some.

use std::borrow::Cow;

use deprs_document::language::Classes;
use deprs_document::language::WordClass::*;

use super::tree::{Relation, Tree};

/// "not", "never" or "no longer", but not the "not" of "not only" or of "not all birds".
pub(crate) fn is_negation(tree: &Tree, id: usize) -> bool {
    if tree.is(id, WeakNegation) {
        return !is_restricted(tree, id);
    }
    if tree.is(id, Negation) || has_negative_feature(tree, id) {
        return !tree.is(id + 1, Only) && !limits_subject(tree, id) && !is_in_idiom(tree, id);
    }
    tree.is(id, NegativeComplement) && tree.is(id - 1, NegativeDeterminer)
}

fn is_in_idiom(tree: &Tree, id: usize) -> bool {
    tree.phrase_around(id, Idiom).is_some() || asks_both_ways(tree, id)
}

/// The "不" of Chinese "是不是" and "贵不贵", which asks and denies nothing.
pub(crate) fn asks_both_ways(tree: &Tree, id: usize) -> bool {
    let (before, rest) = (tree.form(id - 1), tree.form(id + 1));
    let repeats = |prefix| match tree.form(id).strip_prefix(prefix) {
        Some("") => rest.starts_with(before),
        Some(verb) => verb.starts_with(before),
        None => false,
    };
    tree.lists().adjectives_are_verbs
        && before.contains(char::is_alphabetic)
        && tree.lists().negative_prefixes.iter().any(repeats)
}

fn has_negative_feature(tree: &Tree, id: usize) -> bool {
    matches!(tree.feature(id, "Polarity").or(tree.feature(id, "PronType")), Some("Neg"))
        // French taggers mark the "plus" and "que" after "ne" too, and "ne" decides for them.
        && !tree.is(id, Restriction)
        // Czech "nedávno" is "recently", and denies no more than "unluckily" does.
        && (tree.is(id, Negation) || lost_prefix(tree, id).is_none() || tree.has_feature(id, "PronType=Neg"))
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
    is_negative_verb(tree, id) || is_denied_by_dependent(tree, id)
}

pub(crate) fn is_denied_by_dependent(tree: &Tree, id: usize) -> bool {
    tree.dependents(id).iter().any(|&word| denies_head(tree, word, id))
}

fn denies_head(tree: &Tree, word: usize, head: usize) -> bool {
    let is_denied_below = || {
        let is_denial = |&below: &usize| is_negation(tree, below) || is_negative_verb(tree, below);
        tree.dependents(word).iter().any(is_denial)
    };
    match tree.relation(word) {
        Relation::Cc => is_negation(tree, word),
        // Arabic particles, and the second verb of Korean "찾지 못했다" or Thai "ใช้ไม่ได้".
        Relation::Compound => match tree.upos(word) {
            // The prefix of Japanese "不安定", "unstable".
            _ if word + 1 == head && tree.upos(head) == "ADJ" => is_negation(tree, word),
            "PART" => tree.upos(head) == "VERB" && is_negation(tree, word),
            "VERB" | "AUX" | "ADJ" => word > head && (is_negative_verb(tree, word) || is_denied_below()),
            _ => false,
        },
        // "does not always pay", but not "not surprisingly, he pays".
        Relation::Advmod => {
            let follows_subject = tree.dependent_by(head, Relation::Nsubj) < Some(word);
            is_negation(tree, word) || (follows_subject && !tree.is(word, Only) && is_denied_below())
        }
        Relation::Aux | Relation::Cop | Relation::Mark => is_negative_verb(tree, word) || is_denied_below(),
        // Japanese "好きではありません" has its negation on the particle "は".
        Relation::Case if word > head && tree.has(head, Relation::Aux) => is_denied_below(),
        // "by no means" and "at no time did he", but not "in no time he did".
        Relation::Obl if has_negative_determiner(tree, word) => {
            tree.is(word, NegativeComplement) || inverted_auxiliary(tree, head) > Some(word)
        }
        // An auxiliary denies its clause under any label.
        Relation::Other | Relation::Vocative | Relation::Iobj => {
            tree.upos(word) == "AUX" && (is_negative_verb(tree, word) || is_denied_below())
        }
        _ => false,
    }
}

/// Whether the word holds its own negation.
pub(crate) fn is_negative_verb(tree: &Tree, id: usize) -> bool {
    let is_negative_form = || {
        matches!(tree.upos(id), "VERB" | "AUX")
            && (tree.has_feature(id, "Polarity=Neg") || tree.is(id, NegativeForm))
    };
    (tree.is(id, NegativeVerb) || is_negative_form()) && !is_in_idiom(tree, id)
}

/// The negative prefix that the form has and the lemma lacks, as Czech "nepříjemný" and "příjemný" do.
fn lost_prefix(tree: &Tree, id: usize) -> Option<&'static str> {
    tree.lists().negative_prefixes.iter().find(|prefix| {
        let (form, lemma) = (Classes::spelled(tree.form(id)), Classes::spelled(tree.lemma(id)));
        let goes_on_as_lemma = |rest: &str| rest.chars().take(2).eq(lemma.chars().take(2));
        !lemma.starts_with(prefix) && form.strip_prefix(prefix).is_some_and(goes_on_as_lemma)
    })
}

/// A lemma that means what the word does. It keeps a negative prefix that the treebank's lemma drops.
pub fn faithful_lemma<'a>(tree: &Tree<'a>, id: usize) -> Cow<'a, str> {
    match lost_prefix(tree, id) {
        Some(prefix) => format!("{prefix}{}", tree.stem(id)).into(),
        None => tree.stem(id),
    }
}

/// The lemma of what a negative verb denies, for a row that has the denial in `negated`.
pub(crate) fn affirmed_lemma<'a>(tree: &Tree<'a>, id: usize) -> Cow<'a, str> {
    if !is_negative_verb(tree, id) {
        return faithful_lemma(tree, id);
    }
    let (lists, stem) = (tree.lists(), tree.stem(id));
    if let Some(affirmed) = lists.affirmed.get(&*Classes::spelled(&stem)) {
        return affirmed.into();
    }
    let is_negative = [NegativeVerb, NegativeForm].iter().any(|&class| lists.classes.contains(&stem, class));
    let rests = lists.negative_prefixes.iter().filter_map(|prefix| stem.strip_prefix(prefix));
    match rests.filter(|rest| is_negative && !rest.is_empty()).min_by_key(|rest| rest.len()) {
        Some(rest) => rest.to_owned().into(),
        // Chinese "找不到", "cannot find", has its negation inside.
        None => {
            match lists.negative_prefixes.iter().filter(|&infix| is_negative && stem.contains(infix)).min() {
                Some(infix) if infix != stem => stem.replacen(infix, "", 1).into(),
                _ => stem,
            }
        }
    }
}

/// The auxiliary or copula that stands before the clause's subject.
pub(crate) fn inverted_auxiliary(tree: &Tree, clause: usize) -> Option<usize> {
    let subject = tree.dependent_by(clause, Relation::Nsubj)?;
    let mut before = tree.dependents(clause).iter().copied().take_while(|&id| id < subject);
    before.find(|&id| matches!(tree.relation(id), Relation::Aux | Relation::Cop))
}

pub(crate) fn has_negative_determiner(tree: &Tree, noun: usize) -> bool {
    let is_denial = |word: usize| {
        tree.is(word, NegativeDeterminer)
            // "no more than ten" counts, and denies nothing.
            && (!tree.is(word + 1, NegativeComplement) || word + 1 == noun)
    };
    tree.dependents(noun).iter().any(|&word| match tree.relation(word) {
        Relation::Det | Relation::Amod | Relation::Nummod | Relation::Advmod => is_denial(word),
        // The "no" of "no party leaders" may hang on "party", but that of "a no parking sign" belongs there.
        Relation::Compound if word < noun && !tree.has(noun, Relation::Det) => {
            tree.dependents_by(word, Relation::Det).any(|det| is_denial(det) && tree.form(det + 1) != "-")
        }
        _ => false,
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
        || follows_neither(tree, id)
        || (denies(tree, id) && !tree.has(id, Relation::Cop) && tree.upos(id) != "VERB")
}

/// The "Fleisch" of German "weder Fisch noch Fleisch", whose own conjunction is no negation.
fn follows_neither(tree: &Tree, id: usize) -> bool {
    tree.relation(id) == Relation::Conj
        && tree.dependent_in(id, Relation::Cc, But).is_none()
        && tree.dependent_in(tree.first_conjunct(id), Relation::Cc, Negation).is_some()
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
