//! Turns each predicate, with the arguments that the enhanced graph gives it, into triples.

use super::phrases::{Phrase, Phrases, Reach};
use super::stance::{Stance, is_negation, is_negative, stances};
use crate::document::Column;
use crate::graph::enhanced::{Edge, Graph, OBJECT_CONTROL};
use crate::graph::tree::{Relation, Tree};

/// Before an infinitive these say no more than a modal does: "is going to", "has to", "used to".
const SEMI_MODALS: [&str; 5] = ["go", "have", "use", "get", "suppose"];
/// Conjuncts multiply, so a sentence's triples may hold this many words, and 100 more for each of its own.
const MOST_WORDS: usize = 100_000;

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
        predicate.words.extend(tree.dependents(verb).iter().filter(|&&id| tree.label(id) == "compound:prt"));
        let agents = self.arguments(outgoing, |edge| edge.label == "obl:agent");
        if !agents.is_empty() {
            // "was laughed at by all"
            predicate.words.extend(tree.dependents(verb).iter().filter(|&&id| tree.is_stranded(id)));
            let kept = self.arguments(outgoing, |edge| edge.relation() == Relation::Obj);
            let objects = if kept.is_empty() { subjects } else { &kept };
            return self.push(&agents, &with_each(&predicate, objects.to_vec()), stance, false);
        }
        let passive = is_passive(tree, verb);
        if passive {
            let first = tree.head(verb).filter(|_| tree.relation(verb) == Relation::Conj);
            let auxiliary = |id| tree.dependent_labelled(id, "aux:pass");
            predicate.words.splice(..0, auxiliary(verb).or_else(|| auxiliary(first?)));
        }
        let mut said = with_each(&predicate, self.objects(verb, outgoing));
        if said.is_empty() {
            said.extend(outgoing.iter().filter_map(|edge| self.prepositional(&predicate, edge)));
        }
        if said.is_empty() {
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
        let complement =
            tree.dependent_by(verb, Relation::Xcomp).filter(|_| !tree.is_one_of(verb, &OBJECT_CONTROL));
        if let (Some(complement), [object]) = (complement, &mut objects[..])
            && (verb..complement).contains(&object.root)
        {
            let end = self.phrases.around(complement, Reach::Clause, verb).words.pop().unwrap_or(complement);
            *object = self.phrases.between(object.words[0], end, object.root);
        }
        objects
    }

    /// "lives in" and "Paris", if `edge` leads to such a phrase.
    fn prepositional(&self, verb: &Phrase, edge: &Edge) -> Option<Predication> {
        let tree = self.tree;
        // A phrase before the verb sets the scene ("For example, ..."), unless a relative clause moved it.
        let is_fronted = edge.dependent < verb.root && tree.head(edge.dependent) == Some(verb.root);
        let is_aside = tree.head(edge.dependent) == Some(verb.root) && self.phrases.is_aside(edge.dependent);
        if edge.label != "obl" || edge.marker == 0 || is_fronted || is_aside {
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
            let id = edge.dependent;
            let is_clause = match edge.relation() {
                Relation::Ccomp | Relation::Csubj => true,
                Relation::Xcomp => tree.upos(id) == "VERB" || tree.has(id, Relation::Cop),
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
                self.found.triples.push(Triple {
                    subject: subject.clone(),
                    predicate: predicate.clone(),
                    object: object.clone(),
                    negated: stance.negated || nouns().any(|part| is_negative(tree, part.root)),
                    passive,
                    qualifier: stance
                        .qualifier
                        .or_else(|| nouns().find_map(|part| alternative(tree, part.root))),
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

fn is_clause(tree: &Tree, phrase: &Phrase) -> bool {
    let is_inside = |id: usize| (phrase.words[0]..=phrase.words[phrase.words.len() - 1]).contains(&id);
    tree.upos(phrase.root) == "VERB" || tree.dependents_by(phrase.root, Relation::Cop).any(is_inside)
}

/// The "or" that makes `id` one of several possibilities.
fn alternative(tree: &Tree, id: usize) -> Option<usize> {
    let first = tree.head(id).filter(|_| tree.relation(id) == Relation::Conj).unwrap_or(id);
    let last = tree
        .dependents_by(first, Relation::Conj)
        .next_back()
        .filter(|&last| !tree.has(last, Relation::Nsubj))?;
    tree.dependents_by(last, Relation::Cc).find(|&cc| tree.is_one_of(cc, &["or"]))
}

fn is_participle(tree: &Tree, id: usize) -> bool {
    matches!(tree.get(Column::Xpos, id), "VBG" | "VBN") || tree.has_feature(id, "VerbForm=Part")
}

fn is_passive(tree: &Tree, verb: usize) -> bool {
    let is_bare = !tree.has(verb, Relation::Aux) && !tree.has(verb, Relation::Obj);
    tree.dependent_labelled(verb, "aux:pass").is_some()
        || (is_bare && tree.has_feature(verb, "Voice=Pass"))
        || (is_bare && tree.label(verb) == "acl" && tree.get(Column::Xpos, verb) == "VBN")
}

fn is_semi_modal(tree: &Tree, verb: usize) -> bool {
    tree.is_one_of(verb, &SEMI_MODALS)
        && !tree.has(verb, Relation::Obj)
        && tree.dependents_by(verb, Relation::Xcomp).any(|inner| tree.has(inner, Relation::Mark))
}

/// The "is" of "is small and cheap", for "cheap".
fn shared_copula(tree: &Tree, id: usize) -> Option<usize> {
    let is_bare = tree.relation(id) == Relation::Conj && !matches!(tree.upos(id), "VERB" | "AUX");
    tree.dependents_by(tree.head(id).filter(|_| is_bare)?, Relation::Cop).next_back()
}

fn prepositions(tree: &Tree, id: usize) -> impl Iterator<Item = usize> {
    tree.dependents_by(id, Relation::Case).filter(move |&case| case < id)
}

/// All the words of "out of" or "because of", given one.
fn preposition_words(tree: &Tree, case: usize) -> Vec<usize> {
    let noun = tree.head(case).filter(|&noun| tree.relation(case) == Relation::Case && case < noun);
    let cases = noun.map_or(vec![case], |noun| prepositions(tree, noun).collect());
    cases
        .into_iter()
        .flat_map(|case| std::iter::once(case).chain(tree.dependents_by(case, Relation::Fixed)))
        .collect()
}

fn reach_after(tree: &Tree, preposition: Option<usize>) -> Reach {
    let joins = preposition.is_some_and(|id| tree.is_one_of(id, &["between", "among"]));
    if joins { Reach::Group } else { Reach::Nominal }
}
