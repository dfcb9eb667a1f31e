//! Multiword tokens, which CoNLL-U writes as range lines.

use std::ops::RangeInclusive;

use super::{Batch, Sentence};

/// A token of several words, such as "du".
pub struct MultiwordToken<'a> {
    /// Its words' ids, from 1.
    pub ids: RangeInclusive<usize>,
    pub form: &'a str,
    pub misc: &'a str,
}

impl Batch {
    pub fn multiword_tokens<'a>(
        &'a self,
        sentence: &Sentence,
    ) -> impl Iterator<Item = MultiwordToken<'a>> + use<'a> {
        self.extra_lines[sentence.extra_lines.clone()].iter().filter_map(|(_, line)| {
            let line = Some(&self.text[line.range()]).filter(|line| !line.starts_with('#'))?;
            let mut cells = line.split('\t');
            let (first, last) = cells.next()?.split_once('-')?;
            let ids = first.parse().ok()?..=last.parse().ok()?;
            let token = MultiwordToken { ids, form: cells.next()?, misc: cells.next_back()? };
            Some(token).filter(|token| !token.ids.is_empty())
        })
    }
}
