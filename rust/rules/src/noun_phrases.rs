//! Base noun phrases: a nominal with the determiners, adjectives and compounds next to it.

use std::collections::BTreeSet;

use deprs_document::language::WordClass;

use super::phrases::Phrase;
use super::tree::Tree;

/// The relations that keep a dependent inside its head's phrase.
const INSIDE: [&str; 8] = ["amod", "clf", "compound", "det", "fixed", "flat", "goeswith", "nummod"];
const INSIDE_SUBTYPES: [&str; 2] = ["nmod:poss", "nmod:desc"];
/// What such a dependent also brings along: the adverb in "very old", and the 's of a possessor.
const BROUGHT_ALONG: [&str; 5] = ["advmod", "case", "cc", "conj", "punct"];
const HYPHENS: [&str; 3] = ["-", "‐", "‑"];
/// The "up" of "an up-to-date map" is at most so many arcs below its noun.
const DEEPEST_TIED: usize = 4;

fn relation<'a>(tree: &Tree<'a>, id: usize) -> &'a str {
    tree.label(id).split(':').next().unwrap_or_default()
}

fn stays_inside(tree: &Tree, id: usize) -> bool {
    // Thai "ความรัก", "love", is a noun that means nothing by itself and a verb.
    let completes = || {
        tree.head(id) == Some(id - 1)
            && relation(tree, id) == "acl"
            && tree.lists().adjectives_are_verbs
            && tree.is(id - 1, WordClass::Partitive)
    };
    INSIDE_SUBTYPES.contains(&tree.label(id)) || INSIDE.contains(&relation(tree, id)) || completes()
}

/// Korean's treebank tags a noun as an adverb if it has a particle such as "in" or "to".
fn is_noun_with_particle(tree: &Tree, id: usize) -> bool {
    tree.upos(id) == "ADV" && relation(tree, id) != "advmod" && tree.stem(id) != tree.lemma(id)
}

/// Phrases that do not overlap, in order. Adpositions, clauses and conjuncts stay outside.
pub fn noun_phrases(tree: &Tree) -> Vec<Phrase> {
    let is_nominal = |id: usize| {
        id > 0 && (matches!(tree.upos(id), "NOUN" | "PROPN" | "PRON") || is_noun_with_particle(tree, id))
    };
    let is_part = |id: usize| tree.head(id).is_some_and(is_nominal) && stays_inside(tree, id);
    let mut phrases: Vec<Phrase> = Vec::new();
    for root in tree.ids().filter(|&id| is_nominal(id) && !is_part(id)) {
        let mut members = members_of(tree, root);
        members.extend(tied_words(tree, root, &members));
        // Punctuation between two members, as in "well-known", is bridged. Any other gap ends the phrase.
        let is_punctuation = |id: usize| tree.label(id) == "punct";
        let goes_on =
            |id: &usize| members.contains(id) || (is_punctuation(*id) && tree.head(*id) == Some(root));
        let first =
            (1..root).rev().take_while(goes_on).filter(|&id| !is_punctuation(id)).last().unwrap_or(root);
        let last = (root + 1..=tree.words()).take_while(goes_on).filter(|&id| !is_punctuation(id)).last();
        while phrases.pop_if(|earlier| earlier.words[0] >= first).is_some() {}
        if phrases.last().is_none_or(|earlier| earlier.words.last() < Some(&first)) {
            phrases.push(Phrase::new((first..=last.unwrap_or(root)).collect(), root));
        }
    }
    phrases
}

fn members_of(tree: &Tree, root: usize) -> BTreeSet<usize> {
    let mut members = BTreeSet::from([root]);
    let mut pending: Vec<_> = tree.dependents(root).iter().filter(|&&id| stays_inside(tree, id)).collect();
    while let Some(&member) = pending.pop() {
        members.insert(member);
        let comes_along = |id: usize| stays_inside(tree, id) || BROUGHT_ALONG.contains(&relation(tree, id));
        pending
            .extend(tree.dependents(member).iter().filter(|&&id| !members.contains(&id) && comes_along(id)));
    }
    members
}

/// The words before `root` that hyphens or brackets tie to the phrase, whatever their relations.
///
/// They are the "London" of "a London-based lawyer", and the "(EU)" of "the European Union (EU) budget".
fn tied_words(tree: &Tree, root: usize, members: &BTreeSet<usize>) -> BTreeSet<usize> {
    let is_hyphen = |id: usize| id > 0 && HYPHENS.contains(&tree.form(id));
    let is_below = |id: usize| {
        std::iter::successors(tree.head(id), |&above| tree.head(above))
            .take(DEEPEST_TIED)
            .any(|own| own == root)
    };
    let (mut found, mut id) = (BTreeSet::new(), root - 1);
    while id > 0 {
        let is_tied = members.contains(&(id + 1)) || found.contains(&(id + 1));
        let opening = (tree.form(id) == ")").then(|| (1..id).rfind(|&own| tree.form(own) == "(")).flatten();
        if is_hyphen(id) && id > 1 && is_tied && is_below(id - 1) {
            found.extend([id, id - 1]);
        } else if is_hyphen(id - 1) && is_tied && is_below(id) {
            found.insert(id);
        } else if let Some(opening) = opening {
            if !members.contains(&(opening - 1)) {
                break;
            }
            found.extend(opening..=id);
            id = opening;
        } else if !(members.contains(&id) || found.contains(&id) || tree.label(id) == "punct") {
            break;
        }
        id -= 1;
    }
    // What hangs on such a word comes along: the "New" of "a New York-based firm".
    for word in found.clone() {
        found.extend(
            tree.dependents(word).iter().filter(|&&id| id < word && INSIDE.contains(&relation(tree, id))),
        );
    }
    found
}
