//! A chunk's records become one batch of sentences with their languages, and rows that point into it.

use std::cell::OnceCell;

use deprs_document::error::quoted;
use deprs_document::{Batch, Check, Error, Language, MAX_RECORD_BYTES, Result, Sentence, too_large};
use deprs_model::identify::{Bar, Choice, heaviest};
use deprs_model::segment::{Place, Prose, TextOptions, push_given_tokens, push_unparsed};

use super::annotate::Annotator;
use super::long_cell::{LONG_CELL_BYTES, LongCell};
use super::router::{Router, Stretch, set_language, sure};
use super::stored;
use crate::io::conllu::unwritable;
use crate::io::{
    Content, Member, Notes, Origin, Page, Reading, Record, Records, Row, TextChunk, is_blank, lines_of,
};
use crate::options::BlankLines;
use crate::views::excerpt;

/// An item with so many spaces is more likely a text than a token.
const SPACES_IN_PROSE: usize = 4;

/// What the output asks of the rows.
#[derive(Clone, Copy)]
pub(super) struct Wants {
    pub is_conllu: bool,
    /// Whether the rows of an input that is no table have a `text` column.
    pub has_text: bool,
    /// Whether offsets count from the start of the file or line, and not of the sentence.
    pub offsets: bool,
    /// Whether every sentence is written, and not only those in which a view finds something.
    pub is_complete: bool,
    /// Whether a row's columns are repeated beside each of its words or answers.
    pub is_flat: bool,
    /// Whether the sentences are needed only row by row, and not as one batch.
    pub allows_lazy_rows: bool,
}

pub(super) struct PageBuilder<'a, 'b> {
    pub page: Page<'a>,
    pub annotator: Annotator<'a>,
    pub reading: &'a Reading,
    pub wants: Wants,
    pub notes: &'b mut Notes,
    pub check: Check<'b>,
}

impl<'a> PageBuilder<'a, '_> {
    /// Adds `records` after the sentences that the batch holds. A treebank's take the batch's place.
    pub fn push(&mut self, records: Records<'a>) -> Result<()> {
        self.page.batch.begin_document(None);
        match records {
            Records::Treebank { batch, faults, has_comments } => {
                self.page.batch = *batch;
                self.treebank(faults, has_comments);
            }
            Records::Paragraphs(chunk) => self.paragraphs(chunk)?,
            Records::Lines { chunk, has_tokens } => self.lines(chunk, has_tokens)?,
            Records::Table(table) => {
                self.page.columns = table.columns;
                table.rows.into_iter().try_for_each(|record| self.push_record(record))?;
            }
        }
        Ok(())
    }

    fn treebank(&mut self, faults: Vec<Error>, has_comments: bool) {
        self.page.origin = Origin::Treebank;
        let (mut faults, count) = (faults.into_iter(), self.page.batch.sentences.len());
        self.annotator.route(&mut self.page.batch, 0..count);
        for index in 0..count {
            let batch = &mut self.page.batch;
            batch.sentences[index].from_text |= !has_comments;
            let sentence = &batch.sentences[index];
            if !sentence.skipped {
                // Offsets from MISC stay as they were recorded.
                self.push_sentence_row(index, Some(0));
            } else if let Some(Error::Input { line, cause }) = faults.next() {
                let lines: Vec<_> = batch.extra_lines(sentence).map(|(_, line)| line).collect();
                let text = lines.join("\n");
                let members = self.text_member(Some(&text));
                self.page.rows.push(Row { members, line, error: Some(cause), ..Row::default() });
            }
        }
    }

    fn paragraphs(&mut self, chunk: &TextChunk) -> Result<()> {
        self.page.origin = Origin::Text { starts_file: chunk.first, offset: chunk.offset };
        let (router, prose) = (self.annotator.router, Prose::new(&chunk.text, &self.reading.text));
        // A text with markup is one chunk.
        let home =
            router.language_of_file(if prose.has_markup() { prose.text() } else { &chunk.document_start });
        let mut place = Place { offset: 0, new_document: chunk.first, new_paragraph: chunk.first };
        let (first, first_word) = (self.page.batch.sentences.len(), self.page.batch.words());
        self.push_stretches(&router.stretches_of_text(&prose, home, Bar::TEXT), &mut place)?;
        prose.restore_offsets(&mut self.page.batch, first_word);
        // A sentence's text has lost its markup, so offsets into it would be of no use.
        let origin = (self.wants.offsets || prose.has_markup()).then(|| (chunk.offset as u32).wrapping_neg());
        (first..self.page.batch.sentences.len()).for_each(|index| self.push_sentence_row(index, origin));
        Ok(())
    }

    fn push_stretches(&mut self, stretches: &[Stretch], place: &mut Place) -> Result<()> {
        stretches.iter().try_for_each(|stretch| {
            (self.check)()?;
            push_stretch(self.annotator.router, stretch, &self.reading.text, place, &mut self.page.batch)
        })
    }

    /// A file whose first lines are in one language is a document. In any other, each line stands alone.
    fn lines(&mut self, chunk: &TextChunk, has_tokens: bool) -> Result<()> {
        self.page.origin = Origin::Text { starts_file: chunk.first, offset: 0 };
        let mut place =
            Place { offset: 0, new_document: chunk.first, new_paragraph: chunk.first || chunk.after_blank };
        let origin = (self.wants.offsets || self.reading.text.markup.is_stated()).then_some(0);
        let (router, lines) =
            (self.annotator.router, || lines_of(&chunk.text).map(|line| line.trim_start_matches('\u{feff}')));
        let proses: Vec<_> =
            lines().filter(|line| !is_blank(line)).map(|line| Prose::new(line, &self.reading.text)).collect();
        let texts: Vec<_> = proses.iter().map(Prose::text).collect();
        let stretches = match router
            .language_of_lines(lines_of(&chunk.document_start).filter(|line| !is_blank(line)))
        {
            Some(home) => router.at_home(&texts, home, if has_tokens { Bar::TREEBANK } else { Bar::TEXT }),
            None => texts.iter().map(|text| router.alone(text, router.usual)).collect(),
        };
        let mut filled = proses.iter().zip(&stretches);
        for line in lines() {
            let index = self.page.batch.sentences.len();
            if is_blank(line) {
                place.new_paragraph = true;
            } else if let Some((prose, stretch)) = filled.next() {
                place.offset = 0;
                self.push_line(prose, stretch, has_tokens, &mut place)?;
            }
            match self.reading.options.blank_lines {
                _ if self.page.batch.sentences.len() > index => self.push_sentence_row(index, origin),
                Some(BlankLines::Drop) => {}
                _ if !self.wants.is_conllu => {
                    let members = self.text_member(Some(""));
                    self.page.rows.push(Row { members, sentences: Some(index..index), ..Row::default() });
                }
                _ if has_tokens || !self.wants.is_complete => {}
                _ => self.notes.warn(
                    "blank lines were dropped, since CoNLL-U has no empty sentence; JSONL and Parquet have a row for each line",
                ),
            }
        }
        Ok(())
    }

    fn push_line(
        &mut self,
        prose: &Prose,
        stretch: &Stretch,
        has_tokens: bool,
        place: &mut Place,
    ) -> Result<()> {
        let batch = &mut self.page.batch;
        let (first, first_word) = (batch.sentences.len(), batch.words());
        match if has_tokens { None } else { self.annotator.router.segmenter(stretch.choice.language)? } {
            Some(segmenter) => segmenter.push_line(prose.text(), &self.reading.text, place, batch),
            None => push_given_tokens(prose.text(), place, batch),
        }
        prose.restore_offsets(batch, first_word);
        (first..batch.sentences.len())
            .for_each(|index| set_language(batch, index, stretch.choice, &stretch.rivals));
        Ok(())
    }

    /// Without an `origin`, offsets count from the sentence's start.
    fn push_sentence_row(&mut self, index: usize, origin: Option<u32>) {
        let (batch, sentence) = (&self.page.batch, &self.page.batch.sentences[index]);
        if !sentence.words.is_empty() {
            let row = Row {
                members: self.text_member(batch.text_of(sentence).filter(|text| !text.is_empty())),
                sentences: Some(index..index + 1),
                origin: origin.or(batch.offsets(sentence.words.start).map(|[start, _]| start)).unwrap_or(0),
                language: choice_of(sentence),
                ..Row::default()
            };
            self.page.rows.push(row);
        }
    }

    /// The one column of an input that is no table.
    fn text_member(&self, text: Option<&str>) -> Vec<Member<'a>> {
        let text = text.map(|text| if self.wants.is_flat { excerpt(text) } else { text });
        self.wants.has_text.then(|| Member::of_text("text", text)).into_iter().collect()
    }

    fn push_record(&mut self, record: Record<'a>) -> Result<()> {
        let Record { content, line, members, spelled, language, stated_language } = record;
        let mut row = Row { members, spelled, line, language: language.map(sure), ..Row::default() };
        let first = self.page.batch.sentences.len();
        self.page.batch.begin_document(None);
        let pushed = content.map_err(Error::input).and_then(|content| {
            let stated = stated_language.as_deref().map(language_in_cell).transpose()?.flatten();
            self.push_content(&content, stated, language)?;
            Ok((content, stated))
        });
        match pushed {
            Ok((Content::Null, _)) => {}
            Ok((Content::Text(text), stated)) if self.is_lazy(&text) => {
                let (annotator, options, outline) = (self.annotator, &self.reading.text, OnceCell::new());
                row.lazy = Some(Box::new(LongCell { text, stated, annotator, options, outline }));
                row.sentences = Some(first..first);
            }
            Ok((_, stated)) => {
                let sentences = &self.page.batch.sentences[first..];
                row.language = Some(language_of_cell(self.annotator.router, sentences, stated));
                row.sentences = Some(first..self.page.batch.sentences.len());
            }
            Err(Error::Input { cause, .. }) => {
                self.page.batch.truncate(first);
                (row.error, row.language) = (Some(cause), None);
            }
            Err(error) => return Err(error),
        }
        self.page.rows.push(row);
        Ok(())
    }

    fn is_lazy(&self, text: &str) -> bool {
        self.wants.allows_lazy_rows && text.len() > LONG_CELL_BYTES && !stored::is_spelled_words(text)
    }

    /// The table may have `stated` the row's language, and an `earlier` run may have found it.
    fn push_content(
        &mut self,
        content: &Content,
        stated: Option<Language>,
        earlier: Option<Language>,
    ) -> Result<()> {
        if content.bytes() > MAX_RECORD_BYTES {
            return Err(Error::input(too_large("the text")));
        }
        let (router, first) = (self.annotator.router, self.page.batch.sentences.len());
        match content {
            Content::Null => return Ok(()),
            Content::Text(text) if stored::is_spelled_words(text) => {
                stored::push_sentences(&stored::read_spelled_words(text)?, None, &mut self.page.batch)?;
            }
            Content::Text(text) if self.wants.is_conllu && text.contains('\0') => {
                return Err(Error::input("the text holds a NUL, which CoNLL-U cannot"));
            }
            Content::Text(text) if self.is_lazy(text) => return Ok(()),
            Content::Text(text) => {
                let (prose, first_word) = (Prose::new(text, &self.reading.text), self.page.batch.words());
                self.page.batch.pad_offsets();
                self.push_stretches(&router.stretches_of_cell(&prose, stated), &mut { Place::START })?;
                prose.restore_offsets(&mut self.page.batch, first_word);
                return Ok(());
            }
            Content::Tokens(tokens) => self.push_tokens(tokens)?,
            Content::Words(words, text) => {
                stored::push_sentences(words, text.as_deref(), &mut self.page.batch)?
            }
        }
        let (end, batch) = (self.page.batch.sentences.len(), &mut self.page.batch);
        batch.sentences[first..].iter_mut().for_each(|own| own.language = own.language.or(earlier));
        self.annotator.route(batch, first..end);
        if let Some(language) = stated {
            (first..end).for_each(|index| set_language(batch, index, sure(language), &[]));
        }
        Ok(())
    }

    fn push_tokens(&mut self, tokens: &[std::borrow::Cow<str>]) -> Result<()> {
        let texts = tokens.iter().filter(|token| {
            token.matches(' ').count() >= SPACES_IN_PROSE && token.contains(char::is_alphabetic)
        });
        if texts.count() >= tokens.len().div_ceil(2).max(1) {
            return Err(Error::input(
                "a list is read as the tokens of one sentence, but these items look like whole texts; join them, or give each a row",
            ));
        }
        for token in tokens {
            self.page.batch.push_word([token, "", "", "", "", "", "", "", ""])?;
            if self.wants.is_conllu
                && let Some(cause) = unwritable(token)
            {
                return Err(Error::input(cause));
            }
        }
        self.page.batch.end_sentence().from_text = true;
        Ok(())
    }
}

/// Adds the sentences of a stretch to `batch`.
pub(super) fn push_stretch(
    router: Router,
    Stretch { text, choice, rivals }: &Stretch,
    options: &TextOptions,
    place: &mut Place,
    batch: &mut Batch,
) -> Result<()> {
    let first = batch.sentences.len();
    match router.segmenter(choice.language)? {
        Some(segmenter) => segmenter.push_passage(text, options, place, batch),
        None => push_unparsed(text, place, batch),
    }
    (first..batch.sentences.len()).for_each(|index| set_language(batch, index, *choice, rivals));
    Ok(())
}

/// The language of most of the words in a cell's `sentences`. The table may have `stated` it.
pub(super) fn language_of_cell(router: Router, sentences: &[Sentence], stated: Option<Language>) -> Choice {
    let lengths = sentences.iter().filter_map(|own| Some((own.language?, own.words.len())));
    let main = heaviest(lengths).and_then(|main| sentences.iter().find(|own| own.language == Some(main)));
    main.and_then(choice_of).or(stated.map(sure)).unwrap_or_else(|| router.alone("", router.usual).choice)
}

fn choice_of(sentence: &Sentence) -> Option<Choice> {
    sentence.language.map(|language| Choice { language, is_guess: sentence.is_guess })
}

/// The language that a cell of `--language-column` names. Many tables have a word for not knowing it.
fn language_in_cell(cell: &str) -> Result<Option<Language>> {
    const UNKNOWN: [&str; 10] = ["", "-", "?", "auto", "n/a", "nan", "none", "null", "und", "unknown"];
    if UNKNOWN.contains(&&*cell.trim().to_ascii_lowercase()) {
        return Ok(None);
    }
    let language = Language::of_tag(cell).ok().or_else(|| Language::named(cell));
    let cause = || format!("{} in the language column is no code or tag, such as de or pt-BR", quoted(cell));
    language.map(Some).ok_or_else(|| Error::input(cause()))
}
