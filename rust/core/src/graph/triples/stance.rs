//! Whether a clause is denied, and what keeps it from being a plain statement.

use crate::document::Column;
use crate::graph::tree::{Relation, Tree};

const NEGATIONS: [&str; 6] = ["not", "n't", "n’t", "never", "neither", "nor"];
const NEGATIVE_NOUNS: [&str; 7] = ["nobody", "nothing", "none", "neither", "noone", "no-one", "nowhere"];
const MODALS: [&str; 9] = ["can", "could", "may", "might", "must", "shall", "should", "will", "would"];
const DOUBTS: [&str; 16] = [
    "allegedly",
    "almost",
    "apparently",
    "barely",
    "hardly",
    "maybe",
    "nearly",
    "perhaps",
    "possibly",
    "presumably",
    "probably",
    "rarely",
    "reportedly",
    "scarcely",
    "seldom",
    "supposedly",
];
/// Verbs that report the clause that they are tagged onto: "It leaks, he said".
const REPORTING: [&str; 18] = [
    "add", "allege", "argue", "believe", "claim", "explain", "guess", "hope", "insist", "report", "say",
    "seem", "state", "suggest", "suppose", "tell", "think", "write",
];
const CONDITIONS: [&str; 4] = ["if", "unless", "whether", "lest"];
/// Verbs whose open complement does not happen.
const DENYING: [&str; 13] = [
    "avoid", "cease", "decline", "deny", "fail", "forbid", "forget", "neglect", "pretend", "quit", "refuse",
    "stop", "unable",
];
/// Verbs whose open complement happens if they do.
const IMPLYING: [&str; 15] = [
    "begin", "cause", "continue", "end", "enjoy", "finish", "force", "hear", "help", "keep", "make",
    "manage", "see", "start", "watch",
];

#[derive(Clone, Copy, Default)]
pub(super) struct Stance {
    pub negated: bool,
    /// A modal, a condition's "if", a question mark, or the word that reports or intends the clause.
    pub qualifier: Option<usize>,
}

/// Per id, the stance of the clause that it would head.
pub(super) fn stances(tree: &Tree) -> Vec<Stance> {
    let mut stances = vec![Stance::default(); tree.words() + 1];
    for &id in tree.top_down() {
        let head = tree.head(id).unwrap_or(0);
        let given = inherited(tree, id, head, stances[head]);
        let is_denied = denies(tree, id);
        stances[id] = Stance {
            // "refused not to go" is to go, but "did not eat, nor drink" is not to drink.
            negated: if tree.relation(id) == Relation::Conj {
                given.negated || is_denied
            } else {
                given.negated != is_denied
            },
            qualifier: own_qualifier(tree, id).or(given.qualifier),
        };
    }
    stances
}

fn inherited(tree: &Tree, id: usize, head: usize, above: Stance) -> Stance {
    let has_own = |relations: &[Relation]| {
        tree.dependents(id).iter().any(|&word| relations.contains(&tree.relation(word)))
    };
    match tree.relation(id) {
        Relation::Xcomp => Stance {
            negated: above.negated != denies_complement(tree, head, id),
            qualifier: if tree.is_one_of(head, &IMPLYING) { above.qualifier } else { Some(head) },
        },
        Relation::Ccomp | Relation::Csubj => Stance { negated: false, qualifier: Some(head) },
        Relation::Acl if tree.label(id) == "acl" && has_own(&[Relation::Mark]) => {
            Stance { negated: false, qualifier: Some(head) }
        }
        Relation::Advcl => {
            let mark =
                |lemmas| tree.dependents_by(id, Relation::Mark).find(|&mark| tree.is_one_of(mark, lemmas));
            Stance { negated: mark(&["without"]).is_some(), qualifier: mark(&["to", "until"]) }
        }
        Relation::Conj => {
            let is_joined_by =
                |lemmas| tree.dependents_by(id, Relation::Cc).any(|cc| tree.is_one_of(cc, lemmas));
            let is_own_clause = has_own(&[Relation::Nsubj, Relation::Aux, Relation::Cop]);
            let is_in_scope =
                !is_own_clause && (is_joined_by(&["or"]) || !tree.has_feature(id, "VerbForm=Fin"));
            // A modal covers what shares it; "if" and "said" cover whole clauses too.
            let is_modal = above.qualifier.is_some_and(|word| tree.relation(word) == Relation::Aux);
            Stance {
                negated: above.negated && is_in_scope && !is_joined_by(&["but", "yet"]),
                qualifier: above.qualifier.filter(|_| is_in_scope || !is_modal),
            }
        }
        _ => Stance::default(),
    }
}

/// "stopped smoking" does, but "stopped to smoke" does not.
fn denies_complement(tree: &Tree, verb: usize, complement: usize) -> bool {
    let is_purpose = tree.is_one_of(verb, &["stop"]) && tree.has(complement, Relation::Mark);
    tree.is_one_of(verb, &DENYING) && !is_purpose
}

fn own_qualifier(tree: &Tree, id: usize) -> Option<usize> {
    let is_question_mark = |&mark: &usize| tree.get(Column::Form, mark).contains('?');
    tree.dependents_by(id, Relation::Punct)
        .find(is_question_mark)
        .or_else(|| condition(tree, id))
        .or_else(|| tree.dependents_by(id, Relation::Aux).find(|&aux| tree.is_one_of(aux, &MODALS)))
        .or_else(|| tree.dependents_by(id, Relation::Advmod).find(|&adverb| tree.is_one_of(adverb, &DOUBTS)))
        .or_else(|| tree.dependents_by(id, Relation::Advcl).find_map(|clause| condition(tree, clause)))
        .or_else(|| attribution(tree, id))
}

/// The "if" of "if he had run", or the "had" of "had he run".
fn condition(tree: &Tree, clause: usize) -> Option<usize> {
    let is_bare = tree.relation(clause) == Relation::Advcl && !tree.has(clause, Relation::Mark);
    tree.dependents_by(clause, Relation::Mark)
        .find(|&mark| tree.is_one_of(mark, &CONDITIONS))
        .or_else(|| inverted_auxiliary(tree, clause).filter(|_| is_bare))
}

/// The auxiliary or copula that stands before the clause's subject.
fn inverted_auxiliary(tree: &Tree, clause: usize) -> Option<usize> {
    let subject = tree.dependent_by(clause, Relation::Nsubj)?;
    let mut before = tree.dependents(clause).iter().copied().take_while(|&id| id < subject);
    before.find(|&id| matches!(tree.relation(id), Relation::Aux | Relation::Cop))
}

/// The word that gives a clause to someone else: "according to Ann", "..., Ann said".
fn attribution(tree: &Tree, clause: usize) -> Option<usize> {
    let is_tag = |&verb: &usize| {
        let has_content =
            [Relation::Obj, Relation::Ccomp, Relation::Xcomp].iter().any(|&r| tree.has(verb, r));
        tree.is_one_of(verb, &REPORTING) && !has_content
    };
    tree.dependents_by(clause, Relation::Obl)
        .flat_map(|source| tree.dependents_by(source, Relation::Case))
        .find(|&case| tree.get(Column::Form, case).eq_ignore_ascii_case("according"))
        .or_else(|| tree.dependents_by(clause, Relation::Parataxis).find(is_tag))
}

/// "not", "never" or "no longer", but not the "not" of "not only".
pub(super) fn is_negation(tree: &Tree, id: usize) -> bool {
    let is_limited = id < tree.words() && tree.is_one_of(id + 1, &["only", "just", "merely"]);
    (tree.is_one_of(id, &NEGATIONS) && !is_limited)
        || (tree.is_one_of(id, &["long", "longer", "more"]) && tree.is_one_of(id - 1, &["no"]))
}

fn denies(tree: &Tree, id: usize) -> bool {
    tree.dependents(id).iter().any(|&word| match tree.relation(word) {
        Relation::Advmod | Relation::Cc => is_negation(tree, word),
        Relation::Aux | Relation::Cop => tree.dependents(word).iter().any(|&below| is_negation(tree, below)),
        // "by no means" and "at no time did he", but not "in no time he did".
        Relation::Obl if has_no(tree, word) => {
            tree.is_one_of(word, &["means", "way"]) || inverted_auxiliary(tree, id) > Some(word)
        }
        _ => false,
    })
}

fn has_no(tree: &Tree, noun: usize) -> bool {
    tree.dependents_by(noun, Relation::Det).any(|det| tree.is_one_of(det, &["no", "neither"]))
}

/// Whether a subject or object denies its clause: "nobody", "no dogs", "neither A nor B", "A, not B".
pub(super) fn is_negative(tree: &Tree, id: usize) -> bool {
    let shares_determiner = tree.relation(id) == Relation::Conj && !tree.has(id, Relation::Det);
    tree.is_one_of(id, &NEGATIVE_NOUNS)
        || has_no(tree, id)
        || (shares_determiner && tree.head(id).is_some_and(|first| has_no(tree, first)) && !has_but(tree, id))
        || (denies(tree, id) && !tree.has(id, Relation::Cop) && tree.upos(id) != "VERB")
}

fn has_but(tree: &Tree, id: usize) -> bool {
    tree.dependents_by(id, Relation::Cc).any(|cc| tree.is_one_of(cc, &["but"]))
}

/// The "or" that makes `id` one of several possibilities.
pub(super) fn alternative(tree: &Tree, id: usize) -> Option<usize> {
    let first = tree.first_conjunct(id);
    let last = tree
        .dependents_by(first, Relation::Conj)
        .next_back()
        .filter(|&last| !tree.has(last, Relation::Nsubj))?;
    tree.dependents_by(last, Relation::Cc).find(|&cc| tree.is_one_of(cc, &["or"]))
}
