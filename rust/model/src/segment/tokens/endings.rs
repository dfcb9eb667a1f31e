//! Endings that start with a sign, and that a language lists since treebanks have too few of them: the
//! pronouns of French "viendra-t-elle", and the gender mark of German "Forscher*innen".

use std::collections::BTreeMap;

use deprs_document::language::TokenLists;
use deprs_document::spelling::{lower_case, normalize};
use serde::{Deserialize, Serialize};

use super::atoms::{Atom, Start};

/// In an ending, such as the four of "-t-elle".
const MOST_ATOMS: usize = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignEndings {
    /// For each in normal form, whether it is a token by itself or else stays on its word. An entry that
    /// starts with the word before it is an exception: "rendez-vous".
    stands_apart: BTreeMap<String, bool>,
}

impl SignEndings {
    pub fn add(&mut self, lists: &TokenLists) {
        for (endings, stands_apart) in [(&lists.apart, true), (&lists.joined, false)] {
            self.stands_apart.extend(endings.iter().map(|ending| (lower_case(ending), stands_apart)));
        }
    }

    /// Makes the tokens around each listed ending start as its list says.
    pub fn apply(&self, text: &str, atoms: &[Atom], starts: &mut [Start]) {
        if self.stands_apart.is_empty() {
            return;
        }
        let is_word = |at: usize| text[atoms[at].range.clone()].starts_with(char::is_alphabetic);
        let (mut normal, mut sign) = (String::new(), 1);
        let mut listed = |first: usize, last: usize| {
            normalize(&text[atoms[first].range.start..atoms[last].range.end], &mut normal);
            self.stands_apart.get(&normal).copied()
        };
        while sign + 1 < atoms.len() {
            let is_inside_word = !atoms[sign].after_space && !atoms[sign + 1].after_space;
            if !(is_inside_word && is_word(sign - 1) && is_word(sign + 1)) || is_word(sign) {
                sign += 1;
                continue;
            }
            let touching =
                (sign + 1..atoms.len().min(sign + MOST_ATOMS)).take_while(|&at| !atoms[at].after_space);
            let found =
                touching.filter_map(|last| Some((last, listed(sign - 1, last).or(listed(sign, last))?)));
            // The "-le" of "Neuilly-le-Vendin" is part of a name, but that of "donne-le-moi" is not.
            let ending = found.last().filter(|&(last, _)| {
                let goes_on =
                    last + 2 < atoms.len() && !atoms[last + 1].after_space && !atoms[last + 2].after_space;
                !(goes_on && is_word(last + 2)) || listed(last + 1, last + 2).is_some()
            });
            let Some((last, stands_apart)) = ending else {
                sign += 1;
                continue;
            };
            starts[sign] = if stands_apart { Start::Token } else { Start::Nothing };
            starts[sign + 1..=last].fill(Start::Nothing);
            sign = last + 1;
        }
    }
}
