//! What conjuncts and controlled predicates share: subjects, objects and heads.

use deprs_document::language::WordClass;

use super::edge::{Edge, most_edges};
use super::markers::own_marker;
use crate::tree::{Relation, Tree};

/// Gives a subject to each conjunct and open complement that lacks one. `subjects` is scratch.
pub(super) fn share_subjects<'a>(
    tree: &Tree<'a>,
    subjects: &mut Vec<Option<usize>>,
    edges: &mut Vec<Edge<'a>>,
) {
    if !tree.has_anywhere(&[Relation::Conj, Relation::Xcomp]) {
        return;
    }
    subjects.clear();
    subjects.resize(tree.words() + 1, None);
    for id in tree.top_down_with(&[Relation::Conj, Relation::Xcomp], &[Relation::Nsubj, Relation::Csubj]) {
        subjects[id] = tree.dependents(id).iter().copied().rfind(|&word| tree.relation(word).is_subject());
        let (None, Some(head)) = (subjects[id], tree.head(id)) else { continue };
        let edge = match tree.relation(id) {
            Relation::Conj => subjects[head].and_then(|subject| shared_subject(tree, head, id, subject)),
            Relation::Xcomp => controlling_object(tree, head)
                .or(subjects[head].filter(|&word| !tree.label(word).ends_with(":outer")))
                .map(|word| controlled(tree, id, word)),
            _ => None,
        };
        subjects[id] = edge.map(|edge| edge.dependent);
        edges.extend(edge);
    }
}

fn shared_subject<'a>(tree: &Tree<'a>, first: usize, conjunct: usize, subject: usize) -> Option<Edge<'a>> {
    let is_command = |id| tree.has_feature(id, "Mood=Imp");
    let is_predicate = matches!(tree.upos(conjunct), "VERB" | "AUX" | "ADJ" | "")
        || tree.has(conjunct, Relation::Cop)
        || tree.upos(first) != "VERB";
    if !is_predicate || tree.has(conjunct, Relation::Expl) || (is_command(conjunct) && !is_command(first)) {
        return None;
    }
    if tree.relation(first) == Relation::Xcomp && tree.head(subject) != Some(first) {
        return Some(controlled(tree, conjunct, subject));
    }
    let is_passive = tree.dependent_labelled(conjunct, "aux:pass").is_some()
        || (tree.has_feature(conjunct, "Voice=Pass") && !tree.has(conjunct, Relation::Aux));
    let label = match (tree.relation(subject), is_passive) {
        _ if tree.label(subject).ends_with(":outer") => tree.label(subject),
        (Relation::Csubj, false) => "csubj",
        (Relation::Csubj, true) => "csubj:pass",
        (_, false) => "nsubj",
        (_, true) => "nsubj:pass",
    };
    Some(Edge::new(conjunct, subject, label))
}

fn controlling_object(tree: &Tree, verb: usize) -> Option<usize> {
    let object = tree.dependent_by(verb, Relation::Obj).or(tree.dependent_by(verb, Relation::Iobj));
    object.filter(|_| !tree.is(verb, WordClass::SubjectControl))
}

fn controlled<'a>(tree: &Tree, predicate: usize, subject: usize) -> Edge<'a> {
    let label = if tree.relation(subject) == Relation::Csubj { "csubj:xsubj" } else { "nsubj:xsubj" };
    Edge::new(predicate, subject, label)
}

/// In "buys and sells cars", an object or agent that follows both verbs belongs to both.
pub(super) fn share_objects<'a>(tree: &Tree<'a>, edges: &mut Vec<Edge<'a>>) {
    if !tree.has_anywhere(&[Relation::Conj]) {
        return;
    }
    for object in tree.ids_with(&[Relation::Obj, Relation::Obl]) {
        let is_shared = tree.relation(object) == Relation::Obj || tree.label(object) == "obl:agent";
        let Some(first) = tree.head(object).filter(|_| is_shared) else { continue };
        for conjunct in tree.dependents_by(first, Relation::Conj).take_while(|&conjunct| conjunct < object) {
            if edges.len() >= most_edges(tree) {
                return;
            }
            if !tree.has(conjunct, Relation::Obj) {
                edges.push(Edge::new(conjunct, object, tree.label(object)));
            }
        }
    }
}

/// Gives each conjunct the edges that enter the first.
pub(super) fn share_heads<'a>(tree: &Tree<'a>, edges: &mut Vec<Edge<'a>>) {
    if !tree.has_anywhere(&[Relation::Conj]) {
        return;
    }
    // New edges are visited too, which reaches the conjuncts of conjuncts.
    let mut next = 0;
    while next < edges.len() && edges.len() < most_edges(tree) {
        let edge = edges[next];
        next += 1;
        for conjunct in tree.dependents_by(edge.dependent, Relation::Conj) {
            if edge.head == 0
                || matches!(edge.relation(), Relation::Conj | Relation::Parataxis | Relation::Punct)
            {
                break;
            }
            let marker = own_marker(tree, conjunct, edge.label).unwrap_or(edge.marker);
            edges.push(Edge { dependent: conjunct, marker, ..edge });
        }
    }
}
