//! Rules that expand a token into words: whole tokens by look-up, unseen ones by their clitics.

use std::collections::BTreeMap;

use deprs_document::characters::{is_alphabetic, is_alphanumeric, is_lowercase};
use deprs_document::spelling::{hash, is_personal, key, prefix, suffix};
use deprs_document::variants::Variants;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::clitics::CliticChooser;
use super::enclitics::Enclitics;
use super::whole_words::WholeWords;
use crate::perceptron::KeyTable;
use crate::segment::boundaries::profile::Profile;
use crate::segment::learn::treebank_text::Paragraph;
use crate::vocabulary::by_frequency;

/// A clitic becomes a rule when this many different tokens split it off, and this share of those that have it.
const CLITIC_TOKENS: u32 = 3;
const CLITIC_SHARE: f32 = 0.7;
/// Below that share, and down to this one, it is ambiguous.
const AMBIGUOUS_SHARE: f32 = 0.02;
const MOST_CLITICS: usize = 3;
const LARGE_VOCABULARY: usize = 5000;

/// The words of a token, in normal form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Expansion {
    /// Empty for a token that is one word.
    pub words: Vec<String>,
    /// Whether they are written under a range line, not as tokens of their own.
    pub multiword: bool,
}

/// A token of a treebank, in normal form.
pub struct Example {
    pub token: String,
    pub expansion: Expansion,
    pub is_typo: bool,
}

/// A word of an expanded token.
#[derive(Clone, Copy, PartialEq)]
pub enum Part<'a> {
    /// So many of the token's next characters.
    Spelled(usize),
    /// The same, less the accent that they have only beside a clitic.
    Unstressed(usize),
    /// A word in normal form that the token's next characters, so many, stand for.
    Implied(&'a str, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
enum Side {
    First,
    Last,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Clitic {
    spelling: String,
    stem: Side,
    expansion: Expansion,
}

impl Clitic {
    /// Whether it is of a script without case. Arabic treebanks write their clitics as tokens without a
    /// space, where in others those are a writer's slips.
    fn is_caseless(&self) -> bool {
        self.spelling.chars().all(|c| is_alphabetic(c) && !is_lowercase(c))
    }

    /// A hash of all of it.
    pub fn key(&self) -> u64 {
        let start = key([hash(&self.spelling), self.stem as u64]);
        self.expansion.words.iter().fold(start, |state, word| key([state, hash(word)]))
    }

    /// What remains of a `token` that it fits.
    pub fn stem_of<'a>(&self, token: &'a str) -> &'a str {
        match self.stem {
            Side::First => &token[..token.len() - self.spelling.len()],
            Side::Last => &token[self.spelling.len()..],
        }
    }

    /// So many `characters` of `stem`, on the clitic's side.
    pub fn near_edge<'a>(&self, stem: &'a str, characters: usize) -> &'a str {
        if self.stem == Side::First { suffix(stem, characters) } else { prefix(stem, characters) }
    }

    #[inline]
    pub fn fits(&self, token: &str) -> bool {
        let (letters, spelling) = (token.bytes(), self.spelling.bytes());
        // Byte by byte, since nearly every token differs at once and a call to `memcmp` costs more.
        token.len() > self.spelling.len()
            && match self.stem {
                Side::First => {
                    letters.rev().zip(spelling.rev()).all(|(a, b)| a == b)
                        && token[..token.len() - self.spelling.len()].contains(is_alphanumeric)
                }
                Side::Last => letters.zip(spelling).all(|(a, b)| a == b),
            }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Expansions {
    #[serde(serialize_with = "sorted")]
    tokens: HashMap<String, Expansion>,
    /// In the order in which they are tried.
    clitics: Vec<Clitic>,
    /// Those that a [`CliticChooser`] decides on, where none of the others fits.
    #[serde(default)]
    pub ambiguous_clitics: Vec<Clitic>,
    /// Whether what remains of a token without its clitic may expand again, as it may not in format 1.
    #[serde(default)]
    nested: bool,
    /// Only rules that were loaded have it, since others may go on learning.
    #[serde(skip, default = "WholeWords::new")]
    whole_words: WholeWords,
}

fn sorted<S: serde::Serializer>(
    tokens: &HashMap<String, Expansion>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    tokens.iter().collect::<BTreeMap<_, _>>().serialize(serializer)
}

impl Expansion {
    /// Appends its words, which stand for `spelling`. If they do not spell it, the first stands for all of it.
    pub fn push_parts<'a>(&'a self, spelling: &str, parts: &mut Vec<Part<'a>>) {
        if self.words.iter().flat_map(|word| word.chars()).eq(spelling.chars()) {
            parts.extend(self.words.iter().map(|word| Part::Spelled(word.chars().count())));
            return;
        }
        for (index, word) in self.words.iter().enumerate() {
            parts.push(Part::Implied(word, if index == 0 { spelling.chars().count() } else { 0 }));
        }
    }
}

/// A model's rules for expanding tokens, with all that they consult.
#[derive(Clone, Copy)]
pub struct Expander<'a> {
    pub rules: &'a Expansions,
    pub chooser: &'a CliticChooser,
    pub enclitics: &'a Enclitics,
    pub profiles: &'a KeyTable,
    pub variants: Option<Variants>,
}

impl<'a> Expander<'a> {
    /// If the token with this normal form expands, appends its words to `parts` and says whether they
    /// are written under a range line.
    #[inline]
    pub fn expand(self, token: &str, parts: &mut Vec<Part<'a>>) -> Option<bool> {
        let key = hash(token);
        if self.rules.whole_words.contains(key) {
            return None;
        }
        let multiword = self.expand_within(token, if self.rules.nested { MOST_CLITICS } else { 1 }, parts);
        if multiword.is_none() {
            self.rules.whole_words.insert(key);
        }
        multiword
    }

    /// Whether the token whose normal form has this hash was lately found to be one word.
    #[inline]
    pub fn is_known_whole(self, hash: u64) -> bool {
        self.rules.whole_words.contains(hash)
    }

    /// Whether a token with its accents apart expands as its composed form does. In format 1 it does not.
    pub fn composes(self) -> bool {
        self.rules.nested
    }

    fn expand_within(self, token: &str, clitics: usize, parts: &mut Vec<Part<'a>>) -> Option<bool> {
        if let Some(expansion) = self.rules.tokens.get(token) {
            if expansion.words.len() < 2 {
                return None;
            }
            expansion.push_parts(token, parts);
            return Some(expansion.multiword);
        }
        if self.enclitics.split(token, parts) {
            return Some(true);
        }
        let sure = self.rules.clitics.iter().find(|clitic| clitic.fits(token));
        let clitic =
            sure.or_else(|| self.chooser.choose(token, &self.rules.ambiguous_clitics, self.profiles))?;
        let stem = clitic.stem_of(token);
        if clitic.stem == Side::Last {
            clitic.expansion.push_parts(&clitic.spelling, parts);
        }
        // "shouldn't've" has two clitics, but "Wont's" has one.
        let may_nest = clitics > 1 && !stem.chars().all(is_alphabetic);
        if !may_nest || self.expand_within(stem, clitics - 1, parts).is_none() {
            parts.push(Part::Spelled(stem.chars().count()));
        }
        if clitic.stem == Side::First {
            clitic.expansion.push_parts(&clitic.spelling, parts);
        }
        Some(clitic.expansion.multiword)
    }
}

/// Distinct tokens in normal form and in order, each with what it expands to.
pub type Tokens<'a> = Vec<(&'a String, &'a Expansion)>;

impl Expansions {
    /// The tokens of the treebanks that are `taught`, of which the first counts most, and the contractions
    /// of `others`. One that is in doubt gets its commonest expansion, even if it is more often one word.
    pub fn learn<'a>(
        &mut self,
        taught: &[&'a [Paragraph]],
        others: &[&'a [Paragraph]],
        is_in_doubt: impl Fn(&str) -> bool,
    ) -> Tokens<'a> {
        self.nested = true;
        self.tokens.retain(|token, _| !is_personal(token));
        let mut commonest = BTreeMap::new();
        for (index, paragraphs) in taught.iter().chain(others).enumerate() {
            let leads = index < taught.len();
            let examples = paragraphs.iter().flat_map(|paragraph| &paragraph.expansions);
            let examples =
                by_frequency(examples.map(|example| (&example.token, &example.expansion, example.is_typo)));
            let is_large = examples.len() >= LARGE_VOCABULARY;
            let has_multiword = commonest.values().any(|expansion: &&Expansion| expansion.multiword);
            for ((token, expansion, is_typo), count) in examples {
                // "dont" is a habit, but one "cats" for "cat's" is a slip, and so is a large treebank's one
                // whole "cat's".
                let is_slip = count < 2
                    && (is_typo || (is_large && expansion.words.is_empty() && token.contains('\'')));
                // That another corpus has a token whole may only mean that it expands none.
                let is_contraction = has_multiword && expansion.multiword && token.chars().all(is_alphabetic);
                let is_foreign = !(leads || is_contraction);
                let is_doubtful = expansion.words.is_empty() && is_in_doubt(token);
                if !(is_slip || is_foreign || is_doubtful) {
                    commonest.entry(token).or_insert(expansion);
                }
            }
        }
        commonest.into_iter().collect()
    }

    pub fn learn_clitics(&mut self, tokens: &Tokens) {
        let candidates = tokens.iter().flat_map(|(token, expansion)| Clitic::all_of(token, expansion));
        for (clitic, count) in
            by_frequency(candidates).into_iter().filter(|(_, count)| *count >= CLITIC_TOKENS)
        {
            let share = count as f32 / tokens.iter().filter(|(token, _)| clitic.fits(token)).count() as f32;
            let is_same = |known: &Clitic| known.spelling == clitic.spelling && known.stem == clitic.stem;
            let is_known = self.clitics.iter().any(is_same) || self.ambiguous_clitics.contains(&clitic);
            // A single letter starts or ends too many words for any treebank to vouch for it.
            let is_sure = share >= CLITIC_SHARE
                && clitic.spelling.chars().count() > usize::from(clitic.spelling.starts_with(is_alphabetic));
            if is_sure && !is_known {
                self.clitics.push(clitic);
            } else if share >= AMBIGUOUS_SHARE
                && !is_known
                && (clitic.expansion.multiword || clitic.is_caseless())
            {
                self.ambiguous_clitics.push(clitic);
            }
        }
        // An ending goes before a beginning, and the longer before the shorter.
        self.clitics.sort_by_key(|clitic| (clitic.stem, std::cmp::Reverse(clitic.spelling.len())));
    }

    /// Lets "hasnt" expand as "hasn't" does. "well" and "shell" do not, since they are words themselves.
    pub fn learn_bare_contractions(&mut self, tokens: &Tokens, profiles: &KeyTable) {
        let profile = |word: &str| profiles.get(hash(word)).map_or(Profile::UNKNOWN, Profile::from_bits);
        for (token, Expansion { words, multiword }) in tokens {
            let bare = token.replace('\'', "");
            let is_contraction =
                words.len() == 2 && words[1].contains('\'') && profile(&words[0]).class.is_closed();
            let is_word =
                tokens.binary_search_by_key(&&bare, |entry| entry.0).is_ok() || profile(&bare).frequency > 1;
            // Few words end as "n't" does without its apostrophe, but many as "'d" and "'s" do.
            if is_contraction
                && words.concat() == **token
                && !is_word
                && bare.len() >= 5 + usize::from(words[1].len() < 3)
                && (profile(&bare).frequency == 0 || !words[1].starts_with('\''))
            {
                let words = words.iter().map(|word| word.replace('\'', "")).collect();
                self.tokens.entry(bare).or_insert(Expansion { words, multiword: *multiword });
            }
        }
    }

    /// Forgets the endings of letters alone, for which [`Enclitics`] know better.
    pub fn forget_plain_endings(&mut self) {
        let is_other =
            |clitic: &Clitic| clitic.stem == Side::Last || !clitic.spelling.chars().all(is_alphabetic);
        self.clitics.retain(is_other);
        self.ambiguous_clitics.retain(is_other);
    }

    pub fn remember(&mut self, entries: Vec<(String, Expansion)>) {
        self.tokens.extend(entries);
    }
}

impl Expander<'_> {
    /// The `tokens` that the rules would not expand rightly. The others need no entry, and so the model
    /// does not spell them out.
    pub fn misread(self, tokens: &Tokens) -> Vec<(String, Expansion)> {
        let mut entries = Vec::new();
        for &(token, expansion) in tokens {
            let (mut found, mut wanted) = (Vec::new(), Vec::new());
            let multiword = self.expand(token, &mut found);
            expansion.push_parts(token, &mut wanted);
            let is_right =
                found == wanted && multiword.is_none_or(|multiword| multiword == expansion.multiword);
            // The normal form has lost its digits, which only a spelled-out split can restore.
            let is_usable =
                !token.contains('0') || expansion.words.is_empty() || expansion.words.concat() == *token;
            if is_usable && !is_right {
                entries.push((token.clone(), expansion.clone()));
            }
        }
        entries
    }
}

impl Clitic {
    /// What remains of `token` beside its first word, and beside its last, where it spells that word.
    pub fn all_of(token: &str, expansion: &Expansion) -> Vec<Self> {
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
                && (last.len() < spelling.len() || !last.starts_with(is_alphanumeric) || last.contains('\''));
            let expansion = Expansion { words: words.to_vec(), multiword: expansion.multiword };
            (!stem_is_clitic).then(|| Self { spelling: spelling.to_owned(), stem, expansion })
        });
        clitics.collect()
    }
}
