//! The usual view: a row per word.

use deprs_document::Column;
use deprs_document::view::{Field, Kind, Located, Rows, Value, View};

pub(crate) struct Words {
    /// Beside a table's columns `id` is `word_id`, since so many tables have an `id` already.
    pub is_exploded: bool,
    pub confidence: bool,
    pub enhanced: bool,
    pub entities: bool,
}

impl View for Words {
    fn fields(&self) -> Vec<Field> {
        let mut fields = vec![
            Field::new("sentence", Kind::Integer),
            Field::new(if self.is_exploded { "word_id" } else { "id" }, Kind::Integer),
        ];
        fields.extend(["form", "lemma", "upos", "xpos", "feats"].map(|name| Field::new(name, Kind::Text)));
        fields.extend([Field::new("head", Kind::Integer), Field::new("deprel", Kind::Text)]);
        fields.extend(["start", "end"].map(|name| Field::new(name, Kind::Integer)));
        fields.extend(self.confidence.then(|| Field::new("head_prob", Kind::Float)));
        fields.extend(self.enhanced.then(|| Field::new("deps", Kind::Text)));
        fields.extend(self.entities.then(|| Field::new("ner", Kind::Text)));
        fields
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        let batch = located.batch;
        let mut values = Vec::with_capacity(14);
        for (word, id) in located.sentence.words.clone().zip(1..) {
            let cell = |column| match batch.get(column, word) {
                "" => Value::Null,
                text => Value::Text(text),
            };
            let head = batch.head(word).and_then(|head| i32::try_from(head).ok());
            values.clear();
            values.extend([Value::Integer(located.number), Value::Integer(id)]);
            values.extend([Column::Form, Column::Lemma, Column::Upos, Column::Xpos, Column::Feats].map(cell));
            values.extend([head.map_or(Value::Null, Value::Integer), cell(Column::Deprel)]);
            values.extend(
                located.offsets(word).map_or([Value::Null; 2], |offsets| offsets.map(Value::Integer)),
            );
            if self.confidence {
                values.push(batch.head_prob(word).map_or(Value::Null, Value::Float));
            }
            if self.enhanced {
                values.push(cell(Column::Deps));
            }
            if self.entities {
                values.push(super::text(batch.entity_tag(word)));
            }
            rows.push(&values);
        }
        Ok(())
    }
}
