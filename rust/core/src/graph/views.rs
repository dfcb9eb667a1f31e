//! Matches and triples as rows of typed fields.

use std::fmt::Write;
use std::sync::Arc;

use super::pattern::{Feature, Key, Matches, Pattern};
use super::surface::Surface;
use super::tree::Tree;
use super::triples::{self, Phrase};
use crate::Result;
use crate::document::Column;
use crate::format::view::{Field, Kind, Located, Rows, Value, View};

/// What a search that ran out of its budget tells the user.
pub const CUT_OFF: &str = "the search of a sentence was cut off, so some matches are missing; link the request's nodes by edges, or test their features";

/// A row per match: the sentence, the match's extent, each node's word, and each named edge's label.
pub struct MatchRows(pub Arc<Pattern>);

impl View for MatchRows {
    fn fields(&self) -> Vec<Field> {
        let mut fields = sentence_fields();
        fields.extend(["start", "end"].map(|name| Field::new(name, Kind::Integer)));
        for node in self.0.nodes() {
            fields.push(Field::new(format!("{node}_id"), Kind::Integer));
            fields.extend(["form", "lemma"].map(|name| Field::new(format!("{node}_{name}"), Kind::Text)));
            fields.extend(extent_fields(node));
        }
        fields.extend(self.0.edges().map(|(edge, _)| Field::new(format!("{edge}_label"), Kind::Text)));
        fields
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) {
        let Some(matches) = search(&self.0, located, rows) else { return };
        let surface = Surface::new(located, &matches.sentence.tree);
        for words in &matches.words {
            let mut values = sentence_values(located);
            values.extend(surface.extent(words.iter().copied()));
            for &id in words {
                values.push(Value::Integer(id as i32));
                let columns = [Column::Form, Column::Lemma].map(Feature::Column);
                values.extend(columns.map(|feature| text(matches.sentence.value(id, &feature))));
                values.extend(surface.extent([id]));
            }
            values.extend(self.0.edges().map(|(_, key)| text(self.0.value(&matches, words, &key))));
            rows.push(&values);
        }
    }
}

/// A row per match with the values of some keys, as `key0`, `key1` and so on.
pub struct KeyRows {
    pattern: Arc<Pattern>,
    keys: Vec<Key>,
}

impl KeyRows {
    /// # Errors
    /// If one of `keys` is not like `X.lemma` or `e.label`, for a node or edge of the pattern.
    pub fn new(pattern: Arc<Pattern>, keys: &[String]) -> Result<Self> {
        Ok(Self { keys: keys.iter().map(|key| pattern.key(key)).collect::<Result<_>>()?, pattern })
    }
}

impl View for KeyRows {
    fn fields(&self) -> Vec<Field> {
        (0..self.keys.len()).map(|index| Field::new(format!("key{index}"), Kind::Text)).collect()
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) {
        let Some(matches) = search(&self.pattern, located, rows) else { return };
        for words in &matches.words {
            let values = self.keys.iter().map(|key| text(self.pattern.value(&matches, words, key)));
            rows.push(&values.collect::<Vec<_>>());
        }
    }
}

/// A row per match for a concordance: `sent_id`, a `line` of the words around the match, and `marks`,
/// which has the start and end in the line of each matched word, in code points, with spaces between.
pub struct ConcordanceRows(pub Arc<Pattern>);

/// More words than fit on either side of a match.
const CONTEXT_WORDS: usize = 60;

impl View for ConcordanceRows {
    fn fields(&self) -> Vec<Field> {
        ["sent_id", "line", "marks"].map(|name| Field::new(name, Kind::Text)).into()
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) {
        let Some(matches) = search(&self.0, located, rows) else { return };
        let tree = &matches.sentence.tree;
        let surface = Surface::new(located, tree);
        for words in &matches.words {
            let is_shown =
                |id: usize| words.iter().any(|word| word.abs_diff(id) <= CONTEXT_WORDS) || words.is_empty();
            let (mut line, mut marks, mut before, mut length) = (String::new(), String::new(), None, 0);
            for id in tree.ids().filter(|&id| is_shown(id)) {
                let old_bytes = line.len();
                surface.push_word(&mut line, before, id);
                length += line[old_bytes..].chars().count();
                if words.contains(&id) {
                    let start = length - tree.get(Column::Form, id).chars().count();
                    write!(marks, "{start} {length} ").expect("a string");
                }
                before = Some(id);
            }
            rows.push(&[sent_id(located), Value::Text(&line), Value::Text(&marks)]);
        }
    }
}

/// A row per triple.
pub struct TripleRows;

const PARTS: [&str; 3] = ["subject", "predicate", "object"];

impl View for TripleRows {
    fn fields(&self) -> Vec<Field> {
        let mut fields = sentence_fields();
        fields.extend(PARTS.map(|part| Field::new(part, Kind::Text)));
        fields.extend(["negated", "passive"].map(|name| Field::new(name, Kind::Boolean)));
        fields.push(Field::new("qualifier", Kind::Text));
        fields.extend(PARTS.map(|part| Field::new(format!("{part}_lemma"), Kind::Text)));
        fields.extend(PARTS.into_iter().flat_map(extent_fields));
        fields
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) {
        let tree = Tree::of(located.batch, located.sentence);
        warn_if_unparsed(&tree, rows);
        let found = triples::of_tree(&tree);
        if found.is_cut_off {
            rows.warn(triples::TOO_MANY);
        }
        let surface = Surface::new(located, &tree);
        for triple in &found.triples {
            let parts = [Some(&triple.subject), Some(&triple.predicate), triple.object.as_ref()];
            let texts = parts.map(|part| Some(surface.text(part?.words.iter().copied())));
            let predicate_lemma = triples::predicate_lemma(&tree, triple);
            let qualifier = triple.qualifier.map(|id| triples::qualifier_name(&tree, id));
            let lemma = |part: Option<&Phrase>| text(part.map(|phrase| tree.lemma(phrase.root)));
            let mut values = sentence_values(located);
            values.extend(texts.iter().map(|part| text(part.as_deref())));
            values.extend([triple.negated, triple.passive].map(Value::Boolean));
            values.push(text(qualifier.as_deref()));
            values.extend([lemma(parts[0]), Value::Text(&predicate_lemma), lemma(parts[2])]);
            for part in parts {
                values.extend(surface.extent(part.iter().flat_map(|phrase| &phrase.words).copied()));
            }
            rows.push(&values);
        }
    }
}

/// The sentence's matches, if it has any.
fn search<'a>(pattern: &Pattern, located: Located<'a>, rows: &mut dyn Rows) -> Option<Matches<'a>> {
    let matches = pattern.matches(located.batch, located.sentence);
    warn_if_unparsed(&matches.sentence.tree, rows);
    if matches.is_cut_off {
        rows.warn(CUT_OFF);
    }
    Some(matches).filter(|matches| !matches.words.is_empty())
}

fn warn_if_unparsed(tree: &Tree, rows: &mut dyn Rows) {
    if tree.ids().all(|id| tree.head(id).is_none()) {
        rows.warn("some sentences have no heads; --reparse parses them");
    }
}

fn text(value: Option<&str>) -> Value<'_> {
    value.map_or(Value::Null, Value::Text)
}

fn extent_fields(name: &str) -> [Field; 2] {
    ["start", "end"].map(|side| Field::new(format!("{name}_{side}"), Kind::Integer))
}

fn sentence_fields() -> Vec<Field> {
    vec![Field::new("sentence", Kind::Integer), Field::new("sent_id", Kind::Text)]
}

fn sentence_values(located: Located<'_>) -> Vec<Value<'_>> {
    vec![Value::Integer(located.number), sent_id(located)]
}

fn sent_id(located: Located<'_>) -> Value<'_> {
    text(located.batch.extra_lines(located.sentence).find_map(|(_, line)| {
        let (key, value) = line.strip_prefix('#')?.split_once('=')?;
        (key.trim() == "sent_id").then(|| value.trim())
    }))
}
