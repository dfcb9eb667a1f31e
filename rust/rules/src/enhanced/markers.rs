//! The prepositions and conjunctions that extend labels: `obl:in`, `advcl:because`, `conj:and`.

use deprs_document::Column;
use deprs_document::language::WordClass;

use super::Edge;
use crate::tree::{Relation, Tree};

/// A list's conjunction is looked for among so many later words, which keeps a huge list's cost linear.
const FARTHEST_CONJUNCTION: usize = 1000;

/// The word that marks the arc from `head` to `id`.
pub(super) fn of(tree: &Tree, id: usize, head: usize) -> Option<usize> {
    match tree.relation(id) {
        // In "a, b and c", b takes the conjunction of c.
        Relation::Conj if tree.label(id) == "conj" => {
            let siblings = tree.dependents(head);
            let later =
                siblings[siblings.partition_point(|&word| word < id)..].iter().take(FARTHEST_CONJUNCTION);
            later
                .filter(|&&word| tree.relation(word) == Relation::Conj)
                .find_map(|&conjunct| tree.dependent_by(conjunct, Relation::Cc))
        }
        Relation::Nmod | Relation::Obl | Relation::Acl | Relation::Advcl => {
            own_marker(tree, id, tree.label(id))
        }
        _ => None,
    }
}

/// The dependent of `id` that marks it, where it stands as `label`.
pub(super) fn own_marker(tree: &Tree, id: usize, label: &str) -> Option<usize> {
    match label {
        "nmod" | "obl" if tree.is(id, WordClass::Unmarked) => None,
        // A possessive 's is a case marker too, but no preposition.
        "nmod" | "obl" | "obl:arg" | "obl:mod" | "obl:loc" => {
            tree.dependents_by(id, Relation::Case).rfind(|&case| tree.upos(case) != "PART" || case < id)
        }
        "acl" | "advcl" => tree
            .dependents_by(id, Relation::Mark)
            .next_back()
            .or_else(|| tree.dependent_by(id, Relation::Case))
            .or_else(|| tree.dependent_in(id, Relation::Advmod, WordClass::Subordinator)),
        _ => None,
    }
}

/// Appends `:` and the marker of `edge`, if the language allows it on that label.
pub(super) fn write(tree: &Tree, edge: &Edge, text: &mut String) {
    let lists = &tree.lists().markers;
    let allowed = match edge.relation() {
        Relation::Conj => &lists.conj,
        Relation::Acl => &lists.acl,
        Relation::Advcl => &lists.advcl,
        Relation::Nmod => &lists.nmod,
        _ => &lists.obl,
    };
    let words = std::iter::once(edge.marker).chain(tree.dependents_by(edge.marker, Relation::Fixed));
    // "according" and "including" keep their endings.
    let name = |word| if tree.upos(word) == "VERB" { tree.get(Column::Form, word) } else { tree.lemma(word) };
    let marker = words.map(name).collect::<Vec<_>>().join(" ").to_lowercase();
    let with_case = || Some(format!("{marker}:{}", tree.feature(edge.dependent, "Case")?.to_lowercase()));
    if let Some(marker) = with_case().into_iter().chain([marker.clone()]).find(|name| allowed.contains(name))
    {
        text.extend([":", &marker.replace(' ', "_")]);
    }
}
