//! Named entities, as typed spans of words. CoNLL-U spells them as IOB2 tags under `NER` in MISC.

use std::ops::Range;

use super::{Batch, Column, NO_SPACE, Sentence, Span, entries};

pub const NER: &str = "NER=";
/// The MISC of most words that are in no entity. It starts with that of those that touch the next word.
const OUTSIDE_WITHOUT_SPACE: &str = "SpaceAfter=No|NER=O";
const OUTSIDE: &str = "NER=O";

/// A named entity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity<'a> {
    /// Its words' indices in the batch.
    pub words: Range<usize>,
    /// Such as `PER`.
    pub label: &'a str,
}

/// An entity as a batch holds it.
#[derive(Clone, Debug)]
pub struct EntitySpan {
    pub words: Range<usize>,
    pub label: Span,
}

impl Batch {
    /// A sentence's entities, in order.
    #[inline]
    pub fn entities<'a>(
        &'a self,
        sentence: &Sentence,
    ) -> impl ExactSizeIterator<Item = Entity<'a>> + use<'a> {
        let spans = &self.entity_spans[sentence.entities.clone().unwrap_or_default()];
        spans.iter().map(|span| Entity { words: span.words.clone(), label: &self.text[span.label.range()] })
    }

    /// Replaces the entities of the sentence at `index`. They must be in order, and must not overlap.
    pub fn set_entities(&mut self, index: usize, entities: impl IntoIterator<Item = EntitySpan>) {
        let first = self.entity_spans.len();
        self.entity_spans.extend(entities);
        self.sentences[index].entities = Some(first..self.entity_spans.len());
    }

    /// The IOB2 tag in a word's MISC, such as `B-PER` or `O`.
    #[inline]
    pub fn entity_tag(&self, word: usize) -> Option<&str> {
        if self.columns[Column::Misc as usize][word].range().len() <= NER.len() {
            return None;
        }
        let misc = Some(self.get(Column::Misc, word)).filter(|&misc| misc != NO_SPACE)?;
        entries(misc).find_map(|entry| entry.strip_prefix(NER))
    }

    /// Whether any word of a sentence has an entity tag in MISC.
    pub fn has_entity_tags(&self, sentence: &Sentence) -> bool {
        // The lengths alone mostly tell, and need no branch for each word.
        let lengths =
            self.columns[Column::Misc as usize][sentence.words.clone()].iter().map(|own| own.range().len());
        lengths.fold(false, |is_any_long, length| is_any_long | (length > NER.len()))
            && sentence.words.clone().any(|word| self.entity_tag(word).is_some())
    }

    /// Takes the entities of the sentence at `index` from its tags, if it has any. An `I` that continues
    /// nothing starts an entity.
    pub(super) fn read_entity_tags(&mut self, index: usize) {
        if !self.has_entity_tags(&self.sentences[index]) {
            return;
        }
        let mut entities: Vec<EntitySpan> = Vec::new();
        for word in self.sentences[index].words.clone() {
            let Some((position, label)) = self.entity_tag(word).and_then(|tag| tag.split_once('-')) else {
                continue;
            };
            let is_open =
                |last: &EntitySpan| last.words.end == word && &self.text[last.label.range()] == label;
            match entities.last_mut() {
                Some(last) if position == "I" && is_open(last) => last.words.end += 1,
                _ => entities
                    .push(EntitySpan { words: word..word + 1, label: Span::within(&self.text, label) }),
            }
        }
        self.set_entities(index, entities);
    }

    /// Gives each word of the sentences at `indices` its tag in MISC.
    pub fn write_entity_tags(&mut self, indices: &[usize]) {
        let outside_without_space = self.store(OUTSIDE_WITHOUT_SPACE);
        let end = outside_without_space.range().end;
        let outside = Span::new(end - OUTSIDE.len()..end);
        let (mut entry, mut scratch) = (String::new(), String::new());
        for &index in indices {
            let sentence = &self.sentences[index];
            let mut open = sentence.entities.clone().unwrap_or_default();
            for word in sentence.words.clone() {
                let entity = self.entity_spans[open.clone()].first().filter(|own| own.words.contains(&word));
                entry.clear();
                match (entity, self.get(Column::Misc, word)) {
                    (None, "") => self.columns[Column::Misc as usize][word] = outside,
                    (None, NO_SPACE) => self.columns[Column::Misc as usize][word] = outside_without_space,
                    (None, _) => entry.push_str(OUTSIDE),
                    (Some(EntitySpan { words, label }), _) => {
                        let position = if word == words.start { "B-" } else { "I-" };
                        entry.extend([NER, position, &self.text[label.range()]]);
                        open.start += usize::from(word + 1 == words.end);
                    }
                }
                if !entry.is_empty() && self.entity_tag(word) != Some(&entry[NER.len()..]) {
                    self.replace_in_misc(word, NER, &entry, &mut scratch);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batch_of(miscs: &[&str]) -> Batch {
        let mut batch = Batch::default();
        miscs.iter().for_each(|misc| batch.push_word(["a", "", "", "", "", "", "", "", misc]).unwrap());
        batch.end_sentence();
        batch
    }

    fn spans_of(batch: &Batch) -> Vec<(Range<usize>, &str)> {
        batch.entities(&batch.sentences[0]).map(|entity| (entity.words, entity.label)).collect()
    }

    #[test]
    fn tags_become_spans() {
        let batch = batch_of(&["NER=B-PER", "A=b|NER=I-PER", "NER=B-PER", "NER=I-ORG", "", "NER=I-ORG"]);
        assert_eq!(spans_of(&batch), [(0..2, "PER"), (2..3, "PER"), (3..4, "ORG"), (5..6, "ORG")]);
    }

    #[test]
    fn a_sentence_without_tags_differs_from_one_without_entities() {
        assert_eq!(batch_of(&["", NO_SPACE]).sentences[0].entities, None);
        assert_eq!(batch_of(&["NER=O"]).sentences[0].entities, Some(0..0));
    }

    #[test]
    fn spans_become_tags_beside_the_other_entries() {
        let mut batch = batch_of(&["", NO_SPACE, "NER=B-LOC|A=b", "", NO_SPACE, "NER=O|A=b"]);
        let label = batch.store("ORG");
        batch.set_entities(0, [2..4, 4..5].map(|words| EntitySpan { words, label }));
        batch.write_entity_tags(&[0]);
        let miscs: Vec<_> = (0..6).map(|word| batch.get(Column::Misc, word)).collect();
        assert_eq!(
            miscs.join(" "),
            "NER=O SpaceAfter=No|NER=O A=b|NER=B-ORG NER=I-ORG SpaceAfter=No|NER=B-ORG NER=O|A=b"
        );
    }
}
