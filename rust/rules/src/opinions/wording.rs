//! The words and the lemmas of an opinion's two parts.

use std::borrow::Cow;

use deprs_document::language::WordClass::*;

use super::Opinion;
use super::judgements::{Judgement, Kind, is_verdict};
use crate::negation::{affirmed_lemma, faithful_lemma, is_negation, is_negative_verb};
use crate::phrases::Phrase;
use crate::surface::spaced;
use crate::tree::{Relation, Tree};

/// How many arcs below its noun a part of an aspect may lie.
const DEEPEST_PART: usize = 3;

/// The noun with the unbroken run of compounds and name parts around it, short of the word that judges it.
pub(super) fn aspect(tree: &Tree, noun: usize, judging: usize) -> Phrase {
    let is_part = |&id: &usize| {
        let path = std::iter::successors(Some(id), |&word| tree.head(word)).take(DEEPEST_PART + 1);
        let mut below = path.take_while(|&word| word != noun);
        id != judging && below.clone().count() <= DEEPEST_PART && below.all(|word| joins_head(tree, word))
    };
    let is_word = |&id: &usize| tree.form(id) != "-" && tree.relation(id) != Relation::Case;
    let first = (1..noun).rev().take_while(is_part).filter(is_word).last().unwrap_or(noun);
    let last = (noun + 1..=tree.words()).take_while(is_part).filter(is_word).last().unwrap_or(noun);
    Phrase::new((first..=last).collect(), noun)
}

/// Whether `id` and its head make one name. Many languages join a bare noun where English has a compound:
/// "服务态度", "carta de vinos", "качество звука".
fn joins_head(tree: &Tree, id: usize) -> bool {
    let is_link = |word| tree.relation(word) == Relation::Case && tree.is(word, Compounding);
    match tree.relation(id) {
        Relation::Compound | Relation::Flat => true,
        Relation::Case => {
            is_link(id) && tree.head(id).is_some_and(|noun| tree.relation(noun) == Relation::Nmod)
        }
        Relation::Nmod => {
            let is_bare = |&word: &usize| match tree.relation(word) {
                Relation::Compound => true,
                Relation::Nmod => !tree.has(word, Relation::Case),
                _ => is_link(word),
            };
            tree.upos(id) == "NOUN"
                && !tree.is(id, Time)
                && !tree.label(id).ends_with(":unmarked")
                && tree.dependents(id).iter().all(is_bare)
        }
        _ => id != 0 && tree.form(id) == "-",
    }
}

/// The whole aspect as a dictionary has it: "wine list" for "Wine lists".
pub fn aspect_phrase_lemma(tree: &Tree, opinion: &Opinion) -> String {
    let aspect = &opinion.aspect;
    if let Some(word) = aspect.implied {
        return word.lemma.clone();
    }
    // The other words keep their endings, as in "sales team", but not a capital that their lemmas lack.
    spaced(tree, aspect.words.iter().copied(), |id| match tree.form(id) {
        _ if id == aspect.root => faithful_lemma(tree, id),
        form if tree.lemma(id).starts_with(char::is_uppercase) => form.into(),
        form => form.to_lowercase().into(),
    })
}

/// The judging words, and their lemma. Neither holds the negation that `negated` reports.
pub(super) fn opinion(tree: &Tree, judgement: Judgement) -> (Phrase, String) {
    let Judgement { thing, word, kind } = judgement;
    let mut phrase = Phrase::new(vec![word], word);
    phrase.add(&adverbs_of(tree, word));
    if matches!(kind, Kind::Attribute | Kind::Predicate | Kind::Fragment) {
        // "waste of money"
        if let Some(noun) = tree.dependent_by(word, Relation::Nmod).filter(|_| is_verdict(tree, word)) {
            let is_bare = noun == word + 2 && tree.is(word + 1, Compounding);
            phrase.add(&Vec::from_iter((word + 1..=noun).filter(|_| is_bare)));
        }
        phrase.words.retain(|&id| Some(id) != thing);
        let Some(ending) = judging_ending(tree, word) else {
            return (phrase, faithful_lemma(tree, word).into_owned());
        };
        phrase.add(&[ending]);
        return (phrase, [tree.form(word), tree.lemma(ending)].concat());
    }
    phrase.add(&Vec::from_iter(verb_parts(tree, word)));
    // "works great"
    phrase.add(&Vec::from_iter(tree.dependent_in(word, Relation::Advmod, Judging)));
    if is_negative_verb(tree, word) {
        let spelling = |id| if id == word { affirmed_lemma(tree, id) } else { tree.form(id).into() };
        phrase.respelled = Some(spaced(tree, phrase.words.iter().copied(), spelling));
    }
    (phrase, verb_lemma(tree, word))
}

/// The adverbs just before the word, as in "far too small" and "well-made", and one of degree just after it.
pub(super) fn adverbs_of(tree: &Tree, word: usize) -> Vec<usize> {
    let mut first = word;
    while first > 1
        && tree.head(first - 1).is_some_and(|head| (first..=word).contains(&head) || head == first - 2)
    {
        let id = first - 1;
        let is_degree = matches!(tree.relation(id), Relation::Advmod | Relation::Compound)
            && tree.head(id) > Some(id)
            && !is_negation(tree, id)
            && !is_lessening(tree, id)
            && ![Negation, NegativeDeterminer, Only, Doubt, Modal].iter().any(|&class| tree.is(id, class))
            && tree.phrase_around(id, Contrary).is_none();
        let is_hyphen = tree.form(id) == "-" && id > 1 && tree.head(id - 1) == Some(word);
        if !is_degree && !is_hyphen {
            break;
        }
        first = id;
    }
    first += usize::from(first < word && tree.form(first) == "-");
    (first..word).chain(Some(word + 1).filter(|&next| tree.is(next, TrailingDegree))).collect()
}

/// The auxiliary that makes an adjective of a verb: the "やすい" of Japanese "使いやすい", "easy to use".
pub(super) fn judging_ending(tree: &Tree, verb: usize) -> Option<usize> {
    tree.dependent_in(verb, Relation::Aux, Judging).filter(|&ending| ending == verb + 1)
}

/// The "peu" of "peu aimable", but not that of "un peu cher".
pub(super) fn is_lessening(tree: &Tree, id: usize) -> bool {
    id != 0
        && tree.is(id, Lessening)
        && !matches!(tree.relation(id), Relation::Fixed | Relation::Obj | Relation::Nsubj)
        && !tree.is(id - 1, Article)
        && tree.phrase_around(id, Idiom).is_none()
}

/// A verb's particles, and the noun that holds a light verb's meaning.
pub(super) fn verb_parts(tree: &Tree, verb: usize) -> impl Iterator<Item = usize> {
    tree.dependents(verb).iter().copied().filter(move |&id| match tree.label(id) {
        "compound:prt" => !is_negation(tree, id) && !tree.is(id, Modal),
        "compound:lvc" => true,
        "advmod" => id == verb + 1 && tree.is(id, Direction),
        "obj" => tree.is(id, LightObject) && tree.is(verb, LightVerb),
        _ => false,
    })
}

/// "fall apart", German "abstürzen", Persian "کار کرد".
pub(super) fn verb_lemma(tree: &Tree, verb: usize) -> String {
    let lemma = affirmed_lemma(tree, verb);
    let Some(part) = verb_parts(tree, verb).next() else { return lemma.into_owned() };
    let word: Cow<str> = tree.form(part).to_lowercase().into();
    let joined = format!("{word}{lemma}");
    if !tree.lists().classes.of(&joined).is_empty() {
        joined
    } else if part < verb {
        format!("{word} {lemma}")
    } else {
        format!("{lemma} {word}")
    }
}
