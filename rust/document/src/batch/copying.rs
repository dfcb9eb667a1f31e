//! Copying a sentence from one batch to another, as a view that is edited or parsed again must.

use super::{Batch, EntitySpan, HEAD_PROB, NO_OFFSETS, Sentence};
use crate::Result;

impl Batch {
    /// Closes the open sentence, with the lines, offsets and languages of the sentence at `index` of `other`.
    pub fn end_sentence_like(&mut self, other: &Self, index: usize) {
        let (like, document) = (&other.sentences[index], other.document_of(index));
        let has_same_language = self.documents.last().is_some_and(|open| open.language == document.language);
        if index == document.sentences.start || !has_same_language {
            self.begin_document(document.language);
        }
        for (before, line) in other.extra_lines(like) {
            let span = self.store(line);
            self.extra_lines.push((before, span));
        }
        let first = self.words() - self.open_words();
        let offsets: Option<Vec<_>> = like.words.clone().map(|word| other.offsets(word)).collect();
        let offsets = offsets.filter(|offsets| !offsets.is_empty() && offsets.len() == self.open_words());
        // Offsets that were read from CoNLL-U are no reason to add comments to it.
        let from_text = offsets.is_some() && !self.has_token_range(first);
        if let Some(offsets) = offsets {
            self.offsets.resize(first, NO_OFFSETS);
            self.offsets.extend(offsets);
        }
        let sentence = self.end_sentence();
        (sentence.from_text, sentence.language) = (from_text, like.language);
        (sentence.is_guess, sentence.is_doubtful) = (like.is_guess, like.is_doubtful);
        self.read_last_language();
    }

    /// Gives a batch of one sentence what `like`, a sentence of `other` with as many words, has beside its
    /// cells: its probabilities, and its entities unless MISC spells those.
    pub fn copy_predictions(&mut self, other: &Self, like: &Sentence) {
        if like.words.len() != self.words() {
            return;
        }
        self.head_probs = other.head_probs.get(like.words.clone()).unwrap_or_default().to_vec();
        if like.entities.is_some() && self.sentences[0].entities.is_none() && !other.has_entity_tags(like) {
            let first = like.words.start;
            let copies = other.entities(like).map(|entity| EntitySpan {
                words: entity.words.start - first..entity.words.end - first,
                label: self.store(entity.label),
            });
            let copies: Vec<_> = copies.collect();
            self.set_entities(0, copies);
        }
    }

    /// Replaces the comments, range lines and empty nodes of the last sentence.
    pub fn replace_last_lines(&mut self, lines: &[(usize, String)]) -> Result<()> {
        let start = self.extra_lines.len();
        lines.iter().try_for_each(|(before, line)| self.push_line(*before, line))?;
        if let Some(last) = self.sentences.last_mut() {
            last.extra_lines = start..self.extra_lines.len();
        }
        self.read_last_language();
        Ok(())
    }

    /// Forgets the probability of a word's head.
    pub fn drop_head_prob(&mut self, word: usize) {
        self.replace_in_misc(word, HEAD_PROB, "", &mut String::new());
        if let Some(probability) = self.head_probs.get_mut(word) {
            *probability = f32::NAN;
        }
    }
}
