//! Models that give the labels of spaCy's English pipelines, and borrow the text pack of a treebank.

use std::ops::Range;

use deprs_document::spelling::lower_case;
use deprs_document::{Batch, Column};

use crate::inventory::{Inventory, XPOS};
use crate::lexicon::Lemmatizer;
use crate::pack::Pack;

/// Neither Universal Dependencies nor Stanford's scheme has all of these.
const OWN_LABELS: [&str; 3] = ["dobj", "pobj", "relcl"];

pub(super) fn is_scheme_of(inventory: &Inventory) -> bool {
    OWN_LABELS.iter().all(|own| inventory.labels.iter().any(|label| label == own))
}

/// Whether a language's trees must keep to the guidelines of Universal Dependencies.
pub(super) fn follows_guidelines(pack: &Pack) -> bool {
    pack.text.follows_guidelines && !is_scheme_of(&pack.inventory)
}

/// Whether the model also has the Penn Treebank's tags, from which spaCy's lemmas follow.
pub(super) fn has_lemmas_of(inventory: &Inventory) -> bool {
    is_scheme_of(inventory) && inventory.tags[XPOS].id("VBZ").is_some()
}

/// Gives the `words` spaCy's lemmas: names stay as they are, inflected words get their base form, and all
/// but names and "I" are in lower case.
pub(super) fn fill_lemmas(lemmatizer: &Lemmatizer, batch: &mut Batch, words: &[usize]) {
    let mut inflected: Vec<Range<usize>> = Vec::new();
    for &word in words {
        let [form, xpos] = [Column::Form, Column::Xpos].map(|column| batch.get(column, word));
        if let Some(lemma) = fixed_lemma(form, xpos) {
            batch.set(Column::Lemma, word, lemma);
        } else if is_inflected(xpos) {
            inflected.push(word..word + 1);
        } else {
            batch.columns[Column::Lemma as usize][word] = batch.columns[Column::Form as usize][word];
        }
    }
    lemmatizer.fill(batch, &inflected, true);
    for &word in words {
        let lemma = batch.get(Column::Lemma, word);
        if lemma.contains(char::is_uppercase) && lemma != "I" && batch.get(Column::Upos, word) != "PROPN" {
            batch.set(Column::Lemma, word, &lower_case(lemma));
        }
    }
}

fn is_inflected(xpos: &str) -> bool {
    matches!(
        xpos,
        "NNS" | "VBD" | "VBG" | "VBN" | "VBP" | "VBZ" | "MD" | "JJR" | "JJS" | "RBR" | "RBS" | "PRP"
    )
}

/// The words that spaCy's pipelines list, where the treebank has another lemma or the tag shows no inflection.
fn fixed_lemma(form: &str, xpos: &str) -> Option<&'static str> {
    let listed: &[(&str, &str)] = match xpos {
        "RB" => &[("n't", "not"), ("n’t", "not"), ("nt", "not")],
        "TO" => &[("na", "to"), ("ta", "to")],
        "PRP" => {
            &[("mine", "mine"), ("hers", "hers"), ("ours", "ours"), ("yours", "yours"), ("theirs", "theirs")]
        }
        _ => return None,
    };
    listed.iter().find(|(own, _)| own.eq_ignore_ascii_case(form)).map(|&(_, lemma)| lemma)
}
