//! What kind of predicate a word is, and the small words that go with it.

use deprs_document::Column;
use deprs_document::language::WordClass::*;

use crate::enhanced::Edge;
use crate::negation::is_negation;
use crate::tree::{Relation, Tree};

pub(super) fn is_verb(tree: &Tree, id: usize) -> bool {
    match tree.upos(id) {
        "VERB" | "" => true,
        _ if tree.is(id, Predicative) => true,
        // Slavic treebanks tag a passive participle as an adjective.
        "ADJ" => tree.lists().adjectives_are_verbs || tree.dependent_labelled(id, "aux:pass").is_some(),
        // An auxiliary with an object is a main verb that was tagged wrongly.
        "AUX" => tree.has(id, Relation::Obj) || tree.has(id, Relation::Xcomp),
        _ => false,
    }
}

pub(super) fn is_participle(tree: &Tree, id: usize) -> bool {
    matches!(tree.get(Column::Xpos, id), "VBG" | "VBN")
        || matches!(tree.feature(id, "VerbForm"), Some("Part" | "Ger" | "Conv"))
}

pub(super) fn is_passive(tree: &Tree, verb: usize) -> bool {
    let is_bare = !tree.has(verb, Relation::Aux)
        && !tree.has(verb, Relation::Obj)
        && tree.dependent_labelled(verb, "nsubj").is_none();
    tree.dependent_labelled(verb, "aux:pass").is_some()
        || (is_bare && tree.has_feature(verb, "Voice=Pass"))
        || (is_bare && matches!(tree.label(verb), "acl" | "advcl") && tree.get(Column::Xpos, verb) == "VBN")
}

/// `head` with its auxiliaries, negation, particles and reflexives: "has not yet given up".
///
/// For a copular clause, `head` is the noun or adjective, and is left out.
pub(super) fn verb_group(tree: &Tree, head: usize, copula: Option<usize>) -> Vec<usize> {
    // The "has been" of "has been tried and jailed" goes with either verb.
    let first = tree.first_conjunct(head);
    let stands_alone = || {
        tree.has_any(head, &[Relation::Aux, Relation::Cop, Relation::Nsubj])
            || tree.has_feature(head, "VerbForm=Fin")
            || (copula.is_none() && tree.feature(head, "Tense") != tree.feature(first, "Tense"))
    };
    let mut words = Vec::with_capacity(8);
    words.push(copula.unwrap_or(head));
    if first != head && !stands_alone() {
        words.extend(tree.dependents_by(first, Relation::Aux));
    }
    let (verb, subject) = (words[0], tree.dependent_by(head, Relation::Nsubj));
    for &id in tree.dependents(head) {
        let is_lone = tree.dependents(id).is_empty();
        let belongs = match tree.relation(id) {
            Relation::Aux => true,
            Relation::Advmod if is_negation(tree, id) => true,
            // Before a copula that comes last, an adverb goes with the adjective.
            Relation::Advmod if id < head && head < verb => false,
            Relation::Advmod if id == verb + 1 && tree.is(id, TrailingDegree) => copula.is_none(),
            // "also sells", "was later sold"
            Relation::Advmod if id < verb => {
                is_lone && subject < Some(id) && !tree.is(id, Relative) && !tree.is(id, Subordinator)
            }
            Relation::Advmod => copula.is_none() && is_lone && tree.is(id, Direction),
            Relation::Compound => copula.is_none() && tree.label(id) != "compound",
            Relation::Expl => tree.has_feature(id, "Reflex=Yes") || tree.label(id) == "expl:pv",
            // "is to be sold"
            Relation::Mark if id < verb => tree.dependent_by(head, Relation::Aux).is_some_and(|aux| aux < id),
            // Japanese endings are words of their own.
            Relation::Mark => copula.is_none() && id > head,
            Relation::Advcl => id + 1 == head && tree.is(head, NegativeVerb),
            _ => false,
        };
        if belongs {
            words.push(id);
        }
    }
    for index in 0..words.len() {
        if words[index] != head {
            let is_part = |&&id: &&usize| tree.relation(id) == Relation::Fixed || is_negation(tree, id);
            words.extend(tree.dependents(words[index]).iter().filter(is_part));
        }
    }
    words.sort_unstable();
    words.dedup();
    words
}

/// The verb whose subject does what `complement` says: the "voted" of "voted to pass the bill".
pub(super) fn controlling_verb(tree: &Tree, complement: usize) -> Option<usize> {
    let first = tree.first_conjunct(complement);
    let verb = tree.head(first).filter(|_| tree.relation(first) == Relation::Xcomp)?;
    let is_clause = tree.upos(first) == "VERB" || tree.has(first, Relation::Cop);
    let has_object = tree.has(verb, Relation::Obj) || tree.has(verb, Relation::Iobj);
    (is_clause && is_verb(tree, verb) && !has_object).then_some(verb)
}

/// Whether `complement` and its controlling verb make one predicate.
///
/// They do if the complement has something to say beyond itself, or the verb is as weak as a modal.
pub(super) fn joins_controlling_verb(tree: &Tree, complement: usize) -> bool {
    use Relation::*;
    let has_argument = tree.has_any(complement, &[Obj, Iobj, Obl, Ccomp, Xcomp, Cop]);
    controlling_verb(tree, complement).is_some_and(|verb| {
        has_argument || shared_copula(tree, complement).is_some() || acts_as_modal(tree, verb)
    })
}

/// "is going to", "has to", "used to", and the modals that some languages treat as main verbs.
pub(super) fn acts_as_modal(tree: &Tree, verb: usize) -> bool {
    let is_tool = tree.is(verb, Using) && tree.dependent_labelled(verb, "aux:pass").is_some();
    (tree.is(verb, Modal) || tree.is(verb, SemiModal)) && !is_tool
}

/// What `verb` says of its object: "made him angry", "told him to pay", "kept him from leaving".
pub(super) fn object_complement(tree: &Tree, verb: usize) -> Option<usize> {
    let is_prevented = |&clause: &usize| tree.dependent_in(clause, Relation::Mark, Preventing).is_some();
    tree.dependent_by(verb, Relation::Xcomp)
        .or_else(|| tree.dependents_by(verb, Relation::Advcl).find(is_prevented))
}

/// The "part" of "took part in".
pub(super) fn light_object(tree: &Tree, verb: usize) -> Option<usize> {
    let object = tree.dependent_in(verb, Relation::Obj, LightObject)?;
    let is_bare =
        tree.dependents(object).iter().all(|&id| tree.relation(id) == Relation::Nmod && id > object);
    (tree.is(verb, LightVerb) && is_bare).then_some(object)
}

/// The agent of "written and directed by Ann", for "written", where the tree gives it to "directed".
pub(super) fn agent_of_next_verb(tree: &Tree, verb: usize) -> Option<usize> {
    let next = tree.dependent_by(verb, Relation::Conj).filter(|&next| next == verb + 2)?;
    tree.dependent_labelled(next, "obl:agent").filter(|_| is_passive(tree, verb))
}

/// The "is" of "is small and cheap", for "cheap".
pub(super) fn shared_copula(tree: &Tree, id: usize) -> Option<usize> {
    let is_bare = tree.relation(id) == Relation::Conj && !matches!(tree.upos(id), "VERB" | "AUX");
    tree.dependents_by(tree.head(id).filter(|_| is_bare)?, Relation::Cop).next_back()
}

/// Prepositions and postpositions, but no possessive 's.
pub(super) fn prepositions(tree: &Tree, id: usize) -> impl Iterator<Item = usize> {
    tree.dependents_by(id, Relation::Case).filter(move |&case| case < id || tree.upos(case) == "ADP")
}

/// All the words of "out of" or "because of", given one.
pub(super) fn preposition_words(tree: &Tree, case: usize) -> Vec<usize> {
    let noun = tree.head(case).filter(|_| tree.relation(case) == Relation::Case);
    let cases = noun.map_or(vec![case], |noun| prepositions(tree, noun).collect());
    cases
        .into_iter()
        .flat_map(|case| std::iter::once(case).chain(tree.dependents_by(case, Relation::Fixed)))
        .collect()
}

/// Whether `edge` leads to an oblique: "lives in Paris", "left yesterday", "insists on paying".
pub(super) fn is_oblique(tree: &Tree, edge: &Edge) -> bool {
    match edge.relation() {
        Relation::Obl => {
            let id = edge.dependent;
            let is_connective = tree.is(id, Connective) || tree.phrase_around(id, Connective).is_some();
            let links_sentences = is_connective && !tree.has(id, Relation::Nmod);
            let is_source = tree.dependent_in(id, Relation::Case, Source).is_some();
            !(tree.is_stranded(id) || links_sentences || is_source || tree.is(id, Unmarked))
        }
        Relation::Advcl => tree.is(edge.marker, BeforeGerund) && !tree.has(edge.dependent, Relation::Nsubj),
        _ => false,
    }
}
