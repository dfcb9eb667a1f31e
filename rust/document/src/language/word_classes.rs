//! The `[classes]` of a language's file: which words, shapes and phrases are in each class.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::Deserialize;

use super::WordClass;
use super::word_class::ClassSet;
use super::word_lists::Words;

/// An entry with a `*`, which stands for any letters at its start, its end or both.
#[derive(Debug)]
struct Shape {
    letters: String,
    is_open_before: bool,
    is_open_after: bool,
}

impl Shape {
    fn new(entry: &str) -> Self {
        Self {
            letters: entry.trim_matches('*').to_owned(),
            is_open_before: entry.starts_with('*'),
            is_open_after: entry.ends_with('*'),
        }
    }

    fn fits(&self, word: &str) -> bool {
        match (self.is_open_before, self.is_open_after) {
            (true, true) => word.contains(&self.letters),
            (true, false) => word.ends_with(&self.letters),
            (false, true) => word.starts_with(&self.letters),
            (false, false) => word == self.letters,
        }
    }
}

/// The entries of one class that a table of words cannot find.
#[derive(Debug, Default)]
struct Patterns {
    shapes: Vec<Shape>,
    /// The entries that start with `!`. What fits one of these has none of the shapes.
    exceptions: Vec<Shape>,
    /// The entries of several words.
    phrases: Vec<Vec<String>>,
}

/// Where a language's lists have one word.
#[derive(Clone, Copy, Debug, Default)]
pub struct Listing {
    /// The classes that list the word itself.
    pub alone: ClassSet,
    /// The classes that have it in a phrase.
    pub in_phrase: ClassSet,
}

/// All entries are in lower case.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "HashMap<WordClass, Words>")]
pub struct Classes {
    of_word: HashMap<String, Listing>,
    /// By the number of the class; none for a class without entries.
    patterns: Vec<Option<Patterns>>,
    with_entries: ClassSet,
    with_shapes: ClassSet,
}

impl From<HashMap<WordClass, Words>> for Classes {
    fn from(lists: HashMap<WordClass, Words>) -> Self {
        let mut classes = Self::default();
        for (class, words) in lists {
            for entry in words.iter() {
                classes.add(class, Self::spelled(entry).into_owned());
            }
        }
        classes
    }
}

impl Classes {
    fn add(&mut self, class: WordClass, entry: String) {
        let number = class as usize;
        self.patterns.resize_with(self.patterns.len().max(number + 1), || None);
        let patterns = self.patterns[number].get_or_insert_default();
        self.with_entries.insert(class);
        if let Some(exception) = entry.strip_prefix('!') {
            patterns.exceptions.push(Shape::new(exception));
        } else if entry.contains('*') {
            patterns.shapes.push(Shape::new(&entry));
            self.with_shapes.insert(class);
        } else {
            if entry.contains(' ') {
                patterns.phrases.push(entry.split(' ').map(str::to_owned).collect());
                for word in entry.split(' ') {
                    self.of_word.entry(word.to_owned()).or_default().in_phrase.insert(class);
                }
            }
            self.of_word.entry(entry).or_default().alone.insert(class);
        }
    }

    #[inline]
    fn patterns(&self, class: WordClass) -> Option<&Patterns> {
        self.patterns.get(class as usize)?.as_ref()
    }

    /// Whether the language lists anything in `class`.
    #[inline]
    pub fn has_any(&self, class: WordClass) -> bool {
        self.with_entries.contains(&class)
    }

    /// Whether `class` has entries with a `*`.
    #[inline]
    pub fn has_shapes(&self, class: WordClass) -> bool {
        self.with_shapes.contains(&class)
    }

    /// The classes that list `word` itself.
    pub fn of(&self, word: &str) -> ClassSet {
        self.listing(word).alone
    }

    /// Where the lists have `word`.
    pub fn listing(&self, word: &str) -> Listing {
        self.of_word.get(&*Self::spelled(word)).copied().unwrap_or_default()
    }

    /// Whether one of a word's `spellings` has a shape of `class`, and none is an exception.
    pub fn has_shape<const N: usize>(&self, spellings: [&str; N], class: WordClass) -> bool {
        let Some(patterns) = self.patterns(class) else { return false };
        let spellings = spellings.map(Self::spelled);
        let fits =
            |shapes: &[Shape]| shapes.iter().any(|shape| spellings.iter().any(|word| shape.fits(word)));
        fits(&patterns.shapes) && !fits(&patterns.exceptions)
    }

    /// Whether `class` lists `word` or its shape.
    pub fn contains(&self, word: &str, class: WordClass) -> bool {
        self.of(word).contains(&class) || self.has_shape([word], class)
    }

    /// The entries of `class` that have several words.
    #[inline]
    pub fn phrases(&self, class: WordClass) -> &[Vec<String>] {
        self.patterns(class).map_or(&[], |patterns| &patterns.phrases)
    }

    /// `word` as a list would have it: in lower case, with a straight apostrophe, and without Arabic vowel marks.
    pub fn spelled(word: &str) -> Cow<'_, str> {
        const APOSTROPHES: [char; 6] = ['’', '´', '`', 'ʼ', '‘', '\u{92}'];
        let is_vowel_mark = |c| matches!(c, '\u{64b}'..='\u{652}');
        let differs = |c: char| c.is_uppercase() || APOSTROPHES.contains(&c) || is_vowel_mark(c);
        if word.bytes().all(|byte| byte.is_ascii_lowercase()) || !word.contains(differs) {
            word.into()
        } else if word.bytes().all(|byte| byte.is_ascii() && byte != b'`') {
            word.to_ascii_lowercase().into()
        } else {
            word.replace(is_vowel_mark, "").replace('İ', "i").to_lowercase().replace(APOSTROPHES, "'").into()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::WordClass::{Contrary, NegativeForm};
    use crate::language::from_toml;

    #[test]
    fn an_entry_is_a_word_a_shape_an_exception_or_a_phrase() {
        let text = "negative_form = 'ne* *maz *miyor* !nese !emiyor*'\ncontrary = 'Far_from'";
        let classes: Classes = from_toml(text.as_bytes()).unwrap();
        for word in ["Nepije", "olmaz", "gelmiyorum"] {
            assert!(classes.contains(word, NegativeForm), "{word}");
        }
        for word in ["nese", "emiyorum", "mazot", "pije"] {
            assert!(!classes.contains(word, NegativeForm), "{word}");
        }
        assert_eq!(classes.phrases(Contrary), [["far", "from"]]);
    }
}
