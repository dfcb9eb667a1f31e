//! Writes CoNLL-U.

use super::rendered::{Gap, Rendered};
use crate::document::{Batch, Column, Sentence};
use crate::error::quoted;
use crate::{Error, Result};

const NEW_DOCUMENT: &str = "# newdoc";

/// The name of the document that a sentence opens.
#[derive(Clone, Copy)]
pub(crate) enum DocumentId<'a> {
    File(&'a str),
    /// A table's row, by its index in the job.
    Row(usize),
}

/// Why no reader would take `form` back, if so. Tabs and line breaks never get into a batch.
pub(crate) fn unwritable(form: &str) -> Option<String> {
    if form.contains('\0') {
        Some(format!("{} holds a NUL, which CoNLL-U cannot", quoted(form)))
    } else if form.trim_matches(' ').is_empty() {
        Some(format!("the token {} is blank, which CoNLL-U cannot hold", quoted(form)))
    } else {
        None
    }
}

/// Refuses a batch whose CoNLL-U could not be read again.
pub fn check_writable(batch: &Batch) -> Result<()> {
    let forms = (0..batch.words()).map(|word| batch.get(Column::Form, word));
    let cells = (0..batch.words()).flat_map(|word| Column::ALL.map(|column| batch.get(column, word)));
    let lines =
        batch.sentences().iter().flat_map(|sentence| batch.extra_lines(sentence).map(|(_, line)| line));
    let with_nul = cells.chain(lines).filter(|text| text.contains('\0'));
    forms.chain(with_nul).find_map(unwritable).map_or(Ok(()), |cause| Err(Error::input(cause)))
}

fn has_comment(batch: &Batch, sentence: &Sentence, start: &str) -> bool {
    batch.extra_lines(sentence).any(|(_, line)| line.starts_with(start))
}

impl Rendered {
    /// `batch` as CoNLL-U.
    pub fn conllu(batch: &Batch) -> Self {
        let mut conllu = Self::default();
        for sentence in batch.sentences() {
            conllu.push_sentence(batch, sentence, None);
        }
        conllu
    }

    /// Gives the sentence its `sent_id` if it needs one, whether or not it is written.
    pub(crate) fn number_sentence(&mut self, batch: &Batch, sentence: &Sentence) -> Option<Gap> {
        if !sentence.from_text || sentence.words.is_empty() || has_comment(batch, sentence, "# sent_id") {
            return None;
        }
        self.numbered += 1;
        Some(Gap::SentenceNumber(self.numbered - 1))
    }

    pub(crate) fn push_sentence(&mut self, batch: &Batch, sentence: &Sentence, opens: Option<DocumentId>) {
        let number = self.number_sentence(batch, sentence);
        let mut lines = batch.extra_lines(sentence).peekable();
        if let Some(id) = opens {
            lines.next_if(|&(_, line)| line == NEW_DOCUMENT);
            self.push_document_id(id);
        }
        if let Some(number) = number {
            while let Some((_, line)) =
                lines.next_if(|&(place, line)| place == 0 && line.starts_with("# new"))
            {
                self.push_line(line);
            }
            self.push("# sent_id = ");
            self.push_gap(number);
            self.push("\n");
            if !has_comment(batch, sentence, "# text") {
                let forms: Vec<_> =
                    sentence.words.clone().map(|word| batch.get(Column::Form, word)).collect();
                self.push("# text = ");
                self.push_line(&forms.join(" "));
            }
        }
        for (before, word) in sentence.words.clone().enumerate() {
            while let Some((_, line)) = lines.next_if(|&(place, _)| place <= before) {
                self.push_line(line);
            }
            self.push_word(batch, word, before + 1);
        }
        for (_, line) in lines {
            self.push_line(line);
        }
        // Comments without words join the next sentence.
        if !sentence.words.is_empty() || sentence.skipped {
            self.bytes.push(b'\n');
        }
    }

    fn push_document_id(&mut self, id: DocumentId) {
        self.push("# newdoc id = ");
        match id {
            DocumentId::File(name) => self.push(&name.replace(char::is_control, "\u{fffd}")),
            DocumentId::Row(index) => {
                self.push("row-");
                self.push_gap(Gap::RowNumber(index as u64));
            }
        }
        self.push("\n");
    }

    fn push_word(&mut self, batch: &Batch, word: usize, id: usize) {
        self.push_number(id);
        for column in Column::ALL {
            let cell = batch.columns[column as usize][word].range();
            self.bytes.push(b'\t');
            match batch.head(word) {
                _ if !cell.is_empty() => self.push_part(&batch.text, cell),
                Some(head) if column == Column::Head => self.push_number(head as usize),
                _ => self.bytes.push(b'_'),
            }
        }
        self.bytes.push(b'\n');
    }

    fn push_line(&mut self, line: &str) {
        self.push(line);
        self.bytes.push(b'\n');
    }
}
