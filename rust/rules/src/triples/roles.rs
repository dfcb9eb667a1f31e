//! The columns that make a triple easy to group: its object's core, and its time, place and amount.

use deprs_document::language::WordClass::{self, *};

use super::verbs::{controlling_verb, is_oblique, preposition_words, prepositions};
use crate::amounts::{Measure, has_number, measure};
use crate::enhanced::Edge;
use crate::negation::is_negation;
use crate::phrases::{Phrase, Phrases, Reach};
use crate::tree::{Relation, Tree};

/// When, where and how much. A preposition is part of a role only if it says more than "in" or "at" does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roles {
    /// "May", "since 2010".
    pub time: Option<Phrase>,
    /// "Paris", "near Paris".
    pub place: Option<Phrase>,
    /// "$4 million", "5%", "300 workers".
    pub amount: Option<Phrase>,
}

impl Roles {
    /// The roles of `clause`, for its triple whose object has the head `object`.
    pub(super) fn of(tree: &Tree, phrases: &Phrases, clause: usize, object: Option<usize>) -> Self {
        Self::among(tree, phrases, clause, object, &modifiers(tree, clause, object))
    }

    /// The role that `oblique` has by itself. The clause's other roles, given twice, would be summed twice.
    pub(super) fn of_oblique(tree: &Tree, phrases: &Phrases, clause: usize, oblique: Option<usize>) -> Self {
        Self::among(tree, phrases, clause, None, oblique.filter(|&id| measure(tree, id).is_none()).as_slice())
    }

    fn among(
        tree: &Tree,
        phrases: &Phrases,
        clause: usize,
        object: Option<usize>,
        modifiers: &[usize],
    ) -> Self {
        let role = |id, case: Option<usize>| {
            let mut phrase = core(tree, phrases, &phrases.around(id, Reach::Nominal, clause));
            // Without its preposition, German "am Montag" would be "dem Montag".
            let is_dropped = |word| match tree.relation(word) {
                Relation::Det => case.is_none() && word < id && tree.has_feature(word, "Definite=Def"),
                relation => relation == Relation::Case && !tree.continues_entity(word),
            };
            phrase.words.retain(|&word| tree.head(word) != Some(id) || !is_dropped(word));
            phrase.add(&case.map(|case| preposition_words(tree, case)).unwrap_or_default());
            phrase
        };
        let with_preposition = |id| role(id, telling_preposition(tree, id));
        let times = modifiers.iter().copied().filter(|&id| is_time(tree, id));
        let places = modifiers.iter().filter_map(|&id| Some((place_rank(tree, id)?, id)));
        Self {
            time: times.min_by_key(|&id| telling_preposition(tree, id).is_some()).map(with_preposition),
            place: places.min_by_key(|&(rank, _)| rank).map(|(_, id)| with_preposition(id)),
            amount: amount(tree, phrases, object, modifiers).map(|id| role(id, None)),
        }
    }
}

/// The words that may say when or where, the likeliest first.
fn modifiers(tree: &Tree, clause: usize, object: Option<usize>) -> Vec<usize> {
    let is_marked = |&id: &usize| {
        tree.relation(tree.first_conjunct(id)) == Relation::Obl
            || (tree.first_conjunct(id) == tree.first_conjunct(clause)
                && (tree.has(id, Relation::Case)
                    || tree.feature(id, "Case").is_some_and(|case| case != "Nom")))
    };
    // Parsers often hang the time and place of a clause on the noun before them.
    let attached = |noun| {
        tree.dependents_by(noun, Relation::Nmod).filter(move |&id| {
            id > noun && (tree.label(id).ends_with(":tmod") || has_preposition_in(tree, id, Locative))
        })
    };
    let mut found = Vec::with_capacity(8);
    found.extend(object.filter(is_marked));
    // In "bought A in May and B in June", the second object has a time of its own.
    found.extend(object.filter(|&id| tree.relation(id) == Relation::Conj).into_iter().flat_map(attached));
    let mut top = clause;
    for verb in std::iter::successors(Some(clause), |&verb| controlling_verb(tree, verb)) {
        found.extend(tree.dependents(verb).iter().filter(|&&id| modifies_clause(tree, verb, id)));
        top = verb;
    }
    // What opens "On Monday she came and paid" holds for both verbs.
    let first = tree.first_conjunct(top);
    if let Some(subject) =
        tree.dependent_by(first, Relation::Nsubj).filter(|_| !tree.has(top, Relation::Nsubj))
    {
        let opening = tree.dependents(first).iter().take_while(|&&id| id < subject && first != top);
        found.extend(opening.filter(|&&id| modifies_clause(tree, first, id)));
    }
    // The triple about Rome in "lives in Paris and Rome" is not about Paris.
    found.retain(|&id| object.is_none_or(|object| id == object || id != tree.first_conjunct(object)));
    found.extend(object.into_iter().flat_map(attached));
    let mut next = 0;
    while let Some(&id) = found.get(next) {
        if measure(tree, id).is_some() || is_time(tree, id) || is_place(tree, id) {
            found.extend(attached(id));
        }
        next += 1;
    }
    found
}

fn modifies_clause(tree: &Tree, verb: usize, id: usize) -> bool {
    match tree.relation(id) {
        Relation::Obl => tree.label(id) != "obl:agent" && is_oblique(tree, &Edge::new(verb, id, "obl")),
        Relation::Advmod => !is_negation(tree, id),
        Relation::Nmod | Relation::Nummod => tree.upos(verb) == "VERB" || tree.label(id).ends_with(":tmod"),
        _ => false,
    }
}

fn has_preposition_in(tree: &Tree, id: usize, class: WordClass) -> bool {
    prepositions(tree, id).any(|case| tree.is(case, class))
}

/// The "since" of "since May", but not the "in" of "in May".
fn telling_preposition(tree: &Tree, id: usize) -> Option<usize> {
    let mut cases = prepositions(tree, id);
    cases.find(|&case| !tree.is(case, Locative) || tree.has(case, Relation::Fixed))
}

pub(super) fn is_time(tree: &Tree, id: usize) -> bool {
    // The "later" of "two years later".
    let is_measured = || tree.upos(id) == "ADV" && tree.dependent_in(id, Relation::Obl, Time).is_some();
    match tree.entity_label(id) {
        Some("DATE" | "TIME") => true,
        _ if has_preposition_in(tree, id, Temporal) => true,
        None | Some("CARDINAL") => {
            tree.label(id).ends_with(":tmod")
                || tree.is(id, Time)
                || is_year(tree, id)
                || is_day(tree, id)
                || is_measured()
        }
        Some(_) => false,
    }
}

/// The "3" of "el 3 de mayo".
fn is_day(tree: &Tree, id: usize) -> bool {
    tree.form(id).parse().is_ok_and(|day: u8| day <= 31)
        && tree.dependents_by(id, Relation::Nmod).any(|month| month <= id + 2 && tree.is(month, Time))
}

/// "in 2018", but not "to 2018 points" or "by 1500".
fn is_year(tree: &Tree, id: usize) -> bool {
    let form = tree.form(id);
    let is_plain =
        || telling_preposition(tree, id).is_none() || form.starts_with("19") || form.starts_with("20");
    form.len() == 4 && form.parse().is_ok_and(|year: u16| (1000..2100).contains(&year)) && is_plain()
}

pub(super) fn is_place(tree: &Tree, id: usize) -> bool {
    place_rank(tree, id).is_some()
}

/// Whether `id` is a place. Of several, the one with the lowest rank is the clause's.
fn place_rank(tree: &Tree, id: usize) -> Option<u8> {
    let label = tree.entity_label(id);
    let is_named = label == Some("LOC");
    // Where no entity is tagged, none may have been looked for.
    let may_be_named =
        || tree.upos(id) == "PROPN" && tree.ids().all(|word| tree.entity_label(word).is_none());
    let is_noun = || tree.is(id, Place) && !tree.has_feature(id, "Number=Plur");
    let is_common = || label.is_none() && (is_noun() || may_be_named()) && !is_time(tree, id);
    if !is_named && !is_common() {
        return None;
    }
    // A conjunct shares the preposition of the first: "in Paris and Rome".
    let marked = if tree.has(id, Relation::Case) { id } else { tree.first_conjunct(id) };
    let (is_there, is_near) = match (prepositions(tree, marked).next(), tree.feature(id, "Case")) {
        (Some(_), _) => {
            let other = telling_preposition(tree, marked);
            let is_spatial = |case| [Spatial, Origin, Locative].iter().any(|&class| tree.is(case, class));
            (other.is_none(), other.is_some_and(is_spatial))
        }
        (None, Some("Loc" | "Ine" | "Ade")) => (true, false),
        (None, Some("Ela" | "Ill" | "Abl" | "All" | "Dat")) => (false, true),
        (None, _) => (tree.is(id, Locative), tree.is(id, Spatial)),
    };
    match (is_named, is_there) {
        (true, true) => Some(0),
        (false, true) => Some(1),
        (true, false) => is_near.then_some(2),
        (false, false) => None,
    }
}

/// The head of the amount in the object or in a modifier. "from $3 to $4" gives the second.
fn amount(tree: &Tree, phrases: &Phrases, object: Option<usize>, modifiers: &[usize]) -> Option<usize> {
    use Relation::*;
    let mut pending: Vec<_> = object.iter().chain(modifiers).rev().copied().collect();
    let mut best: Option<((bool, Measure), usize)> = None;
    while let Some(id) = pending.pop() {
        let kind = measure(tree, id)
            .or_else(|| (Some(id) == object && is_count(tree, id)).then_some(Measure::Count));
        if let Some(kind) = kind {
            let rank = (has_preposition_in(tree, id, Origin), kind);
            best = best.filter(|&(best, _)| best <= rank).or(Some((rank, id)));
        }
        let is_inside = |&&word: &&usize| match tree.relation(word) {
            Nmod | Obl | Obj => !phrases.is_aside(word),
            Nummod | Compound | Amod => kind.is_none_or(|kind| kind == Measure::Count),
            _ => false,
        };
        pending.extend(tree.dependents(id).iter().rev().filter(is_inside));
    }
    best.map(|(_, id)| id)
}

/// "300 workers", but not "one reason", "Windows 10" or "three years".
fn is_count(tree: &Tree, id: usize) -> bool {
    let counts = |number: usize| {
        tree.upos(number) == "NUM"
            && !tree.is(number, Article)
            && (number < id || tree.entity_label(number) == Some("CARDINAL"))
    };
    let is_bare_number = tree.upos(id) == "NUM" && !tree.is(id, Article);
    has_number(tree, id)
        && matches!(tree.entity_label(id), None | Some("CARDINAL"))
        && (is_bare_number || tree.dependents_by(id, Relation::Nummod).any(counts))
        && !is_time(tree, id)
}

/// `phrase` without the phrases that follow its head, and without the verb's modifiers. A name is never cut.
pub(super) fn core(tree: &Tree, phrases: &Phrases, phrase: &Phrase) -> Phrase {
    let root = phrase.root;
    if phrase.words.len() < 2 {
        return phrase.clone();
    }
    let (mut first, mut last) = (phrases.first_word(root), root);
    loop {
        let head = last;
        let after =
            tree.dependents(head).iter().filter(|&&id| id > head && tree.relation(id) != Relation::Punct);
        let is_kept = |&&id: &&usize| phrase.words.contains(&id) && stays_in_core(tree, phrases, id, head);
        match after.take_while(is_kept).last() {
            Some(&id) => last = id,
            None => break,
        }
    }
    while tree.continues_entity(first) {
        first -= 1;
    }
    while tree.continues_entity(last + 1) {
        last += 1;
    }
    let mut core = phrases.between(first.max(phrase.words[0]).min(root), last, root);
    core.words.retain(|id| phrase.words.binary_search(id).is_ok());
    core
}

/// Whether `id`, which follows its `head`, is no phrase of its own.
fn stays_in_core(tree: &Tree, phrases: &Phrases, id: usize, head: usize) -> bool {
    match tree.relation(id) {
        Relation::Acl if id == head + 1 => tree.is(head, Partitive),
        Relation::Acl | Relation::Advcl | Relation::Obl | Relation::Parataxis => false,
        Relation::Appos => !phrases.is_aside(id),
        // "a lot" and "the end" name nothing without their "of cars" and "of May".
        Relation::Nmod => {
            let only_counts = matches!(tree.upos(head), "NUM" | "DET" | "PRON") || tree.is(head, Partitive);
            let is_joined = || prepositions(tree, id).all(|case| tree.is(case, Compounding));
            tree.label(id) == "nmod:poss"
                || (only_counts && is_joined())
                || (is_time(tree, head) && is_time(tree, id))
        }
        _ => true,
    }
}
