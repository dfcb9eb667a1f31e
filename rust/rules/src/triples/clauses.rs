//! Joins each predicate's subjects to what it says of them, with the clause's stance.

use std::cell::OnceCell;

use deprs_document::language::WordClass;

use super::appositions::described;
use super::doubts::{follows_stray_negation, is_doubtful_clause, names_nothing};
use super::predicates::{Clause, Predication};
use super::statement::Statement;
use super::verbs::{
    acts_as_modal, agent_of_next_verb, controlling_verb, is_participle, is_passive, is_verb,
    joins_controlling_verb, shared_copula, verb_group,
};
use super::{TOO_MANY, Triple};
use crate::enhanced::{Edge, Graph};
use crate::negation::{denies, is_negation};
use crate::phrases::{Phrase, Phrases, Reach};
use crate::stance::{Stance, Stances, own_qualifier};
use crate::tree::{Relation, Tree};

/// Conjuncts multiply, so a sentence's triples may hold this many words, and 100 more for each of its own.
const MOST_WORDS: usize = 100_000;

pub(super) fn read(tree: &Tree) -> Result<Vec<Triple>, &'static str> {
    use Relation::*;
    // A relative adverb becomes an oblique.
    let adverb = if tree.has_anywhere(&[Acl, Advcl]) { Advmod } else { Obl };
    let graph = Graph::of_words(
        tree,
        tree.ids_with(&[Acl, Advcl, Ccomp, Csubj, Iobj, Nsubj, Obj, Obl, Xcomp, adverb]),
    );
    let phrases = Phrases::new(tree);
    let leaving = EdgesByHead::new(tree, &graph);
    let mut reader = Reader {
        tree,
        phrases: &phrases,
        stances: Stances::new(tree),
        respectively: OnceCell::new(),
        triples: Vec::new(),
        words_left: MOST_WORDS + 100 * tree.words(),
    };
    for id in tree.ids_with(&[Appos, Compound, Conj, Flat, Nmod]) {
        reader.read_apposition(id)?;
    }
    let clausal = [Acl, Advcl, Ccomp, Conj, Csubj, Other, Parataxis, Xcomp];
    for id in tree.top_down_with(&clausal, &[Aux, Cop, Csubj, Nsubj, Obj]) {
        let clause = Clause { tree, phrases: &phrases, head: id, edges: leaving.from(id) };
        reader.read_outer_clause(clause)?;
        let mut subjects = clause.arguments(|edge| edge.relation().is_subject() && !is_outer(edge));
        if subjects.is_empty() {
            let above = tree.head(tree.first_conjunct(id)).map_or(&[][..], |head| leaving.from(head));
            subjects = unsaid_subjects(clause, graph.incoming(id), above);
        }
        subjects.retain(|subject| !names_nothing(tree, subject, id));
        if !subjects.is_empty() && !is_doubtful_clause(tree, &phrases, id) {
            reader.read_clause(clause, &subjects)?;
        }
    }
    Ok(reader.triples)
}

/// The edges of a graph, grouped by their heads.
struct EdgesByHead<'a> {
    edges: Vec<Edge<'a>>,
    /// Those from `id` are `edges[starts[id]..starts[id + 1]]`.
    starts: Vec<usize>,
}

impl<'a> EdgesByHead<'a> {
    fn new(tree: &Tree, graph: &Graph<'a>) -> Self {
        let (mut edges, mut starts) = (graph.edges().to_vec(), vec![0; tree.words() + 2]);
        for edge in &edges {
            starts[edge.head] += 1;
        }
        for id in 1..starts.len() {
            starts[id] += starts[id - 1];
        }
        for edge in graph.edges().iter().rev() {
            starts[edge.head] -= 1;
            edges[starts[edge.head]] = *edge;
        }
        Self { edges, starts }
    }

    fn from(&self, id: usize) -> &[Edge<'a>] {
        &self.edges[self.starts[id]..self.starts[id + 1]]
    }
}

fn is_outer(edge: &Edge) -> bool {
    edge.label.ends_with(":outer") && edge.relation().is_subject()
}

/// The subjects that the enhanced graph does not give. `above` are the edges that leave the word above the clause.
fn unsaid_subjects(clause: Clause, incoming: &[Edge], above: &[Edge]) -> Vec<Phrase> {
    let Clause { tree, phrases, head: id, .. } = clause;
    if !is_verb(tree, id) && !tree.has(id, Relation::Cop) {
        return Vec::new();
    }
    if is_participle(tree, id) && !tree.has(id, Relation::Aux) {
        // "a man wearing a hat"
        let nouns = incoming.iter().filter(|edge| edge.label == "acl" && edge.marker == 0 && edge.head != 0);
        let mut subjects: Vec<_> = nouns.map(|edge| phrases.around(edge.head, Reach::Nominal, id)).collect();
        // "She left, taking the car and leaving the dog"
        let first = tree.first_conjunct(id);
        if let Some(verb) = tree.head(first).filter(|_| tree.relation(first) == Relation::Advcl)
            && !tree.has(first, Relation::Mark)
            && !tree.has(first, Relation::Nsubj)
            // After a reported clause it is as likely to be part of that.
            && tree.dependent_by(verb, Relation::Ccomp).is_none_or(|reported| !(verb..first).contains(&reported))
            && !tree.is(id, WordClass::Framing)
            && tree.phrase_around(id, WordClass::Framing).is_none()
            && (phrases.is_aside(first) || (first < verb && (phrases.ends_at_comma(first) || !tree.lists().clauses_are_explicit)))
        {
            subjects = Clause { edges: above, ..clause }.arguments(|edge| edge.relation() == Relation::Nsubj);
        }
        return subjects;
    }
    // Spanish "no tengo" has its subject in its ending.
    let mut top = id;
    while let Some(verb) = controlling_verb(tree, top).filter(|&verb| verb < top) {
        top = verb;
    }
    let finite = tree.first_verb(top);
    let ending = tree.feature(finite, "Person").zip(tree.feature(finite, "Number"));
    let pronoun =
        ending.and_then(|(person, number)| tree.lists().implied.subjects.get(&[person, number].concat()));
    let is_stated = !tree.has_feature(finite, "Mood=Imp");
    Vec::from_iter(pronoun.filter(|_| is_stated).map(|pronoun| Phrase::implied(pronoun, id)))
}

struct Reader<'a> {
    tree: &'a Tree<'a>,
    phrases: &'a Phrases<'a>,
    stances: Stances<'a>,
    /// The sentence's "respectively", once a clause with several subjects has needed it.
    respectively: OnceCell<Option<usize>>,
    triples: Vec<Triple>,
    words_left: usize,
}

/// It fails if there are too many triples.
type Outcome = Result<(), &'static str>;

impl Reader<'_> {
    /// "The trouble is that it leaks" has a clause around the clause.
    fn read_outer_clause(&mut self, clause: Clause) -> Outcome {
        let (tree, id) = (self.tree, clause.head);
        let Some(copula) = tree.dependent_by(id, Relation::Cop).filter(|_| clause.edges.iter().any(is_outer))
        else {
            return Ok(());
        };
        let object = Some(clause.phrases.around(id, Reach::Clause, copula));
        let says = Predication::new(Phrase::new(vec![copula], copula), object);
        // The "if" of "if the aim is to win" is the outer clause's.
        let qualifier =
            self.stances[id].qualifier.filter(|&word| word < copula && tree.head(word) == Some(id));
        let mut stance = self.stances[id].presupposed().or_qualified(qualifier);
        stance.negated = copula < tree.words() && is_negation(tree, copula + 1);
        self.push(None, &clause.arguments(is_outer), &[says], stance, false)
    }

    fn read_apposition(&mut self, id: usize) -> Outcome {
        let tree = self.tree;
        let Some((thing, description)) = described(tree, self.phrases, id) else { return Ok(()) };
        let Some(copula) = &tree.lists().implied.copula else { return Ok(()) };
        let says = Predication::new(Phrase::implied(copula, id), Some(description));
        self.push(None, &[thing], &[says], self.stances[id].presupposed(), false)
    }

    fn read_clause(&mut self, clause: Clause, subjects: &[Phrase]) -> Outcome {
        let (tree, id) = (self.tree, clause.head);
        let outer_copulas = usize::from(clause.edges.iter().any(is_outer));
        let copula = tree.dependents_by(id, Relation::Cop).skip(outer_copulas).last();
        let copula = copula.or_else(|| shared_copula(tree, id));
        let predicate = Phrase::new(verb_group(tree, id, copula), copula.unwrap_or(id));
        if copula.is_none() && !is_verb(tree, id) {
            return self.read_verbless(clause, subjects, predicate);
        }
        if copula.is_none()
            && tree.dependents_by(id, Relation::Xcomp).any(|inner| joins_controlling_verb(tree, inner))
        {
            return Ok(());
        }
        let say = |predicate| {
            if copula.is_some() { vec![clause.copular(predicate)] } else { clause.verbal(predicate) }
        };
        let (stance, passive) = (self.stances[id], is_passive(tree, id));
        if let Some(verb) = controlling_verb(tree, id) {
            if joins_controlling_verb(tree, id) {
                let (joined, stance) = self.with_controlling_verbs(id, predicate.clone());
                let passive = is_passive(tree, joined.root);
                self.push(Some(id), subjects, &say(joined), stance, passive)?;
            }
            // Only "refused to pay" and its like settle whether the complement happens.
            if !stance.negated || self.stances[verb].negated || acts_as_modal(tree, verb) {
                return Ok(());
            }
        } else if is_part_of_object(tree, id) && !stance.negated {
            return Ok(());
        }
        let agents = agents(clause);
        if agents.is_empty() || copula.is_some() {
            return self.push(Some(id), subjects, &say(predicate), stance, passive);
        }
        // The passive turns active, so its auxiliaries go. A preposition may stay: "was laughed at by all".
        let mut active = predicate;
        let is_particle =
            |word| word > id && tree.relation(word) != Relation::Aux && !is_negation(tree, word);
        active.words.retain(|&word| word == id || is_particle(word));
        active.words.extend(tree.dependents(id).iter().filter(|&&word| tree.is_stranded(word)));
        let kept = clause.arguments(|edge| edge.relation() == Relation::Obj);
        // "Bo was fined $5 by Al" gives "Al", "fined Bo" and "$5".
        if let (false, [recipient]) = (kept.is_empty(), subjects) {
            active.words.extend(&recipient.words);
        }
        let objects = if kept.is_empty() { subjects.to_vec() } else { kept };
        self.push(Some(id), &agents, &clause.with_obliques(&active, objects), stance, false)
    }

    /// Russian "Он врач" and the headline "Roads not safe" have no copula.
    fn read_verbless(&mut self, clause: Clause, subjects: &[Phrase], mut predicate: Phrase) -> Outcome {
        let (tree, id) = (self.tree, clause.head);
        let is_clause = tree.has(tree.first_conjunct(id), Relation::Nsubj)
            && tree.upos(tree.first_conjunct(id)) != "VERB"
            && !matches!(tree.relation(tree.first_conjunct(id)), Relation::Obl | Relation::Nmod)
            // "with his hand out"
            && !(tree.upos(id) == "ADV" && tree.relation(id) == Relation::Advcl)
            && matches!(tree.upos(id), "ADJ" | "NOUN" | "PROPN" | "ADV");
        // Where a copula is the rule, only a headline goes without.
        let is_headline = tree.upos(id) == "ADJ" && tree.head(tree.first_conjunct(id)) == Some(0);
        let is_clause = is_clause && (is_headline || !tree.lists().clauses_are_explicit);
        let Some(copula) = tree.lists().implied.copula.as_ref().filter(|_| is_clause) else { return Ok(()) };
        // The "very" of "very dear" stays with its adjective.
        let is_degree = |word| tree.relation(word) == Relation::Advmod && !is_negation(tree, word);
        predicate.words.retain(|&word| word != id && !is_degree(word));
        predicate.implied = Some(copula);
        let stance = self.stances[id].or_qualified(Some(id).filter(|&id| tree.is(id, WordClass::Modal)));
        self.push(Some(id), subjects, &[clause.copular(predicate)], stance, false)
    }

    /// "voted to pass" for "pass". The first verb gives its stance to the whole.
    fn with_controlling_verbs(&self, id: usize, mut predicate: Phrase) -> (Phrase, Stance) {
        let tree = self.tree;
        let (mut inner, mut qualifier) = (id, own_qualifier(tree, id));
        while let Some(verb) = controlling_verb(tree, inner) {
            let owner = if tree.has(inner, Relation::Mark) { inner } else { tree.first_conjunct(inner) };
            predicate.add(&Vec::from_iter(tree.dependents_by(owner, Relation::Mark)));
            predicate.add(&verb_group(tree, verb, None));
            qualifier = qualifier.or(Some(verb).filter(|&verb| acts_as_modal(tree, verb)));
            (predicate.root, inner) = (verb, verb);
        }
        let mut stance = self.stances[inner].or_qualified(qualifier);
        // In "must not go" and "kann nicht gehen", the negation may hang on either verb.
        stance.negated |= acts_as_modal(tree, inner) && denies(tree, id);
        (predicate, stance)
    }

    /// `clause` is the word whose modifiers give the roles.
    fn push(
        &mut self,
        clause: Option<usize>,
        subjects: &[Phrase],
        said: &[Predication],
        stance: Stance,
        passive: bool,
    ) -> Outcome {
        let tree = self.tree;
        let find_respectively = || tree.ids().find(|&id| tree.is(id, WordClass::Respectively));
        let respectively =
            (subjects.len() > 1).then(|| *self.respectively.get_or_init(find_respectively)).flatten();
        let is_sound = |one: &&Predication| {
            one.object.as_ref().is_none_or(|object| !names_nothing(tree, object, one.predicate.root))
        };
        for (place, subject) in subjects.iter().enumerate() {
            for one in said.iter().filter(is_sound) {
                let words = subject.words.len() + one.object.as_ref().map_or(0, |object| object.words.len());
                self.words_left = self.words_left.checked_sub(words + 1).ok_or(TOO_MANY)?;
                // "respectively" pairs conjuncts in order. Where they do not pair up, it is a qualifier.
                let rank =
                    respectively.and(one.object.as_ref()).map(|object| conjunct_rank(tree, object.root));
                let paired = rank.filter(|&(_, count)| count == subjects.len());
                if paired.is_some_and(|(own_place, _)| own_place != place) {
                    continue;
                }
                let mut triple = Statement { tree, phrases: self.phrases, clause, subject, said: one }
                    .triple(stance, passive);
                triple.qualifier = triple.qualifier.or(respectively.filter(|_| paired.is_none()));
                if triple.negated || clause.is_none() || !follows_stray_negation(tree, &one.predicate) {
                    self.triples.push(triple);
                }
            }
        }
        Ok(())
    }
}

/// Whether the open complement `id` is in another triple's object already: "made him leave", "is able to pay".
fn is_part_of_object(tree: &Tree, id: usize) -> bool {
    let first = tree.first_conjunct(id);
    let verb = tree.head(first).unwrap_or(0);
    tree.relation(first) == Relation::Xcomp && !tree.is(verb, WordClass::ObjectControl)
}

fn agents(clause: Clause) -> Vec<Phrase> {
    let Clause { tree, phrases, head: verb, .. } = clause;
    let mut agents = clause.arguments(|edge| edge.label == "obl:agent");
    if let (true, Some(agent)) = (agents.is_empty(), agent_of_next_verb(tree, verb)) {
        let conjuncts = std::iter::once(agent).chain(tree.dependents_by(agent, Relation::Conj));
        agents.extend(conjuncts.map(|agent| phrases.around(agent, Reach::Nominal, verb)));
    }
    agents
}

/// The place of `id` among its conjuncts, from 0, and their number.
fn conjunct_rank(tree: &Tree, id: usize) -> (usize, usize) {
    let others = || tree.dependents_by(tree.first_conjunct(id), Relation::Conj);
    (others().filter(|&other| other <= id).count(), 1 + others().count())
}
