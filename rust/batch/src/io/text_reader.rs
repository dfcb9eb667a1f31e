//! Bytes to text, for every reader.

use std::io::Read;

use deprs_document::{Error, Result};
use encoding_rs::{Decoder, DecoderResult, Encoding};

const BLOCK_BYTES: usize = 64 << 10;

/// Decodes a stream block by block. A byte-order mark overrides the encoding and is dropped.
pub struct TextReader<R> {
    source: R,
    decoder: Option<Decoder>,
    block: Vec<u8>,
    line: u64,
    marks_faults: bool,
}

/// Whether `label` names an encoding that can be read.
pub fn is_encoding(label: &str) -> bool {
    Encoding::for_label_no_replacement(label.as_bytes()).is_some()
}

impl<R: Read> TextReader<R> {
    /// `encoding` is a WHATWG label, such as `utf-8`, `latin1` or `shift_jis`.
    pub fn new(source: R, encoding: &str) -> Result<Self> {
        let encoding = Encoding::for_label_no_replacement(encoding.as_bytes())
            .ok_or_else(|| Error::Argument(format!("unknown encoding {encoding:?}")))?;
        Ok(Self {
            source,
            decoder: Some(encoding.new_decoder()),
            block: vec![0; BLOCK_BYTES],
            line: 1,
            marks_faults: false,
        })
    }

    /// Gives a NUL where the bytes are not text, and no error, so that the caller can refuse that record alone.
    pub fn marking_faults(self, marks_faults: bool) -> Self {
        Self { marks_faults, ..self }
    }

    /// Appends the next block to `text`, and says whether more may follow.
    pub fn read_into(&mut self, text: &mut String) -> Result<bool> {
        let Some(decoder) = &mut self.decoder else { return Ok(false) };
        let length = self.source.read(&mut self.block)?;
        let start = text.len();
        let mut rest = &self.block[..length];
        let result = loop {
            text.reserve(
                decoder.max_utf8_buffer_length_without_replacement(rest.len()).expect("a small block"),
            );
            let (result, read) = decoder.decode_to_string_without_replacement(rest, text, length == 0);
            if result == DecoderResult::InputEmpty || !self.marks_faults {
                break result;
            }
            text.push('\0');
            rest = &rest[read..];
        };
        let added = &text.as_bytes()[start..];
        let nul = memchr::memchr(0, added).filter(|_| !self.marks_faults);
        self.line += memchr::memchr_iter(b'\n', &added[..nul.unwrap_or(added.len())]).count() as u64;
        if nul.is_some() || result != DecoderResult::InputEmpty {
            let name = decoder.encoding().name();
            let sign = if nul.is_some() { " (it has a NUL)" } else { "" };
            let cause =
                format!("this is not {name} text{sign}; if it is text, name its encoding with --encoding");
            return Err(Error::at(self.line, cause));
        }
        if length == 0 {
            self.decoder = None;
        }
        Ok(length > 0)
    }
}
