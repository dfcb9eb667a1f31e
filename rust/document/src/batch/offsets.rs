//! Offsets in CoNLL-U, as `TokenRange=start:end` in MISC.

use std::fmt::Write;

use super::{Batch, Column, NO_OFFSETS};

const TOKEN_RANGE: &str = "TokenRange=";

fn token_range(misc: &str) -> Option<[u32; 2]> {
    let range = misc.split('|').find_map(|entry| entry.strip_prefix(TOKEN_RANGE))?;
    let (start, end) = range.split_once(':')?;
    Some([start.parse().ok()?, end.parse().ok()?])
}

impl Batch {
    /// Marks the words so far that have no offsets, so that words with offsets can follow.
    pub fn pad_offsets(&mut self) {
        self.offsets.resize(self.words(), NO_OFFSETS);
    }

    /// Whether a word's MISC holds its offsets.
    pub fn has_token_range(&self, word: usize) -> bool {
        token_range(self.get(Column::Misc, word)).is_some()
    }

    /// Copies each word's offsets, plus `base`, to its MISC.
    pub fn write_token_ranges(&mut self, base: u64) {
        let mut misc = String::new();
        for word in 0..self.words() {
            let Some([start, end]) = self.offsets(word).filter(|_| !self.has_token_range(word)) else {
                continue;
            };
            misc.clear();
            misc.push_str(self.get(Column::Misc, word));
            if !misc.is_empty() {
                misc.push('|');
            }
            write!(misc, "{TOKEN_RANGE}{}:{}", base + u64::from(start), base + u64::from(end))
                .expect("a string");
            self.set(Column::Misc, word, &misc);
        }
    }

    /// Takes offsets from MISC. Words without any get those of their multiword token, where UDPipe puts them.
    pub fn read_token_ranges(&mut self) {
        if memchr::memmem::find(self.text.as_bytes(), TOKEN_RANGE.as_bytes()).is_none() {
            return;
        }
        let mut offsets = vec![NO_OFFSETS; self.words()];
        for sentence in &self.sentences {
            let words = &mut offsets[sentence.words.clone()];
            for (before, line) in self.extra_lines(sentence) {
                let id = line.split('\t').next().and_then(|id| id.split_once('-'));
                if let Some(last) = id.and_then(|(_, last)| last.parse().ok())
                    && let Some(range) = line.rsplit('\t').next().and_then(token_range)
                    && let Some(covered) = words.get_mut(before..last)
                {
                    covered.fill(range);
                }
            }
            for (slot, word) in words.iter_mut().zip(sentence.words.clone()) {
                *slot = token_range(self.get(Column::Misc, word)).unwrap_or(*slot);
            }
        }
        self.offsets = offsets;
    }
}
