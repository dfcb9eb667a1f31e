//! A chunk's records become one batch of sentences with their languages, and rows that point into it.

use std::ops::Range;

use deprs_document::{Batch, Check, Error, Language, MAX_RECORD_BYTES, Result, too_large};
use deprs_model::segment::{Place, Prose, push_given_tokens, push_unparsed};

use super::annotate::Annotator;
use super::stored;
use crate::io::conllu::unwritable;
use crate::io::{
    Content, Member, Notes, Origin, Page, Reading, Record, Records, Row, TextChunk, is_blank, lines_of,
};
use crate::options::BlankLines;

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
}

pub(super) struct PageBuilder<'a, 'b> {
    pub page: Page<'a>,
    pub annotator: Annotator<'b>,
    pub reading: &'b Reading,
    pub wants: Wants,
    pub notes: &'b mut Notes,
    pub check: Check<'b>,
}

impl<'a> PageBuilder<'a, '_> {
    pub fn push(&mut self, records: Records<'a>) -> Result<()> {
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
        let mut faults = faults.into_iter();
        for index in 0..self.page.batch.sentences.len() {
            let batch = &mut self.page.batch;
            batch.sentences[index].from_text = !has_comments;
            let sentence = &batch.sentences[index];
            if !sentence.skipped {
                self.annotator.route(batch, index);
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
        let usual = router
            .language_of(if prose.has_markup() { prose.text() } else { &chunk.document_start }, router.usual);
        let mut place = Place { offset: 0, new_document: chunk.first, new_paragraph: chunk.first };
        for passage in prose.passages() {
            self.push_passages([passage], router.language_of(passage, usual), &mut place)?;
        }
        prose.restore_offsets(&mut self.page.batch, 0);
        // A sentence's text has lost its markup, so offsets into it would be of no use.
        let origin = (self.wants.offsets || prose.has_markup()).then(|| (chunk.offset as u32).wrapping_neg());
        (0..self.page.batch.sentences.len()).for_each(|index| self.push_sentence_row(index, origin));
        Ok(())
    }

    fn push_passages<'t>(
        &mut self,
        passages: impl IntoIterator<Item = &'t str>,
        language: Language,
        place: &mut Place,
    ) -> Result<()> {
        let (batch, segmenter) = (&mut self.page.batch, self.annotator.router.segmenter(language)?);
        let first = batch.sentences.len();
        for passage in passages {
            (self.check)()?;
            match segmenter {
                Some(segmenter) => segmenter.push_passage(passage, &self.reading.text, place, batch),
                None => push_unparsed(passage, place, batch),
            }
        }
        batch.sentences[first..].iter_mut().for_each(|sentence| sentence.language = Some(language));
        Ok(())
    }

    /// Each line is a row of its own, so its neighbours have no say in its language.
    fn lines(&mut self, chunk: &TextChunk, has_tokens: bool) -> Result<()> {
        self.page.origin = Origin::Text { starts_file: chunk.first, offset: 0 };
        let mut place =
            Place { offset: 0, new_document: chunk.first, new_paragraph: chunk.first || chunk.after_blank };
        let origin = (self.wants.offsets || self.reading.text.markup.is_stated()).then_some(0);
        for line in lines_of(&chunk.text).map(|line| line.trim_start_matches('\u{feff}')) {
            let index = self.page.batch.sentences.len();
            if is_blank(line) {
                place.new_paragraph = true;
            } else {
                place.offset = 0;
                self.push_line(line, has_tokens, &mut place)?;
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

    fn push_line(&mut self, line: &str, has_tokens: bool, place: &mut Place) -> Result<()> {
        let (router, batch, prose) =
            (self.annotator.router, &mut self.page.batch, Prose::new(line, &self.reading.text));
        let (language, first, first_word) =
            (router.language_of(prose.text(), router.usual), batch.sentences.len(), batch.words());
        match if has_tokens { None } else { router.segmenter(language)? } {
            Some(segmenter) => segmenter.push_line(prose.text(), &self.reading.text, place, batch),
            None => push_given_tokens(prose.text(), place, batch),
        }
        prose.restore_offsets(batch, first_word);
        batch.sentences[first..].iter_mut().for_each(|sentence| sentence.language = Some(language));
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
                language: sentence.language,
                ..Row::default()
            };
            self.page.rows.push(row);
        }
    }

    /// The one column of an input that is no table.
    fn text_member(&self, text: Option<&str>) -> Vec<Member<'a>> {
        self.wants.has_text.then(|| Member::of_text("text", text)).into_iter().collect()
    }

    fn push_record(&mut self, record: Record<'a>) -> Result<()> {
        let Record { content, line, members, spelled, language } = record;
        let mut row = Row { members, spelled, line, language, ..Row::default() };
        let first = self.page.batch.sentences.len();
        match content.map_err(Error::input).and_then(|content| self.push_content(&content, &mut row.language))
        {
            Ok(sentences) => row.sentences = sentences,
            Err(Error::Input { cause, .. }) => {
                self.page.batch.truncate(first);
                (row.error, row.language) = (Some(cause), None);
            }
            Err(error) => return Err(error),
        }
        self.page.rows.push(row);
        Ok(())
    }

    /// Returns the new sentences, and sets the row's `language`, which an earlier run may have found.
    fn push_content(
        &mut self,
        content: &Content,
        language: &mut Option<Language>,
    ) -> Result<Option<Range<usize>>> {
        if content.bytes() > MAX_RECORD_BYTES {
            return Err(Error::input(too_large("the text")));
        }
        let (router, first) = (self.annotator.router, self.page.batch.sentences.len());
        match content {
            Content::Null => return Ok(None),
            Content::Text(text) if self.wants.is_conllu && text.contains('\0') => {
                return Err(Error::input("the text holds a NUL, which CoNLL-U cannot"));
            }
            Content::Text(text) => {
                let (prose, first_word) = (Prose::new(text, &self.reading.text), self.page.batch.words());
                let found = *language.insert(router.language_of(prose.text(), router.usual));
                self.page.batch.pad_offsets();
                self.push_passages(prose.passages(), found, &mut { Place::START })?;
                prose.restore_offsets(&mut self.page.batch, first_word);
            }
            Content::Tokens(tokens) => {
                self.push_tokens(tokens)?;
                let batch = &mut self.page.batch;
                let found = router.language_of_sentence(batch, &batch.sentences[first]);
                (batch.sentences[first].language, *language) = (Some(found), Some(found));
            }
            Content::Words(words, text) => {
                stored::push_sentences(words, text.as_deref(), &mut self.page.batch)?;
                self.route_stored(first, language);
            }
        }
        Ok(Some(first..self.page.batch.sentences.len()))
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

    /// Gives the sentences from `first` on, which are one row's, one language.
    fn route_stored(&mut self, first: usize, language: &mut Option<Language>) {
        let batch: &mut Batch = &mut self.page.batch;
        let start = batch.sentences.get(first).map_or(batch.words(), |sentence| sentence.words.start);
        let whole = deprs_document::Sentence {
            words: start..batch.words(),
            language: *language,
            ..deprs_document::Sentence::default()
        };
        *language = Some(self.annotator.router.language_of_sentence(batch, &whole));
        for index in first..batch.sentences.len() {
            batch.sentences[index].language = *language;
            self.annotator.route(batch, index);
        }
    }
}
