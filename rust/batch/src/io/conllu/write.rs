//! Writes CoNLL-U.

use std::hint::select_unpredictable;
use std::io::Write;
use std::ops::Range;

use deprs_document::error::quoted;
use deprs_document::{Batch, Check, Column, Error, Language, Result, Sentence, language_comment};

use crate::io::Compression;
use crate::io::page::{Encoded, Encoder, Notes, Origin, Page, RowPlan};
use crate::io::payload::Payload;
use crate::io::rendered::{Gap, Numbering, Rendered};
use crate::io::writer::{Frame, Target, TextWriter, Writer};

const NEW_DOCUMENT: &str = "# newdoc";
/// A word's line, with its share of the comments.
const USUAL_LINE_BYTES: usize = 80;

/// Writes every sentence or, if the view selects, those for which it has rows.
pub(in crate::io) struct ConlluEncoder;

impl Encoder for ConlluEncoder {
    fn encode(&self, plan: &RowPlan, page: &mut Page, notes: &mut Notes, check: Check) -> Result<Encoded> {
        if matches!(page.origin, Origin::Treebank) && !plan.selects {
            // Skipped sentences and stray comments are in no row's range.
            return Ok(Encoded {
                payload: Payload::Text(Rendered::conllu(&page.batch)),
                written: page.rows.len(),
            });
        }
        let (mut conllu, mut written) = (Rendered::default(), 0);
        conllu.bytes.reserve(if plan.selects { 0 } else { USUAL_LINE_BYTES * page.words() });
        let starts_file = matches!(page.origin, Origin::Text { starts_file: true, .. });
        let mut opens = page.file.filter(|_| starts_file).map(DocumentId::File);
        for (index, row) in page.rows.iter().enumerate() {
            if matches!(page.origin, Origin::Table) {
                opens = Some(DocumentId::Row(index));
            }
            let start = conllu.bytes.len();
            let mut push = |conllu: &mut Rendered, batch: &Batch, sentence: &Sentence| {
                conllu.push_sentence(batch, sentence, opens.take());
                conllu.pack_if_large(start);
                written += 1;
            };
            if plan.selects {
                page.each_located(row, notes, check, |located, notes| {
                    if plan.finds_any(located, index, notes, check)? {
                        push(&mut conllu, located.batch, located.sentence);
                    } else {
                        conllu.number_sentence(located.batch, located.sentence);
                    }
                    Ok(())
                })?;
            } else {
                page.each_batch(row, notes, check, &mut |batch, sentences, _| {
                    let with_words = sentences.iter().filter(|sentence| !sentence.words.is_empty());
                    with_words.for_each(|sentence| push(&mut conllu, batch, sentence));
                    Ok(())
                })?;
            }
        }
        Ok(Encoded { payload: Payload::Text(conllu), written })
    }

    fn writer(&self, target: Box<dyn Target>, compression: Option<Compression>) -> Result<Box<dyn Writer>> {
        TextWriter::boxed(target, compression, Frame::default())
    }
}

/// Writes `batch` to an output in which so many sentences were `numbered`, and returns how many more are.
///
/// # Errors
/// If its CoNLL-U could not be read again.
pub fn write_conllu(batch: &Batch, numbered: u64, target: impl Write) -> Result<u64> {
    check_writable(batch)?;
    let conllu = Rendered::conllu(batch);
    conllu.write(0, Numbering { sentences: numbered, rows: 0 }, target)?;
    Ok(conllu.numbered)
}

/// The name of the document that a sentence opens.
#[derive(Clone, Copy)]
enum DocumentId<'a> {
    File(&'a str),
    /// A table's row, by its index in the job.
    Row(usize),
}

/// Why no reader would take `form` back, if so. Tabs and line breaks never get into a batch.
pub(crate) fn unwritable(form: &str) -> Option<String> {
    form.contains('\0').then(|| format!("{} holds a NUL, which CoNLL-U cannot", quoted(form)))
}

/// Refuses a batch whose CoNLL-U could not be read again.
fn check_writable(batch: &Batch) -> Result<()> {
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
    fn conllu(batch: &Batch) -> Self {
        let mut conllu = Self::default();
        conllu.bytes.reserve(USUAL_LINE_BYTES * batch.words());
        for sentence in batch.sentences() {
            conllu.push_sentence(batch, sentence, None);
        }
        conllu
    }

    /// Gives the sentence its `sent_id` if it needs one, whether or not it is written.
    fn number_sentence(&mut self, batch: &Batch, sentence: &Sentence) -> Option<Gap> {
        if !sentence.from_text || sentence.words.is_empty() || has_comment(batch, sentence, "# sent_id") {
            return None;
        }
        self.numbered += 1;
        Some(Gap::SentenceNumber(self.numbered - 1))
    }

    fn push_sentence(&mut self, batch: &Batch, sentence: &Sentence, opens: Option<DocumentId>) {
        let number = self.number_sentence(batch, sentence);
        // A comment on the language stays only if it is right.
        let is_right = |line: &str| {
            language_comment(line).zip(sentence.language).is_none_or(|(given, own)| given == own)
        };
        let mut lines = batch.extra_lines(sentence).filter(|&(_, line)| is_right(line)).peekable();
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
        if let Some(language) = sentence
            .language
            .filter(|language| ![Language::ENGLISH, Language::UNDETERMINED].contains(language))
            && !(sentence.is_given || sentence.words.is_empty())
            && batch.extra_lines(sentence).all(|(_, line)| language_comment(line) != Some(language))
        {
            while let Some((_, line)) = lines.next_if(|&(place, line)| place == 0 && line.starts_with('#')) {
                self.push_line(line);
            }
            self.push("# lang = ");
            self.push_line(language.code());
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

    /// The numbers are the bytes that most cells of each column fit in.
    #[inline]
    fn push_word(&mut self, batch: &Batch, word: usize, id: usize) {
        let (text, cell) = (&*batch.text, |column: Column| batch.columns[column as usize][word].range());
        self.push_number(id);
        self.push_cell::<32>(text, cell(Column::Form));
        self.push_cell::<32>(text, cell(Column::Lemma));
        self.push_cell::<16>(text, cell(Column::Upos));
        self.push_cell::<16>(text, cell(Column::Xpos));
        self.push_cell::<96>(text, cell(Column::Feats));
        match batch.head(word) {
            Some(head) if batch.lacks(Column::Head, word) => {
                self.bytes.push(b'\t');
                self.push_number(head as usize);
            }
            _ => self.push_cell::<16>(text, cell(Column::Head)),
        }
        self.push_cell::<16>(text, cell(Column::Deprel));
        self.push_cell::<16>(text, cell(Column::Deps));
        self.push_cell::<32>(text, cell(Column::Misc));
        self.bytes.push(b'\n');
    }

    /// Pushes a tab and the cell, or `_` for an empty one. A copy of `WIDTH` bytes that is then cut is quicker than
    /// one of a length that the CPU cannot foresee.
    #[inline(always)]
    fn push_cell<const WIDTH: usize>(&mut self, text: &str, cell: Range<usize>) {
        match text.as_bytes()[cell.start..].first_chunk::<WIDTH>() {
            Some(padded) if cell.len() <= WIDTH => {
                let start = self.bytes.len() + 1;
                self.bytes.push(b'\t');
                self.bytes.extend_from_slice(padded);
                self.bytes[start] = select_unpredictable(cell.is_empty(), b'_', padded[0]);
                self.bytes.truncate(start + cell.len().max(1));
            }
            _ => {
                self.push("\t");
                self.push(if cell.is_empty() { "_" } else { &text[cell] });
            }
        }
    }

    fn push_line(&mut self, line: &str) {
        self.push(line);
        self.bytes.push(b'\n');
    }
}
