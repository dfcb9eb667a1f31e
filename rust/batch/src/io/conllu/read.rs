//! Cuts a treebank into chunks, and reads a chunk block by block.

use std::io::Read;
use std::sync::Arc;

use deprs_document::{Batch, Error, Language, Result, Span, language_comment};
use deprs_kernel::bytes::places_of;
use deprs_model::JOB_TEXT_BYTES;
use deprs_model::identify::{self, Bar};

use super::block::Block;
use super::{dialects, iob2, legacy, sentence};
use crate::io::Format;
use crate::io::buffer::{Buffer, LineEnds};
use crate::io::cutter::{Cutter, DOCUMENT_START_BYTES, Framing, is_blank, lines_of, start_of};
use crate::io::records::{Chunk, Reader, Reading, Records, TextChunk};
use crate::io::source::Source;

/// A treebank spends about so many bytes on a byte of its text.
const BYTES_PER_TEXT_BYTE: usize = 4;
/// Few treebanks have shorter lines, on average.
const SHORT_LINE_BYTES: usize = 24;
/// So many words of a document tell its language.
const DOCUMENT_WORDS: usize = 60;
const NEW_DOCUMENT: &str = "# newdoc";

pub(in crate::io) fn reader<'a>(
    format: Format,
    source: Source,
    reading: &Reading,
) -> Result<Box<dyn Reader + 'a>> {
    Cutter::reader(Blocks::new(format, reading.job_text_bytes), source, reading)
}

/// Reads a treebank outside a run.
pub struct TreebankReader {
    cutter: Cutter<Blocks>,
    trees: bool,
}

impl TreebankReader {
    /// With `trees`, heads that are not numbers, point outside the sentence or form a cycle are refused.
    pub fn new(bytes: Box<dyn Read + Send>, format: Format, encoding: &str, trees: bool) -> Result<Self> {
        Ok(Self { cutter: Cutter::new(Blocks::new(format, JOB_TEXT_BYTES), bytes, encoding, false)?, trees })
    }

    /// The next sentences; None at the end.
    pub fn read(&mut self) -> Result<Option<Batch>> {
        let Some(text) = self.cutter.cut_text()? else { return Ok(None) };
        let (batch, faults) = self.cutter.framing.treebank_chunk(text).read(self.trees)?;
        faults.into_iter().next().map_or(Ok(Some(batch)), Err)
    }
}

/// The sentences of a whole treebank, with the checks of [`TreebankReader::new`].
pub fn read_treebank(text: &str, format: Format, trees: bool) -> Result<Batch> {
    let text = TextChunk {
        first: true,
        text: text.replace("\r\n", "\n").replace('\r', "\n"),
        line: 1,
        ..TextChunk::default()
    };
    let (batch, faults) = Blocks::new(format, JOB_TEXT_BYTES).treebank_chunk(text).read(trees)?;
    faults.into_iter().next().map_or(Ok(batch), Err)
}

/// Whether a comment opens a document.
fn starts_document(comment: &str) -> bool {
    comment.starts_with(NEW_DOCUMENT)
}

/// The forms in a treebank's `lines`, and an empty one after each sentence. Sentences that state
/// their language say nothing of the others', since only English ones are written without it.
fn first_forms<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> impl Iterator<Item = &'a str> + Clone {
    let mut is_stated = false;
    let lines = lines.filter(move |line| {
        is_stated = (is_stated || language_comment(line).is_some()) && !is_blank(line);
        !is_stated && !line.starts_with('#')
    });
    lines.map(|line| {
        line.split_ascii_whitespace()
            .find(|cell| !cell.starts_with(|c: char| c.is_ascii_digit()))
            .unwrap_or_default()
    })
}

/// The language of most of the sentences that a treebank's `text` starts with.
fn language_of_file(text: &str) -> Language {
    let forms: Vec<_> = first_forms(lines_of(start_of(text))).collect();
    let sentences: Vec<_> = forms.split(|form| form.is_empty()).map(|forms| forms.join(" ")).collect();
    identify::home_of(sentences.iter().map(String::as_str), Language::ENGLISH, &[]).unwrap_or_else(|| {
        identify::rank_text(&forms.join(" "), None, &[]).choose(Language::ENGLISH).language
    })
}

/// The language of the document that `text` starts with, which is its file's unless its first words are clearly not.
fn language_of_document(text: &str, of_file: Language) -> Language {
    let mut comments = 0;
    let is_own = move |line: &&str| {
        comments += usize::from(starts_document(line));
        comments < 2
    };
    let forms = first_forms(lines_of(start_of(text)).take_while(is_own)).take(DOCUMENT_WORDS);
    let forms = forms.filter(|form| !form.is_empty());
    let ranking = identify::rank_tokens(forms, Some(start_of(text)), Some(of_file), &[]);
    ranking.leaves(of_file, Bar::DOCUMENT).unwrap_or(of_file)
}

struct Blocks {
    format: Format,
    chunk_bytes: usize,
    /// The last `# global.columns` line so far, and the start of the last document.
    declaration: Option<String>,
    document_start: Arc<str>,
    language: Language,
}

struct TreebankChunk {
    text: TextChunk,
    format: Format,
    declaration: Option<String>,
    /// The language of its file.
    language: Language,
}

impl Blocks {
    fn new(format: Format, job_text_bytes: usize) -> Self {
        Self {
            format,
            chunk_bytes: BYTES_PER_TEXT_BYTE * job_text_bytes,
            declaration: None,
            document_start: Arc::default(),
            language: Language::ENGLISH,
        }
    }

    fn treebank_chunk(&mut self, mut text: TextChunk) -> TreebankChunk {
        if text.first {
            self.language = language_of_file(&text.text);
        }
        text.document_start = self.document_start.clone();
        let declaration = self.declaration.clone();
        if self.format == Format::Conllu {
            self.declaration =
                dialects::last_declaration(&text.text).map(str::to_owned).or(declaration.clone());
            if let Some(start) = memchr::memmem::find_iter(text.text.as_bytes(), NEW_DOCUMENT).last() {
                self.document_start = start_of(&text.text[start..]).into();
            }
        }
        TreebankChunk { text, format: self.format, declaration, language: self.language }
    }
}

/// A block ends with its first blank line, or with a text that `is_complete`.
fn block_length(text: &str, is_complete: bool) -> Option<usize> {
    let mut line = 0;
    for end in places_of(b'\n', text.as_bytes()) {
        if is_blank(&text[line..end]) {
            return Some(end + 1);
        }
        line = end + 1;
    }
    is_complete.then_some(text.len())
}

impl Framing for Blocks {
    const LINE_ENDS: LineEnds = LineEnds::Unified;
    const RECORD: &'static str = "a sentence (the lines up to a blank one)";

    fn chunk_bytes(&self) -> usize {
        self.chunk_bytes
    }

    /// The first blocks of a document stay together, since they tell its language.
    fn record_length(&mut self, buffer: &mut Buffer, start: usize) -> Result<Option<usize>> {
        let text = &buffer.rest()[start..];
        let Some(mut length) = block_length(text, buffer.is_complete) else { return Ok(None) };
        while starts_document(text)
            && length < DOCUMENT_START_BYTES.min(text.len() + usize::from(!buffer.is_complete))
        {
            match block_length(&text[length..], buffer.is_complete) {
                Some(next) if next <= DOCUMENT_START_BYTES && !starts_document(&text[length..]) => {
                    length += next
                }
                None if !buffer.is_paused && text.len() - length <= DOCUMENT_START_BYTES => return Ok(None),
                _ => break,
            }
        }
        Ok(Some(length))
    }

    fn chunk(&mut self, text: TextChunk) -> Box<dyn Chunk> {
        Box::new(self.treebank_chunk(text))
    }
}

impl Chunk for TreebankChunk {
    fn decode<'a>(&'a self, _: &'a Reading) -> Result<Records<'a>> {
        let ((batch, faults), has_comments) = (self.read(false)?, self.format == Format::Conllu);
        Ok(Records::Treebank { batch: batch.into(), faults, has_comments })
    }
}

impl TreebankChunk {
    /// The sentences, of which the bad ones are kept as lines, and the faults of those.
    fn read(&self, trees: bool) -> Result<(Batch, Vec<Error>)> {
        let Self { text: chunk, format, declaration, language } = self;
        let format = *format;
        let read_sentence = match format {
            Format::Conllu => sentence::read_sentence,
            Format::Malt => legacy::read_malt,
            Format::Mst => legacy::read_mst,
            Format::Iob2 => iob2::read_sentence,
            _ => return Err(Error::Argument("raw text has no annotation to read; parse it instead".into())),
        };
        let text = chunk.text.as_str();
        let mut batch = Batch::default();
        // The predictions go behind the chunk's text.
        batch.text.reserve(text.len() + text.len() / 8);
        batch.text.push_str(text);
        batch.reserve(text.len() / SHORT_LINE_BYTES);
        let (mut skipped, mut lines, mut word_lines, mut columns_before) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        let mut declared = declaration.as_deref().and_then(dialects::declared_columns);
        batch.begin_document(Some(language_of_document(&chunk.document_start, *language)));
        for (number, line) in (chunk.line..).zip(lines_of(text).map(Some).chain([None])) {
            if let Some(line) = line.filter(|line| !is_blank(line)) {
                // Concatenated files have byte-order marks in the middle.
                let is_tidy = line.as_bytes()[0].is_ascii_graphic();
                lines.push(if is_tidy { line } else { line.trim_start_matches(['\u{feff}', ' ']) });
                continue;
            }
            if lines.is_empty() {
                continue;
            }
            if let Some(line) =
                lines.iter().take_while(|line| line.starts_with('#')).find(|line| starts_document(line))
            {
                let start = &text[Span::within(text, line).range().start..];
                batch.begin_document(Some(language_of_document(start, *language)));
            }
            word_lines.clear();
            let first_line = number - lines.len() as u64;
            let mut block = Block {
                text,
                lines: &lines,
                first_line,
                batch: &mut batch,
                word_lines: &mut word_lines,
                unterminated: line.is_none() && !text.ends_with('\n'),
                columns_before: &mut columns_before,
                declared: &mut declared,
            };
            let mut result = read_sentence(&mut block);
            if trees && result.is_ok() {
                let words = batch.words() - word_lines.len()..batch.words();
                result = batch.check_tree(words).map_err(|(word, cause)| Error::at(word_lines[word], cause));
            }
            match result {
                Ok(()) => {
                    batch.end_sentence();
                    batch.read_last_language();
                }
                Err(error) => {
                    skipped.push(error);
                    batch.drop_open_sentence();
                    for line in &lines {
                        let span = if format == Format::Conllu && dialects::is_declaration(line) {
                            batch.store(dialects::STANDARD_DECLARATION)
                        } else {
                            Span::within(text, line)
                        };
                        batch.extra_lines.push((0, span));
                    }
                    batch.end_sentence().skipped = true;
                }
            }
            lines.clear();
        }
        batch.read_token_ranges();
        Ok((batch, skipped))
    }
}
