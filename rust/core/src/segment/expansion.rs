//! Rules that expand a token into words: whole tokens by look-up, unseen ones by their clitics.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::vocabulary::by_frequency;

/// A clitic becomes a rule when this many different tokens split it off, and this share of those that have it.
const CLITIC_TOKENS: u32 = 3;
const CLITIC_SHARE: f32 = 0.7;

/// The words of a token, in normal form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Expansion {
    /// Empty for a token that is one word.
    pub words: Vec<String>,
    /// Whether they are written under a range line, not as tokens of their own.
    pub multiword: bool,
}

/// The words of one token, and where an unseen stem goes among them.
pub(super) struct Match<'a> {
    pub expansion: &'a Expansion,
    pub stem: Option<Side>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Side {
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
        token.len() > self.spelling.len()
            && match self.stem {
                Side::First => token
                    .strip_suffix(&self.spelling)
                    .is_some_and(|stem| stem.contains(char::is_alphanumeric)),
                Side::Last => token.starts_with(&self.spelling),
            }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Expansions {
    #[serde(serialize_with = "sorted")]
    tokens: HashMap<String, Expansion>,
    /// Longest first.
    clitics: Vec<Clitic>,
}

fn sorted<S: serde::Serializer>(
    tokens: &HashMap<String, Expansion>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    tokens.iter().collect::<BTreeMap<_, _>>().serialize(serializer)
}

impl Expansions {
    /// How the token with this normal form expands, if it does.
    pub fn find(&self, token: &str) -> Option<Match<'_>> {
        match self.tokens.get(token) {
            Some(expansion) => (expansion.words.len() > 1).then_some(Match { expansion, stem: None }),
            None => {
                let clitic = self.clitics.iter().find(|clitic| clitic.fits(token))?;
                Some(Match { expansion: &clitic.expansion, stem: Some(clitic.stem) })
            }
        }
    }

    /// Adds what every token of a treebank, in normal form, expands to.
    pub fn learn(&mut self, examples: &[(String, Expansion)]) {
        let mut commonest = HashMap::default();
        for ((token, expansion), _) in by_frequency(examples) {
            commonest.entry(token).or_insert(expansion);
        }
        let candidates = commonest.iter().filter_map(|(token, expansion)| clitic_of(token, expansion));
        for (clitic, count) in
            by_frequency(candidates).into_iter().filter(|(_, count)| *count >= CLITIC_TOKENS)
        {
            let fitting = || commonest.iter().filter(|(token, _)| clitic.fits(token));
            let expanded = fitting().filter(|(_, expansion)| !expansion.words.is_empty()).count();
            let is_reliable =
                expanded as f32 >= CLITIC_SHARE * fitting().count() as f32 && 2 * count as usize > expanded;
            if is_reliable && !self.clitics.contains(&clitic) {
                self.clitics.push(clitic);
            }
        }
        self.clitics.sort_by_key(|clitic| std::cmp::Reverse(clitic.spelling.len()));
        for (token, expansion) in commonest {
            // The normal form has lost its digits, which only a spelled-out split can restore.
            let is_usable =
                !token.contains('0') || expansion.words.is_empty() || expansion.words.concat() == *token;
            if is_usable && (!expansion.words.is_empty() || self.find(token).is_some()) {
                self.tokens.insert(token.clone(), expansion.clone());
            }
        }
    }
}

/// The words that remain when the longer of the first and last word is taken as the stem.
fn clitic_of(token: &str, expansion: &Expansion) -> Option<Clitic> {
    let [first, .., last] = &expansion.words[..] else { return None };
    let (stem, words) = match first.len() >= last.len() {
        true => (Side::First, &expansion.words[1..]),
        false => (Side::Last, &expansion.words[..expansion.words.len() - 1]),
    };
    let expansion_of_clitic = Expansion { words: words.to_vec(), multiword: expansion.multiword };
    (expansion.words.concat() == token).then(|| Clitic {
        spelling: words.concat(),
        stem,
        expansion: expansion_of_clitic,
    })
}
