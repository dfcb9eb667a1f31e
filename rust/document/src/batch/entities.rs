//! Named entities, as IOB2 tags: under `NER` in MISC, or else beside the columns.

use std::ops::Range;

use super::{Batch, Column, Span, entries};

pub const NER: &str = "NER=";

/// A named entity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity<'a> {
    /// Its words' indices in the batch.
    pub words: Range<usize>,
    /// Such as `PER`.
    pub label: &'a str,
}

impl Batch {
    /// A word's IOB2 tag, such as `B-PER` or `O`, if it has one.
    #[inline]
    pub fn entity_tag(&self, word: usize) -> Option<&str> {
        let misc = self.get(Column::Misc, word);
        let listed =
            (misc.len() > NER.len()).then(|| entries(misc).find_map(|entry| entry.strip_prefix(NER)));
        let unlisted =
            || Some(&self.text[self.unlisted_entities.get(word)?.range()]).filter(|tag| !tag.is_empty());
        listed.flatten().or_else(unlisted)
    }

    /// Replaces a word's tag: in MISC if its tag is there or it `is_listed`, and otherwise beside the columns.
    pub fn set_entity_tag(&mut self, word: usize, tag: &str, is_listed: bool) {
        if is_listed || entries(self.get(Column::Misc, word)).any(|entry| entry.starts_with(NER)) {
            self.replace_in_misc(word, NER, &format!("{NER}{tag}"), &mut String::new());
        } else {
            self.unlisted_entities.resize(self.words(), Span::default());
            self.unlisted_entities[word] = self.store(tag);
        }
    }

    /// The entities among the `words` of one sentence. An `I` that continues nothing starts an entity.
    pub fn entities(&self, words: Range<usize>) -> Vec<Entity<'_>> {
        let mut entities: Vec<Entity> = Vec::new();
        for word in words {
            let Some((position, label)) = self.entity_tag(word).and_then(|tag| tag.split_once('-')) else {
                continue;
            };
            match entities.last_mut() {
                Some(last) if position == "I" && last.words.end == word && last.label == label => {
                    last.words.end += 1
                }
                _ => entities.push(Entity { words: word..word + 1, label }),
            }
        }
        entities
    }
}
