//! The matches of one or more requests, as rows.

use std::collections::HashMap;
use std::fmt::Write;

use deprs_document::view::{Field, Kind, Located, Need, Rows, Value, View};
use deprs_document::{Column, Result};
use deprs_rules::{Feature, Key, Matches, Pattern, Phrases, Surface};

use super::{excerpt, extent_fields, sent_id, sentence_fields, sentence_values, text};

/// The column, and the key to count by, that holds the name of the request that matched.
const REQUEST: &str = "request";

/// The requests of one pass. Each has a name, unless it is alone.
pub struct Requests(pub Vec<(Option<String>, Pattern)>);

impl Requests {
    fn name_field(&self) -> Option<Field> {
        self.0.iter().any(|(name, _)| name.is_some()).then(|| Field::new(REQUEST, Kind::Text))
    }

    /// The names that `of` gives for all requests, each once. Requests that share a name share its columns.
    fn all_names(&self, of: impl Fn(&Pattern) -> Vec<&str>) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for name in self.0.iter().flat_map(|(_, pattern)| of(pattern)) {
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// The index and the matches of each request that has any in the sentence.
    fn search<'a>(&self, located: Located<'a>) -> Result<Vec<(usize, Matches<'a>)>, String> {
        let mut all = Vec::new();
        for (index, (_, pattern)) in self.0.iter().enumerate() {
            let matches = pattern.matches(located.batch, located.sentence)?;
            if !matches.found.is_empty() {
                all.push((index, matches));
            }
        }
        Ok(all)
    }

    /// A request or a key that reads `NER` needs entities.
    fn need(&self, keys: &[Key]) -> Need {
        if self.0.iter().any(|(_, pattern)| pattern.reads_feature("NER", keys)) {
            Need::Yes
        } else {
            Need::No
        }
    }
}

/// A row per match: the sentence, the match's extent, each node's word, and each named edge's label.
pub struct MatchRows {
    requests: Requests,
    nodes: Vec<String>,
    edges: Vec<String>,
}

impl MatchRows {
    /// The view of the matches of `requests`.
    pub fn new(requests: Requests) -> Self {
        let nodes = requests.all_names(|pattern| pattern.nodes().collect());
        let edges = requests.all_names(|pattern| pattern.edges().map(|(name, _)| name).collect());
        Self { requests, nodes, edges }
    }
}

impl View for MatchRows {
    fn fields(&self) -> Vec<Field> {
        let mut fields = sentence_fields();
        fields.extend(self.requests.name_field());
        fields.extend(["start", "end"].map(|name| Field::new(name, Kind::Integer)));
        for node in &self.nodes {
            fields.push(Field::new(format!("{node}_id"), Kind::Integer));
            fields.extend(["form", "lemma"].map(|name| Field::new(format!("{node}_{name}"), Kind::Text)));
            fields.extend(extent_fields(node));
            fields.push(Field::new(format!("{node}_phrase"), Kind::Text));
        }
        fields.extend(self.edges.iter().map(|edge| Field::new(format!("{edge}_label"), Kind::Text)));
        fields
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        for (index, matches) in self.requests.search(located)? {
            let (name, pattern) = &self.requests.0[index];
            let (surface, phrases) = (Surface::new(located), Phrases::new(&matches.sentence.tree));
            // Each phrase is made once, since many matches may share a word with a large subtree.
            let mut phrase_texts = HashMap::new();
            for found in &matches.found {
                let word_of = |node: &String| found.words[pattern.nodes().position(|own| own == node)?];
                let words: Vec<_> = self.nodes.iter().map(word_of).collect();
                for &id in words.iter().flatten().filter(|&&id| id > 0) {
                    phrase_texts.entry(id).or_insert_with(|| surface.phrase_text(&phrases.subtree(id)));
                }
                let texts: Vec<_> =
                    words.iter().map(|&word| Some(excerpt(phrase_texts.get(&word?)?))).collect();
                let mut values = sentence_values(located, &surface);
                values.extend(name.as_deref().map(Value::Text));
                values.extend(surface.extent(words.iter().copied().flatten()));
                for (&word, phrase) in words.iter().zip(&texts) {
                    values.push(word.map_or(Value::Null, |id| Value::Integer(id as i32)));
                    let cell = |column| {
                        text(word.and_then(|id| matches.sentence.value(id, &Feature::Column(column))))
                    };
                    values.extend([Column::Form, Column::Lemma].map(cell));
                    values.extend(surface.extent(word));
                    values.push(text(*phrase));
                }
                for edge in &self.edges {
                    let key = pattern.edges().find(|(own, _)| own == edge);
                    values.push(text(key.and_then(|(_, key)| pattern.value(&matches, found, &key))));
                }
                rows.push(&values);
            }
        }
        Ok(())
    }

    fn needs_entities(&self) -> Need {
        self.requests.need(&[])
    }
}

/// A row per match with the values of some keys, as `key0`, `key1` and so on.
pub struct KeyRows {
    requests: Requests,
    /// Each key as it was written, and what it is in each request that has its node or edge.
    keys: Vec<(String, Vec<Option<Key>>)>,
}

impl KeyRows {
    /// # Errors
    /// If one of `keys` is neither `request` nor like `X.lemma` or `e.label` for some request.
    pub fn new(requests: Requests, keys: &[String]) -> Result<Self> {
        let mut resolved = Vec::new();
        for key in keys {
            let mut each: Vec<_> = requests.0.iter().map(|(_, pattern)| pattern.key(key)).collect();
            if key != REQUEST && each.iter().all(Result::is_err) {
                each.pop().transpose()?;
            }
            resolved.push((key.clone(), each.into_iter().map(Result::ok).collect()));
        }
        Ok(Self { requests, keys: resolved })
    }
}

impl View for KeyRows {
    fn fields(&self) -> Vec<Field> {
        (0..self.keys.len()).map(|index| Field::new(format!("key{index}"), Kind::Text)).collect()
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        for (index, matches) in self.requests.search(located)? {
            let (name, pattern) = &self.requests.0[index];
            for found in &matches.found {
                let values = self.keys.iter().map(|(written, each)| match &each[index] {
                    Some(key) => text(pattern.value(&matches, found, key)),
                    None => text(name.as_deref().filter(|_| written == REQUEST)),
                });
                rows.push(&values.collect::<Vec<_>>());
            }
        }
        Ok(())
    }

    fn needs_entities(&self) -> Need {
        self.requests.need(&Vec::from_iter(self.keys.iter().flat_map(|(_, each)| each).flatten().cloned()))
    }
}

/// A row per match for a concordance: `sent_id`, a `line` of the words around the match, and `marks`,
/// which has the start and end in the line of each matched word, in code points, with spaces between.
pub struct ConcordanceRows(pub Requests);

/// More words than fit on either side of a match.
const CONTEXT_WORDS: usize = 60;

impl View for ConcordanceRows {
    fn fields(&self) -> Vec<Field> {
        let fields = ["sent_id", "line", "marks"].map(|name| Field::new(name, Kind::Text));
        fields.into_iter().chain(self.0.name_field()).collect()
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        for (index, matches) in self.0.search(located)? {
            let (tree, surface) = (&matches.sentence.tree, Surface::new(located));
            for found in &matches.found {
                let words: Vec<_> = found.words.iter().copied().flatten().collect();
                let is_shown = |id: usize| {
                    words.iter().any(|word| word.abs_diff(id) <= CONTEXT_WORDS) || words.is_empty()
                };
                let (mut line, mut marks, mut before, mut length) = (String::new(), String::new(), None, 0);
                for id in tree.ids().filter(|&id| is_shown(id)) {
                    let old_bytes = line.len();
                    surface.push_word(&mut line, before, id);
                    length += line[old_bytes..].chars().count();
                    if words.contains(&id) {
                        let start = length - tree.form(id).chars().count();
                        write!(marks, "{start} {length} ").expect("a string");
                    }
                    before = Some(id);
                }
                let mut values = vec![sent_id(located), Value::Text(&line), Value::Text(&marks)];
                values.extend(self.0.0[index].0.as_deref().map(Value::Text));
                rows.push(&values);
            }
        }
        Ok(())
    }

    fn needs_entities(&self) -> Need {
        self.0.need(&[])
    }
}
