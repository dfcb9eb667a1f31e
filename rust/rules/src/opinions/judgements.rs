//! Which words judge which things.

use std::ops::RangeInclusive;

use deprs_document::language::WordClass::{self, *};

use super::wording::{adverbs_of, judging_ending, verb_lemma, verb_parts};
use crate::enhanced::{Edge, Graph};
use crate::tree::{Relation, Tree};

/// A row of at most so many words is too short for its tags and its tree to be trusted.
const MOST_WORDS_OF_FRAGMENT: usize = 3;
/// A longer sentence that seems to lack a subject has more likely been parsed wrongly.
const MOST_WORDS_WITHOUT_SUBJECT: usize = 10;

/// How a word judges a thing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// "a good hotel"
    Attribute,
    /// "the room was clean", "happy with the room"
    Predicate,
    /// "I love the screen", "me gusta la pantalla"
    Liking,
    /// "the app crashes", "it works"
    Performance,
    /// "does not load", which is no opinion unless it is denied.
    Operation,
    /// A few words, such as "Great App", in which the lists alone find the judging word.
    Fragment,
}

#[derive(Clone, Copy)]
pub(super) struct Judgement {
    /// None if the sentence names nothing.
    pub thing: Option<usize>,
    pub word: usize,
    pub kind: Kind,
}

pub(super) fn find(tree: &Tree) -> Vec<Judgement> {
    use Relation::*;
    let graph = Graph::of_words(tree, tree.ids_with(&[Acl, Advmod, Amod, Iobj, Nmod, Nsubj, Obj, Obl]));
    let edges = graph.edges().iter().filter(|edge| edge.head != 0);
    let mut found: Vec<_> = edges.filter_map(|edge| along(tree, edge)).collect();
    let is_short = words(tree).nth(MOST_WORDS_WITHOUT_SUBJECT).is_none();
    for &root in tree.dependents(0).iter().filter(|_| is_short) {
        let is_unnamed = |word| !found.iter().any(|one| one.word == word);
        let predicates = main_predicates(tree, root).into_iter().filter(|&word| is_unnamed(word));
        let unnamed = predicates
            .filter_map(|word| Some(Judgement { thing: None, word, kind: alone(tree, root, word)? }));
        found.extend(unnamed.collect::<Vec<_>>());
    }
    if found.iter().all(|one| one.thing.is_none())
        && let Some(one) = fragment(tree).filter(|one| one.thing.is_some() || found.is_empty())
    {
        found = vec![one];
    }
    found.retain(|one| one.thing.is_none_or(|thing| can_be_aspect(tree, thing, one.kind)));
    found
}

fn can_be_aspect(tree: &Tree, thing: usize, kind: Kind) -> bool {
    let is_noun = || matches!(tree.upos(thing), "NOUN" | "PROPN" | "PRON" | "X") && !tree.is(thing, Time);
    // In "a total waste" the noun judges, and is not judged.
    let is_judgement = kind == Kind::Attribute && is_verdict(tree, thing);
    // Japanese "飲み方", "way of drinking", is more than its "方".
    let is_placeholder =
        tree.is(thing, Placeholder) && tree.dependents_by(thing, Relation::Compound).all(|part| part > thing);
    !is_placeholder && !is_judgement && (!tree.lists().only_listed_words_judge || is_noun())
}

/// The "waste" of "it is a waste" and of "What a waste", but not that of "in the waste" or "waste is collected".
pub(super) fn is_verdict(tree: &Tree, id: usize) -> bool {
    let first = tree.first_conjunct(id);
    let is_predicate = |word| tree.has(word, Relation::Cop) || tree.head(word) == Some(0);
    tree.upos(id) == "NOUN"
        && tree.is(id, Verdict)
        && (is_predicate(id) || is_predicate(first))
        && tree.dependents_by(id, Relation::Case).all(|case| case > id)
}

/// The ids of all but punctuation and emoji.
fn words(tree: &Tree) -> impl DoubleEndedIterator<Item = usize> {
    tree.ids().filter(|&id| tree.form(id).contains(char::is_alphanumeric))
}

/// The judgement, if `edge` joins a thing and a word that judges it.
fn along(tree: &Tree, edge: &Edge) -> Option<Judgement> {
    let (head, dependent) = (edge.head, edge.dependent);
    let of_dependent = |kind| Judgement { thing: Some(dependent), word: head, kind };
    match edge.relation() {
        Relation::Amod | Relation::Acl => {
            let is_attribute = edge.relation() == Relation::Amod || tree.lists().adjectives_are_verbs;
            (is_attribute && judges_as_attribute(tree, dependent, head)).then_some(Judgement {
                thing: Some(head),
                word: dependent,
                kind: Kind::Attribute,
            })
        }
        // Indonesian "kamar yang bersih" has an attribute in the shape of a relative clause.
        Relation::Nsubj if is_relative_attribute(tree, head) => None,
        Relation::Nsubj if target_of_feeling(tree, head).is_none() => {
            of_subject(tree, head, is_person(tree, dependent)).map(of_dependent)
        }
        Relation::Obj if verb_is(tree, head, Liking) => {
            // "recommend you go" advises, and judges nobody.
            let is_advice = tree.has(head, Relation::Xcomp) && tree.upos(dependent) == "PRON";
            (!is_advice).then(|| of_dependent(Kind::Liking))
        }
        Relation::Obl | Relation::Nmod
            if target_of_feeling(tree, head) == Some(tree.first_conjunct(dependent)) =>
        {
            Some(of_dependent(Kind::Predicate))
        }
        Relation::Obl | Relation::Iobj if likes_oblique(tree, head, dependent) => {
            Some(of_dependent(Kind::Liking))
        }
        _ => None,
    }
}

/// How `word` judges its subject, if it does.
fn of_subject(tree: &Tree, word: usize, is_person: bool) -> Option<Kind> {
    let is_passive = tree.dependent_labelled(word, "aux:pass").is_some();
    if verb_is(tree, word, Pleasing) && !is_passive && tree.upos(word) != "ADJ" {
        return Some(Kind::Liking);
    }
    let is_own_part =
        |id| tree.has_feature(id, "Reflex=Yes") || verb_parts(tree, word).any(|part| part == id);
    if !tree.dependents_by(word, Relation::Obj).all(is_own_part) {
        return None;
    }
    if is_judging(tree, word) {
        return Some(Kind::Predicate);
    }
    let has_complement = tree.has(word, Relation::Xcomp) || tree.has(word, Relation::Ccomp);
    if is_person || has_complement || !matches!(tree.upos(word), "VERB" | "ADJ") {
        return None;
    }
    if verb_is(tree, word, Failing) {
        return Some(Kind::Performance);
    }
    if verb_is(tree, word, Working) {
        // "works well" praises, but "works at night" only informs.
        let is_praised = tree.dependent_in(word, Relation::Advmod, Judging).is_some();
        return Some(if is_praised || !tree.has(word, Relation::Obl) {
            Kind::Performance
        } else {
            Kind::Operation
        });
    }
    (verb_is(tree, word, Operating) && !is_passive).then_some(Kind::Operation)
}

/// The root, its conjuncts, and what "keeps", "stopped" or "looks" leads to.
fn main_predicates(tree: &Tree, root: usize) -> Vec<usize> {
    let mut words = vec![root];
    words.extend(tree.dependents_by(root, Relation::Conj));
    if [Implying, Denying, Linking].iter().any(|&class| tree.is(root, class))
        && !tree.has(root, Relation::Obj)
    {
        words.extend(tree.dependents_by(root, Relation::Xcomp));
    }
    words
}

/// How `word` judges something that the sentence does not name: "Too slow", "Keeps crashing", "I recommend".
fn alone(tree: &Tree, root: usize, word: usize) -> Option<Kind> {
    use Relation::*;
    if verb_is(tree, word, Liking) && tree.upos(word) == "VERB" {
        let is_bare = !tree.has_any(word, &[Obj, Iobj, Obl, Xcomp, Ccomp, Advcl]);
        let is_own = tree.dependents_by(root, Nsubj).all(|subject| tree.has_feature(subject, "Person=1"));
        return (is_bare && is_own).then_some(Kind::Liking);
    }
    let finite = tree.first_verb(root);
    let is_of_speaker = !tree.lists().implied.subjects.is_empty()
        && matches!(tree.feature(finite, "Person"), Some("1" | "2"));
    let names_something =
        tree.has_any(root, &[Nsubj, Csubj]) || tree.has_any(word, &[Nsubj, Csubj, Xcomp, Ccomp]);
    // "Great food and friendly" is about the food.
    let is_listed_with_noun = word != root && matches!(tree.upos(root), "NOUN" | "PROPN");
    (!names_something && !is_listed_with_noun).then(|| of_subject(tree, word, is_of_speaker)).flatten()
}

/// The one listed word of a very short row, and the one noun beside it.
fn fragment(tree: &Tree) -> Option<Judgement> {
    if words(tree).nth(MOST_WORDS_OF_FRAGMENT).is_some() {
        return None;
    }
    let word =
        words(tree).find(|&id| [Judging, Failing, Pleasing].iter().any(|&class| tree.is(id, class)))?;
    if tree.lists().only_listed_words_judge && tree.is(word, Neutral) {
        return None;
    }
    // Taggers take the noun of "Super appli" for a verb. The verbs that go with such a word are listed.
    let is_unlisted_verb = |id| {
        id == word + 1
            && tree.upos(id) == "VERB"
            && tree.lists().classes.of(tree.lemma(id)).is_empty()
            && tree.upos(word) != "ADV"
            && tree.is(word, Judging)
    };
    let is_noun = |&id: &usize| {
        (matches!(tree.upos(id), "NOUN" | "PROPN" | "X") || is_unlisted_verb(id)) && !tree.is(id, Judging)
    };
    let thing = words(tree).filter(|&id| id != word).rfind(is_noun);
    let is_small = |id| matches!(tree.upos(id), "ADV" | "PART" | "DET" | "AUX" | "INTJ") || is_noun(&id);
    // "Good morning" greets, and "Well done" and "Great Britain" have no thing to judge.
    let is_plain = words(tree).all(|id| id == word || is_small(id))
        && thing.is_none_or(|noun| {
            !tree.is(noun, Time) && !matches!(tree.entity_label(noun), Some("LOC" | "PER"))
        });
    (is_plain && tree.phrase_around(word, Idiom).is_none()).then_some(Judgement {
        thing,
        word,
        kind: Kind::Fragment,
    })
}

fn is_judging(tree: &Tree, id: usize) -> bool {
    // Treebanks tag the participle in "a cracked screen" as a verb.
    let is_attributive_participle = tree.relation(id) == Relation::Amod
        && tree.has_feature(id, "VerbForm=Part")
        && tree.has_feature(id, "Tense=Past");
    // Where adjectives are verbs, treebanks tag many of them so.
    let is_listed_verb = || {
        tree.lists().adjectives_are_verbs && !matches!(tree.upos(id), "ADV" | "NOUN") && tree.is(id, Judging)
    };
    // The "far" of "far from clean" is no judgement, but that of "far from town" is.
    let denies_quality = |ids: RangeInclusive<usize>| {
        *ids.end() < tree.words() && matches!(tree.upos(ids.end() + 1), "ADJ" | "VERB")
    };
    let is_adjective = || {
        // Korean "재미가 없다", "there is no fun".
        let tells_merit = tree.is(id, Having) && tree.dependent_in(id, Relation::Nsubj, Merit).is_some();
        tree.upos(id) == "ADJ"
            && (!tree.lists().only_listed_words_judge || tells_merit || tree.is(id, Feeling))
    };
    (is_adjective()
        || is_attributive_participle
        || is_listed_verb()
        || is_verdict(tree, id)
        || judging_ending(tree, id).is_some())
        && ![Neutral, Modal, Predicative].iter().any(|&class| tree.is(id, class))
        && !tree.has_feature(id, "NumType=Ord")
        && !tree.form(id).starts_with(|c: char| c.is_numeric())
        && tree.entity_label(id).is_none()
        && tree.phrase_around(id, Idiom).is_none()
        && !tree.phrase_around(id, Contrary).is_some_and(denies_quality)
        // Japanese "ない" says something only of its subject.
        && (tree.has(id, Relation::Nsubj) || !tree.is(id, Having))
}

fn judges_as_attribute(tree: &Tree, adjective: usize, noun: usize) -> bool {
    let only_classifies = || {
        // An adjective that is made of a name keeps its capital: "Cuban".
        let is_of_name = adjective > 1
            && tree.lemma(adjective).starts_with(char::is_uppercase)
            && tree.form(adjective).contains(char::is_lowercase);
        (is_of_name || tree.is(adjective, Classifying))
            && !tree.is(adjective, Judging)
            && adverbs_of(tree, adjective).is_empty()
            && !matches!(tree.feature(adjective, "Degree"), Some("Cmp" | "Sup"))
    };
    matches!(tree.upos(noun), "NOUN" | "PROPN")
        && is_judging(tree, adjective)
        && (!tree.has(adjective, Relation::Nsubj) || is_relative_attribute(tree, adjective))
        && !only_classifies()
        // "Good morning" greets.
        && !(tree.is(noun, Time) && tree.head(noun) == Some(0) && tree.dependents(noun).len() <= 2)
}

fn is_relative_attribute(tree: &Tree, word: usize) -> bool {
    tree.lists().adjectives_are_verbs
        && tree.upos(word) == "ADJ"
        && tree.relation(word) == Relation::Acl
        && tree.dependent_in(word, Relation::Nsubj, Relative).is_some()
}

fn is_person(tree: &Tree, id: usize) -> bool {
    tree.is(id, Personal)
        || (tree.upos(id) == "PRON" && matches!(tree.feature(id, "Person"), Some("1" | "2")))
        || (tree.entity_label(id) == Some("PER") && tree.has(id, Relation::Flat))
}

/// The "room" of "happy with the room".
fn target_of_feeling(tree: &Tree, word: usize) -> Option<usize> {
    let is_target = |&id: &usize| {
        let is_where = tree.dependent_in(id, Relation::Case, Locative).is_some() && tree.is(id, Place);
        !is_where && !tree.is(id, Time) && !tree.is(id, Connective) && !is_person(tree, id)
    };
    let is_oblique = |&id: &usize| matches!(tree.relation(id), Relation::Obl | Relation::Nmod);
    let mut obliques = tree.dependents(word).iter().copied().filter(is_oblique);
    let is_feeling = || matches!(tree.upos(word), "ADJ" | "VERB") && tree.is(word, Feeling);
    obliques.find(|id| is_feeling() && !tree.has(word, Relation::Obj) && is_target(id))
}

/// Whether the lists have `verb` with the preposition or the case of `noun`: "care for".
fn likes_oblique(tree: &Tree, verb: usize, noun: usize) -> bool {
    let classes = &tree.lists().classes;
    if classes.phrases(Liking).is_empty() || tree.has(verb, Relation::Obj) {
        return false;
    }
    let preposition = tree.dependent_by(tree.first_conjunct(noun), Relation::Case);
    let marker = preposition.map(|case| tree.lemma(case)).or(tree.feature(noun, "Case"));
    marker.is_some_and(|marker| classes.contains(&format!("{} {marker}", tree.stem(verb)), Liking))
}

/// Whether `class` has the verb with its particle or noun. "broke out" is not "broke".
fn verb_is(tree: &Tree, verb: usize, class: WordClass) -> bool {
    let is_listed = || tree.lists().classes.contains(&verb_lemma(tree, verb), class);
    match verb_parts(tree, verb).next() {
        None => tree.is(verb, class) || (tree.is(verb, NegativeForm) && is_listed()),
        Some(part) => is_listed() || (tree.label(part) != "compound:prt" && tree.is(part, class)),
    }
}
