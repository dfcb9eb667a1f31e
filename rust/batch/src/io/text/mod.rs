//! Plain text: running, or with a sentence on each line. It is only read.

mod charset;

use std::sync::Arc;

use deprs_document::Result;
use deprs_model::segment::{Markup, TextOptions};

use super::Format;
use super::buffer::{Buffer, LineEnds};
use super::cutter::{Cutter, Framing, line_length, start_of};
use super::records::{Chunk, Reader, Reading, Records, TextChunk};
use super::source::Source;
use charset::DeclaredCharset;

pub(super) fn reader<'a>(format: Format, source: Source, reading: &Reading) -> Result<Box<dyn Reader + 'a>> {
    let file = File { format, chunk_bytes: reading.job_text_bytes, offset: 0, start: Arc::default() };
    match format {
        Format::Text if reading.text.markup == Markup::Html && reading.options.encoding.is_none() => {
            let page = Box::new(DeclaredCharset::new(source.stream()?));
            Ok(Box::new(Cutter::new(Passages(file, reading.text.clone()), page, "utf-8", false)?))
        }
        Format::Text => Cutter::reader(Passages(file, reading.text.clone()), source, reading),
        _ => Cutter::reader(Lines(file), source, reading),
    }
}

/// What has been read of a file, which is one document.
struct File {
    format: Format,
    chunk_bytes: usize,
    offset: u64,
    start: Arc<str>,
}

struct Passages(File, TextOptions);
struct Lines(File);
struct PlainChunk(TextChunk, Format);

impl File {
    fn chunk(&mut self, text: TextChunk) -> Box<dyn Chunk> {
        if text.first {
            self.start = start_of(&text.text).into();
        }
        let offset = self.offset;
        if self.format == Format::Text {
            self.offset += text.text.chars().count() as u64;
        }
        Box::new(PlainChunk(TextChunk { offset, document_start: self.start.clone(), ..text }, self.format))
    }
}

impl Framing for Passages {
    // Offsets count the characters of the file as it is.
    const LINE_ENDS: LineEnds = LineEnds::Kept;
    const RECORD: &'static str = "a text with markup, or a run of white space,";

    fn chunk_bytes(&self) -> usize {
        self.0.chunk_bytes
    }

    fn record_length(&mut self, buffer: &mut Buffer, start: usize) -> Result<Option<usize>> {
        Ok(self.1.passage_end(&buffer.rest()[start..], buffer.is_complete))
    }

    fn chunk(&mut self, text: TextChunk) -> Box<dyn Chunk> {
        self.0.chunk(text)
    }
}

impl Framing for Lines {
    const LINE_ENDS: LineEnds = LineEnds::OfFile;
    const RECORD: &'static str = "a line";

    fn chunk_bytes(&self) -> usize {
        self.0.chunk_bytes
    }

    fn record_length(&mut self, buffer: &mut Buffer, start: usize) -> Result<Option<usize>> {
        Ok(line_length(buffer, start))
    }

    fn chunk(&mut self, text: TextChunk) -> Box<dyn Chunk> {
        self.0.chunk(text)
    }
}

impl Chunk for PlainChunk {
    fn decode<'a>(&'a self, _: &'a Reading) -> Result<Records<'a>> {
        Ok(match self {
            Self(chunk, Format::Text) => Records::Paragraphs(chunk),
            Self(chunk, format) => Records::Lines { chunk, has_tokens: *format == Format::Tokens },
        })
    }
}
