//! The prepositions and conjunctions that extend labels: `obl:in`, `advcl:because`, `conj:and`.

use crate::document::Column;
use crate::graph::tree::{Relation, Tree};
use crate::language::WordClass;

/// Gives each id the word that marks it, or 0.
pub(super) fn find(tree: &Tree, markers: &mut Vec<usize>) {
    markers.clear();
    markers.resize(tree.words() + 1, 0);
    for id in tree.ids() {
        if let Some(marker) = own_marker(tree, id, tree.label(id)) {
            markers[id] = marker;
        }
        // In "a, b and c", b takes the conjunction of c.
        let mut conjunction = 0;
        for conjunct in tree.dependents_by(id, Relation::Conj).rev() {
            conjunction = tree.dependent_by(conjunct, Relation::Cc).unwrap_or(conjunction);
            if tree.label(conjunct) == "conj" {
                markers[conjunct] = conjunction;
            }
        }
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

/// Appends `:` and the marker's words, or nothing if a label cannot hold them, as with "&".
pub(super) fn write(tree: &Tree, marker: usize, text: &mut String) {
    let start = text.len();
    let mut separator = ':';
    for word in std::iter::once(marker).chain(tree.dependents_by(marker, Relation::Fixed)) {
        // "according" and "including" keep their endings.
        let name = if tree.upos(word) == "VERB" { tree.get(Column::Form, word) } else { tree.lemma(word) };
        if !name.chars().flat_map(char::to_lowercase).all(is_label_letter) {
            return text.truncate(start);
        }
        text.push(separator);
        text.extend(name.chars().flat_map(char::to_lowercase));
        separator = '_';
    }
}

/// UD allows lower-case and caseless letters. Circled letters count as alphabetic, but are symbols.
fn is_label_letter(c: char) -> bool {
    c.is_alphabetic() && !c.is_uppercase() && !c.is_numeric() && !('ⓐ'..='ⓩ').contains(&c)
}
