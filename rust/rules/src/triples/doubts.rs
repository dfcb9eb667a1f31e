//! The shapes that make a false fact more often than a true one. Most come of a wrong parse.

use deprs_document::language::WordClass::*;

use super::appositions::is_in_ticker;
use super::roles::is_time;
use crate::amounts::{Measure, measure};
use crate::negation::{inverted_auxiliary, is_negation, is_negative};
use crate::phrases::{Phrase, Phrases};
use crate::tree::{Relation, Tree};

/// Whether the clause that `id` heads should give no triple.
pub(super) fn is_doubtful_clause(tree: &Tree, phrases: &Phrases, id: usize) -> bool {
    let first = tree.first_conjunct(id);
    let head = tree.head(first).unwrap_or(0);
    let says_nothing_of_noun = match tree.label(first) {
        "acl:relcl" => is_nothing_in_particular(tree, head) || only_reports(tree, id),
        "acl" if !tree.has(id, Relation::Nsubj) => {
            is_nothing_in_particular(tree, head) || is_loose_participle(tree, first, head)
        }
        _ => false,
    };
    says_nothing_of_noun || (tree.lists().clauses_are_explicit && is_ill_formed(tree, phrases, id))
}

/// "Nobody who works here", "those who ask" and "what he told her" name nothing without their clauses.
fn is_nothing_in_particular(tree: &Tree, noun: usize) -> bool {
    let is_any = |word| tree.is(word, Quantifier) && tree.has_feature(word, "PronType=Ind");
    is_negative(tree, noun)
        || (tree.upos(noun) == "PRON"
            && matches!(tree.feature(noun, "PronType"), Some("Dem" | "Ind" | "Int" | "Rel")))
        || tree.dependents_by(noun, Relation::Det).chain([noun]).any(is_any)
}

/// In "a plan that analysts say is risky", they do not say the plan.
fn only_reports(tree: &Tree, verb: usize) -> bool {
    let lacks_subject = |clause| !tree.has_any(clause, &[Relation::Nsubj, Relation::Expl]);
    tree.lists().clauses_are_explicit
        && tree.is(verb, Reporting)
        && !tree.has(verb, Relation::Xcomp)
        && tree.dependent_by(verb, Relation::Ccomp).map_or(tree.is(verb, Comment), lacks_subject)
}

/// Whether a participle more likely goes with another word than `noun`: "earned $25,000 working for him".
fn is_loose_participle(tree: &Tree, participle: usize, noun: usize) -> bool {
    let is_active =
        tree.has_feature(participle, "VerbForm=Ger") || tree.has_feature(participle, "Tense=Pres");
    tree.phrase_around(participle, Framing).is_some()
        || tree.dependents_by(noun, Relation::Conj).any(|conjunct| conjunct < participle && noun < participle)
        || (is_active
            && noun < participle
            && (measure(tree, noun) == Some(Measure::Money) || is_time(tree, noun)))
}

/// Whether the clause has a part too many, or lacks the word that would join it to its sentence.
fn is_ill_formed(tree: &Tree, phrases: &Phrases, id: usize) -> bool {
    use Relation::*;
    let subjects = || tree.dependents_by(id, Nsubj).filter(|&word| !tree.label(word).ends_with(":outer"));
    let is_unjoined = match tree.relation(id) {
        // A participle takes its subject from the verb above it.
        Advcl if !tree.has(id, Nsubj) => tree.head(id).is_some_and(|verb| belongs_to_report(tree, verb)),
        Advcl => {
            tree.label(id) == "advcl"
                && !tree.has_any(id, &[Mark, Advmod])
                && tree.has(id, Nsubj)
                && tree.is_finite(id)
                && inverted_auxiliary(tree, id).is_none()
        }
        Conj => {
            let start = phrases.first_word(id);
            let is_bare = !tree.has(id, Cc)
                && [start - 1, start].iter().all(|&word| !matches!(tree.relation(word), Punct | Cc));
            is_bare || is_unlike_first_verb(tree, id) || belongs_to_report(tree, id)
        }
        _ => false,
    };
    // "Friends, lend me your ears" calls them, and says nothing of them.
    let is_called = |subject| phrases.ends_at_comma(subject) && tree.has_feature(id, "Mood=Imp");
    is_unjoined
        || subjects().count() > 1
        || tree.dependents_by(id, Obj).count() > 1
        || subjects().any(is_called)
        || has_two_finite_verbs(tree, id)
        || is_aside_with_object(tree, id)
}

/// "It was, I think, a mistake" has a comment, which only a wrong parse gives an object.
fn is_aside_with_object(tree: &Tree, verb: usize) -> bool {
    tree.relation(verb) == Relation::Parataxis
        && tree.is(verb, Comment)
        && tree.form(verb + 1) == ","
        && tree.has_any(verb, &[Relation::Obj, Relation::Ccomp])
}

/// In "he said it is big and takes room", the tense shows that "takes" does not go with "said".
fn belongs_to_report(tree: &Tree, conjunct: usize) -> bool {
    let first = tree.first_conjunct(conjunct);
    let tense = |verb| tree.feature(tree.first_verb(verb), "Tense");
    let has_its_tense = |clause| (first..conjunct).contains(&clause) && tense(clause) == tense(conjunct);
    first != conjunct
        && !tree.has(conjunct, Relation::Nsubj)
        && tree.dependent_by(first, Relation::Ccomp).is_some_and(has_its_tense)
        && tense(first) != tense(conjunct)
}

/// "knew and emailing", "left rather than pay".
fn is_unlike_first_verb(tree: &Tree, conjunct: usize) -> bool {
    let is_gerund = || {
        let verb = tree.first_verb(conjunct);
        tree.has_feature(verb, "VerbForm=Ger")
            || (tree.has_feature(verb, "VerbForm=Part") && tree.has_feature(verb, "Tense=Pres"))
    };
    let first = tree.first_conjunct(conjunct);
    tree.dependent_in(conjunct, Relation::Cc, Lacking).is_some()
        || (tree.has_feature(first, "VerbForm=Fin") && is_gerund())
}

/// Two clauses that were read as one, as in "what they are is new".
fn has_two_finite_verbs(tree: &Tree, id: usize) -> bool {
    let is_finite = |&word: &usize| {
        matches!(tree.relation(word), Relation::Aux | Relation::Cop) && tree.has_feature(word, "VerbForm=Fin")
    };
    let has_outer_clause = || tree.dependents(id).iter().any(|&word| tree.label(word).ends_with(":outer"));
    tree.has(id, Relation::Cop)
        && tree.dependents(id).iter().copied().filter(is_finite).count() > 1
        && !has_outer_clause()
}

/// Whether a verb that is given no object has one all the same: "the mess he laments".
pub(super) fn lacks_its_object(tree: &Tree, verb: usize) -> bool {
    let is_own = |subject| !tree.is(tree.left_edge(subject), Relative);
    tree.lists().clauses_are_explicit
        && tree.label(verb) == "acl:relcl"
        && tree.dependent_by(verb, Relation::Nsubj).is_some_and(is_own)
}

/// Whether a negation stands just before `predicate`, although the tree has given it to another word.
pub(super) fn follows_stray_negation(tree: &Tree, predicate: &Phrase) -> bool {
    let before = predicate.words.iter().min().map_or(0, |first| first - 1);
    before != 0
        && !tree.lists().negation_follows
        && is_negation(tree, before)
        && tree.head(before) > Some(before)
}

/// Whether a subject or object of `verb` would make a false or empty fact.
///
/// A question word names nothing: "depends on who pays", "see what he does". A ticker, or an "and" at either
/// end, comes of a wrong parse.
pub(super) fn names_nothing(tree: &Tree, part: &Phrase, verb: usize) -> bool {
    let is_and = |&word: &usize| tree.relation(word) == Relation::Cc && tree.is(word, And);
    let is_question_word = part.words.first() == Some(&part.root)
        && part.root < verb
        && tree.head(verb) != Some(0)
        && (tree.has_feature(part.root, "PronType=Int") || heads_free_relative(tree, part.root, verb));
    // A relative pronoun is left over where its noun was not found.
    let is_left_over = part.words == [part.root] && tree.has_feature(part.root, "PronType=Rel");
    is_question_word
        || is_left_over
        || part.words.first().into_iter().chain(part.words.last()).any(is_and)
        || is_in_ticker(tree, part.root)
        || is_vague_antecedent(tree, part.root, verb)
        || (tree.lists().clauses_are_explicit && is_ill_formed_phrase(tree, part))
}

/// Whether `word` is the "what" of "what he does" or the "how" of "how he does it", where `verb` is "does".
fn heads_free_relative(tree: &Tree, word: usize, verb: usize) -> bool {
    tree.head(tree.first_conjunct(clause_of(tree, verb))) == Some(word)
        && tree.feature(word, "PronType").is_some_and(|kinds| kinds.contains("Rel"))
}

/// Whether `word` is what a clause such as "that is why he left" hangs on. Only a whole statement is a sure
/// antecedent: "He left, which upset her".
fn is_vague_antecedent(tree: &Tree, word: usize, verb: usize) -> bool {
    let clause = tree.first_conjunct(clause_of(tree, verb));
    let is_statement = || {
        tree.upos(word) == "VERB"
            && tree.head(tree.first_conjunct(word)) == Some(0)
            && !tree.has(word, Relation::Ccomp)
            && tree.relation(tree.left_edge(clause)) == Relation::Punct
    };
    tree.head(clause) == Some(word) && tree.label(clause) == "advcl:relcl" && !is_statement()
}

fn clause_of(tree: &Tree, verb: usize) -> usize {
    if tree.relation(verb) == Relation::Cop { tree.head(verb).unwrap_or(verb) } else { verb }
}

/// Whether the noun phrase holds a noun that has an object, or is a conjunct that does not fit its list.
fn is_ill_formed_phrase(tree: &Tree, part: &Phrase) -> bool {
    use Relation::*;
    let (root, first) = (part.root, tree.first_conjunct(part.root));
    if !matches!(tree.upos(root), "NOUN" | "PROPN") || tree.has(root, Cop) {
        return false;
    }
    let is_misfit = || {
        matches!(tree.relation(first), Nsubj | Obj)
            && ((tree.has(root, Case)
                && !tree.has(first, Case)
                && tree.dependent_by(root, Case) < Some(root))
                || tree.dependents_by(first, Conj).eq([root]) && !tree.has(root, Cc))
    };
    (first != root && is_misfit())
        || part.words.iter().any(|&id| tree.has(id, Obj) && tree.upos(id) == "NOUN")
}
