//! A row for each named entity.

use deprs_document::view::{Field, Kind, Located, Need, Rows, Value, View};
use deprs_rules::Surface;

use super::{sentence_fields, sentence_values};

/// The view behind `deprs entities`.
pub struct EntityRows;

impl View for EntityRows {
    fn fields(&self) -> Vec<Field> {
        let mut fields = sentence_fields();
        fields.extend(["entity", "label"].map(|name| Field::new(name, Kind::Text)));
        fields.extend(["start", "end"].map(|name| Field::new(name, Kind::Integer)));
        fields
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        let (words, entities) = (&located.sentence.words, located.batch.entities(located.sentence));
        if entities.len() == 0 {
            return Ok(());
        }
        let surface = Surface::new(located);
        for entity in entities {
            let ids = entity.words.map(|word| word + 1 - words.start);
            let (text, mut values) = (surface.text(ids.clone()), sentence_values(located, &surface));
            values.extend([Value::Text(&text), Value::Text(entity.label)]);
            values.extend(surface.extent(ids));
            rows.push(&values);
        }
        Ok(())
    }

    fn needs_entities(&self) -> Need {
        Need::Yes
    }
}
