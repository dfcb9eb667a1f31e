//! Output as a worker makes it, with gaps for what only the sink knows or should hold.

use std::io::Write;
use std::ops::Range;

/// The sink gets bytes in blocks of about this size.
const BLOCK_BYTES: usize = 1 << 20;
/// Up to this size, the bytes that a row shares with the one before it are copied by the worker.
const MOST_COPIED_BYTES: usize = 512;
/// The bytes of one row are held compressed, this many at a time, if there are more.
const PACKED_BYTES: usize = 48 << 20;

/// What belongs in a gap.
#[derive(Clone, Debug)]
pub(crate) enum Gap {
    /// The number in the output of the job's sentence with this index.
    SentenceNumber(u64),
    /// The same for a row.
    RowNumber(u64),
    /// A copy of earlier bytes. A long text beside each of its words would not fit the memory.
    Copy(Range<usize>),
    /// Bytes under zstd, and their own gaps. The parse of a long cell would not fit the memory.
    Packed(Vec<u8>, Gaps),
}

/// In order, each with its place in the bytes.
type Gaps = Vec<(usize, Gap)>;

/// How much an output holds so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Numbering {
    /// Sentences that got a `sent_id`.
    pub sentences: u64,
    /// Rows of tables.
    pub rows: u64,
}

/// The text of one page.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rendered {
    pub(crate) bytes: Vec<u8>,
    gaps: Gaps,
    /// Whether any gap is packed.
    pub has_packed: bool,
    /// How many sentences get a `sent_id`.
    pub numbered: u64,
}

impl Rendered {
    #[inline]
    pub(crate) fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    #[inline]
    pub(crate) fn push_number(&mut self, number: usize) {
        if number >= 100 {
            return self.push(itoa::Buffer::new().format(number));
        }
        let end = self.bytes.len() + 1 + usize::from(number >= 10);
        let [tens, ones] = [number / 10, number % 10].map(|digit| b'0' + digit as u8);
        self.bytes.extend_from_slice(&[if number >= 10 { tens } else { ones }, ones]);
        self.bytes.truncate(end);
    }

    pub(crate) fn push_gap(&mut self, gap: Gap) {
        self.gaps.push((self.bytes.len(), gap));
    }

    /// Pushes these earlier bytes again.
    #[inline]
    pub(crate) fn repeat(&mut self, earlier: Range<usize>) {
        if earlier.len() > MOST_COPIED_BYTES {
            self.push_gap(Gap::Copy(earlier));
        } else {
            self.bytes.extend_from_within(earlier);
        }
    }

    /// Compresses the bytes from `start` on, if they are many. No copy may refer to them.
    #[inline]
    pub(crate) fn pack_if_large(&mut self, start: usize) {
        if self.bytes.len() - start >= PACKED_BYTES {
            self.pack(start);
        }
    }

    #[cold]
    fn pack(&mut self, start: usize) {
        let is_earlier = |(at, gap): &(usize, Gap)| *at < start || matches!(gap, Gap::Packed(..));
        let first = self.gaps.iter().rposition(is_earlier).map_or(0, |last| last + 1);
        let gaps = self.gaps.drain(first..).map(|(at, gap)| (at - start, gap)).collect();
        let mut packed = zstd::bulk::compress(&self.bytes[start..], 1).expect("compressing to memory");
        packed.shrink_to_fit();
        self.bytes.truncate(start);
        self.push_gap(Gap::Packed(packed, gaps));
        self.has_packed = true;
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty() && !self.has_packed
    }

    /// Writes all but the first `skipped` bytes, with their gaps filled, to an output that holds `before`.
    pub fn write(&self, skipped: usize, before: Numbering, target: impl Write) -> std::io::Result<()> {
        let capacity = match self.gaps.len() {
            // Without gaps, the bytes need no copy.
            0 => 0,
            _ if self.has_packed => BLOCK_BYTES,
            _ => BLOCK_BYTES.min(2 * self.bytes.len()),
        };
        let mut target = std::io::BufWriter::with_capacity(capacity, target);
        let result = self
            .write_parts(&self.bytes, &self.gaps, skipped, before, &mut target)
            .and_then(|()| target.flush());
        // A dropped writer would try again what has just failed.
        drop(target.into_parts());
        result
    }

    fn write_parts(
        &self,
        bytes: &[u8],
        gaps: &Gaps,
        skipped: usize,
        before: Numbering,
        target: &mut impl Write,
    ) -> std::io::Result<()> {
        let (mut copied, mut digits) = (skipped, itoa::Buffer::new());
        for (at, gap) in gaps {
            target.write_all(&bytes[copied..*at])?;
            copied = *at;
            match gap {
                Gap::SentenceNumber(index) => {
                    target.write_all(digits.format(before.sentences + index + 1).as_bytes())?
                }
                Gap::RowNumber(index) => {
                    target.write_all(digits.format(before.rows + index + 1).as_bytes())?
                }
                Gap::Copy(range) => target.write_all(&self.bytes[range.clone()])?,
                Gap::Packed(packed, gaps) => {
                    self.write_parts(&zstd::decode_all(&packed[..])?, gaps, 0, before, target)?
                }
            }
        }
        target.write_all(&bytes[copied..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_bytes_are_written_with_their_gaps_in_place() {
        let (mut rendered, mut written) = (Rendered::default(), Vec::new());
        rendered.push("xrow ");
        for index in 0..3 {
            rendered.push_gap(Gap::Copy(1..5));
            rendered.push("sentence ");
            rendered.push_gap(Gap::SentenceNumber(index));
            rendered.push(", ");
            rendered.pack(5);
        }
        rendered.push("end");
        rendered.write(1, Numbering { sentences: 10, rows: 0 }, &mut written).unwrap();
        assert_eq!(rendered.bytes, b"xrow end");
        assert_eq!(written, b"row row sentence 11, row sentence 12, row sentence 13, end");
    }
}
