//! Files: chunks are cut in turn, then read, parsed and formatted on all threads.

use std::io::Read;

use crate::document::Batch;
use crate::format::{Chunk, Chunks, Format, ReadOptions, read_treebank};
use crate::pipeline::{Options, Parser, Report};
use crate::segment::{Place, push_given_tokens, starts_paragraph};
use crate::{Check, Error, Result, Workers};

impl Parser {
    /// Parses all `chunks`. Each batch goes through `render` on the thread that parsed it, then to
    /// `sink`, in order, with the faults of the sentences that `reading` skipped.
    pub fn stream<R: Read, T: Send>(
        &self,
        chunks: Chunks<R>,
        (reading, options): (ReadOptions, Options),
        workers: Workers,
        render: impl Fn(&Batch) -> T + Sync,
        mut sink: impl FnMut(T, Vec<Error>) -> Result<()>,
    ) -> Result<Report> {
        self.check(options)?;
        let (format, mut total) = (chunks.format(), Report::default());
        let work = |chunk: Chunk, check: Check| {
            let (mut batch, skipped) = match format.is_treebank() {
                true => read_treebank(&chunk, format, reading)?,
                false => (self.segment_chunk(&chunk, format, check)?, Vec::new()),
            };
            let report = self.annotate(&mut batch, options, check)?;
            Ok((render(&batch), skipped, report))
        };
        workers.stream(chunks, work, |(rendered, skipped, report)| {
            total += &report;
            sink(rendered, skipped)
        })?;
        Ok(total)
    }

    fn segment_chunk(&self, chunk: &Chunk, format: Format, check: Check) -> Result<Batch> {
        let mut batch = Batch::default();
        let mut place = Place { offset: 0, new_document: chunk.first, new_paragraph: chunk.first };
        if format == Format::Text {
            let mut start = 0;
            for &end in &chunk.passages {
                check()?;
                // Concatenated files have byte-order marks in the middle. A space keeps the offsets.
                let passage =
                    chunk.text[std::mem::replace(&mut start, end)..end].replace("\n\u{feff}", "\n ");
                place.new_paragraph |= starts_paragraph(&passage);
                self.segmenter()?.segment(&passage, false, &mut place, &mut batch);
            }
            return Ok(batch);
        }
        for line in chunk.text.lines().map(|line| line.trim_start_matches('\u{feff}')) {
            match format {
                _ if line.trim().is_empty() => place.new_paragraph = true,
                Format::Lines => self.segmenter()?.segment(line, true, &mut place, &mut batch),
                _ => push_given_tokens(line, &mut place, &mut batch),
            }
        }
        Ok(batch)
    }
}
