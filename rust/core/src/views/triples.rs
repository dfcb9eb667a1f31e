//! A row for each triple.

use super::{extent_fields, sentence_fields, sentence_values, text};
use crate::graph::{self, Phrase, Surface, Tree};
use crate::io::view::{Field, Kind, Located, Rows, Value, View};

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

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        let tree = Tree::of(located.batch, located.sentence);
        let found = graph::triples_of_tree(&tree);
        if found.is_cut_off {
            return Err(graph::TOO_MANY.into());
        }
        let surface = Surface::new(located);
        for triple in &found.triples {
            let parts = [Some(&triple.subject), Some(&triple.predicate), triple.object.as_ref()];
            let texts = parts.map(|part| Some(surface.text(part?.words.iter().copied())));
            let predicate_lemma = graph::predicate_lemma(&tree, triple);
            let qualifier = triple.qualifier.map(|id| graph::qualifier_name(&tree, id));
            let lemma = |part: Option<&Phrase>| text(part.map(|phrase| tree.lemma(phrase.root)));
            let mut values = sentence_values(located, &surface);
            values.extend(texts.iter().map(|part| text(part.as_deref())));
            values.extend([triple.negated, triple.passive].map(Value::Boolean));
            values.push(text(qualifier.as_deref()));
            values.extend([lemma(parts[0]), Value::Text(&predicate_lemma), lemma(parts[2])]);
            for part in parts {
                values.extend(surface.extent(part.iter().flat_map(|phrase| &phrase.words).copied()));
            }
            rows.push(&values);
        }
        Ok(())
    }

    fn reads_word_lists(&self) -> bool {
        true
    }
}
