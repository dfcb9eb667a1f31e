//! Writes CoNLL-U.

use std::io::Write;

use crate::Result;
use crate::document::{Batch, Column, Sentence};

/// A batch as CoNLL-U, but for its running sentence numbers. Any thread can make one.
pub struct Conllu {
    bytes: Vec<u8>,
    /// Where `sent_id` lines belong.
    unnumbered: Vec<usize>,
}

impl Conllu {
    /// Formats `batch`.
    pub fn new(batch: &Batch) -> Self {
        let mut conllu =
            Self { bytes: Vec::with_capacity(batch.text.len() + 64 * batch.words()), unnumbered: Vec::new() };
        batch.sentences().iter().for_each(|sentence| conllu.push_sentence(batch, sentence));
        conllu
    }

    fn push_sentence(&mut self, batch: &Batch, sentence: &Sentence) {
        let lines = || batch.extra_lines(sentence);
        let mut needs_id = sentence.from_text && !lines().any(|(_, line)| line.starts_with("# sent_id"));
        let mut pending = lines().peekable();
        for (before, word) in sentence.words.clone().enumerate() {
            while let Some((_, line)) = pending.next_if(|&(place, _)| place <= before) {
                if !line.starts_with("# new") && std::mem::take(&mut needs_id) {
                    self.unnumbered.push(self.bytes.len());
                }
                self.push_line(line);
            }
            self.bytes.extend(itoa::Buffer::new().format(before + 1).as_bytes());
            for column in Column::ALL {
                match batch.get(column, word) {
                    "" => match batch.head(word) {
                        Some(head) if column == Column::Head => {
                            self.bytes.push(b'\t');
                            self.bytes.extend(itoa::Buffer::new().format(head).as_bytes());
                        }
                        _ => self.bytes.extend(b"\t_"),
                    },
                    cell => {
                        self.bytes.push(b'\t');
                        self.bytes.extend(cell.as_bytes());
                    }
                }
            }
            self.bytes.push(b'\n');
        }
        pending.for_each(|(_, line)| self.push_line(line));
        // Comments without words join the next sentence.
        if !sentence.words.is_empty() || sentence.skipped {
            self.bytes.push(b'\n');
        }
    }

    fn push_line(&mut self, line: &str) {
        self.bytes.extend(line.as_bytes());
        self.bytes.push(b'\n');
    }
}

/// Writes batches in order, numbering the sentences that were cut from raw text.
#[derive(Default)]
pub struct ConlluWriter {
    numbered: u64,
}

impl ConlluWriter {
    /// Writes `conllu` to `target` in one call.
    pub fn write(&mut self, conllu: &Conllu, target: &mut impl Write) -> Result<()> {
        if conllu.unnumbered.is_empty() {
            return Ok(target.write_all(&conllu.bytes)?);
        }
        let mut bytes = Vec::with_capacity(conllu.bytes.len() + 24 * conllu.unnumbered.len());
        let mut copied = 0;
        for &at in &conllu.unnumbered {
            self.numbered += 1;
            bytes.extend(&conllu.bytes[copied..at]);
            writeln!(bytes, "# sent_id = {}", self.numbered)?;
            copied = at;
        }
        bytes.extend(&conllu.bytes[copied..]);
        Ok(target.write_all(&bytes)?)
    }
}
