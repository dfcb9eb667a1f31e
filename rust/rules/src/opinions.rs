//! Opinions: a thing, and the adjective or the verb of liking that judges it.

use deprs_document::language::WordClass;
use deprs_document::{Batch, Sentence};

use super::enhanced::{Edge, Graph};
use super::names::join_names;
use super::negation::{denies, has_negative_determiner, is_negation, is_negative, limiter};
use super::phrases::Phrase;
use super::stance::{Stance, stances};
use super::tree::{Relation, Tree};

/// One judgement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opinion {
    /// The thing that is judged, with its compounds: "battery life".
    pub aspect: Phrase,
    /// The judgement, with its adverbs of degree: "too short".
    pub opinion: Phrase,
    /// Whether the sentence denies it.
    pub negated: bool,
    /// The id of the word that keeps it from being a plain statement, such as "would" or "if".
    pub qualifier: Option<usize>,
}

/// The opinions of one sentence, in the order of their judging words.
pub fn opinions(batch: &Batch, sentence: &Sentence) -> Vec<Opinion> {
    of_tree(&mut Tree::of(batch, sentence))
}

pub fn of_tree(tree: &mut Tree) -> Vec<Opinion> {
    join_names(tree);
    let tree = &*tree;
    let stances = stances(tree);
    let mut found = Vec::new();
    for edge in Graph::of(tree).edges().iter().filter(|edge| edge.head != 0) {
        let Some((noun, word, stance)) = judgement(tree, &stances, edge) else { continue };
        let qualifier = limiter(tree, noun).or(stance.qualifier);
        let (aspect, opinion) = (aspect(tree, noun), with_degree(tree, word));
        found.push(Opinion { aspect, opinion, negated: stance.negated, qualifier });
    }
    found.sort_by_key(|found| (found.opinion.root, found.aspect.root));
    found
}

/// The noun and the word that judges it, if `edge` joins such a pair.
fn judgement(tree: &Tree, stances: &[Stance], edge: &Edge) -> Option<(usize, usize, Stance)> {
    let (head, dependent) = (edge.head, edge.dependent);
    let denied_by = |mut stance: Stance, noun| {
        stance.negated |= is_negative(tree, noun);
        stance
    };
    match edge.relation() {
        // "a good hotel"
        Relation::Amod if is_judging(tree, dependent) && matches!(tree.upos(head), "NOUN" | "PROPN") => {
            Some((head, dependent, attributive_stance(tree, stances, head, dependent)))
        }
        // "the room was clean", "the soup tastes great"
        Relation::Nsubj if is_judging(tree, head) && !tree.has(head, Relation::Obj) => {
            let first = tree.first_conjunct(head);
            let verb = tree.head(first).filter(|_| tree.relation(first) == Relation::Xcomp);
            let mut stance = stances[head];
            // Neither "looks clean" nor "found it clean" withholds the judgement.
            if let Some(verb) = verb.filter(|&verb| stance.qualifier == Some(verb))
                && (tree.is(verb, WordClass::Linking) || !tree.has(first, Relation::Cop))
            {
                stance.qualifier = stances[verb].qualifier;
            }
            Some((dependent, head, denied_by(stance, dependent)))
        }
        // "I love the screen"
        Relation::Obj if tree.is(head, WordClass::Liking) => {
            let subject = tree.dependent_by(head, Relation::Nsubj).unwrap_or(dependent);
            Some((dependent, head, denied_by(denied_by(stances[head], dependent), subject)))
        }
        _ => None,
    }
}

fn is_judging(tree: &Tree, id: usize) -> bool {
    // Treebanks tag the participle in "a cracked screen" as a verb.
    let is_attributive_participle = tree.relation(id) == Relation::Amod
        && tree.has_feature(id, "VerbForm=Part")
        && tree.has_feature(id, "Tense=Past");
    (tree.upos(id) == "ADJ" || is_attributive_participle)
        && !tree.is(id, WordClass::Neutral)
        && !tree.has_feature(id, "NumType=Ord")
        && tree.entity_tag(id).is_none()
}

/// The stance of an adjective before its noun.
///
/// "not a good hotel" and "has no good view" deny it. "I did not like the noisy room" takes it for granted.
fn attributive_stance(tree: &Tree, stances: &[Stance], noun: usize, adjective: usize) -> Stance {
    let is_definite = tree.dependents(noun).iter().any(|&id| {
        let points = tree.has_feature(id, "Definite=Def") || tree.has_feature(id, "PronType=Dem");
        (tree.relation(id) == Relation::Det && points) || tree.label(id).ends_with(":poss")
    });
    let first = tree.first_conjunct(noun);
    let mut stance = match (tree.relation(first), tree.head(first)) {
        _ if tree.has(first, Relation::Cop) => stances[noun],
        (Relation::Obj | Relation::Nsubj, Some(verb)) if !is_definite => stances[verb],
        (Relation::Obj | Relation::Nsubj | Relation::Obl | Relation::Nmod, _) => stances[noun].presupposed(),
        _ => stances[noun],
    };
    let lacks = tree.dependent_in(noun, Relation::Case, WordClass::Without).is_some();
    stance.negated |= has_negative_determiner(tree, noun) || lacks || denies(tree, noun);
    // "not a cheap but a good hotel"
    if tree.dependent_in(adjective, Relation::Cc, WordClass::But).is_some() {
        stance = stance.affirmed();
    }
    stance.negated |= denies(tree, adjective);
    stance
}

/// The noun with the unbroken run of compounds and name parts around it.
fn aspect(tree: &Tree, noun: usize) -> Phrase {
    let is_part = |&id: &usize| {
        let path = std::iter::successors(Some(id), |&word| tree.head(word)).take(4);
        let mut below = path.take_while(|&word| word != noun).peekable();
        let joins = |word| {
            matches!(tree.relation(word), Relation::Compound | Relation::Flat) || tree.form(word) == "-"
        };
        below.peek().is_some() && below.clone().count() < 4 && below.all(joins)
    };
    let first = (1..noun).rev().take_while(is_part).filter(|&id| tree.form(id) != "-").last().unwrap_or(noun);
    let last = (noun + 1..=tree.words()).take_while(is_part).filter(|&id| tree.form(id) != "-").last();
    Phrase::new((first..=last.unwrap_or(noun)).collect(), noun)
}

/// The word with the adverbs just before it: "far too small", "well-made". A negation is no part of it.
fn with_degree(tree: &Tree, word: usize) -> Phrase {
    let mut first = word;
    while first > 1
        && tree.head(first - 1).is_some_and(|head| (first..=word).contains(&head) || head == first - 2)
    {
        let id = first - 1;
        let is_degree = matches!(tree.relation(id), Relation::Advmod | Relation::Compound)
            && tree.head(id) > Some(id)
            && !is_negation(tree, id)
            && ![WordClass::Negation, WordClass::Only, WordClass::Doubt]
                .iter()
                .any(|&class| tree.is(id, class));
        let is_hyphen = tree.form(id) == "-" && id > 1 && tree.head(id - 1) == Some(word);
        if !is_degree && !is_hyphen {
            break;
        }
        first = id;
    }
    first += usize::from(first < word && tree.form(first) == "-");
    Phrase::new((first..=word).collect(), word)
}
