//! The entities that need no model: addresses and phone numbers by their shapes, and the user's own names.

mod names;
mod phone;
mod shapes;
mod tokens;

use std::ops::Range;

use deprs_document::{Batch, EntitySpan, Error, Result};
use serde::Deserialize;

use names::Names;
use tokens::tokens_of;

const SHAPE_LABELS: [&str; 3] = ["EMAIL", "URL", "PHONE"];

/// What a user says about entities.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct EntityRules {
    /// They win over the model and over shapes.
    names: Names,
    /// The labels to keep, in any letter case; empty for all.
    labels: Vec<String>,
}

impl EntityRules {
    /// Whether the user has said nothing.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.labels.is_empty()
    }

    pub(crate) fn has_labels(&self) -> bool {
        !self.labels.is_empty()
    }

    /// Refuses a label to keep that no entity could have, with a model that finds `of_model`.
    pub(crate) fn check_labels(&self, of_model: &[String]) -> Result<()> {
        let known = || of_model.iter().map(String::as_str).chain(SHAPE_LABELS).chain(self.names.labels());
        match self.labels.iter().find(|label| !known().any(|known| known.eq_ignore_ascii_case(label))) {
            Some(label) => Err(Error::Argument(format!(
                "there is no entity label {label:?}; the labels are {}",
                known().collect::<Vec<_>>().join(", ")
            ))),
            None => Ok(()),
        }
    }

    /// Changes the entities of the sentence at `index`. They go to MISC too, if they are `listed` or were there.
    pub(crate) fn apply(&self, batch: &mut Batch, index: usize, has_shapes: bool, is_listed: bool) {
        let sentence = &batch.sentences[index];
        let has_shapes = has_shapes && shapes::may_be_in(batch, sentence);
        if !has_shapes && self.is_empty() {
            return;
        }
        let tokens = tokens_of(batch, sentence);
        let old: Vec<_> = batch.entities(sentence).map(|old| (old.words, old.label)).collect();
        let mut entities = old.clone();
        if has_shapes {
            entities = overlaid(entities, shapes::find(&tokens, sentence.language));
        }
        entities = overlaid(entities, self.names.find(&tokens));
        entities.retain(|(_, label)| {
            !self.has_labels() || self.labels.iter().any(|kept| kept.eq_ignore_ascii_case(label))
        });
        if entities == old {
            return;
        }
        let is_listed = is_listed || batch.has_entity_tags(sentence);
        let entities: Vec<_> = entities.into_iter().map(|(words, label)| (words, label.to_owned())).collect();
        let stored = |(words, label): (_, String)| EntitySpan { words, label: batch.store(&label) };
        let spans: Vec<_> = entities.into_iter().map(stored).collect();
        batch.set_entities(index, spans);
        if is_listed {
            batch.write_entity_tags(&[index]);
        }
    }
}

/// The `stronger` entities, and those of the others that overlap none of them. All are in order.
fn overlaid<'a>(
    mut entities: Vec<(Range<usize>, &'a str)>,
    stronger: Vec<(Range<usize>, &'a str)>,
) -> Vec<(Range<usize>, &'a str)> {
    entities.retain(|(words, _)| {
        let next = stronger.partition_point(|(other, _)| other.end <= words.start);
        stronger.get(next).is_none_or(|(other, _)| other.start >= words.end)
    });
    entities.extend(stronger);
    entities.sort_by_key(|(words, _)| words.start);
    entities
}
