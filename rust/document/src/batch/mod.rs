//! Sentences in columns: what every stage reads and fills.

mod copying;
mod documents;
mod entities;
mod offsets;
mod tokens;
mod tree;

pub use documents::Document;
pub use entities::{Entity, EntitySpan, NER};
pub use tokens::MultiwordToken;

use std::ops::Range;

use crate::error::quoted;
use crate::{Error, Language, Result};

/// The CoNLL-U columns after ID, in file order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Form,
    Lemma,
    Upos,
    Xpos,
    Feats,
    Head,
    Deprel,
    Deps,
    Misc,
}

impl Column {
    /// Every column, in file order.
    pub const ALL: [Self; 9] = {
        use Column::*;
        [Form, Lemma, Upos, Xpos, Feats, Head, Deprel, Deps, Misc]
    };
    /// The columns that hold one of a fixed set of tags.
    pub const TAGS: [Self; 3] = [Self::Upos, Self::Xpos, Self::Feats];
}

/// The most bytes in one sentence, line or table cell.
pub const MAX_RECORD_BYTES: usize = 32 << 20;

pub const NO_SPACE: &str = "SpaceAfter=No";
pub const HEAD_PROB: &str = "HeadProb=";
const NO_OFFSETS: [u32; 2] = [u32::MAX; 2];

/// The entries of a cell of FEATS, DEPS or MISC. On so few bytes, a list of signs is found sooner than one sign.
#[inline]
pub fn entries(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(['|'])
}

/// A piece of a batch's text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    /// Where `part`, a slice of `whole`, lies in it.
    pub fn within(whole: &str, part: &str) -> Self {
        let start = part.as_ptr() as usize - whole.as_ptr() as usize;
        Self::new(start..start + part.len())
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One sentence of a [`Batch`]. One without words holds stray comments or lines that were skipped.
#[derive(Clone, Debug, Default)]
pub struct Sentence {
    /// Its words' indices in the batch.
    pub words: Range<usize>,
    /// Whether it comes from a format without comments, so that the writer gives it `sent_id` and `text`.
    pub from_text: bool,
    /// Whether it could not be read, and is kept as lines.
    pub skipped: bool,
    /// Its language, where that was given or identified.
    pub language: Option<Language>,
    /// Whether its text told nothing, so that it only has the usual language.
    pub is_guess: bool,
    /// Whether its language was a close call, and another candidate would read it as negated.
    pub is_doubtful: bool,
    /// Whether no model or rule covers its language, so that only CoNLL-U shows it.
    pub is_unparsed: bool,
    /// Whether its tree is the input's own, so that no comment is added to it.
    pub is_given: bool,
    /// Whether it comes from the `words` column of an earlier run.
    pub is_stored: bool,
    pub extra_lines: Range<usize>,
    /// Its entities' indices in the batch. None if they were neither given nor looked for.
    pub entities: Option<Range<usize>>,
    /// The raw text that it was cut from.
    pub source: Span,
}

/// Sentences stored by column, all text in one buffer. An empty cell is CoNLL-U's `_`.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub text: String,
    pub columns: [Vec<Span>; 9],
    /// Per word, its head's place in the sentence, with ROOT at 0. The HEAD column only keeps what a
    /// file spelled there, so that a cell that is no number can be reported, or written back.
    pub heads: Vec<Option<u32>>,
    /// Comments, ranges and empty nodes, each with the number of its sentence's words before it.
    pub extra_lines: Vec<(usize, Span)>,
    pub sentences: Vec<Sentence>,
    /// Per word, its half-open range in code points, or `NO_OFFSETS`. The last words may lack an entry.
    pub offsets: Vec<[u32; 2]>,
    /// Per word, the probability of its head, if that was asked for, and NaN if it was not parsed.
    pub head_probs: Vec<f32>,
    /// A run for each sentence that has entities. Those that were replaced stay, unused.
    pub entity_spans: Vec<EntitySpan>,
    /// The last is open, and may have no sentence yet.
    documents: Vec<Document>,
    /// Whether the file had columns that CoNLL-U has no place for.
    pub has_dropped_columns: bool,
}

impl Batch {
    /// Makes room for so many more words.
    pub fn reserve(&mut self, words: usize) {
        self.heads.reserve(words);
        self.columns.iter_mut().for_each(|column| column.reserve(words));
    }

    /// The sentences, in order.
    pub fn sentences(&self) -> &[Sentence] {
        &self.sentences
    }

    /// The number of words.
    pub fn words(&self) -> usize {
        self.columns[0].len()
    }

    /// One cell; empty where the value is missing.
    #[inline]
    pub fn get(&self, column: Column, word: usize) -> &str {
        &self.text[self.columns[column as usize][word].range()]
    }

    /// Whether a cell is empty. Unlike [`Batch::get`], it does not read the text.
    #[inline]
    pub fn lacks(&self, column: Column, word: usize) -> bool {
        self.columns[column as usize][word].range().is_empty()
    }

    /// A stretch of the text that holds the forms of these `words`, if they lie close together. One look at it is
    /// quicker than a look at each form.
    pub fn text_around(&self, words: Range<usize>) -> Option<&str> {
        const MOST_BYTES_PER_WORD: usize = 256;
        let forms = &self.columns[Column::Form as usize][words];
        let (start, end) =
            forms.iter().fold((u32::MAX, 0), |(start, end), form| (start.min(form.start), end.max(form.end)));
        self.text
            .get(start as usize..end as usize)
            .filter(|text| text.len() <= MOST_BYTES_PER_WORD * forms.len())
    }

    /// A word's head, if it has a numeric one.
    #[inline]
    pub fn head(&self, word: usize) -> Option<u32> {
        self.heads[word]
    }

    /// Replaces a word's head.
    #[inline]
    pub fn set_head(&mut self, word: usize, head: u32) {
        self.heads[word] = Some(head);
        self.columns[Column::Head as usize][word] = Span::default();
    }

    /// A word's place in the raw text, in code points.
    pub fn offsets(&self, word: usize) -> Option<[u32; 2]> {
        self.offsets.get(word).copied().filter(|&offsets| offsets != NO_OFFSETS)
    }

    /// The probability of a word's head.
    pub fn head_prob(&self, word: usize) -> Option<f32> {
        self.head_probs.get(word).copied().filter(|probability| !probability.is_nan())
    }

    /// A sentence's comments, ranges and empty nodes, each with the number of words before it.
    pub fn extra_lines(&self, sentence: &Sentence) -> impl Iterator<Item = (usize, &str)> {
        let lines = &self.extra_lines[sentence.extra_lines.clone()];
        lines.iter().map(|&(before, span)| (before, &self.text[span.range()]))
    }

    /// The value of a sentence's comment `# key = value`.
    pub fn comment(&self, sentence: &Sentence, key: &str) -> Option<&str> {
        self.extra_lines(sentence).find_map(|(_, line)| {
            let value =
                line.strip_prefix('#')?.trim_start().strip_prefix(key)?.trim_start().strip_prefix('=')?;
            Some(value.trim())
        })
    }

    /// What a message calls a sentence: its `sent_id`, if it has one, and its first words.
    pub fn name_of(&self, sentence: &Sentence) -> String {
        let forms: Vec<_> =
            sentence.words.clone().take(20).map(|word| self.get(Column::Form, word)).collect();
        let id = self.comment(sentence, "sent_id").map(|id| format!("{id} ")).unwrap_or_default();
        format!("the sentence {id}{}", quoted(&forms.join(" ")))
    }

    /// The raw text that a sentence was cut from, or else its `# text` comment.
    pub fn text_of(&self, sentence: &Sentence) -> Option<&str> {
        match &self.text[sentence.source.range()] {
            "" => self.extra_lines(sentence).find_map(|(_, line)| line.strip_prefix("# text = ")),
            source => Some(source),
        }
    }

    /// Adds a word to the open sentence. Cells are in the order of [`Column::ALL`].
    pub fn push_word(&mut self, cells: [&str; 9]) -> Result<()> {
        if cells[0].is_empty() {
            return Err(Error::input("a token is empty"));
        }
        self.check_capacity(cells.iter().map(|cell| cell.len()).sum())?;
        let start = self.text.len();
        let spans = cells.map(|cell| self.store(cell));
        if let Some(at) = memchr::memchr3(b'\t', b'\n', b'\r', &self.text.as_bytes()[start..]) {
            let cell = cells[spans.partition_point(|span| span.range().end <= start + at)];
            return Err(Error::input(format!(
                "{} holds a tab or line break, which CoNLL-U cannot",
                quoted(cell)
            )));
        }
        if cells[0].trim().is_empty() {
            return Err(Error::input(format!("the token {} is only white space", quoted(cells[0]))));
        }
        self.push_spans(spans);
        Ok(())
    }

    /// Adds a comment, range or empty node to the open sentence, after `before` of its words.
    pub fn push_line(&mut self, before: usize, line: &str) -> Result<()> {
        if line.contains(['\n', '\r']) || !(line.starts_with('#') || line.split('\t').count() == 10) {
            return Err(Error::input(format!(
                "{} is not one comment, range or empty-node line",
                quoted(line)
            )));
        }
        self.check_capacity(line.len())?;
        let span = self.store(line);
        self.extra_lines.push((before, span));
        Ok(())
    }

    /// Closes the open sentence, and takes its entities from MISC.
    pub fn end_sentence(&mut self) -> &mut Sentence {
        let (words, lines) = self.closed();
        self.sentences.push(Sentence {
            words: words..self.words(),
            extra_lines: lines..self.extra_lines.len(),
            ..Sentence::default()
        });
        self.fit_documents();
        self.read_entity_tags(self.sentences.len() - 1);
        self.sentences.last_mut().expect("just pushed")
    }

    /// Forgets the open sentence.
    pub fn drop_open_sentence(&mut self) {
        let (words, lines) = self.closed();
        for column in &mut self.columns {
            column.truncate(words);
        }
        self.heads.truncate(words);
        self.offsets.truncate(words);
        self.extra_lines.truncate(lines);
    }

    /// Forgets all but the first `sentences`.
    pub fn truncate(&mut self, sentences: usize) {
        self.sentences.truncate(sentences);
        self.fit_documents();
        self.drop_open_sentence();
    }

    pub fn open_words(&self) -> usize {
        self.words() - self.closed().0
    }

    /// The words and extra lines in closed sentences.
    fn closed(&self) -> (usize, usize) {
        self.sentences.last().map_or((0, 0), |last| (last.words.end, last.extra_lines.end))
    }

    /// Spans have 32 bits, and stages add their predictions to the text.
    fn check_capacity(&self, bytes: usize) -> Result<()> {
        if self.text.len() + bytes > 1 << 30 {
            return Err(Error::input("more than 1 GiB of sentences in one batch"));
        }
        Ok(())
    }

    #[inline]
    pub fn store(&mut self, text: &str) -> Span {
        let start = self.text.len();
        self.text.push_str(text);
        Span::new(start..self.text.len())
    }

    #[inline(always)]
    pub fn push_spans(&mut self, spans: [Span; 9]) {
        let head = spans[Column::Head as usize].range();
        self.heads.push(if head.is_empty() { None } else { self.text[head].parse().ok() });
        for (column, span) in self.columns.iter_mut().zip(spans) {
            column.push(span);
        }
    }

    #[inline]
    pub fn set(&mut self, column: Column, word: usize, value: &str) {
        self.columns[column as usize][word] = self.store(value);
    }

    /// Drops the entries of a word's MISC that start with `key`, and adds `entry` unless that is empty.
    pub fn replace_in_misc(&mut self, word: usize, key: &str, entry: &str, scratch: &mut String) {
        scratch.clear();
        let others = entries(self.get(Column::Misc, word)).filter(|old| !old.starts_with(key));
        for entry in others.chain([entry]).filter(|entry| !entry.is_empty()) {
            scratch.extend([entry, "|"]);
        }
        self.set(Column::Misc, word, scratch.trim_end_matches('|'));
    }

    /// Gives the last sentence the language of its `# lang` comment, if it has none yet.
    pub fn read_last_language(&mut self) {
        let stated = self
            .sentences
            .last()
            .and_then(|last| self.extra_lines(last).find_map(|(_, line)| language_comment(line)));
        if let Some(last) = self.sentences.last_mut() {
            last.language = last.language.or(stated);
        }
    }

    /// Removes heads, labels and DEPS from the sentences whose index is `chosen`.
    pub fn drop_trees(&mut self, chosen: impl Fn(usize) -> bool) {
        for (_, sentence) in self.sentences.iter().enumerate().filter(|&(index, _)| chosen(index)) {
            self.heads[sentence.words.clone()].fill(None);
            for column in [Column::Head, Column::Deprel] {
                self.columns[column as usize][sentence.words.clone()].fill(Span::default());
            }
        }
        self.drop_enhanced_graph(chosen);
    }

    /// Removes DEPS, and the empty nodes that only it refers to, from the sentences whose index is `chosen`.
    pub fn drop_enhanced_graph(&mut self, chosen: impl Fn(usize) -> bool) {
        let mut kept = 0;
        for (number, sentence) in self.sentences.iter_mut().enumerate() {
            let (first, is_chosen) = (kept, chosen(number));
            if is_chosen {
                self.columns[Column::Deps as usize][sentence.words.clone()].fill(Span::default());
            }
            for index in sentence.extra_lines.clone() {
                let line = &self.text[self.extra_lines[index].1.range()];
                if sentence.words.is_empty()
                    || !is_chosen
                    || !line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.')
                {
                    self.extra_lines[kept] = self.extra_lines[index];
                    kept += 1;
                }
            }
            sentence.extra_lines = first..kept;
        }
        self.extra_lines.truncate(kept);
    }
}

/// The language in a comment such as `# lang = de`.
#[inline]
pub fn language_comment(line: &str) -> Option<Language> {
    line.strip_prefix("# lang")?.trim_start().strip_prefix('=').and_then(|tag| Language::of_tag(tag).ok())
}

/// The refusal of a record past [`MAX_RECORD_BYTES`].
pub fn too_large(record: &str) -> String {
    format!("{record} is larger than the limit of {} MiB", MAX_RECORD_BYTES >> 20)
}
