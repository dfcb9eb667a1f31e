//! Makes one triple of a subject and what is said of it.

use deprs_document::language::WordClass;

use super::appositions::without_description;
use super::predicates::Predication;
use super::roles::{Roles, core};
use super::{Part, Triple};
use crate::negation::{denies, is_negation, is_negative, is_negative_pronoun, limiter};
use crate::phrases::{Phrase, Phrases};
use crate::stance::{Stance, alternative};
use crate::tree::{Relation, Tree};

pub(super) struct Statement<'a> {
    pub tree: &'a Tree<'a>,
    pub phrases: &'a Phrases<'a>,
    /// The word whose modifiers give the roles. An apposition has none.
    pub clause: Option<usize>,
    pub subject: &'a Phrase,
    pub said: &'a Predication,
}

impl Statement<'_> {
    /// `stance` is that of the clause, which a subject or object may add to.
    pub fn triple(&self, stance: Stance, passive: bool) -> Triple {
        let Self { tree, phrases, clause, subject, said } = *self;
        let negated_part = self.negative_part().or(stance.negated.then_some(Part::Predicate));
        // "not A or B" denies both, and leaves nothing open.
        let mut choices = self.nouns().chain([&said.predicate]).filter(|_| negated_part.is_none());
        let qualifier = (self.nouns().find_map(|part| limiter(tree, part.root)))
            .or(stance.qualifier)
            .or_else(|| choices.find_map(|part| alternative(tree, part.root)));
        let object_core = said.object.as_ref().map(|object| match clause {
            Some(_) => core(tree, phrases, &without_description(tree, phrases, object)),
            // What an apposition says of a name is the description itself.
            None => core(tree, phrases, object),
        });
        let object = said.object.clone().zip(object_core.as_ref());
        Triple {
            subject: without_description(tree, phrases, subject).into_owned(),
            predicate: said.predicate.clone(),
            object: object.map(|(object, core)| Phrase { root: core.root, ..object }),
            negated: negated_part.is_some(),
            negated_part,
            passive,
            qualifier,
            object_core,
            roles: clause.map(|clause| self.roles(clause)).unwrap_or_default(),
        }
    }

    fn roles(&self, clause: usize) -> Roles {
        let object = self.said.object.as_ref().filter(|object| !is_clause(self.tree, object));
        let roles_of = if self.said.is_addition { Roles::of_oblique } else { Roles::of };
        roles_of(self.tree, self.phrases, clause, object.map(|object| object.root))
    }

    /// The subject and object, unless they are clauses. A clause's own "no" denies nothing outside it.
    fn nouns(&self) -> impl Iterator<Item = &Phrase> {
        let parts = std::iter::once(self.subject).chain(&self.said.object);
        parts.filter(|part| !part.words.is_empty() && !is_clause(self.tree, part))
    }

    /// Where the denial shows, if a subject or object is negative.
    fn negative_part(&self) -> Option<Part> {
        let (tree, Predication { predicate, object, .. }) = (self.tree, self.said);
        let mut inner_words = predicate.words.iter().chain(object.iter().flat_map(|object| &object.words));
        match self.nouns().find(|part| is_negative(tree, part.root)) {
            // The "not" of "Ann, not Bo, paid" is in no part.
            Some(noun) if !shows_negation(tree, noun) => Some(Part::Predicate),
            Some(noun) => Some(if noun == self.subject { Part::Subject } else { Part::Object }),
            None => inner_words.any(|&id| is_negative_argument(tree, id, predicate)).then_some(Part::Object),
        }
    }
}

/// Whether the word that makes `noun` negative is among its words.
fn shows_negation(tree: &Tree, noun: &Phrase) -> bool {
    let is_negative_word = |&id: &usize| {
        tree.is(id, WordClass::NegativeDeterminer) || is_negative_pronoun(tree, id) || is_negation(tree, id)
    };
    noun.words.iter().any(is_negative_word)
}

/// The "nobody" of "gave nobody a key" and of "gave it to nobody". "at no cost" denies nothing.
fn is_negative_argument(tree: &Tree, id: usize, predicate: &Phrase) -> bool {
    tree.head(id).is_some_and(|verb| predicate.words.contains(&verb))
        && match tree.relation(id) {
            Relation::Obj | Relation::Iobj => is_negative(tree, id),
            Relation::Obl => is_negative_pronoun(tree, id) || denies(tree, id),
            _ => false,
        }
}

fn is_clause(tree: &Tree, phrase: &Phrase) -> bool {
    tree.upos(phrase.root) == "VERB"
        || tree.dependents_by(phrase.root, Relation::Cop).any(|copula| phrase.words.contains(&copula))
}
