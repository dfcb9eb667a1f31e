//! What a noun beside another says of it: "Ida Berg, the mayor", "the novelist Ann Lee", "President Kim".

use deprs_document::language::WordClass;

use crate::phrases::{Phrase, Phrases, Reach};
use crate::tree::{Relation, Tree};

/// The thing, and what it is, if `id` is an apposition or a title.
pub(super) fn described(tree: &Tree, phrases: &Phrases, id: usize) -> Option<(Phrase, Phrase)> {
    let first = tree.first_conjunct(id);
    let head = tree.head(first).filter(|&head| head != 0)?;
    let phrase = |root, beside| phrases.around(root, Reach::Nominal, beside);
    if tree.relation(first) == Relation::Appos {
        // Brackets hold abbreviations and dates as often as descriptions, and a hyphen joins one word.
        let is_in_word = tree.form(id - 1) == "-" || (id < tree.words() && tree.form(id + 1) == "-");
        if is_in_word || (phrases.is_bracketed(first) && !tree.has(id, Relation::Det)) {
            return None;
        }
        if is_description(tree, id) && (is_name(tree, head) || is_kind_of(tree, phrases, first, head)) {
            return Some((phrase(head, first), phrase(id, head)));
        }
        let names_head = is_name(tree, id) && tree.upos(head) == "NOUN";
        let is_one_of_one =
            id == first && !tree.has(id, Relation::Conj) && !tree.has_feature(head, "Number=Plur");
        return (names_head && is_one_of_one).then(|| (phrase(id, head), phrase(head, first)));
    }
    if !is_title(tree, first, head) {
        return None;
    }
    let last = tree.dependents_by(head, Relation::Flat).next_back().unwrap_or(head);
    Some((phrases.between(head, last, head), phrase(id, head)))
}

fn is_name(tree: &Tree, id: usize) -> bool {
    tree.upos(id) == "PROPN"
}

/// A common noun, or a name that is used as one: "CEO of Acme", but not the "France" of "Paris, France".
fn is_description(tree: &Tree, id: usize) -> bool {
    let has_complement = tree.dependents_by(id, Relation::Nmod).any(|noun| tree.has(noun, Relation::Case));
    let is_noun =
        tree.upos(id) == "NOUN" || (is_name(tree, id) && has_complement && tree.entity_tag(id).is_none());
    is_noun && !tree.has(id, Relation::Nummod) && !tree.has(id, Relation::Case)
}

/// "insulin, a hormone". Without the article, two common nouns side by side are often items of a list.
fn is_kind_of(tree: &Tree, phrases: &Phrases, apposition: usize, noun: usize) -> bool {
    tree.upos(noun) == "NOUN"
        && phrases.is_aside(apposition)
        && tree.dependent_in(apposition, Relation::Det, WordClass::Article).is_some()
}

fn is_title(tree: &Tree, id: usize, name: usize) -> bool {
    let is_marked = tree.label(id) == "nmod:desc";
    let is_before_full_name =
        tree.relation(id) == Relation::Compound && tree.upos(id) == "NOUN" && tree.has(name, Relation::Flat);
    // "Senators Lee and Kim" does not call Lee senators, and "Victims Sue Landlord" has no title at all.
    id < name
        && is_name(tree, name)
        && !tree.has_feature(id, "Number=Plur")
        && tree.form(name - 1) != "-"
        && (is_marked || is_before_full_name)
        && !tree.is(id, WordClass::Honorific)
}
