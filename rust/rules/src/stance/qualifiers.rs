//! The words of a clause itself that keep it from being a plain statement.

use deprs_document::language::WordClass::*;

use crate::negation::{asks_both_ways, inverted_auxiliary};
use crate::surface::spaced;
use crate::tree::{Relation, Tree};

pub(crate) fn own_qualifier(tree: &Tree, id: usize) -> Option<usize> {
    qualifying_word(tree, id).or_else(|| unreal_verb(tree, id))
}

pub(super) fn qualifying_word(tree: &Tree, id: usize) -> Option<usize> {
    let is_question = |&word: &usize| match tree.relation(word) {
        Relation::Punct => is_question_mark(tree, word),
        Relation::Mark | Relation::Discourse => word > id && is_question_mark(tree, word),
        Relation::Advmod => asks_both_ways(tree, word),
        _ => false,
    };
    let auxiliaries = || tree.dependents_by(id, Relation::Aux).chain(tree.dependents_by(id, Relation::Cop));
    (tree.dependents(id).iter().copied().find(is_question))
        .or_else(|| final_question_mark(tree, id))
        .or_else(|| condition(tree, id))
        .or_else(|| pretence(tree, id))
        .or_else(|| auxiliaries().find(|&aux| tree.label(aux) != "aux:pass" && tree.is(aux, Modal)))
        .or_else(|| tree.dependent_in(id, Relation::Advmod, Doubt))
        .or_else(|| other_modal(tree, id))
        .or_else(|| arrangement(tree, id))
        .or_else(|| tree.dependents_by(id, Relation::Advcl).find_map(|clause| condition(tree, clause)))
        .or_else(|| {
            tree.dependents_by(id, Relation::Advcl)
                .filter_map(|clause| whenever(tree, clause))
                .find(|&when| tree.is(when, Subordinator))
        })
        .or_else(|| whenever(tree, id))
}

/// The sign, or a particle that does its job.
pub(crate) fn is_question_mark(tree: &Tree, id: usize) -> bool {
    tree.form(id).contains(['?', '？', '؟']) || tree.is(id, Question)
}

/// The auxiliary or verb whose mood or tense does not state a fact.
pub(super) fn unreal_verb(tree: &Tree, id: usize) -> Option<usize> {
    let is_unreal = |&word: &usize| {
        matches!(tree.feature(word, "Mood"), Some("Cnd" | "Sub" | "Pot" | "Nec" | "Des" | "Opt"))
            || tree.has_feature(word, "Tense=Fut")
    };
    let auxiliaries = tree.dependents_by(id, Relation::Aux).chain(tree.dependents_by(id, Relation::Cop));
    auxiliaries.chain([id]).find(is_unreal)
}

/// A modal that is no auxiliary: an adverb, a particle, a phrase, or an affix of the verb itself.
fn other_modal(tree: &Tree, id: usize) -> Option<usize> {
    let is_modal = |&word: &usize| {
        let is_particle = tree.relation(word) == Relation::Advmod || tree.label(word) == "compound:prt";
        (is_particle && tree.is(word, Modal))
            || tree.phrase_around(word, Modal).is_some_and(|ids| *ids.start() == word)
    };
    let is_affixed = || tree.is(id, ModalForm) && matches!(tree.upos(id), "VERB" | "ADJ");
    tree.dependents(id).iter().copied().find(is_modal).or_else(|| is_affixed().then_some(id))
}

/// The "if" of "if he had run", or the "had" of "had he run".
fn condition(tree: &Tree, clause: usize) -> Option<usize> {
    let is_bare = tree.relation(clause) == Relation::Advcl && !tree.has(clause, Relation::Mark);
    let is_function_word =
        |word| matches!(tree.relation(word), Relation::Mark | Relation::Aux | Relation::Advmod);
    let mut words = tree.dependents(clause).iter().copied();
    let is_listed = |word| tree.is(word, Condition) || tree.phrase_around(word, Condition).is_some();
    (words.find(|&word| is_function_word(word) && is_listed(word)))
        .or_else(|| is_bare.then(|| inverted_auxiliary(tree, clause)).flatten())
        .or_else(|| {
            let mut verbs = tree.dependents_by(clause, Relation::Aux).chain([clause]);
            verbs.find(|&verb| is_bare && tree.is(verb, ConditionalForm))
        })
}

/// The "when" of "it leaks when it rains". In the present tense it is as good as an "if".
fn whenever(tree: &Tree, clause: usize) -> Option<usize> {
    let is_adverbial = tree.relation(clause) == Relation::Advcl && tree.has(clause, Relation::Nsubj);
    is_adverbial.then(|| time_to_come(tree, clause))?
}

/// The "when" of "call me when it arrives". Under an open clause, the present tense tells of the future.
pub(super) fn time_to_come(tree: &Tree, clause: usize) -> Option<usize> {
    let word = tree.dependent_in(clause, Relation::Mark, Temporal);
    (word.or_else(|| tree.dependent_in(clause, Relation::Advmod, Temporal)))
        .filter(|_| tree.has_feature(tree.first_verb(clause), "Tense=Pres"))
}

/// The mark that ends a sentence which opens as a question does, for its root. It may hang on a later clause.
fn final_question_mark(tree: &Tree, id: usize) -> Option<usize> {
    let last = tree.words();
    let opens_question = || tree.has_feature(1, "PronType=Int") || inverted_auxiliary(tree, id).is_some();
    (tree.head(id) == Some(0) && is_question_mark(tree, last) && opens_question()).then_some(last)
}

/// The "to" of "is to be sold", which has not happened yet.
fn arrangement(tree: &Tree, id: usize) -> Option<usize> {
    let auxiliary = tree.dependent_by(id, Relation::Aux).filter(|&auxiliary| auxiliary < id)?;
    Some(auxiliary + 1).filter(|&next| {
        tree.relation(next) == Relation::Mark && tree.head(next) == Some(id) && tree.is(next, Purpose)
    })
}

/// The "though" of "as though he had run".
fn pretence(tree: &Tree, clause: usize) -> Option<usize> {
    let second = tree.dependent_by(clause, Relation::Mark)? + 1;
    tree.is(second, Pretence).then_some(second)
}

/// The "or" that makes `id` one of several possibilities.
pub(crate) fn alternative(tree: &Tree, id: usize) -> Option<usize> {
    let after = |first| {
        let last = tree.dependents_by(first, Relation::Conj).next_back()?;
        tree.dependent_in(last, Relation::Cc, Or).filter(|_| !tree.has(last, Relation::Nsubj))
    };
    // In "A and either B or C", B heads a list of its own, which C is the end of.
    let own_list = tree.head(id).filter(|_| tree.relation(id) == Relation::Conj);
    after(tree.first_conjunct(id)).or_else(|| after(id)).or_else(|| after(own_list?))
}

/// A qualifier's lemma, unless that would mislead: "according to", "not all", and "if" for "had he run".
pub fn qualifier_name(tree: &Tree, id: usize) -> String {
    let with = |next: usize| format!("{} {}", tree.form(id), tree.form(next));
    let infinitive_mark = || tree.dependent_by(tree.dependent_by(id, Relation::Xcomp)?, Relation::Mark);
    let clause = tree.head(id).unwrap_or(0);
    let is_unspoken_condition = [clause, id].iter().any(|&verb| condition(tree, verb) == Some(id))
        && !tree.is(id, Condition)
        && !tree.is(id, Modal);
    let name = if tree.is(id, Source) {
        tree.dependent_by(id, Relation::Fixed).map_or_else(|| tree.form(id).to_owned(), with)
    } else if let Some(mark) = infinitive_mark().filter(|_| tree.is(id, SemiModal)) {
        with(mark)
    } else if let Some(ids) = tree.phrase_around(id, Modal).or_else(|| tree.phrase_around(id, Condition)) {
        spaced(tree, ids, |word| tree.form(word).into())
    } else if tree.is(id, Pretence) {
        format!("{} {}", tree.form(id - 1), tree.form(id))
    } else if tree.is(id + 1, Quantifier) && (tree.is(id, Negation) || tree.is(id, Doubt)) {
        with(id + 1)
    } else if tree.upos(id) == "PUNCT" {
        tree.form(id).to_owned()
    } else if tree.is(id, ModalForm) || (tree.is(id, Modal) && !tree.lists().endings.is_empty()) {
        // The modal is in the ending, which the lemma lacks.
        tree.form(id).to_owned()
    } else if is_unspoken_condition {
        tree.lists().implied.condition.as_ref().map_or(tree.lemma(id), |word| &word.lemma).to_owned()
    } else {
        tree.stem(id).into_owned()
    };
    name.to_lowercase()
}
