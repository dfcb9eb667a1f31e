//! Arcs that no sentence could have, where one other arc is sure to be what was meant.

use deprs_document::language::WordClass::*;

use super::tree::{Relation, Tree};

/// The head and the label that `id` should have instead of its own.
pub(crate) fn repair(tree: &Tree, id: usize, head: usize) -> Option<(usize, &'static str)> {
    match tree.relation(id) {
        Relation::Obj if tree.lists().clauses_are_explicit && tree.has(head, Relation::Ccomp) => {
            (speaker_after(tree, id, head).map(|speaker| (speaker, "nmod:desc")))
                .or_else(|| clause_without_subject(tree, id, head))
        }
        Relation::Acl if tree.lists().clauses_are_explicit && tree.label(id) == "acl:relcl" => {
            agreeing_noun(tree, id, head).map(|noun| (noun, "acl:relcl"))
        }
        Relation::Compound => verb_of_existence(tree, id, head).map(|verb| (verb, "nsubj")),
        Relation::Nmod => verb_of_false_possessor(tree, id, head).map(|verb| (verb, "nsubj")),
        _ => None,
    }
}

/// The "Lee" of `"It leaks," said mayor Lee`, where "mayor" is taken for an object.
fn speaker_after(tree: &Tree, object: usize, verb: usize) -> Option<usize> {
    let subject = tree.dependent_by(verb, Relation::Nsubj)?;
    let is_between = verb < object && tree.left_edge(subject) == object + 1;
    (is_between && tree.upos(subject) == "PROPN" && tree.dependent_by(verb, Relation::Ccomp)? < verb)
        .then_some(subject)
}

/// The "held" of "confirmed a vote will be held", where "a vote" is taken for the object of "confirmed".
fn clause_without_subject(tree: &Tree, object: usize, verb: usize) -> Option<(usize, &'static str)> {
    use Relation::*;
    let clause = tree.dependent_by(verb, Ccomp).filter(|&clause| verb < object && object < clause)?;
    let needs_subject = !tree.has_any(clause, &[Nsubj, Csubj, Expl, Mark])
        && tree.is_finite(clause)
        && !tree.has_feature(tree.first_verb(clause), "Mood=Imp")
        && tree.relation(tree.left_edge(clause)) != Punct;
    let is_passive = tree.dependent_labelled(clause, "aux:pass").is_some();
    needs_subject.then_some((clause, if is_passive { "nsubj:pass" } else { "nsubj" }))
}

/// The "truck" of "bikes on a truck, which is red", where the clause hangs on "bikes".
fn agreeing_noun(tree: &Tree, clause: usize, noun: usize) -> Option<usize> {
    let subject = tree.dependent_by(clause, Relation::Nsubj).filter(|&word| tree.is(word, Relative))?;
    let nearest =
        (noun + 1..tree.left_edge(clause).min(subject)).rfind(|&id| tree.relation(id) != Relation::Punct)?;
    let verb = tree.first_verb(clause);
    // A tagger only guesses the number of an English past tense.
    let shows_number = tree.has_feature(verb, "Tense=Pres") || tree.relation(verb) == Relation::Cop;
    let is_singular = |id| tree.has_feature(id, "Number=Sing");
    let is_inside = tree.relation(nearest) == Relation::Nmod && tree.has(nearest, Relation::Case);
    let mut above = std::iter::successors(Some(nearest), |&id| tree.head(id)).take(tree.words());
    (shows_number
        && is_inside
        && is_singular(verb)
        && is_singular(nearest)
        && tree.has_feature(noun, "Number=Plur")
        && above.all(|id| id != clause))
    .then_some(nearest)
}

/// The "יש" of Hebrew "יש למלון גינה", "the hotel has a garden", where "garden" is taken for a part of "hotel".
fn verb_of_existence(tree: &Tree, id: usize, noun: usize) -> Option<usize> {
    use Relation::*;
    let verb = tree.head(noun).filter(|&verb| verb < noun && noun < id && tree.relation(noun) == Obl)?;
    (tree.is(verb, Predicative) && !tree.has_any(verb, &[Nsubj, Csubj, Obj, Xcomp, Ccomp])).then_some(verb)
}

/// The verb of Turkish "Müdür teklifi reddetti", "the manager refused the offer", read as "the manager's offer".
///
/// The object's ending is too short to mark both its case and a possessor.
fn verb_of_false_possessor(tree: &Tree, id: usize, object: usize) -> Option<usize> {
    const LONGEST_CASE_ENDING: usize = 2;
    let verb = tree.head(object).filter(|_| id < object && tree.relation(object) == Relation::Obj)?;
    let letters = |word: &str| word.chars().count();
    (tree.label(id) == "nmod:poss"
        && tree.has_feature(id, "Case=Nom")
        && tree.has_feature(object, "Case=Acc")
        && tree.has_feature(object, "Person[psor]=3")
        && letters(tree.form(object)) <= letters(tree.lemma(object)) + LONGEST_CASE_ENDING
        && verb > object
        && !tree.has(verb, Relation::Nsubj)
        && !matches!(tree.feature(verb, "Person"), Some("1" | "2")))
    .then_some(verb)
}
