//! The matches of a request, as rows.

use std::fmt::Write;
use std::sync::Arc;

use super::{extent_fields, sent_id, sentence_fields, sentence_values, text};
use crate::Result;
use crate::document::Column;
use crate::graph::{Feature, Key, Matches, Pattern, Surface};
use crate::io::view::{Field, Kind, Located, Need, Rows, Value, View};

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

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        let Some(matches) = search(&self.0, located)? else { return Ok(()) };
        let surface = Surface::new(located);
        for words in &matches.words {
            let mut values = sentence_values(located, &surface);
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
        Ok(())
    }

    fn needs_entities(&self) -> Need {
        need_of(&self.0, &[])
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

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        let Some(matches) = search(&self.pattern, located)? else { return Ok(()) };
        for words in &matches.words {
            let values = self.keys.iter().map(|key| text(self.pattern.value(&matches, words, key)));
            rows.push(&values.collect::<Vec<_>>());
        }
        Ok(())
    }

    fn needs_entities(&self) -> Need {
        need_of(&self.pattern, &self.keys)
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

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        let Some(matches) = search(&self.0, located)? else { return Ok(()) };
        let tree = &matches.sentence.tree;
        let surface = Surface::new(located);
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
        Ok(())
    }

    fn needs_entities(&self) -> Need {
        need_of(&self.0, &[])
    }
}

/// The sentence's matches, if it has any.
fn search<'a>(pattern: &Pattern, located: Located<'a>) -> Result<Option<Matches<'a>>, String> {
    Ok(Some(pattern.matches(located.batch, located.sentence)?).filter(|matches| !matches.words.is_empty()))
}

/// A request that tests `NER` needs entities.
fn need_of(pattern: &Pattern, keys: &[Key]) -> Need {
    if pattern.reads_feature("NER", keys) { Need::Yes } else { Need::No }
}
