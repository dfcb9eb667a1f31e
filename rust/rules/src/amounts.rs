//! Words that head an amount: by their entity or, where a model has no such entities, by their number and unit.

use deprs_document::language::WordClass;

use super::tree::{Relation, Tree};

const CURRENCY_SIGNS: [char; 12] = ['$', '€', '£', '¥', '￥', '₹', '₽', '₩', '₺', '₫', '₪', '₴'];
const PERCENT_SIGNS: [char; 3] = ['%', '％', '٪'];

/// A clause that has several amounts gives the one whose kind comes first here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Measure {
    Money,
    Percent,
    Quantity,
    Count,
}

/// What kind of amount `id` heads, unless it is a mere count.
pub(crate) fn measure(tree: &Tree, id: usize) -> Option<Measure> {
    match tree.entity_label(id) {
        Some("MONEY") => return Some(Measure::Money),
        Some("PERCENT") => return Some(Measure::Percent),
        Some("QUANTITY") => return Some(Measure::Quantity),
        _ if !has_number(tree, id) => return None,
        _ => {}
    }
    // In "dva miliony korun" the unit hangs on the number.
    let is_number = tree.upos(id) == "NUM" || tree.is(id, WordClass::Partitive);
    let below = tree.dependents(id).iter().filter(|&&word| is_number && word.abs_diff(id) <= 3);
    unit(tree, id).or_else(|| below.into_iter().find_map(|&word| unit(tree, word)))
}

fn unit(tree: &Tree, id: usize) -> Option<Measure> {
    if tree.form(id).contains(CURRENCY_SIGNS) || tree.is(id, WordClass::Currency) {
        Some(Measure::Money)
    } else if tree.form(id).contains(PERCENT_SIGNS) || tree.is(id, WordClass::Percent) {
        Some(Measure::Percent)
    } else {
        tree.is(id, WordClass::Unit).then_some(Measure::Quantity)
    }
}

/// Whether `id` is a number or has one.
pub(crate) fn has_number(tree: &Tree, id: usize) -> bool {
    let is_number = |word| tree.upos(word) == "NUM" || tree.relation(word) == Relation::Nummod;
    // German has "Millionen" as a noun between the number and its unit.
    let counts = |&word: &usize| is_number(word) || (word + 1 == id && tree.has(word, Relation::Nummod));
    is_number(id) || tree.dependents(id).iter().any(counts)
}

/// Whether `conjunct` says the amount before it in other words: "$5 million, or 12 cents a share".
pub(crate) fn is_restated(tree: &Tree, conjunct: usize, first: usize) -> bool {
    let Some(or) = tree.dependent_in(conjunct, Relation::Cc, WordClass::Or) else { return false };
    if !has_number(tree, first) || !has_number(tree, conjunct) {
        return false;
    }
    let (before, after) = (measure(tree, first), measure(tree, conjunct));
    if matches!(tree.form(or - 1), "," | "(" | "-" | "--" | "–" | "—") {
        // "$5, $10, or $20" is a list of choices.
        let is_list = tree.dependents_by(first, Relation::Conj).any(|other| other < conjunct);
        return !is_list && (before.is_some() || after.is_some());
    }
    let is_other_unit = tree.lemma(first) != tree.lemma(conjunct) || tree.has(conjunct, Relation::Nmod);
    before.is_some() && after.is_some() && is_other_unit
}
