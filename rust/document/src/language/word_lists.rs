//! The words that rules need, from each language's `rules.toml`.
//!
//! They are no part of a model's file, since a treebank is searched without a model.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::{Classes, Language, WordClass};
use crate::{Error, Result};

/// A language's file, and its lists once they have been needed.
type RulesFile = (PathBuf, OnceLock<Option<WordLists>>);

static FILES: OnceLock<BTreeMap<Language, RulesFile>> = OnceLock::new();

/// Says where each language's `rules.toml` is. Only a process' first call counts.
pub fn register_rules(files: impl IntoIterator<Item = (Language, PathBuf)>) {
    FILES.get_or_init(|| {
        files.into_iter().map(|(language, path)| (language, (path, OnceLock::new()))).collect()
    });
}

/// The contents of a TOML file.
pub fn from_toml<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    toml::from_slice(bytes).map_err(|error| Error::Model(error.to_string().trim_end().to_owned()))
}

/// In a file, this is one string with white space between the words. `_` stands for a space inside one.
/// At a word's start it is itself.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct Words(HashSet<String>);

impl From<String> for Words {
    fn from(text: String) -> Self {
        let spelled =
            |word: &str| if word.starts_with('_') { word.to_owned() } else { word.replace('_', " ") };
        Self(text.split_whitespace().map(spelled).collect())
    }
}

impl Words {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    /// The words come in no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

/// Words that keep a full stop, written without it. A segmenter takes them in when it is trained.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AbbreviationLists {
    /// They never end a sentence: "Dr".
    pub leading: Words,
    /// They may end one: "Inc".
    pub inner: Words,
    /// They often do: "etc".
    pub trailing: Words,
    /// They are abbreviations before a number, and may be plain words elsewhere: "No".
    pub before_numbers: Words,
}

/// What treebanks have too few cases of to teach. A segmenter takes them in when it is trained.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TokenLists {
    /// Endings that start with a sign, and are a token by themselves: "-t-il".
    pub apart: Words,
    /// Those that stay on their word, as "*innen" does, and whole words that end in one of `apart`.
    pub joined: Words,
    /// Pronouns that are written onto a verb. `+` parts two, and `=` follows a spelling that differs: "mmi=mi".
    pub enclitics: Words,
}

/// The prepositions and conjunctions that may extend an enhanced label, as in `obl:in`. Universal Dependencies
/// has a list for each language, and most languages' are empty. An entry may name a case: "в:loc".
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MarkerLists {
    pub obl: Words,
    pub nmod: Words,
    pub advcl: Words,
    pub acl: Words,
    pub conj: Words,
}

/// A word that a triple needs and its sentence leaves unsaid.
#[derive(Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct ImpliedWord {
    /// The word as it is shown in an answer.
    pub form: String,
    /// The word as a dictionary lists it.
    pub lemma: String,
}

/// The words that rules may add.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Implied {
    /// It links an apposition to its noun, and stands in for a copula that is left out.
    pub copula: Option<ImpliedWord>,
    /// It stands in for "where" and "when": "the town where she lives" gives "lives in".
    pub preposition: Option<ImpliedWord>,
    /// It names the condition in "had he run".
    pub condition: Option<ImpliedWord>,
    /// What a `PerfectClitic` stands for before an active participle.
    pub perfect: Option<ImpliedWord>,
    /// What an opinion is about where its sentence names nothing, as in "Too slow".
    pub thing: Option<ImpliedWord>,
    /// The pronouns that a verb's ending implies, by its person and number, such as `1Sing`.
    pub subjects: HashMap<String, ImpliedWord>,
}

/// One language's lists.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WordLists {
    /// Whether an adjective needs no copula to be a predicate, as in Chinese.
    pub adjectives_are_verbs: bool,
    /// Whether a topic is the subject of a clause that has no other, as in Korean.
    pub topics_are_subjects: bool,
    /// Whether a negation comes after its word, as in Japanese.
    pub negation_follows: bool,
    /// Whether a clause always shows its subject, its copula and its conjunction, as in English. One that lacks
    /// any of them has then been parsed wrongly.
    pub clauses_are_explicit: bool,
    /// Whether only the words in `judging` judge, because the tags do not tell an adjective well, as in Thai.
    pub only_listed_words_judge: bool,
    /// Where a lemma lists its morphemes with `+`, as in Korean, those that are no part of the stem.
    pub endings: Words,
    /// What negates a word when it is written onto its front: Czech "ne".
    pub negative_prefixes: Words,
    /// The lemma that each negative verb denies: Turkish "var" for "yok".
    pub affirmed: HashMap<String, String>,
    /// The lemmas of auxiliaries that a small treebank may lack. A lemmatiser takes them in when it is trained.
    pub auxiliaries: Words,
    pub abbreviations: AbbreviationLists,
    pub tokens: TokenLists,
    pub markers: MarkerLists,
    pub classes: Classes,
    pub implied: Implied,
}

impl WordLists {
    /// Whether `language` has the rules for facts and opinions, which would be false without negation.
    pub fn can_tell_negation(language: Language) -> bool {
        Self::of(language).is_some_and(|lists| lists.classes.has_any(WordClass::Negation))
    }

    /// The lists for a sentence. One whose language is not known is taken to be English.
    pub fn for_rules(language: Option<Language>) -> &'static Self {
        static EMPTY: OnceLock<WordLists> = OnceLock::new();
        let language = language.filter(|&known| known != Language::UNDETERMINED);
        Self::of(language.unwrap_or(Language::of("en"))).unwrap_or_else(|| EMPTY.get_or_init(Self::default))
    }

    /// The lists of `language`, if it has any.
    pub fn of(language: Language) -> Option<&'static Self> {
        let (path, lists) = FILES.get()?.get(&language)?;
        lists.get_or_init(|| from_toml(&std::fs::read(path).ok()?).ok()).as_ref()
    }
}
