//! What kind of predicate a word is, and the small words that go with it.

use crate::document::Column;
use crate::graph::enhanced::{Edge, OBJECT_CONTROL};
use crate::graph::tree::{Relation, Tree};

/// Before an infinitive these say no more than a modal does: "is going to", "has to", "used to".
const SEMI_MODALS: [&str; 5] = ["go", "have", "use", "get", "suppose"];
/// Without an object these only comment on another clause: "as I said", "you know".
pub(super) const COMMENTS: [&str; 7] = ["believe", "guess", "know", "mean", "say", "suppose", "think"];
/// After an object these complete the verb, where others tell when or where: "accused him of theft".
pub(super) const AFTER_OBJECTS: [&str; 9] =
    ["about", "against", "as", "for", "from", "into", "of", "to", "with"];
const BEFORE_GERUNDS: [&str; 8] = ["about", "at", "for", "from", "in", "into", "of", "on"];
const DIRECTIONS: [&str; 14] = [
    "ahead", "along", "apart", "around", "away", "back", "down", "home", "in", "off", "on", "out", "over",
    "up",
];

pub(super) fn is_participle(tree: &Tree, id: usize) -> bool {
    matches!(tree.get(Column::Xpos, id), "VBG" | "VBN") || tree.has_feature(id, "VerbForm=Part")
}

pub(super) fn is_passive(tree: &Tree, verb: usize) -> bool {
    let is_bare = !tree.has(verb, Relation::Aux)
        && !tree.has(verb, Relation::Obj)
        && tree.dependent_labelled(verb, "nsubj").is_none();
    tree.dependent_labelled(verb, "aux:pass").is_some()
        || (is_bare && tree.has_feature(verb, "Voice=Pass"))
        || (is_bare && tree.label(verb) == "acl" && tree.get(Column::Xpos, verb) == "VBN")
}

/// The "has been" of "has been tried and jailed", for either verb. A modal is a qualifier instead.
pub(super) fn passive_auxiliaries(tree: &Tree, verb: usize) -> Vec<usize> {
    let owners = [verb, tree.first_conjunct(verb)];
    let owner = owners.into_iter().find(|&owner| tree.dependent_labelled(owner, "aux:pass").is_some());
    let auxiliaries = owner.into_iter().flat_map(|owner| tree.dependents_by(owner, Relation::Aux));
    auxiliaries.filter(|&id| tree.label(id) == "aux:pass" || tree.is_one_of(id, &["be", "have"])).collect()
}

/// What `verb` says of its object: "made him angry", "kept him from leaving".
pub(super) fn object_complement(tree: &Tree, verb: usize) -> Option<usize> {
    let is_prevented = |&clause: &usize| {
        tree.dependents_by(clause, Relation::Mark).any(|mark| tree.is_one_of(mark, &["from"]))
    };
    tree.dependent_by(verb, Relation::Xcomp)
        .filter(|_| !tree.is_one_of(verb, &OBJECT_CONTROL))
        .or_else(|| tree.dependents_by(verb, Relation::Advcl).find(is_prevented))
}

/// The agent of "written and directed by Ann", for "written", where the tree gives it to "directed".
pub(super) fn agent_of_next_verb(tree: &Tree, verb: usize) -> Option<usize> {
    let next = tree.dependent_by(verb, Relation::Conj).filter(|&next| next == verb + 2)?;
    tree.dependent_labelled(next, "obl:agent").filter(|_| is_passive(tree, verb))
}

/// The "up" of "gave up", and adverbs that act as one: "fell apart".
pub(super) fn particles(tree: &Tree, verb: usize) -> impl Iterator<Item = usize> {
    tree.dependents(verb).iter().copied().filter(move |&id| {
        let is_lone_adverb = tree.relation(id) == Relation::Advmod && tree.dependents(id).is_empty();
        tree.label(id) == "compound:prt" || (is_lone_adverb && id > verb && tree.is_one_of(id, &DIRECTIONS))
    })
}

pub(super) fn is_semi_modal(tree: &Tree, verb: usize) -> bool {
    let is_tool = tree.is_one_of(verb, &["use"]) && tree.dependent_labelled(verb, "aux:pass").is_some();
    tree.is_one_of(verb, &SEMI_MODALS)
        && !is_tool
        && !tree.has(verb, Relation::Obj)
        && tree.dependents_by(verb, Relation::Xcomp).any(|inner| tree.has(inner, Relation::Mark))
}

/// The "is" of "is small and cheap", for "cheap".
pub(super) fn shared_copula(tree: &Tree, id: usize) -> Option<usize> {
    let is_bare = tree.relation(id) == Relation::Conj && !matches!(tree.upos(id), "VERB" | "AUX");
    tree.dependents_by(tree.head(id).filter(|_| is_bare)?, Relation::Cop).next_back()
}

pub(super) fn prepositions(tree: &Tree, id: usize) -> impl Iterator<Item = usize> {
    tree.dependents_by(id, Relation::Case).filter(move |&case| case < id)
}

/// All the words of "out of" or "because of", given one.
pub(super) fn preposition_words(tree: &Tree, case: usize) -> Vec<usize> {
    let noun = tree.head(case).filter(|&noun| tree.relation(case) == Relation::Case && case < noun);
    let cases = noun.map_or(vec![case], |noun| prepositions(tree, noun).collect());
    cases
        .into_iter()
        .flat_map(|case| std::iter::once(case).chain(tree.dependents_by(case, Relation::Fixed)))
        .collect()
}

/// Whether `edge` leads to the object of a preposition: "lives in Paris", "insists on paying".
pub(super) fn is_prepositional(tree: &Tree, edge: &Edge) -> bool {
    match edge.label {
        "obl" => edge.marker != 0,
        "advcl" => tree.is_one_of(edge.marker, &BEFORE_GERUNDS) && !tree.has(edge.dependent, Relation::Nsubj),
        _ => false,
    }
}
