//! The serial end of an output. It only moves bytes: what takes work goes back to the workers.

use std::io::Write;
use std::path::Path;

use bytes::Bytes;
use deprs_document::Result;

use super::Compression;
use super::payload::Payload;
use super::rendered::Numbering;

/// Text is compressed in blocks of about this size.
const BLOCK_BYTES: usize = 1 << 20;

/// Where an output's bytes go. If it is dropped without a commit, it leaves no file.
pub trait Target: Write + Send {
    /// Gives the file its name, which is `path` if that is given.
    fn commit(self: Box<Self>, path: Option<&Path>) -> std::io::Result<()>;
}

/// Work that turns what a writer has gathered into bytes: compressing a block, or encoding a row group.
pub(crate) type EncodeTask = Box<dyn Fn() -> Result<Bytes> + Send + Sync>;

/// Writes one file. The bytes of each [`EncodeTask`] that it hands out come back to `append`, in order.
pub(crate) trait Writer: Send {
    /// Takes the next page's result. The file holds `before` so far.
    fn gather(&mut self, payload: Payload, before: Numbering) -> Result<Option<EncodeTask>>;
    /// There are no more pages.
    fn finish(&mut self) -> Result<Option<EncodeTask>>;
    fn append(&mut self, packed: Bytes) -> Result<()>;
    /// Passes on what has been written, for a reader who waits.
    fn flush(&mut self) -> Result<()>;
    /// Ends the file, and returns its target and its size.
    fn close(self: Box<Self>) -> Result<(Box<dyn Target>, u64)>;
}

/// Counts what passes through.
pub(super) struct Counted {
    pub target: Box<dyn Target>,
    pub bytes: u64,
}

impl Write for Counted {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.target.write(bytes).inspect(|&length| self.bytes += length as u64)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.target.flush()
    }
}

/// Compresses each write as a stream of its own.
struct Streams(Compression, Vec<u8>);

impl Write for Streams {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.1.extend(self.0.compress(bytes)?);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// What a format of text has around its rows.
#[derive(Default)]
pub(super) struct Frame {
    pub opening: Vec<u8>,
    /// Each row starts with so many bytes of a separator, which the file's first must lack.
    pub separator_bytes: usize,
    pub closing: &'static [u8],
}

/// The writer of every format of text.
pub(super) struct TextWriter {
    target: Counted,
    compression: Option<Compression>,
    frame: Frame,
    /// What is still to be compressed.
    block: Vec<u8>,
    has_packed: bool,
}

impl TextWriter {
    pub fn boxed(
        target: Box<dyn Target>,
        compression: Option<Compression>,
        frame: Frame,
    ) -> Result<Box<dyn Writer>> {
        let target = Counted { target, bytes: 0 };
        Ok(Box::new(Self { target, compression, frame, block: Vec::new(), has_packed: false }))
    }

    /// Where text goes, once the opening has.
    fn text(&mut self) -> Result<&mut dyn Write> {
        let text: &mut dyn Write =
            if self.compression.is_some() { &mut self.block } else { &mut self.target };
        text.write_all(&std::mem::take(&mut self.frame.opening))?;
        Ok(text)
    }

    fn take_block(&mut self) -> Vec<u8> {
        self.has_packed = true;
        std::mem::take(&mut self.block)
    }

    fn encode_task(&mut self) -> Option<EncodeTask> {
        let (compression, block) = (self.compression?, self.take_block());
        Some(Box::new(move || Ok(compression.compress(&block)?.into())))
    }
}

impl Writer for TextWriter {
    fn gather(&mut self, payload: Payload, before: Numbering) -> Result<Option<EncodeTask>> {
        let Payload::Text(rendered) = payload else { unreachable!("a format of text encodes to text") };
        if rendered.is_empty() {
            return Ok(None);
        }
        let skipped = std::mem::take(&mut self.frame.separator_bytes);
        if let Some(compression) = self.compression.filter(|_| rendered.has_packed) {
            // So much text must not be unpacked all at once.
            self.text()?;
            let earlier = self.take_block();
            return Ok(Some(Box::new(move || {
                let mut streams = Streams(compression, Vec::new());
                streams.write_all(&earlier)?;
                rendered.write(skipped, before, &mut streams)?;
                Ok(streams.1.into())
            })));
        }
        rendered.write(skipped, before, self.text()?)?;
        Ok(if self.block.len() >= BLOCK_BYTES { self.encode_task() } else { None })
    }

    fn finish(&mut self) -> Result<Option<EncodeTask>> {
        let closing = self.frame.closing;
        self.text()?.write_all(closing)?;
        // Even an empty file needs one compressed stream.
        Ok(if self.block.is_empty() && self.has_packed { None } else { self.encode_task() })
    }

    fn append(&mut self, packed: Bytes) -> Result<()> {
        Ok(self.target.write_all(&packed)?)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(self.target.flush()?)
    }

    fn close(self: Box<Self>) -> Result<(Box<dyn Target>, u64)> {
        Ok((self.target.target, self.target.bytes))
    }
}
