//! What the guidelines of Universal Dependencies allow in a tree, in any language.
//!
//! They are those that its validator checks: <https://universaldependencies.org/validation-rules.html>.
//! A small treebank cannot show them all, and an old one breaks some.

use std::ops::Range;

use deprs_document::{Batch, Column};

use super::constraints::{Constraints, Table};
use crate::inventory::{Inventory, UPOS};

const RELATIONS: &str = "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det \
    discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis \
    punct reparandum root vocative xcomp";
/// A treebank in which a larger share of the words break the guidelines follows others.
const MOST_BREACHES: f64 = 0.01;

/// A label without its subtype.
pub fn relation_of(label: &str) -> &str {
    label.split(':').next().unwrap_or(label)
}

fn is_among(item: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == item)
}

fn allows_upos(relation: &str, upos: &str) -> bool {
    match relation {
        "root" => true,
        "punct" => upos == "PUNCT",
        _ if upos == "PUNCT" => false,
        "det" => is_among(upos, "DET PRON"),
        "nummod" => is_among(upos, "NUM NOUN SYM"),
        "advmod" => is_among(upos, "ADV ADJ CCONJ DET PART SYM"),
        "expl" => is_among(upos, "PRON DET PART"),
        "aux" => upos == "AUX",
        "cop" => is_among(upos, "AUX PRON DET SYM"),
        "case" => !is_among(upos, "PROPN ADJ PRON DET NUM AUX"),
        "mark" => !is_among(upos, "NOUN PROPN ADJ PRON DET NUM AUX INTJ"),
        "cc" => !is_among(upos, "NOUN PROPN ADJ PRON DET NUM VERB AUX INTJ"),
        "fixed" => upos != "PROPN",
        _ => true,
    }
}

/// The feature that lets a fixed expression have `relation`, if its first word's `upos` may not.
pub fn external_feature(relation: &str, upos: &str) -> Option<&'static str> {
    let feature = match relation {
        "advmod" => "ExtPos=ADV",
        "case" => "ExtPos=ADP",
        "cc" => "ExtPos=CCONJ",
        "det" => "ExtPos=DET",
        "mark" => "ExtPos=SCONJ",
        _ => return None,
    };
    (!allows_upos(relation, upos)).then_some(feature)
}

fn allows_child(relation: &str, child: &str) -> bool {
    let is_anywhere = is_among(child, "goeswith reparandum punct");
    match relation {
        "punct" => child == "punct",
        "goeswith" => false,
        "fixed" => is_anywhere,
        "cc" => is_anywhere || is_among(child, "fixed conj"),
        "aux" | "cop" => is_anywhere || is_among(child, "fixed conj cc"),
        "case" | "mark" | "clf" => is_anywhere || is_among(child, "fixed conj cc advmod obl"),
        // What modifies a nominal is `nmod`.
        "nsubj" | "obj" | "iobj" | "obl" | "nmod" => child != "obl",
        _ => true,
    }
}

/// The kind of which a head has at most one dependent, if the label is of such a kind.
fn single_kind(label: &str) -> Option<&'static str> {
    match relation_of(label) {
        "nsubj" | "csubj" if !label.ends_with(":outer") => Some("subject"),
        "obj" => Some("object"),
        _ => None,
    }
}

/// Whether the arc of `word` passes over a word whose own head lies outside that arc.
fn crosses(treebank: &Batch, words: &Range<usize>, word: usize) -> bool {
    let (id, head) = (word - words.start + 1, treebank.head(word).unwrap_or(0) as usize);
    let arc = id.min(head)..=id.max(head);
    let leaves = |inner: usize| {
        treebank.head(words.start + inner - 1).is_some_and(|own| !arc.contains(&(own as usize)))
    };
    (1..=words.len()).contains(&head) && (arc.start() + 1..*arc.end()).any(leaves)
}

/// Whether the trees of `treebank` follow the guidelines, but for slips.
pub fn hold_in(treebank: &Batch) -> bool {
    let (mut labelled, mut breaches) = (0, 0);
    for words in treebank.sentences().iter().map(|sentence| sentence.words.clone()) {
        let label = |word: usize| treebank.get(Column::Deprel, word);
        for word in words.clone().filter(|&word| !label(word).is_empty()) {
            let (relation, head) = (relation_of(label(word)), treebank.head(word));
            let head_word = head.and_then(|head| words.clone().nth((head as usize).checked_sub(1)?));
            let has_rival = |kind| {
                (words.start..word)
                    .any(|other| treebank.head(other) == head && single_kind(label(other)) == kind)
            };
            let is_joined = word + 1 < words.end && label(word + 1) == "fixed";
            let follows = is_among(relation, RELATIONS)
                && (is_joined || allows_upos(relation, treebank.get(Column::Upos, word)))
                && !(relation == "punct" && crosses(treebank, &words, word))
                && head_word.is_none_or(|head| allows_child(relation_of(label(head)), relation))
                && single_kind(label(word)).is_none_or(|kind| !has_rival(Some(kind)));
            labelled += 1;
            breaches += usize::from(!follows);
        }
    }
    labelled > 0 && breaches as f64 <= MOST_BREACHES * f64::from(labelled)
}

impl Constraints {
    /// These constraints, and all that the guidelines forbid.
    pub fn with_guidelines(&self, inventory: &Inventory) -> Self {
        let (labels, tags) = (&inventory.labels, inventory.tags[UPOS].strings());
        let relation = |label: usize| relation_of(&labels[label]);
        let group_of = |label: usize| match single_kind(&labels[label]) {
            None if relation(label).ends_with("subj") => None,
            None => self.single_groups[label],
            kind => labels.iter().position(|other| single_kind(other) == kind).map(|first| first as u16),
        };
        Self {
            single_groups: (0..labels.len()).map(group_of).collect(),
            forbidden_children: Table::from_fn(labels.len(), labels.len(), |label, child| {
                self.forbidden_children.get(label, child) || !allows_child(relation(label), relation(child))
            }),
            forbidden_upos: Table::from_fn(labels.len(), tags.len(), |label, upos| {
                self.forbidden_upos.get(label, upos) || !allows_upos(relation(label), &tags[upos])
            }),
            ..self.clone()
        }
    }
}
