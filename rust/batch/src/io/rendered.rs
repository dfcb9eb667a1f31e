//! Output as a worker makes it, with gaps for what only the sink knows or should hold.

use std::io::Write;
use std::ops::Range;

/// The sink gets bytes in blocks of about this size.
const BLOCK_BYTES: usize = 1 << 20;
/// Up to this size, the bytes that a row shares with the one before it are copied by the worker.
const MOST_COPIED_BYTES: usize = 512;

/// What belongs in a gap.
#[derive(Clone, Debug)]
pub(crate) enum Gap {
    /// The number in the output of the job's sentence with this index.
    SentenceNumber(u64),
    /// The same for a row.
    RowNumber(u64),
    /// A copy of earlier bytes. A long text beside each of its words would not fit the memory.
    Copy(Range<usize>),
}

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
    /// In order, each with its place in `bytes`.
    gaps: Vec<(usize, Gap)>,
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

    /// Writes all but the first `skipped` bytes, with their gaps filled, to an output that holds `before`.
    pub fn write(&self, skipped: usize, before: Numbering, target: impl Write) -> std::io::Result<()> {
        // Without gaps, the bytes need no copy.
        let capacity = if self.gaps.is_empty() { 0 } else { BLOCK_BYTES.min(2 * self.bytes.len()) };
        let mut target = std::io::BufWriter::with_capacity(capacity, target);
        let result = self.write_parts(skipped, before, &mut target).and_then(|()| target.flush());
        // A dropped writer would try again what has just failed.
        drop(target.into_parts());
        result
    }

    fn write_parts(&self, skipped: usize, before: Numbering, target: &mut impl Write) -> std::io::Result<()> {
        let (mut copied, mut digits) = (skipped, itoa::Buffer::new());
        for (at, gap) in &self.gaps {
            target.write_all(&self.bytes[copied..*at])?;
            copied = *at;
            match gap {
                Gap::SentenceNumber(index) => {
                    target.write_all(digits.format(before.sentences + index + 1).as_bytes())?
                }
                Gap::RowNumber(index) => {
                    target.write_all(digits.format(before.rows + index + 1).as_bytes())?
                }
                Gap::Copy(range) => target.write_all(&self.bytes[range.clone()])?,
            }
        }
        target.write_all(&self.bytes[copied..])
    }
}
