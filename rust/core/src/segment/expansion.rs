//! Rules that expand a token into words: whole tokens by look-up, unseen ones by their clitics.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::spelling::is_personal;
use crate::vocabulary::by_frequency;

/// A clitic becomes a rule when this many different tokens split it off, and this share of those that have it.
const CLITIC_TOKENS: u32 = 3;
const CLITIC_SHARE: f32 = 0.7;
const MOST_CLITICS: usize = 3;
const LARGE_VOCABULARY: usize = 5000;

/// The words of a token, in normal form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Expansion {
    /// Empty for a token that is one word.
    pub words: Vec<String>,
    /// Whether they are written under a range line, not as tokens of their own.
    pub multiword: bool,
}

/// A token of a treebank, in normal form.
pub(super) struct Example {
    pub token: String,
    pub expansion: Expansion,
    pub is_typo: bool,
}

/// A word of an expanded token.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    /// So many of the token's next characters.
    Spelled(usize),
    /// A word in normal form that the token's next characters, so many, stand for.
    Implied(&'a str, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
enum Side {
    First,
    Last,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
struct Clitic {
    spelling: String,
    stem: Side,
    expansion: Expansion,
}

impl Clitic {
    fn fits(&self, token: &str) -> bool {
        let (letters, spelling) = (token.bytes(), self.spelling.bytes());
        // Byte by byte, since nearly every token differs at once and a call to `memcmp` costs more.
        token.len() > self.spelling.len()
            && match self.stem {
                Side::First => {
                    letters.rev().zip(spelling.rev()).all(|(a, b)| a == b)
                        && token[..token.len() - self.spelling.len()].contains(char::is_alphanumeric)
                }
                Side::Last => letters.zip(spelling).all(|(a, b)| a == b),
            }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Expansions {
    #[serde(serialize_with = "sorted")]
    tokens: HashMap<String, Expansion>,
    /// In the order in which they are tried.
    clitics: Vec<Clitic>,
    /// Whether what remains of a token without its clitic may expand again, as it may not in format 1.
    #[serde(default)]
    nested: bool,
}

fn sorted<S: serde::Serializer>(
    tokens: &HashMap<String, Expansion>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    tokens.iter().collect::<BTreeMap<_, _>>().serialize(serializer)
}

impl Expansion {
    /// Appends its words, which stand for `spelling`. If they do not spell it, the first stands for all of it.
    fn push_parts<'a>(&'a self, spelling: &str, parts: &mut Vec<Part<'a>>) {
        if self.words.iter().flat_map(|word| word.chars()).eq(spelling.chars()) {
            parts.extend(self.words.iter().map(|word| Part::Spelled(word.chars().count())));
            return;
        }
        for (index, word) in self.words.iter().enumerate() {
            parts.push(Part::Implied(word, if index == 0 { spelling.chars().count() } else { 0 }));
        }
    }
}

impl Expansions {
    /// If the token with this normal form expands, appends its words to `parts` and says whether they
    /// are written under a range line.
    #[inline]
    pub fn expand<'a>(&'a self, token: &str, parts: &mut Vec<Part<'a>>) -> Option<bool> {
        self.expand_within(token, if self.nested { MOST_CLITICS } else { 1 }, parts)
    }

    /// Whether a token with its accents apart expands as its composed form does. In format 1 it does not.
    pub fn composes(&self) -> bool {
        self.nested
    }

    fn expand_within<'a>(&'a self, token: &str, clitics: usize, parts: &mut Vec<Part<'a>>) -> Option<bool> {
        if let Some(expansion) = self.tokens.get(token) {
            if expansion.words.len() < 2 {
                return None;
            }
            expansion.push_parts(token, parts);
            return Some(expansion.multiword);
        }
        let clitic = self.clitics.iter().find(|clitic| clitic.fits(token))?;
        let stem = match clitic.stem {
            Side::First => &token[..token.len() - clitic.spelling.len()],
            Side::Last => &token[clitic.spelling.len()..],
        };
        if clitic.stem == Side::Last {
            clitic.expansion.push_parts(&clitic.spelling, parts);
        }
        // "shouldn't've" has two clitics, but "Wont's" has one.
        let may_nest = clitics > 1 && !stem.chars().all(char::is_alphabetic);
        if !may_nest || self.expand_within(stem, clitics - 1, parts).is_none() {
            parts.push(Part::Spelled(stem.chars().count()));
        }
        if clitic.stem == Side::First {
            clitic.expansion.push_parts(&clitic.spelling, parts);
        }
        Some(clitic.expansion.multiword)
    }

    /// Adds what the tokens of a treebank expand to. One that is in doubt gets its commonest expansion,
    /// even if it is more often one word.
    pub fn learn<'a>(
        &mut self,
        examples: impl Iterator<Item = &'a Example>,
        is_in_doubt: impl Fn(&str) -> bool,
    ) {
        self.nested = true;
        self.tokens.retain(|token, _| !is_personal(token));
        let mut commonest = HashMap::default();
        let examples = examples.map(|example| (&example.token, &example.expansion, example.is_typo));
        let examples = by_frequency(examples);
        let is_large = examples.len() >= LARGE_VOCABULARY;
        for ((token, expansion, is_typo), count) in examples {
            // "dont" is a habit, but one "cats" for "cat's" is a slip, and so is a large treebank's one
            // whole "cat's".
            let is_slip =
                count < 2 && (is_typo || (is_large && expansion.words.is_empty() && token.contains('\'')));
            if !(is_slip || (expansion.words.is_empty() && is_in_doubt(token))) {
                commonest.entry(token).or_insert(expansion);
            }
        }
        let candidates = commonest.iter().flat_map(|(token, expansion)| clitics_of(token, expansion));
        for (clitic, count) in
            by_frequency(candidates).into_iter().filter(|(_, count)| *count >= CLITIC_TOKENS)
        {
            let fitting = commonest.keys().filter(|token| clitic.fits(token)).count();
            let is_known = self
                .clitics
                .iter()
                .any(|known| known.spelling == clitic.spelling && known.stem == clitic.stem);
            if count as f32 >= CLITIC_SHARE * fitting as f32 && !is_known {
                self.clitics.push(clitic);
            }
        }
        // An ending goes before a beginning, and the longer before the shorter.
        self.clitics.sort_by_key(|clitic| (clitic.stem, std::cmp::Reverse(clitic.spelling.len())));
        let mut commonest: Vec<_> = commonest.into_iter().collect();
        commonest.sort_unstable();
        for (token, expansion) in commonest {
            // The normal form has lost its digits, which only a spelled-out split can restore.
            let is_usable =
                !token.contains('0') || expansion.words.is_empty() || expansion.words.concat() == *token;
            if is_usable && (!expansion.words.is_empty() || self.expand(token, &mut Vec::new()).is_some()) {
                self.tokens.insert(token.clone(), expansion.clone());
            }
        }
    }
}

/// What remains of `token` beside its first word, and beside its last, where it spells that word.
fn clitics_of(token: &str, expansion: &Expansion) -> Vec<Clitic> {
    let words = &expansion.words[..];
    let [first, .., last] = words else { return Vec::new() };
    let sides = [
        (Side::First, token.strip_prefix(first), &words[1..]),
        (Side::Last, token.strip_suffix(last), &words[..words.len() - 1]),
    ];
    let clitics = sides.into_iter().filter_map(|(stem, spelling, words)| {
        let spelling = spelling.filter(|spelling| !spelling.is_empty())?;
        // "I" is the host of "I'll", "I'm" and "I've", not their clitic.
        let stem_is_clitic = stem == Side::Last
            && (last.len() < spelling.len()
                || !last.starts_with(char::is_alphanumeric)
                || last.contains('\''));
        let expansion = Expansion { words: words.to_vec(), multiword: expansion.multiword };
        (!stem_is_clitic).then(|| Clitic { spelling: spelling.to_owned(), stem, expansion })
    });
    clitics.collect()
}
