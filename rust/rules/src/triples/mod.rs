//! Who did what: subject, predicate and object, read off the enhanced graph of a sentence.

mod appositions;
mod clauses;
mod doubts;
mod predicates;
mod roles;
mod statement;
mod verbs;

use std::borrow::Cow;

use deprs_document::language::WordClass;
use deprs_document::{Batch, Sentence};

use super::negation::{affirmed_lemma, is_negation};
use super::phrases::Phrase;
use super::recast::recast;
use super::tree::{Relation, Tree};

pub use roles::Roles;

const TOO_MANY: &str = "a sentence has too many triples to give them all";

/// One of the three parts of a triple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Subject,
    Predicate,
    Object,
}

impl Part {
    /// As its column is called.
    pub fn name(self) -> &'static str {
        ["subject", "predicate", "object"][self as usize]
    }
}

/// One statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triple {
    /// Who or what; in a passive with "by", its agent.
    pub subject: Phrase,
    /// The verb, with its auxiliaries, particle and preposition.
    pub predicate: Phrase,
    /// None for an intransitive verb.
    pub object: Option<Phrase>,
    /// Whether the sentence denies it.
    pub negated: bool,
    /// The subject or the verb's object, if that is negative as "nobody" is; or else the denied predicate.
    pub negated_part: Option<Part>,
    /// Whether the subject undergoes it, as in a passive that names no agent.
    pub passive: bool,
    /// The id of the word that keeps it from being a plain statement, such as "may", "if" or "said".
    pub qualifier: Option<usize>,
    /// The object without the phrases that follow it.
    pub object_core: Option<Phrase>,
    /// When, where and how much.
    pub roles: Roles,
}

/// The triples of one sentence, in the order of their predicates.
///
/// # Errors
/// If its labels are not those of Universal Dependencies, or if there are too many,
/// since a part of them would pass for the whole.
pub fn triples(batch: &Batch, sentence: &Sentence) -> Result<Vec<Triple>, &'static str> {
    of_tree(&mut Tree::of(batch, sentence))
}

pub fn of_tree(tree: &mut Tree) -> Result<Vec<Triple>, &'static str> {
    recast(tree)?;
    if tree.is_doubtful {
        return Ok(Vec::new());
    }
    let mut triples = clauses::read(tree)?;
    let object = |triple: &Triple| triple.object.as_ref().map(|object| object.root);
    triples.sort_by_key(|triple| (triple.predicate.root, triple.subject.root, object(triple)));
    Ok(triples)
}

/// A predicate as a dictionary has it: "pick up", "live in", "vote to pass", and for a passive "be born in".
///
/// It lacks the first verb's auxiliaries, adverbs and negation.
pub fn predicate_lemma(tree: &Tree, triple: &Triple) -> String {
    let predicate = &triple.predicate;
    let root = predicate.root;
    let clause = if tree.relation(root) == Relation::Cop { tree.head(root) } else { Some(root) };
    let is_of_first_verb = |id: usize| {
        let owner = tree.head(id);
        owner == clause || owner == clause.map(|clause| tree.first_conjunct(clause))
    };
    let is_left_out = |id: usize| match tree.relation(id) {
        _ if id == root => false,
        Relation::Aux => is_of_first_verb(id) || tree.head(id).is_some_and(|verb| verb < id),
        Relation::Advmod if is_of_first_verb(id) => id < root || !tree.is(id, WordClass::Direction),
        Relation::Mark => tree.head(id).is_some_and(|verb| verb < id),
        Relation::Compound if is_negation(tree, id) => true,
        _ => {
            let owner = tree.head(id).map(|owner| tree.relation(owner));
            matches!(owner, Some(Relation::Aux | Relation::Cop | Relation::Mark))
                && (is_negation(tree, id) || id > root)
        }
    };
    let copula = tree.lists().implied.copula.as_ref().filter(|_| triple.passive);
    let spelled = |&id: &usize| {
        if id == root && !triple.passive { affirmed_lemma(tree, id) } else { tree.form(id).into() }
    };
    let said = predicate.words.iter().filter(|&&id| !is_left_out(id)).map(spelled);
    let [first, last] = [copula, predicate.implied].map(|word| word.map(|word| Cow::from(&word.lemma)));
    let mut lemma = String::with_capacity(32);
    for word in first.into_iter().chain(said).chain(last) {
        lemma.extend([if lemma.is_empty() { "" } else { " " }, &word]);
    }
    if lemma.contains(char::is_uppercase) { lemma.to_lowercase() } else { lemma }
}
