//! A language's auxiliaries, which are a closed class in Universal Dependencies.

use std::collections::BTreeMap;

use deprs_document::spelling::{lower_case, straight};
use deprs_document::{Batch, Column};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::head::relation_of;

/// What an auxiliary may be. A copula may be any auxiliary too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Auxiliary,
    Copula,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Auxiliaries {
    pub lemmas: BTreeMap<String, Role>,
    /// The lemma of each known form, in [`bare`] spelling.
    forms: BTreeMap<String, String>,
}

/// In lower case and without accents, which people often leave out of the commonest words.
fn bare(form: &str) -> String {
    if form.is_ascii() {
        return form.to_ascii_lowercase();
    }
    lower_case(form).nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).map(straight).collect()
}

impl Auxiliaries {
    /// Takes in the lemmas that `treebank` tags `AUX` or attaches as copulas.
    pub fn learn_lemmas(&mut self, treebank: &Batch) {
        for word in (0..treebank.words()).filter(|&word| !treebank.get(Column::Lemma, word).is_empty()) {
            if relation_of(treebank.get(Column::Deprel, word)) == "cop" {
                self.add_lemma(treebank.get(Column::Lemma, word), Role::Copula);
            } else if treebank.get(Column::Upos, word) == "AUX" {
                self.add_lemma(treebank.get(Column::Lemma, word), Role::Auxiliary);
            }
        }
    }

    pub fn add_lemma(&mut self, lemma: &str, role: Role) {
        let known = self.lemmas.entry(lemma.to_owned()).or_insert(role);
        *known = role.max(*known);
        self.add_form(lemma, lemma);
    }

    /// Takes in a form, if its lemma is an auxiliary. A form of two keeps the first, unless the other is a copula.
    pub fn add_form(&mut self, form: &str, lemma: &str) {
        let Some(role) = self.lemmas.get(lemma) else { return };
        let known = self.forms.entry(bare(form)).or_insert_with(|| lemma.to_owned());
        if self.lemmas.get(known) < Some(role) {
            lemma.clone_into(known);
        }
    }

    pub fn lemma_of(&self, form: &str) -> Option<&str> {
        self.forms.get(&bare(form)).map(String::as_str)
    }
}
