//! The words that rules need, as data for each language. No rule spells a word itself.
//!
//! They are part of the program and not of a model's file, since a treebank is searched without a model.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::{Language, WordClass};

const FILES: [(Language, &str); 10] = [
    (Language::of("de"), include_str!("words/de.toml")),
    (Language::of("en"), include_str!("words/en.toml")),
    (Language::of("es"), include_str!("words/es.toml")),
    (Language::of("fr"), include_str!("words/fr.toml")),
    (Language::of("it"), include_str!("words/it.toml")),
    (Language::of("ja"), include_str!("words/ja.toml")),
    (Language::of("nl"), include_str!("words/nl.toml")),
    (Language::of("pt"), include_str!("words/pt.toml")),
    (Language::of("ru"), include_str!("words/ru.toml")),
    (Language::of("zh"), include_str!("words/zh.toml")),
];

/// In a file, this is one string with white space between the words. `_` stands for a space inside one.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Words(HashSet<String>);

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self(text.split_whitespace().map(|word| word.replace('_', " ")).collect())
    }
}

impl Words {
    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

/// Words that keep a full stop, written without it. A segmenter takes them in when it is trained.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AbbreviationLists {
    /// They never end a sentence: "Dr".
    pub leading: Words,
    /// They may end one: "Inc".
    pub inner: Words,
    /// They often do: "etc".
    pub trailing: Words,
    /// They are abbreviations before a number, and may be plain words elsewhere: "No".
    pub before_numbers: Words,
}

/// Each listed word, in lower case, with a bit for each of its classes.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "HashMap<WordClass, Words>")]
pub(crate) struct Classes(HashMap<String, u64>);

impl From<HashMap<WordClass, Words>> for Classes {
    fn from(lists: HashMap<WordClass, Words>) -> Self {
        let mut classes = HashMap::default();
        for (class, words) in lists {
            for word in words.0 {
                *classes.entry(word).or_default() |= class.bit();
            }
        }
        Self(classes)
    }
}

impl Classes {
    /// The bits of `word`'s classes. Its letter case and its kind of apostrophe do not matter.
    pub fn of(&self, word: &str) -> u64 {
        let is_plain = word.bytes().all(|byte| byte.is_ascii_lowercase());
        let found = if is_plain {
            self.0.get(word)
        } else if word.bytes().all(|byte| byte.is_ascii() && byte != b'`') {
            self.0.get(&word.to_ascii_lowercase())
        } else {
            self.0.get(&word.to_lowercase().replace(['’', '´', '`', 'ʼ', '‘', '\u{92}'], "'"))
        };
        found.copied().unwrap_or(0)
    }
}

/// A word that a triple needs and its sentence leaves unsaid.
#[derive(Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct ImpliedWord {
    /// As it is shown.
    pub form: String,
    /// As a dictionary has it.
    pub lemma: String,
}

/// The words that rules may add.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Implied {
    /// It links an apposition to its noun, and stands in for a copula that is left out.
    pub copula: Option<ImpliedWord>,
    /// It stands in for "where" and "when": "the town where she lives" gives "lives in".
    pub preposition: Option<ImpliedWord>,
    /// It names the condition in "had he run".
    pub condition: Option<ImpliedWord>,
    /// What a `PerfectClitic` stands for before an active participle.
    pub perfect: Option<ImpliedWord>,
    /// The pronouns that a verb's ending implies, by its person and number, such as `1Sing`.
    pub subjects: HashMap<String, ImpliedWord>,
}

/// One language's lists.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WordLists {
    /// Whether an adjective needs no copula to be a predicate, as in Chinese.
    pub adjectives_are_verbs: bool,
    pub abbreviations: AbbreviationLists,
    pub classes: Classes,
    pub implied: Implied,
}

impl WordLists {
    pub fn exist_for(language: Language) -> bool {
        FILES.iter().any(|&(code, _)| code == language)
    }

    /// The lists for a sentence. One whose language is not known is taken to be English.
    pub fn for_rules(language: Option<Language>) -> &'static Self {
        static EMPTY: OnceLock<WordLists> = OnceLock::new();
        let language = language.filter(|&known| known != Language::UNDETERMINED);
        Self::of(language.unwrap_or(Language::of("en"))).unwrap_or_else(|| EMPTY.get_or_init(Self::default))
    }

    /// The lists of `language`, if it has any.
    pub fn of(language: Language) -> Option<&'static Self> {
        static PARSED: [OnceLock<WordLists>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
        let index = FILES.iter().position(|&(code, _)| code == language)?;
        Some(PARSED[index].get_or_init(|| toml::from_str(FILES[index].1).expect("a test reads every file")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_can_be_read_and_can_tell_negation() {
        for (language, _) in FILES {
            let classes = &WordLists::of(language).unwrap().classes.0;
            assert!(classes.values().any(|bits| bits & WordClass::Negation.bit() != 0));
            assert!(classes.keys().all(|word| *word == word.to_lowercase()));
        }
    }
}
