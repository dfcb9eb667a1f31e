//! Turns each predicate, with the arguments that the enhanced graph gives it, into triples.

use super::phrases::{Phrase, Phrases, Reach};
use super::stance::{Stance, alternative, is_negation, is_negative, stances};
use super::verbs::{
    AFTER_OBJECTS, COMMENTS, agent_of_next_verb, is_participle, is_passive, is_prepositional, is_semi_modal,
    object_complement, particles, passive_auxiliaries, preposition_words, prepositions, shared_copula,
};
use crate::graph::enhanced::{Edge, Graph};
use crate::graph::tree::{Relation, Tree};

/// Conjuncts multiply, so a sentence's triples may hold this many words, and 100 more for each of its own.
const MOST_WORDS: usize = 100_000;
/// The longest object that becomes part of a predicate.
const MOST_INNER_WORDS: usize = 4;

/// One statement.
#[derive(Clone, Debug)]
pub struct Triple {
    /// Who or what; in a passive with "by", its agent.
    pub subject: Phrase,
    /// The verb, with its particle and preposition.
    pub predicate: Phrase,
    /// None for an intransitive verb.
    pub object: Option<Phrase>,
    /// Whether the sentence denies it.
    pub negated: bool,
    /// Whether the subject undergoes it, as in a passive that names no agent.
    pub passive: bool,
    /// The id of the word that keeps it from being a plain statement, such as "may", "if" or "said".
    pub qualifier: Option<usize>,
}

/// The triples of one sentence.
#[derive(Debug, Default)]
pub struct Triples {
    /// In the order of their predicates.
    pub triples: Vec<Triple>,
    /// Whether there were too many to give all.
    pub is_cut_off: bool,
}

pub(super) fn read(tree: &Tree) -> Triples {
    let graph = Graph::of(tree);
    let mut by_head = graph.edges().to_vec();
    by_head.sort_by_key(|edge| edge.head);
    let mut reader = Reader {
        tree,
        phrases: Phrases::new(tree),
        stances: stances(tree),
        found: Triples::default(),
        words_left: MOST_WORDS + 100 * tree.words(),
    };
    for &id in tree.top_down() {
        let outgoing = &by_head[by_head.partition_point(|edge| edge.head < id)..];
        let outgoing = &outgoing[..outgoing.partition_point(|edge| edge.head == id)];
        reader.read_clause(id, outgoing, graph.incoming(id));
    }
    reader.found
}

/// What is said of a subject.
struct Predication {
    predicate: Phrase,
    object: Option<Phrase>,
}

struct Reader<'a> {
    tree: &'a Tree<'a>,
    phrases: Phrases<'a>,
    stances: Vec<Stance>,
    found: Triples,
    words_left: usize,
}

impl Reader<'_> {
    fn read_clause(&mut self, id: usize, outgoing: &[Edge], incoming: &[Edge]) {
        let tree = self.tree;
        if self.found.is_cut_off {
            return;
        }
        let is_outer = |edge: &Edge| edge.label.ends_with(":outer");
        let mut copulas = tree.dependents_by(id, Relation::Cop);
        // "The trouble is that it leaks" has a clause around the clause.
        if let Some(copula) = outgoing.iter().any(is_outer).then(|| copulas.next()).flatten() {
            let subjects = self.arguments(outgoing, is_outer);
            let object = Some(self.phrases.around(id, Reach::Clause, copula));
            let says = Predication { predicate: Phrase { words: vec![copula], root: copula }, object };
            let is_denied = copula < tree.words() && is_negation(tree, copula + 1);
            self.push(&subjects, &[says], Stance { negated: is_denied, qualifier: None }, false);
        }
        let mut subjects = self.arguments(outgoing, |edge| edge.relation().is_subject() && !is_outer(edge));
        if subjects.is_empty() && is_participle(tree, id) {
            // "a man wearing a hat"
            let nouns =
                incoming.iter().filter(|edge| edge.label == "acl" && edge.marker == 0 && edge.head != 0);
            subjects.extend(nouns.map(|edge| self.phrases.around(edge.head, Reach::Nominal, id)));
        }
        if subjects.is_empty() {
            return;
        }
        if let Some(copula) = copulas.next_back().or_else(|| shared_copula(tree, id)) {
            self.push(&subjects, &[self.copular(id, copula)], self.stances[id], false);
        } else if matches!(tree.upos(id), "VERB" | "") && !is_semi_modal(tree, id) {
            self.read_verb(id, &subjects, outgoing);
        }
    }

    fn copular(&self, id: usize, copula: usize) -> Predication {
        let tree = self.tree;
        // "is in Paris or Rome"
        let first = tree
            .head(id)
            .filter(|&first| tree.head(copula) == Some(first) && tree.upos(first) == tree.upos(id));
        let case = prepositions(tree, id).next().or_else(|| prepositions(tree, first?).next());
        let mut words = vec![copula];
        words.extend(case.into_iter().flat_map(|case| preposition_words(tree, case)));
        let object = self.phrases.around(id, reach_after(tree, case), copula);
        Predication { predicate: Phrase { words, root: copula }, object: Some(object) }
    }

    fn read_verb(&mut self, verb: usize, subjects: &[Phrase], outgoing: &[Edge]) {
        let (tree, stance) = (self.tree, self.stances[verb]);
        let mut predicate = Phrase { words: vec![verb], root: verb };
        predicate.words.extend(particles(tree, verb));
        let mut agents = self.arguments(outgoing, |edge| edge.label == "obl:agent");
        if let (true, Some(agent)) = (agents.is_empty(), agent_of_next_verb(tree, verb)) {
            let conjuncts = std::iter::once(agent).chain(tree.dependents_by(agent, Relation::Conj));
            agents.extend(conjuncts.map(|agent| self.phrases.around(agent, Reach::Nominal, verb)));
        }
        if !agents.is_empty() {
            // "was laughed at by all"
            predicate.words.extend(tree.dependents(verb).iter().filter(|&&id| tree.is_stranded(id)));
            let kept = self.arguments(outgoing, |edge| edge.relation() == Relation::Obj);
            let objects = if kept.is_empty() { subjects } else { &kept };
            return self.push(&agents, &with_each(&predicate, objects.to_vec()), stance, false);
        }
        let passive = is_passive(tree, verb);
        if passive {
            predicate.words.splice(..0, passive_auxiliaries(tree, verb));
        }
        let objects = self.objects(verb, outgoing);
        let prepositional = outgoing.iter().filter(|edge| is_prepositional(tree, edge));
        let mut said = Vec::new();
        if objects.is_empty() {
            said.extend(prepositional.filter_map(|edge| self.prepositional(&predicate, edge)));
        } else if let Some(longer) = with_object(&predicate, &objects) {
            let completing = prepositional.filter(|edge| {
                tree.is_one_of(edge.marker, &AFTER_OBJECTS) && !longer.words.contains(&edge.marker)
            });
            said.extend(completing.filter_map(|edge| self.prepositional(&longer, edge)));
        }
        // "gave Ann" and "a book"
        let recipients = self.arguments(outgoing, |edge| edge.relation() == Relation::Iobj);
        if let Some(longer) = with_object(&predicate, &recipients) {
            let is_given = |edge: &Edge| matches!(edge.relation(), Relation::Obj | Relation::Ccomp);
            said.extend(with_each(&longer, self.arguments(outgoing, is_given)));
        }
        said.extend(with_each(&predicate, objects));
        if said.is_empty() && !tree.is_one_of(verb, &COMMENTS) {
            let there = tree.dependents_by(verb, Relation::Expl).filter(|&id| tree.is_one_of(id, &["there"]));
            predicate.words.splice(..0, there);
            predicate.words.extend(tree.dependents(verb).iter().filter(|&&id| tree.is_stranded(id)));
            said.push(Predication { predicate, object: None });
        }
        self.push(subjects, &said, stance, passive);
    }

    /// The direct objects; or else the indirect ones; or else the complement clauses.
    fn objects(&self, verb: usize, outgoing: &[Edge]) -> Vec<Phrase> {
        let tree = self.tree;
        let kinds: [&[Relation]; 3] =
            [&[Relation::Obj], &[Relation::Iobj], &[Relation::Ccomp, Relation::Xcomp]];
        let of_kind = |kind: &[Relation]| self.arguments(outgoing, |edge| kind.contains(&edge.relation()));
        let mut objects =
            kinds.into_iter().map(of_kind).find(|objects| !objects.is_empty()).unwrap_or_default();
        // What "made him angry" made is not him.
        if let (Some(complement), [object]) = (object_complement(tree, verb), &mut objects[..])
            && (verb..complement).contains(&object.root)
        {
            let end = self.phrases.around(complement, Reach::Clause, verb).words.pop().unwrap_or(complement);
            *object = self.phrases.between(object.words[0], end, object.root);
        }
        objects
    }

    /// "lives in" and "Paris", unless the phrase only sets the scene.
    fn prepositional(&self, verb: &Phrase, edge: &Edge) -> Option<Predication> {
        let tree = self.tree;
        // One before the verb does ("For example, ..."), unless a relative clause moved it.
        let first = tree.first_conjunct(edge.dependent);
        if tree.head(first) == Some(verb.root) && (first < verb.root || self.phrases.is_aside(first)) {
            return None;
        }
        let reach = reach_after(tree, Some(edge.marker));
        if reach == Reach::Group && tree.relation(edge.dependent) == Relation::Conj {
            return None;
        }
        let mut predicate = verb.clone();
        predicate.words.extend(preposition_words(tree, edge.marker));
        Some(Predication { predicate, object: Some(self.phrases.around(edge.dependent, reach, verb.root)) })
    }

    /// The phrases that the wanted edges lead to. Nouns come one conjunct at a time, and clauses whole.
    fn arguments(&self, edges: &[Edge], is_wanted: impl Fn(&Edge) -> bool) -> Vec<Phrase> {
        let tree = self.tree;
        let phrase = |edge: &Edge| {
            let (id, first) = (edge.dependent, tree.first_conjunct(edge.dependent));
            let is_clause = match edge.relation() {
                Relation::Ccomp | Relation::Csubj => true,
                Relation::Xcomp => tree.upos(first) == "VERB" || tree.has(first, Relation::Cop),
                _ => false,
            };
            let reach = if is_clause { Reach::Clause } else { Reach::Nominal };
            let is_repeated = is_clause && tree.relation(id) == Relation::Conj && id > edge.head;
            (!is_repeated).then(|| self.phrases.around(id, reach, edge.head))
        };
        edges.iter().filter(|edge| is_wanted(edge)).filter_map(phrase).collect()
    }

    fn push(&mut self, subjects: &[Phrase], said: &[Predication], stance: Stance, passive: bool) {
        let tree = self.tree;
        for subject in subjects {
            for Predication { predicate, object } in said {
                let words = subject.words.len() + object.as_ref().map_or(0, |object| object.words.len());
                let Some(words_left) = self.words_left.checked_sub(words) else {
                    self.found.is_cut_off = true;
                    return;
                };
                self.words_left = words_left;
                // A clause's own "no" is inside the phrase, and denies nothing outside it.
                let nouns = || {
                    [Some(subject), object.as_ref()]
                        .into_iter()
                        .flatten()
                        .filter(|part| !is_clause(tree, part))
                };
                let negated = stance.negated
                    || nouns().any(|part| is_negative(tree, part.root))
                    || predicate.words.iter().any(|&id| is_negative_object(tree, id));
                // "not A or B" denies both, and leaves nothing open.
                let mut choices = nouns().chain([predicate]).filter(|_| !negated);
                self.found.triples.push(Triple {
                    subject: subject.clone(),
                    predicate: predicate.clone(),
                    object: object.clone(),
                    negated,
                    passive,
                    qualifier: stance
                        .qualifier
                        .or_else(|| choices.find_map(|part| alternative(tree, part.root))),
                });
            }
        }
    }
}

fn with_each(predicate: &Phrase, objects: Vec<Phrase>) -> Vec<Predication> {
    objects
        .into_iter()
        .map(|object| Predication { predicate: predicate.clone(), object: Some(object) })
        .collect()
}

/// The verb with its one short object, as in "took care" before "of the baby".
fn with_object(predicate: &Phrase, objects: &[Phrase]) -> Option<Phrase> {
    let [object] = objects else { return None };
    (object.root > predicate.root && object.words.len() <= MOST_INNER_WORDS).then(|| {
        let mut words = [&predicate.words[..], &object.words[..]].concat();
        words.sort_unstable();
        Phrase { words, root: predicate.root }
    })
}

fn is_negative_object(tree: &Tree, id: usize) -> bool {
    matches!(tree.relation(id), Relation::Obj | Relation::Iobj) && is_negative(tree, id)
}

fn is_clause(tree: &Tree, phrase: &Phrase) -> bool {
    let is_inside = |id: usize| (phrase.words[0]..=phrase.words[phrase.words.len() - 1]).contains(&id);
    tree.upos(phrase.root) == "VERB" || tree.dependents_by(phrase.root, Relation::Cop).any(is_inside)
}

fn reach_after(tree: &Tree, preposition: Option<usize>) -> Reach {
    let joins = preposition.is_some_and(|id| tree.is_one_of(id, &["between", "among"]));
    if joins { Reach::Group } else { Reach::Nominal }
}
