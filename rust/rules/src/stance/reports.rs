//! The words that give a clause to someone else, where the tree does not put it below them.

use deprs_document::language::WordClass::*;

use crate::tree::{Relation, Tree};

/// Whether `clause`, which hangs on `verb` itself, is part of what that reports.
///
/// Parsers often attach the second of two reported clauses too high, and a quotation as a loose clause.
pub(super) fn continues_report(tree: &Tree, verb: usize, clause: usize) -> bool {
    let has_complementizer = tree.dependent_in(clause, Relation::Mark, Complementizer).is_some();
    let reported = tree.dependent_by(verb, Relation::Ccomp);
    let is_loose =
        tree.is(verb, Reporting) && tree.has(clause, Relation::Nsubj) && !tree.is(clause, Reporting);
    match tree.relation(clause) {
        Relation::Conj => reported.is_some_and(|first| first < clause) && (has_complementizer || is_loose),
        Relation::Parataxis => {
            (is_loose && !tree.has(verb, Relation::Obj)) || is_quoted_after_colon(tree, verb, clause)
        }
        _ => has_complementizer && tree.is(verb, Reporting),
    }
}

/// Any verb reports what follows it in this shape: `The sign read: "It leaks"`.
fn is_quoted_after_colon(tree: &Tree, verb: usize, clause: usize) -> bool {
    let opens = |colon| tree.form(colon) == ":" && matches!(tree.form(colon + 1), "\"" | "“" | "„" | "«");
    (verb + 1..clause).any(opens)
}

/// The reported clause that hangs loosely on `verb`.
pub(crate) fn quotation(tree: &Tree, verb: usize) -> Option<usize> {
    tree.dependents_by(verb, Relation::Parataxis).find(|&clause| continues_report(tree, verb, clause))
}

/// The word that gives a clause to someone else: "according to Ann", "..., Ann said".
pub(super) fn attribution(tree: &Tree, clause: usize) -> Option<usize> {
    let is_source_noun = |&noun: &usize| tree.is(noun, Source) && tree.has(noun, Relation::Case);
    (tree.dependents_by(clause, Relation::Obl).chain(tree.dependents_by(clause, Relation::Parataxis)))
        .find_map(|source| {
            tree.dependent_in(source, Relation::Case, Source).or(Some(source).filter(is_source_noun))
        })
        .or_else(|| tag(tree, clause))
        .or_else(|| (tree.head(clause) == Some(0)).then(|| final_tag(tree, clause)).flatten())
}

/// The verb of saying that is tagged onto `clause`: "It leaks, he said".
pub(crate) fn tag(tree: &Tree, clause: usize) -> Option<usize> {
    tree.dependents_by(clause, Relation::Parataxis).find(|&verb| reports_nothing_below(tree, verb))
}

/// A verb of saying that ends the sentence, a few words after a comma, wherever the tree puts it.
fn final_tag(tree: &Tree, root: usize) -> Option<usize> {
    let last = tree.ids().rfind(|&id| tree.relation(id) != Relation::Punct)?;
    let follows_comma = || (root + 1..last).rev().take(8).any(|id| tree.form(id) == ",");
    let is_verb = matches!(tree.upos(last), "VERB" | "ADJ");
    (is_verb && reports_nothing_below(tree, last) && follows_comma()).then_some(last)
}

fn reports_nothing_below(tree: &Tree, verb: usize) -> bool {
    // In "..., said Ann" the speaker is often taken for an object.
    let has_object = tree.has(verb, Relation::Obj) && tree.has(verb, Relation::Nsubj);
    tree.is(verb, Reporting)
        && !has_object
        // "..., and a roof was added" says nothing.
        && tree.dependent_labelled(verb, "nsubj:pass").is_none_or(|subject| tree.upos(subject) == "PRON")
        && !tree.has(verb, Relation::Ccomp)
        && !tree.has(verb, Relation::Xcomp)
}
