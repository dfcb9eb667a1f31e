//! Parsed words as flat buffers, laid out as Arrow has them.

use std::io::Write;
use std::ops::Range;

use super::Records;
use crate::document::{Batch, Column};

const STRINGS: [(&str, Column); 6] = [
    ("form", Column::Form),
    ("lemma", Column::Lemma),
    ("upos", Column::Upos),
    ("xpos", Column::Xpos),
    ("feats", Column::Feats),
    ("deprel", Column::Deprel),
];

/// A column of strings. An empty one stands for null.
#[derive(Debug)]
pub struct Strings {
    /// Where each starts in `bytes`, and where the last ends.
    pub offsets: Vec<i32>,
    /// UTF-8.
    pub bytes: Vec<u8>,
}

impl Default for Strings {
    fn default() -> Self {
        Self { offsets: vec![0], bytes: Vec::new() }
    }
}

impl Strings {
    fn push(&mut self, string: &str) {
        self.bytes.extend(string.as_bytes());
        self.offsets.push(self.bytes.len() as i32);
    }
}

/// Rows of words. Among the integers, -1 stands for null.
#[derive(Debug, Default)]
pub struct WordColumns {
    /// Per row, where its words end.
    pub row_ends: Vec<i32>,
    /// Per row, whether it has no result.
    pub row_nulls: Vec<bool>,
    /// Per row, why it has no result, or else the text of a sentence that is a row of its own.
    pub row_notes: Strings,
    /// Per word: sentence, id, head, start and end.
    pub integers: [Vec<i32>; 5],
    /// Per word: form, lemma, UPOS, XPOS, FEATS and DEPREL.
    pub strings: [Strings; 6],
    /// Per word, if they were asked for.
    pub head_probs: Vec<f32>,
    /// Per word, in place of all the above, the members of a JSON object without its braces.
    pub json: Strings,
}

impl WordColumns {
    /// A row per record, with offsets into the record. `json_id` asks for JSON, with that key for the id.
    pub fn of_records(Records { batch, results }: Records, json_id: Option<&str>) -> Self {
        let mut columns = Self::sized_for(&batch, json_id);
        for result in results {
            let cause = result.as_ref().err().map(ToString::to_string).unwrap_or_default();
            columns.push_row(&batch, result.ok().flatten(), 0, &cause, json_id);
        }
        columns
    }

    /// A row per sentence, with offsets into its own text. A skipped sentence is a null row.
    pub fn of_sentences(batch: &Batch, json_id: Option<&str>) -> Self {
        let mut columns = Self::sized_for(batch, json_id);
        for (index, sentence) in batch.sentences().iter().enumerate() {
            if sentence.skipped {
                let lines: Vec<_> = batch.extra_lines(sentence).map(|(_, line)| line).collect();
                columns.push_row(batch, None, 0, &lines.join("\n"), json_id);
            } else if !sentence.words.is_empty() {
                let origin = batch.offsets(sentence.words.start).map_or(0, |[start, _]| start);
                columns.push_row(
                    batch,
                    Some(index..index + 1),
                    origin,
                    batch.text_of(sentence).unwrap_or(""),
                    json_id,
                );
            }
        }
        columns
    }

    /// Callers keep these buffers, so growing them by doubling would leave much of their memory unused.
    fn sized_for(batch: &Batch, json_id: Option<&str>) -> Self {
        let (mut columns, words) = (Self::default(), batch.words());
        if json_id.is_none() {
            columns.integers.iter_mut().for_each(|column| column.reserve_exact(words));
            for (strings, (_, column)) in columns.strings.iter_mut().zip(STRINGS) {
                strings.offsets.reserve_exact(words);
                strings.bytes.reserve_exact((0..words).map(|word| batch.get(column, word).len()).sum());
            }
        }
        columns
    }

    fn push_row(
        &mut self,
        batch: &Batch,
        sentences: Option<Range<usize>>,
        origin: u32,
        note: &str,
        json_id: Option<&str>,
    ) {
        self.row_nulls.push(sentences.is_none());
        self.row_notes.push(note);
        let mut end = self.row_ends.last().copied().unwrap_or(0);
        for (sentence, number) in batch.sentences()[sentences.unwrap_or_default()].iter().zip(0..) {
            for (word, id) in sentence.words.clone().zip(1..) {
                let [from, to] = batch
                    .offsets(word)
                    .map_or([-1; 2], |offsets| offsets.map(|offset| (offset - origin) as i32));
                let integers = [number, id, batch.head(word).map_or(-1, |head| head as i32), from, to];
                if let Some(id_key) = json_id {
                    self.push_json(batch, word, integers, id_key).expect("writing to memory");
                } else {
                    self.integers.iter_mut().zip(integers).for_each(|(column, value)| column.push(value));
                    self.strings
                        .iter_mut()
                        .zip(STRINGS)
                        .for_each(|(strings, (_, column))| strings.push(batch.get(column, word)));
                    self.head_probs.extend(batch.head_prob(word));
                }
                end += 1;
            }
        }
        self.row_ends.push(end);
    }

    fn push_json(
        &mut self,
        batch: &Batch,
        word: usize,
        integers: [i32; 5],
        id_key: &str,
    ) -> std::io::Result<()> {
        fn member(json: &mut Vec<u8>, key: &str, value: impl serde::Serialize) -> std::io::Result<()> {
            ["\"", key, "\":"].iter().for_each(|piece| json.extend(piece.as_bytes()));
            serde_json::to_writer(&mut *json, &value)?;
            json.write_all(b",")
        }
        let json = &mut self.json.bytes;
        let [sentence, id, head, start, end] = integers.map(|value| Some(value).filter(|&value| value >= 0));
        member(json, "sentence", sentence)?;
        member(json, id_key, id)?;
        for (key, column) in STRINGS {
            if column == Column::Deprel {
                member(json, "head", head)?;
            }
            member(json, key, Some(batch.get(column, word)).filter(|cell| !cell.is_empty()))?;
        }
        member(json, "start", start)?;
        member(json, "end", end)?;
        batch.head_prob(word).map_or(Ok(()), |probability| member(json, "head_prob", probability))?;
        json.pop();
        self.json.push("");
        Ok(())
    }
}
