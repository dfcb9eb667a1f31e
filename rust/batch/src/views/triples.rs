//! A row for each triple.

use std::borrow::Cow;
use std::ops::Range;

use deprs_document::view::{Field, Kind, Located, Need, Rows, Value, View};
use deprs_rules::{Part, Phrase, Roles, Surface, Tree, faithful_lemma};

use super::{extent_fields, sentence_fields, sentence_values, text};

/// A row per triple.
pub struct TripleRows;

const PARTS: [&str; 3] = ["subject", "predicate", "object"];

const DETAILS: [&str; 5] = ["object_core", "time", "place", "amount", "negated_part"];

const MOST_FIELDS: usize = 32;

/// The phrases of most rows take no more, so their text need not grow.
const USUAL_ROW_BYTES: usize = 512;

impl View for TripleRows {
    fn fields(&self) -> Vec<Field> {
        let mut fields = sentence_fields();
        fields.extend(PARTS.map(|part| Field::new(part, Kind::Text)));
        fields.extend(["negated", "passive"].map(|name| Field::new(name, Kind::Boolean)));
        fields.push(Field::new("qualifier", Kind::Text));
        fields.extend(PARTS.map(|part| Field::new(format!("{part}_lemma"), Kind::Text)));
        fields.extend(PARTS.into_iter().flat_map(extent_fields));
        fields.extend(["subject_type", "object_type"].map(|name| Field::new(name, Kind::Text)));
        fields.extend(DETAILS.map(|name| Field::new(name, Kind::Text)));
        fields
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        let mut tree = Tree::of(located.batch, located.sentence);
        let triples = deprs_rules::triples_of_tree(&mut tree)?;
        if triples.is_empty() {
            return Ok(());
        }
        let surface = Surface::new(located);
        let (opening, mut spelled) =
            (sentence_values(located, &surface), String::with_capacity(USUAL_ROW_BYTES));
        for triple in &triples {
            spelled.clear();
            let mut spell = |part: Option<&Phrase>| Some(surface.push_phrase(&mut spelled, part?));
            let parts = [Some(&triple.subject), Some(&triple.predicate), triple.object.as_ref()];
            let texts = parts.map(&mut spell);
            let predicate_lemma = deprs_rules::predicate_lemma(&tree, triple);
            let qualifier = triple.qualifier.map(|id| deprs_rules::qualifier_name(&tree, id));
            let lemma = |phrase: &Phrase| match phrase.implied {
                Some(word) => Cow::from(&word.lemma),
                None => faithful_lemma(&tree, phrase.root),
            };
            let lemmas = [Some(lemma(&triple.subject)), triple.object.as_ref().map(lemma)];
            let Roles { time, place, amount } = &triple.roles;
            let details = [&triple.object_core, time, place, amount].map(|part| spell(part.as_ref()));
            let spelling = |place: Option<Range<usize>>| text(place.map(|place| &spelled[place]));
            let kind = |part: Option<&Phrase>| {
                text(
                    part.filter(|phrase| phrase.implied.is_none())
                        .and_then(|phrase| tree.entity_label(phrase.root)),
                )
            };
            let mut values = Vec::with_capacity(MOST_FIELDS);
            values.extend(&opening);
            values.extend(texts.map(spelling));
            values.extend([triple.negated, triple.passive].map(Value::Boolean));
            values.push(text(qualifier.as_deref()));
            values.extend([
                text(lemmas[0].as_deref()),
                Value::Text(&predicate_lemma),
                text(lemmas[1].as_deref()),
            ]);
            for part in parts {
                values.extend(surface.extent(part.iter().flat_map(|phrase| &phrase.words).copied()));
            }
            values.extend([kind(parts[0]), kind(parts[2])]);
            values.extend(details.map(spelling));
            values.push(text(triple.negated_part.map(Part::name)));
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
