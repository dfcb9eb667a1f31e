//! Files that are being written, and the sink for a single one.

use std::collections::VecDeque;
use std::ffi::OsString;

use bytes::Bytes;

use super::sink::Sink;
use super::stats::RunStats;
use crate::Result;
use crate::io::{Numbering, Packing, Payload, Target, Writer};

/// A writer, and its work that is with the workers.
pub(super) struct OpenFile {
    writer: Box<dyn Writer>,
    /// For messages.
    pub name: OsString,
    /// The work that has not been handed out yet, and the number of results that are still to come.
    waiting: VecDeque<Packing>,
    pub awaited: usize,
}

impl OpenFile {
    pub fn new(writer: Box<dyn Writer>, name: OsString) -> Self {
        Self { writer, name, waiting: VecDeque::new(), awaited: 0 }
    }

    fn queue(&mut self, packing: Result<Option<Packing>>) -> Result<()> {
        let packing = packing.map_err(|error| error.in_file(&self.name))?;
        self.awaited += usize::from(packing.is_some());
        self.waiting.extend(packing);
        Ok(())
    }

    /// Writes a chunk's result after what `numbering` counts, and counts it too.
    pub fn write(&mut self, payload: Payload, stats: &RunStats, numbering: &mut Numbering) -> Result<()> {
        let before = *numbering;
        numbering.rows += stats.rows as u64;
        numbering.sentences += if let Payload::Text(text) = &payload { text.numbered } else { 0 };
        let packing =
            self.writer.gather(payload, before).and_then(|packing| self.writer.flush().map(|()| packing));
        self.queue(packing)
    }

    pub fn finish(&mut self) -> Result<()> {
        let packing = self.writer.finish();
        self.queue(packing)
    }

    pub fn next_packing(&mut self) -> Option<Packing> {
        self.waiting.pop_front()
    }

    pub fn append(&mut self, packed: Bytes) -> Result<()> {
        self.awaited -= 1;
        self.writer.append(packed).map_err(|error| error.in_file(&self.name))
    }

    /// Ends a file that awaits nothing. Returns its target, which is still to be committed, and its size.
    pub fn close(self) -> Result<(Box<dyn Target>, u64)> {
        self.writer.close().map_err(|error| error.in_file(&self.name))
    }
}

/// All inputs go to one file.
pub(super) struct SingleFile {
    pub file: OpenFile,
    pub numbering: Numbering,
}

impl Sink for SingleFile {
    fn write(&mut self, _: usize, payload: Payload, stats: &RunStats) -> Result<()> {
        self.file.write(payload, stats, &mut self.numbering)
    }

    fn finish(&mut self) -> Result<()> {
        self.file.finish()
    }

    fn next_packing(&mut self) -> Option<Packing> {
        self.file.next_packing()
    }

    fn append(&mut self, packed: Bytes) -> Result<()> {
        self.file.append(packed)
    }
}
