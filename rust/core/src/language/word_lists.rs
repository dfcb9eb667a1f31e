//! The words that rules need, as data for each language. No rule spells a word itself.
//!
//! They are part of the program and not of a model's file, since a treebank is searched without a model.

use std::sync::OnceLock;

use foldhash::HashSet;
use serde::Deserialize;

use super::Language;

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
    #[inline]
    pub fn contains(&self, word: &str) -> bool {
        self.0.contains(word)
    }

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

/// One language's lists.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WordLists {
    pub abbreviations: AbbreviationLists,
}

impl WordLists {
    pub fn exist_for(language: Language) -> bool {
        FILES.iter().any(|&(code, _)| code == language)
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
    fn every_file_can_be_read() {
        for (language, _) in FILES {
            assert!(WordLists::of(language).is_some());
        }
    }
}
