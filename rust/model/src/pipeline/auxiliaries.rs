//! Keeps the tag `AUX`, and the relations `aux` and `cop`, to the language's own auxiliaries.

use deprs_kernel::Matrix;

use crate::head::relation_of;
use crate::inventory::{Inventory, UPOS};
use crate::lexicon::{Lemmatizer, Role};

/// Lowers a score so far that any other choice is better.
const RULED_OUT: f32 = -1e4;

pub(super) struct AuxiliaryCheck {
    aux_tag: u32,
    /// Per label, the role that a word needs for it.
    needed: Vec<Option<Role>>,
}

/// One sentence's choices, with the scores to choose again by. They are those of [`crate::head::Labelling`].
pub(super) struct Choices<'a> {
    pub labels: &'a mut [u32],
    pub label_scores: &'a mut Matrix,
    pub upos: &'a mut [u32],
    pub upos_scores: &'a mut Matrix,
    pub first_row: usize,
}

impl AuxiliaryCheck {
    /// None if the language has no such tag.
    pub fn new(inventory: &Inventory) -> Option<Self> {
        let needed = inventory.labels.iter().map(|label| match relation_of(label) {
            "aux" => Some(Role::Auxiliary),
            "cop" => Some(Role::Copula),
            _ => None,
        });
        Some(Self { aux_tag: inventory.tags[UPOS].id("AUX")?, needed: needed.collect() })
    }

    /// Gives a word that is no auxiliary, or no copula, its next best tag and label.
    pub fn apply<'a>(&self, choices: Choices, lemmatizer: &Lemmatizer, form_of: impl Fn(usize) -> &'a str) {
        let Choices { labels, label_scores, upos, upos_scores, first_row } = choices;
        for (word, (label, tag)) in labels.iter_mut().zip(upos).enumerate() {
            if *tag != self.aux_tag && self.needed[*label as usize].is_none() {
                continue;
            }
            let role = lemmatizer.role_of(form_of(word));
            if role.is_none() {
                let count = upos_scores.columns();
                *tag = best_other(&mut upos_scores.row_mut(first_row + word)[..count], |tag| {
                    tag == self.aux_tag as usize
                });
            }
            if self.needed[*label as usize] > role {
                // The first label is the root's.
                let scores = &mut label_scores.row_mut(word)[1..self.needed.len()];
                *label = 1 + best_other(scores, |other| self.needed[1 + other] > role);
            }
        }
    }
}

/// Rules some choices out, and returns the best that remains.
fn best_other(scores: &mut [f32], is_ruled_out: impl Fn(usize) -> bool) -> u32 {
    for choice in (0..scores.len()).filter(|&choice| is_ruled_out(choice)) {
        scores[choice] = RULED_OUT;
    }
    (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0) as u32
}
