//! Files that are being written, and the sink for a single one.

use std::collections::VecDeque;
use std::ffi::OsString;

use bytes::Bytes;
use deprs_document::Result;

use super::sink::Sink;
use super::stats::RunStats;
use crate::io::{EncodeTask, Numbering, Payload, Target, Writer};

/// A writer, and its work that is with the workers.
pub(super) struct OpenFile {
    writer: Box<dyn Writer>,
    /// Messages call the file by this name.
    pub name: OsString,
    /// The work that has not been handed out yet, and the number of results that are still to come.
    waiting: VecDeque<EncodeTask>,
    pub awaited: usize,
}

impl OpenFile {
    pub fn new(writer: Box<dyn Writer>, name: OsString) -> Self {
        Self { writer, name, waiting: VecDeque::new(), awaited: 0 }
    }

    fn queue(&mut self, task: Result<Option<EncodeTask>>) -> Result<()> {
        let task = task.map_err(|error| error.in_file(&self.name))?;
        self.awaited += usize::from(task.is_some());
        self.waiting.extend(task);
        Ok(())
    }

    /// Writes a chunk's result after what `numbering` counts, and counts it too.
    pub fn write(&mut self, payload: Payload, stats: &RunStats, numbering: &mut Numbering) -> Result<()> {
        let before = *numbering;
        numbering.rows += stats.rows as u64;
        numbering.sentences += if let Payload::Text(text) = &payload { text.numbered } else { 0 };
        let task = self.writer.gather(payload, before).and_then(|task| self.writer.flush().map(|()| task));
        self.queue(task)
    }

    pub fn finish(&mut self) -> Result<()> {
        let task = self.writer.finish();
        self.queue(task)
    }

    pub fn next_encode_task(&mut self) -> Option<EncodeTask> {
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

    fn next_encode_task(&mut self) -> Option<EncodeTask> {
        self.file.next_encode_task()
    }

    fn append(&mut self, packed: Bytes) -> Result<()> {
        self.file.append(packed)
    }
}
