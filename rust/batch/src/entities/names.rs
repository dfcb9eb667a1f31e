//! The user's own names. They are found however a model cuts them into words.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use deprs_document::spelling::{composed, is_written_without_spaces};
use serde::Deserialize;

use super::tokens::Token;

/// The particles that Korean writes onto a name.
const KOREAN_PARTICLES: &str =
    "은 는 이 가 을 를 의 에 에서 에게 에는 에서는 와 과 도 로 으로 만 부터 까지 보다";

/// It is read from a text with a name, a tab and a label on each line.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "String")]
pub(super) struct Names(Arc<Sorted>);

#[derive(Debug, Default)]
struct Sorted {
    /// In the order of their keys.
    names: Vec<Name>,
    labels: BTreeSet<String>,
}

#[derive(Debug)]
struct Name {
    key: String,
    /// Such a name is not the same word in small letters: "Apple" is no apple.
    has_capital: bool,
    label: String,
}

/// Adds `text` to a key, in small letters. A space stays only where it parts two words.
fn push_to_key(key: &mut String, text: &str, mut follows_space: bool) {
    let is_spaced_letter = |c: char| c.is_alphanumeric() && !is_written_without_spaces(c);
    for c in composed(text).chars() {
        if c.is_whitespace() {
            follows_space = true;
            continue;
        }
        if std::mem::take(&mut follows_space) && is_spaced_letter(c) && key.ends_with(is_spaced_letter) {
            key.push(' ');
        }
        key.extend(if c == '’' { '\'' } else { c }.to_lowercase());
    }
}

impl From<String> for Names {
    fn from(text: String) -> Self {
        let name_of = |(name, label): (&str, &str)| {
            let mut key = String::new();
            push_to_key(&mut key, name, false);
            Name { key, has_capital: name.contains(char::is_uppercase), label: label.to_owned() }
        };
        let mut names: Vec<_> = text.lines().filter_map(|line| line.rsplit_once('\t')).map(name_of).collect();
        names.sort_by(|a, b| (&a.key, b.has_capital).cmp(&(&b.key, a.has_capital)));
        let labels =
            names.iter().map(|name| &name.label).collect::<BTreeSet<_>>().into_iter().cloned().collect();
        Self(Arc::new(Sorted { names, labels }))
    }
}

impl Names {
    pub fn is_empty(&self) -> bool {
        self.0.names.is_empty()
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.0.labels.iter().map(String::as_str)
    }

    /// The words and the label of each name among `tokens`. Of two that overlap, the earlier and then the longer wins.
    pub fn find(&self, mut tokens: &[Token]) -> Vec<(Range<usize>, &str)> {
        let (mut found, mut key) = (Vec::new(), String::new());
        while !tokens.is_empty() && !self.is_empty() {
            let longest = self.longest(tokens, &mut key);
            found.extend(
                longest.map(|(count, label)| (tokens[0].words.start..tokens[count - 1].words.end, label)),
            );
            tokens = &tokens[longest.map_or(1, |(count, _)| count)..];
        }
        found
    }

    /// The number of tokens and the label of the longest name that `tokens` start with.
    fn longest(&self, tokens: &[Token], key: &mut String) -> Option<(usize, &str)> {
        let (mut longest, mut has_capital) = (None, false);
        key.clear();
        for (index, token) in tokens.iter().enumerate() {
            let start = key.len();
            push_to_key(key, token.text, index > 0 && !tokens[index - 1].touches_next);
            has_capital |= token.text.contains(char::is_uppercase);
            let label_of = |key: &str| {
                let mut same = self.from(key).iter().take_while(|name| name.key == key);
                same.find(|name| has_capital || !name.has_capital).map(|name| name.label.as_str())
            };
            let label = label_of(key).or_else(|| stems(key, start).find_map(label_of));
            longest = label.map(|label| (index + 1, label)).or(longest);
            if !self.from(key).first().is_some_and(|name| name.key.starts_with(&**key)) {
                break;
            }
        }
        longest
    }

    /// The names from `key` on.
    fn from(&self, key: &str) -> &[Name] {
        &self.0.names[self.0.names.partition_point(|name| name.key.as_str() < key)..]
    }
}

/// `key` without what its last token, which begins at `start`, may have written onto a name: a full stop, an ending
/// after an apostrophe or a colon as in Turkish and Finnish, or a Korean particle.
fn stems(key: &str, start: usize) -> impl Iterator<Item = &str> {
    let before_mark = key[start..].rfind(['\'', ':']).map(|at| &key[..start + at]);
    let particles = KOREAN_PARTICLES.split(' ').take_while(|_| key.ends_with(|c| ('가'..='힣').contains(&c)));
    let stems = key
        .strip_suffix('.')
        .into_iter()
        .chain(before_mark)
        .chain(particles.filter_map(|own| key.strip_suffix(own)));
    stems.filter(move |stem| stem.len() > start)
}
