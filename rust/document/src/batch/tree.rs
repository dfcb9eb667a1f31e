//! The check that heads make a tree.

use std::ops::Range;

use super::{Batch, Column};
use crate::error::quoted;

impl Batch {
    /// Refuses heads that are not numbers, point outside the sentence of these `words` or form a cycle.
    ///
    /// # Errors
    /// The index in the sentence of the word at fault, and the cause.
    pub fn check_tree(&self, words: Range<usize>) -> Result<(), (usize, String)> {
        let count = words.len();
        let mut heads = Vec::with_capacity(count);
        for (index, word) in words.enumerate() {
            heads.push(match (self.head(word), self.get(Column::Head, word)) {
                (Some(head), _) if head as usize <= count => head as usize,
                (Some(head), _) => {
                    return Err((index, format!("HEAD {head} is outside this sentence of {count} words")));
                }
                (None, "") => 0,
                (None, cell) => return Err((index, format!("HEAD {} is not a word's number", quoted(cell)))),
            });
        }
        // Each walk towards the root marks its path, and stops at the path of an earlier walk.
        let mut walk_through = vec![0; count + 1];
        for start in 1..=count {
            let mut word = start;
            while word != 0 && walk_through[word] == 0 {
                walk_through[word] = start;
                word = heads[word - 1];
            }
            if word != 0 && walk_through[word] == start {
                return Err((word - 1, format!("the heads form a cycle through word {word}")));
            }
        }
        Ok(())
    }
}
