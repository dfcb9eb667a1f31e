//! What one verb or copula says of its subject: its predicates, each with an object.

use deprs_document::language::WordClass;

use super::doubts::lacks_its_object;
use super::roles::{is_place, is_time};
use super::verbs::{
    is_oblique, is_participle, is_passive, light_object, object_complement, preposition_words, prepositions,
};
use crate::amounts::measure;
use crate::enhanced::Edge;
use crate::negation::has_negative_determiner;
use crate::phrases::{Phrase, Phrases, Reach};
use crate::stance::{quotation, tag};
use crate::tree::{Relation, Tree};

/// The longest object that becomes part of a predicate.
const MOST_INNER_WORDS: usize = 8;

/// What is said of a subject.
pub(super) struct Predication {
    pub predicate: Phrase,
    pub object: Option<Phrase>,
    /// Whether it only adds an oblique to another predication: "bought the mill in" and "2006".
    pub is_addition: bool,
}

impl Predication {
    pub fn new(predicate: Phrase, object: Option<Phrase>) -> Self {
        Self { predicate, object, is_addition: false }
    }
}

/// One predicate's word, and the edges that leave it in the enhanced graph.
#[derive(Clone, Copy)]
pub(super) struct Clause<'a> {
    pub tree: &'a Tree<'a>,
    pub phrases: &'a Phrases<'a>,
    pub head: usize,
    pub edges: &'a [Edge<'a>],
}

impl<'a> Clause<'a> {
    /// The phrases that the wanted edges lead to. Nouns come one conjunct at a time, and clauses whole.
    pub fn arguments(&self, is_wanted: impl Fn(&Edge) -> bool) -> Vec<Phrase> {
        let tree = self.tree;
        let phrase = |edge: &Edge| {
            let (id, first) = (edge.dependent, tree.first_conjunct(edge.dependent));
            let is_clause = match edge.relation() {
                Relation::Ccomp | Relation::Csubj => true,
                Relation::Xcomp => tree.upos(first) == "VERB" || tree.has(first, Relation::Cop),
                _ => false,
            };
            let reach = if is_clause { Reach::Clause } else { Reach::Nominal };
            // Of `"We came and paid," he said`, the second verb is no statement by itself.
            let is_fragment = edge.relation() == Relation::Ccomp && !tree.has(id, Relation::Nsubj);
            let is_repeated =
                is_clause && tree.relation(id) == Relation::Conj && (id > edge.head || is_fragment);
            let names_nothing = tree.lemma(id).trim_end_matches('.') == "etc";
            (!is_repeated && !names_nothing)
                .then(|| self.with_owner(self.phrases.around(id, reach, edge.head)))
        };
        self.edges.iter().filter(|edge| is_wanted(edge)).filter_map(phrase).collect()
    }

    /// "whose roof" names nothing alone, so it gets the noun that its clause is about: "a barn whose roof".
    fn with_owner(&self, mut phrase: Phrase) -> Phrase {
        let (tree, clause) = (self.tree, self.tree.first_conjunct(self.head));
        let is_owned = tree.label(clause) == "acl:relcl"
            && matches!(tree.upos(phrase.root), "NOUN" | "PROPN")
            && self.phrases.has_relative_word(phrase.root);
        if let Some(owner) = tree.head(clause).filter(|&owner| is_owned && owner < phrase.root) {
            phrase.add(&self.phrases.around(owner, Reach::Nominal, clause).words);
        }
        phrase
    }

    /// "is in" and "Paris", given the `predicate` "is".
    pub fn copular(&self, mut predicate: Phrase) -> Predication {
        let (tree, id) = (self.tree, self.head);
        // "is in Paris or Rome"
        let first = Some(tree.first_conjunct(id))
            .filter(|&first| tree.upos(first) == tree.upos(id) && !tree.has(id, Relation::Cop));
        let case = prepositions(tree, id).next().or_else(|| prepositions(tree, first?).next());
        let verb = predicate.words.iter().copied().filter(|&word| word < id).max().unwrap_or(0);
        predicate.words.extend(case.into_iter().flat_map(|case| preposition_words(tree, case)));
        predicate.words.extend(
            tree.dependent_in(id, Relation::Mark, WordClass::BeforeGerund).filter(|&mark| mark > verb),
        );
        let object = self.phrases.around(id, reach_after(tree, case), verb);
        Predication::new(predicate, Some(object))
    }

    /// What the verb says, given its `predicate` so far.
    pub fn verbal(&self, mut predicate: Phrase) -> Vec<Predication> {
        let (tree, verb) = (self.tree, self.head);
        let (mut objects, mut obliques) = (self.objects(), Vec::new());
        if let Some(light) = light_object(tree, verb) {
            // Parsers hang the "in the race" of "took part in the race" on either word.
            for noun in tree.dependents_by(light, Relation::Nmod) {
                let marker = prepositions(tree, noun).next().unwrap_or(0);
                obliques.push(Edge { marker, ..Edge::new(verb, noun, "obl") });
            }
            predicate.add(&[light]);
            objects.clear();
        }
        // "gave Ann" and "a book"
        let recipients = self.arguments(|edge| edge.relation() == Relation::Iobj);
        let has_gift = tree.has_any(verb, &[Relation::Obj, Relation::Ccomp]);
        if let (true, [recipient]) = (has_gift, &recipients[..]) {
            predicate.add(&recipient.words);
            objects = self.arguments(|edge| matches!(edge.relation(), Relation::Obj | Relation::Ccomp));
        }
        if !objects.is_empty() {
            return self.with_obliques(&predicate, objects);
        }
        obliques.splice(..0, self.obliques());
        // Without an object, the first oblique completes the verb: "lives in" and "Paris since 2010".
        let first_of = |edge: &Edge| tree.first_conjunct(edge.dependent);
        let main = obliques.iter().filter(|edge| !self.stands_apart(edge)).map(first_of).min();
        let mut said = Vec::new();
        if main.is_none() {
            said.extend(obliques.iter().filter_map(|edge| self.oblique(&predicate, edge, false)));
        }
        // The others need it as they would an object: "In spring it depends on rain" is not "depends in spring".
        for edge in obliques.iter().filter(|edge| Some(first_of(edge)) == main) {
            if let Some(one) = self.oblique(&predicate, edge, false) {
                said.extend(self.with_obliques(&one.predicate, Vec::from_iter(one.object)));
            }
        }
        // "you know" and "as Darwin hoped" only comment on another clause.
        let is_tagged_on =
            matches!(tree.relation(verb), Relation::Advcl | Relation::Parataxis) && !is_passive(tree, verb);
        let comments =
            tree.is(verb, WordClass::Comment) || (is_tagged_on && tree.is(verb, WordClass::Reporting));
        if said.is_empty() && !comments {
            // The participle of "the changes planned" only narrows its noun.
            let is_attribute =
                matches!(tree.label(verb), "acl" | "advcl") && !tree.has(verb, Relation::Nsubj);
            said.extend(
                Some(self.intransitive(predicate))
                    .filter(|one| one.object.is_some() || !(is_attribute || lacks_its_object(tree, verb))),
            );
        }
        said
    }

    /// Each of `objects` with the time, place and manner that follow it: "bought" and "the mill in 2006".
    /// An oblique that stands apart gets its own triple: "bought the mill in" and "2006".
    pub fn with_obliques(&self, predicate: &Phrase, objects: Vec<Phrase>) -> Vec<Predication> {
        let apart: Vec<_> = self.obliques().filter(|edge| self.stands_apart(edge)).collect();
        let mut said = Vec::new();
        for mut object in objects {
            if object.words.len() <= MOST_INNER_WORDS && !apart.is_empty() {
                // "In 2000 and 2001 it paid $5" is not what it paid in each.
                let is_total = measure(self.tree, object.root).is_some();
                let mut longer = predicate.clone();
                longer.words.extend(&object.words);
                let additions = apart.iter().filter_map(|edge| self.oblique(&longer, edge, is_total));
                said.extend(additions.map(|one| Predication { is_addition: true, ..one }));
            }
            self.add_circumstances(predicate, &mut object);
            said.push(Predication::new(predicate.clone(), Some(object)));
        }
        said
    }

    /// "fell" and "sharply", or "fell" alone.
    fn intransitive(&self, mut predicate: Phrase) -> Predication {
        let (tree, verb) = (self.tree, self.head);
        predicate.add(&Vec::from_iter(tree.dependent_in(verb, Relation::Expl, WordClass::Existential)));
        predicate.words.extend(tree.dependents(verb).iter().filter(|&&id| tree.is_stranded(id)));
        let mut modifiers =
            tree.dependents_by(verb, Relation::Advmod).chain(tree.dependents_by(verb, Relation::Advcl));
        // The participle of "rose, beating forecasts" has a triple of its own, and so has "rose, which helps".
        let is_own_fact = |id| {
            let is_bare_participle = is_participle(tree, id) && !tree.has(id, Relation::Mark);
            self.phrases.is_aside(id) && (is_bare_participle || tree.label(id) == "advcl:relcl")
        };
        let manner = modifiers.find(|&id| id > verb && !predicate.words.contains(&id) && !is_own_fact(id));
        let time = || {
            tree.dependents_by(verb, Relation::Advmod)
                .find(|id| !predicate.words.contains(id) && is_time(tree, *id))
        };
        let manner = manner.or_else(time);
        Predication::new(predicate, manner.map(|id| self.phrases.around(id, Reach::Clause, verb)))
    }

    fn obliques(&self) -> impl Iterator<Item = Edge<'a>> {
        self.edges
            .iter()
            .filter(|edge| is_oblique(self.tree, edge) && edge.label != "obl:agent")
            .filter(|edge| !(self.stands_apart(edge) && self.only_opens_sentence(edge)))
            .copied()
    }

    /// Whether an oblique before its clause would make no sense after the verb.
    fn only_opens_sentence(&self, edge: &Edge) -> bool {
        let (tree, id) = (self.tree, edge.dependent);
        // "In no time" and "at no point" name no time that a triple could give.
        if has_negative_determiner(tree, id) {
            return true;
        }
        if self.is_antecedent(edge) {
            return false;
        }
        // "For me, it was easy" and "In terms of cost, it won" only set the scene.
        let first = tree.first_conjunct(id);
        if self.phrases.ends_at_comma(first) && !is_time(tree, first) && !is_place(tree, first) {
            return true;
        }
        // The hours of "two hours before it crashed" measure the conjunction.
        let is_before_mark =
            tree.dependents_by(self.head, Relation::Mark).any(|mark| id < mark && mark < self.head);
        match prepositions(tree, first).next() {
            Some(case) => [case - 1, case].iter().any(|&word| tree.is(word, WordClass::Framing)),
            None if is_before_mark => true,
            None => {
                let is_inflected = tree.feature(id, "Case").is_some_and(|case| case != "Nom");
                !is_inflected && tree.upos(id) != "ADV" && !is_time(tree, id)
            }
        }
    }

    /// The direct objects; or else the indirect ones; or else the complement clauses.
    fn objects(&self) -> Vec<Phrase> {
        let (tree, verb) = (self.tree, self.head);
        // "It leaks, he said"
        if let Some(clause) = tree.head(verb).filter(|&clause| tag(tree, clause) == Some(verb)) {
            let mut said = self.phrases.around(clause, Reach::Clause, verb);
            // "The roof, he said, leaks"
            let start = self.phrases.first_word(verb);
            if verb < clause && tree.dependent_by(clause, Relation::Nsubj).is_some_and(|word| word < start) {
                let first = self.phrases.first_word(clause);
                let is_word = |&id: &usize| !matches!(tree.relation(id), Relation::Punct | Relation::Cc);
                let root = (first..start).find(is_word).unwrap_or(first);
                said.add(&self.phrases.between(root, start - 1, root).words);
            }
            return vec![said];
        }
        let kinds: [&[Relation]; 3] =
            [&[Relation::Obj], &[Relation::Iobj], &[Relation::Ccomp, Relation::Xcomp]];
        let of_kind = |kind: &[Relation]| self.arguments(|edge| kind.contains(&edge.relation()));
        let mut objects =
            kinds.into_iter().map(of_kind).find(|objects| !objects.is_empty()).unwrap_or_default();
        // "He noted: it leaks"
        if let Some(clause) = quotation(tree, verb).filter(|_| objects.is_empty()) {
            return vec![self.phrases.around(clause, Reach::Clause, verb)];
        }
        // What "made him angry" made is not him.
        let Some(complement) = object_complement(tree, verb) else { return objects };
        let said = self.phrases.around(complement, Reach::Clause, verb).words;
        let is_alone = objects.len() == 1;
        for object in &mut objects {
            let is_between = (verb..complement).contains(&object.root);
            if is_between && is_alone {
                *object =
                    self.phrases.between(object.words[0], *said.last().unwrap_or(&complement), object.root);
            } else if is_between || (object.root < verb && verb < complement) {
                // "left Al and Bo angry", "a style that he calls gum"
                object.add(&said);
            }
        }
        objects
    }

    /// "lives in" and "Paris". With `as_group`, its conjuncts stay together.
    fn oblique(&self, verb: &Phrase, edge: &Edge, as_group: bool) -> Option<Predication> {
        let tree = self.tree;
        let reach = if as_group { Reach::Group } else { reach_after(tree, Some(edge.marker)) };
        if reach == Reach::Group && tree.relation(edge.dependent) == Relation::Conj {
            return None;
        }
        let mut predicate = verb.clone();
        // "is referred to as"
        let next = self.head + 1;
        let is_stranded = tree.dependents(self.head).contains(&next) && tree.is_stranded(next);
        if is_stranded && next != edge.marker && !predicate.words.contains(&next) {
            predicate.add(&[next]);
        }
        let marker = Some(edge.marker).filter(|&marker| marker != 0);
        match marker.or_else(|| prepositions(tree, edge.dependent).find(|_| !self.is_antecedent(edge))) {
            Some(marker) => predicate.words.extend(preposition_words(tree, marker)),
            // "the reason he left" is nothing that he left in.
            None if self.is_antecedent(edge) && tree.is(edge.dependent, WordClass::Cause) => return None,
            None if self.is_antecedent(edge) => predicate.implied = tree.lists().implied.preposition.as_ref(),
            None => {}
        }
        Some(Predication::new(predicate, Some(self.phrases.around(edge.dependent, reach, self.head))))
    }

    /// Whether `edge` leads to the noun that this relative clause is about.
    fn is_antecedent(&self, edge: &Edge) -> bool {
        let ancestors = std::iter::successors(Some(self.head), |&id| self.tree.head(id));
        ancestors.take(self.tree.words()).any(|id| id == edge.dependent)
    }

    /// Whether the oblique comes before its clause, as "In 2006" or the noun of a relative clause does.
    fn stands_apart(&self, edge: &Edge) -> bool {
        let id = self.tree.first_conjunct(edge.dependent);
        let subject = self.edges.iter().find(|edge| edge.relation().is_subject());
        self.is_antecedent(edge) || (id < self.head && subject.is_some_and(|subject| id < subject.dependent))
    }

    /// The "from Kenya" of "was won by Keitany from Kenya" would read as the origin of what she won.
    fn describes_agent(&self, oblique: usize) -> bool {
        let tree = self.tree;
        let is_person_before = |agent| agent < oblique && tree.entity_label(agent) == Some("PER");
        tree.dependent_in(oblique, Relation::Case, WordClass::Origin).is_some()
            && tree.dependent_labelled(self.head, "obl:agent").is_some_and(is_person_before)
    }

    /// Adds to `object` the verb's modifiers that stand with it.
    fn add_circumstances(&self, predicate: &Phrase, object: &mut Phrase) {
        let (tree, verb) = (self.tree, self.head);
        let own = tree.first_conjunct(object.root);
        // The "in a call" of `"It leaks," he said in a call` would read as a part of what he said.
        if tree.relation(own) == Relation::Ccomp && tree.lists().clauses_are_explicit {
            return;
        }
        for &id in tree.dependents(verb) {
            let edge = Edge::new(verb, id, "obl");
            let follows = id > verb && !self.phrases.is_aside(id);
            let is_wanted = match tree.relation(id) {
                Relation::Obl => {
                    is_oblique(tree, &edge) && !self.stands_apart(&edge) && !self.describes_agent(id)
                }
                Relation::Advmod => follows && !tree.is(id, WordClass::Respectively),
                Relation::Advcl => follows && !tree.has(id, Relation::Nsubj),
                _ => false,
            };
            // Nothing may come between a preposition in the predicate and its noun.
            let would_part = id < own && tree.relation(own) == Relation::Obl && tree.head(own) < Some(own);
            // "in May" goes with the car alone in "bought a car in May and a house in June".
            let is_of_earlier = own < id && id < object.root;
            let is_taken = is_of_earlier
                || id == own
                || would_part
                || object.words.contains(&id)
                || predicate.words.contains(&id);
            if is_wanted && !is_taken && tree.label(id) != "obl:agent" && !self.phrases.has_relative_word(id)
            {
                object.add(&self.phrases.whole(id).words);
            }
        }
    }
}

fn reach_after(tree: &Tree, preposition: Option<usize>) -> Reach {
    if preposition.is_some_and(|id| tree.is(id, WordClass::Between)) { Reach::Group } else { Reach::Nominal }
}
