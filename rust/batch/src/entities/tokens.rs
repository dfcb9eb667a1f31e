//! A sentence's tokens as they were typed.

use std::ops::Range;

use deprs_document::{Batch, Column, NO_SPACE, Sentence, entries};

/// A word, or several that do not spell their token, as "de" and "el" do not spell "del".
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// Its words' indices in the batch.
    pub words: Range<usize>,
    /// Whether the next token follows without a space.
    pub touches_next: bool,
}

pub(super) fn tokens_of<'a>(batch: &'a Batch, sentence: &Sentence) -> Vec<Token<'a>> {
    let has_no_space = |misc| entries(misc).any(|entry| entry == NO_SPACE);
    let token_of = |word: usize| Token {
        text: batch.get(Column::Form, word),
        words: word..word + 1,
        touches_next: has_no_space(batch.get(Column::Misc, word))
            || batch
                .offsets(word)
                .zip(batch.offsets(word + 1))
                .is_some_and(|([_, end], [start, _])| end == start),
    };
    let mut tokens: Vec<_> = sentence.words.clone().map(token_of).collect();
    for multiword in batch.multiword_tokens(sentence) {
        let Some([first, .., last]) = tokens.get(multiword.ids.start() - 1..*multiword.ids.end()) else {
            continue;
        };
        let (words, touches_next) =
            (first.words.start..last.words.end, last.touches_next || has_no_space(multiword.misc));
        let parts = &mut tokens[multiword.ids.start() - 1..*multiword.ids.end()];
        if parts.iter().map(|part| part.text).collect::<String>() == multiword.form {
            parts.iter_mut().for_each(|part| part.touches_next = part.words.end < words.end || touches_next);
        } else {
            parts.iter_mut().for_each(|part| part.text = "");
            parts[0] = Token { text: multiword.form, words, touches_next };
        }
    }
    tokens.retain(|token| !token.text.is_empty());
    tokens
}
