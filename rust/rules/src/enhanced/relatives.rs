//! Relative clauses: the noun takes the place of its pronoun, or of the gap where there is none.

use deprs_document::Column;
use deprs_document::language::WordClass;

use super::edge::Edge;
use crate::tree::{Relation, Tree};

/// How far below its clause a pronoun may lie, as in "the size of the roof of which".
const MOST_DEPTH: usize = 6;

pub(super) fn resolve<'a>(tree: &Tree<'a>, edges: &mut Vec<Edge<'a>>) {
    if !tree.ids_with(&[Relation::Acl, Relation::Advcl]).iter().any(|&id| is_relative_clause(tree, id)) {
        return;
    }
    // Per id of a pronoun, its clause; and per id of a clause, whether it has a pronoun.
    let mut clauses = vec![None; tree.words() + 1];
    let mut has_pronoun = vec![false; tree.words() + 1];
    for pronoun in
        tree.ids().filter(|&id| !matches!(tree.upos(id), "NOUN" | "VERB" | "PUNCT") && is_pronoun(tree, id))
    {
        let Some(clause) = clause_of(tree, pronoun) else { continue };
        // Only a conjunct has a second one: "who sings and who dances".
        let is_in_conjunct = tree.head(pronoun).is_some_and(|head| tree.relation(head) == Relation::Conj);
        if !has_pronoun[clause] || is_in_conjunct {
            clauses[pronoun] = Some(clause);
            has_pronoun[clause] = true;
        }
    }
    // Per id of an open complement, the noun that controls it from a gap.
    let mut controllers = vec![None; tree.words() + 1];
    let mut added = Vec::new();
    for id in tree.ids() {
        if let Some(noun) = clauses[id].and_then(|clause| tree.head(clause)) {
            added.push(Edge::new(noun, id, "ref"));
        }
        if let Some(noun) = tree.head(id).filter(|_| is_relative_clause(tree, id) && !has_pronoun[id]) {
            let edge = gap(tree, id, noun);
            if let ("obj", Some(complement)) = (edge.label, tree.dependent_by(edge.head, Relation::Xcomp)) {
                controllers[complement] = Some(noun);
            }
            added.push(edge);
        }
    }
    for edge in edges.iter_mut() {
        if let (Some(noun), "nsubj:xsubj") = (controllers[edge.head], edge.label) {
            edge.dependent = noun;
        } else if let Some(clause) = clauses[edge.dependent].filter(|&clause| clause != edge.dependent) {
            edge.dependent = tree.head(clause).unwrap_or(edge.dependent);
            edge.label = match (edge.label, tree.relation(clause)) {
                ("advmod", _) => "obl",
                ("nsubj", Relation::Advcl)
                    if !matches!(tree.upos(edge.dependent), "NOUN" | "PROPN" | "PRON") =>
                {
                    "csubj"
                }
                (label, _) => label,
            };
            edge.relation = Relation::of(edge.label);
        }
    }
    edges.append(&mut added);
}

fn is_relative_clause(tree: &Tree, id: usize) -> bool {
    // Some treebanks, such as the German one, have no subtype for it.
    let is_listed = |word| {
        matches!(tree.relation(word), Relation::Nsubj | Relation::Obj)
            && tree.get(Column::Feats, word).is_empty()
            && tree.is(word, WordClass::AmbiguousRelative)
    };
    let has_pronoun =
        || tree.dependents(id).iter().any(|&word| is_marked_relative(tree, word) || is_listed(word));
    matches!(tree.relation(id), Relation::Acl | Relation::Advcl)
        && (tree.label(id).ends_with(":relcl") || (tree.label(id) == "acl" && has_pronoun()))
        && tree.head(id).is_some_and(|noun| noun != 0)
}

fn is_marked_relative(tree: &Tree, id: usize) -> bool {
    tree.feature(id, "PronType").is_some_and(|kinds| kinds.contains("Rel"))
}

fn is_pronoun(tree: &Tree, id: usize) -> bool {
    match tree.get(Column::Feats, id) {
        "" => {
            !matches!(tree.relation(id), Relation::Mark | Relation::Det) && tree.is(id, WordClass::Relative)
        }
        // Taggers take some relatives for question words, and some treebanks do not mark them.
        _ => {
            use Relation::{Iobj, Nmod, Nsubj, Obj, Obl};
            is_marked_relative(tree, id)
                || (matches!(tree.relation(id), Nsubj | Obj | Iobj | Obl | Nmod)
                    && tree.is(id, WordClass::AmbiguousRelative))
                || (tree.relation(id) == Relation::Advmod
                    && tree.is(id, WordClass::Relative)
                    && is_first_in_clause(tree, id))
        }
    }
}

fn is_first_in_clause(tree: &Tree, id: usize) -> bool {
    let first = |clause| tree.dependents(clause).iter().find(|&&word| tree.relation(word) != Relation::Punct);
    tree.head(id).is_some_and(|clause| is_relative_clause(tree, clause) && first(clause) == Some(&id))
}

/// The relative clause that `pronoun` opens. In "what she said", the pronoun is the noun itself.
fn clause_of(tree: &Tree, pronoun: usize) -> Option<usize> {
    if tree.dependents(pronoun).iter().any(|&id| is_relative_clause(tree, id)) {
        return None;
    }
    let mut path = std::iter::successors(Some(pronoun), |&id| tree.head(id)).take(MOST_DEPTH);
    path.find(|&id| is_relative_clause(tree, id)).filter(|&clause| tree.head(clause) < Some(pronoun))
}

/// The edge to `noun` from the word of `clause` that lacks something.
fn gap<'a>(tree: &Tree<'a>, clause: usize, noun: usize) -> Edge<'a> {
    if !tree.dependents(clause).iter().any(|&id| tree.relation(id).is_subject() || tree.label(id) == "expl") {
        let is_passive = tree.dependent_labelled(clause, "aux:pass").is_some();
        return Edge::new(clause, noun, if is_passive { "nsubj:pass" } else { "nsubj" });
    }
    let is_circumstance = tree.is(noun, WordClass::Circumstance) || tree.upos(noun) == "ADV";
    let mut verb = clause;
    for _ in 0..MOST_DEPTH {
        if let Some(preposition) = tree.dependents(verb).iter().copied().find(|&id| tree.is_stranded(id)) {
            return Edge { marker: preposition, ..Edge::new(verb, noun, "obl") };
        }
        // "the man we asked to leave" is the object of "asked".
        let lacks_object = tree.is(verb, WordClass::ObjectControl) && !has_object(tree, verb);
        let inner = tree.dependent_by(verb, Relation::Xcomp).or(tree.dependent_by(verb, Relation::Ccomp));
        match inner.filter(|&inner| tree.upos(inner) == "VERB" && !lacks_object) {
            Some(inner) => verb = inner,
            None => break,
        }
    }
    if is_circumstance {
        return Edge::new(clause, noun, "obl");
    }
    if tree.relation(verb) == Relation::Ccomp && !tree.has(verb, Relation::Nsubj) {
        return Edge::new(verb, noun, "nsubj");
    }
    let takes_object = tree.upos(verb) == "VERB"
        && !tree.has(verb, Relation::Obj)
        && !tree.has(verb, Relation::Expl)
        && tree.dependent_labelled(verb, "aux:pass").is_none();
    Edge::new(verb, noun, if takes_object { "obj" } else { "obl" })
}

fn has_object(tree: &Tree, verb: usize) -> bool {
    tree.has(verb, Relation::Obj)
        || tree.has(verb, Relation::Iobj)
        || tree.dependent_labelled(verb, "aux:pass").is_some()
}
