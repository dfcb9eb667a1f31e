//! Copying a sentence from one batch to another, as a view that is edited or parsed again must.

use std::ops::Range;

use super::{Batch, HEAD_PROB, NO_OFFSETS, Sentence};
use crate::Result;

impl Batch {
    /// Closes the open sentence, with the lines, offsets and languages of `like`, a sentence of `other`.
    pub fn end_sentence_like(&mut self, other: &Self, like: &Sentence) {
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
        (sentence.from_text, sentence.language, sentence.document_language) =
            (from_text, like.language, like.document_language);
        (sentence.is_guess, sentence.is_doubtful) = (like.is_guess, like.is_doubtful);
        self.read_last_language();
    }

    /// Gives a batch of one sentence the probabilities and unlisted entities of as many `words` of `other`.
    pub fn copy_predictions(&mut self, other: &Self, words: Range<usize>) {
        if words.len() == self.words() {
            self.head_probs = other.head_probs.get(words.clone()).unwrap_or_default().to_vec();
            let tags = other.unlisted_entities.get(words).unwrap_or_default();
            self.unlisted_entities = tags.iter().map(|tag| self.store(&other.text[tag.range()])).collect();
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
