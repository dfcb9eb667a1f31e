//! A row for each opinion.

use deprs_document::view::{Field, Kind, Located, Need, Rows, Value, View};
use deprs_rules::{Surface, Tree, aspect_phrase_lemma, faithful_lemma};

use super::{extent_fields, sentence_fields, sentence_values, text};

/// The view behind `deprs opinions`.
pub struct OpinionRows;

const PARTS: [&str; 2] = ["aspect", "opinion"];

impl View for OpinionRows {
    fn fields(&self) -> Vec<Field> {
        let mut fields = sentence_fields();
        fields.extend(PARTS.map(|part| Field::new(part, Kind::Text)));
        fields.extend([Field::new("negated", Kind::Boolean), Field::new("qualifier", Kind::Text)]);
        fields.extend(PARTS.map(|part| Field::new(format!("{part}_lemma"), Kind::Text)));
        fields.extend(PARTS.into_iter().flat_map(extent_fields));
        fields.push(Field::new("aspect_phrase_lemma", Kind::Text));
        fields
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        let mut tree = Tree::of(located.batch, located.sentence);
        let opinions = deprs_rules::opinions_of_tree(&mut tree)?;
        if opinions.is_empty() {
            return Ok(());
        }
        let surface = Surface::new(located);
        for found in &opinions {
            let parts = [&found.aspect, &found.opinion];
            let texts = parts.map(|part| surface.phrase_text(part));
            let qualifier = found.qualifier.map(|id| deprs_rules::qualifier_name(&tree, id));
            let aspect_lemma = match found.aspect.implied {
                Some(word) => word.lemma.as_str().into(),
                None => faithful_lemma(&tree, found.aspect.root),
            };
            let phrase_lemma = aspect_phrase_lemma(&tree, found);
            let mut values = sentence_values(located, &surface);
            values.extend(texts.iter().map(|part| Value::Text(part)));
            values.extend([Value::Boolean(found.negated), text(qualifier.as_deref())]);
            values.extend([Value::Text(&aspect_lemma), Value::Text(&found.opinion_lemma)]);
            values.extend(parts.iter().flat_map(|part| surface.extent(part.words.iter().copied())));
            values.push(Value::Text(&phrase_lemma));
            rows.push(&values);
        }
        Ok(())
    }

    fn reads_word_lists(&self) -> bool {
        true
    }

    fn needs_entities(&self) -> Need {
        Need::IfAvailable
    }
}
