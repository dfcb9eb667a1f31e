//! An output for each input, in parts that a later run can take up.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::Path;

use bytes::Bytes;
use deprs_document::{Error, Result};

use super::files::OpenFile;
use super::sink::{Progress, Sink};
use super::stats::RunStats;
use crate::io::{AtomicFile, Compression, EncodeTask, Encoder, Numbering, Payload, Target};

/// An input's first part ends after so many words, the second after twice as many, and so on up to a limit.
const PART_WORDS: usize = 1_000_000;
const MOST_GROWTH: usize = 16;
/// A chunk of few words counts as so many, so that parts end in any table.
const FEWEST_CHUNK_WORDS: usize = 1000;

/// Makes the files of an output folder, and keeps its journal.
pub trait Store: Sync {
    /// A file that will be at `path`, unless its commit names another in the same folder.
    fn create(&self, path: &Path) -> std::io::Result<Box<dyn Target>>;
    /// Makes the empty file at `path`, which says that a part is whole. The part gets its name afterwards.
    fn mark(&self, path: &Path) -> std::io::Result<()>;
}

/// A folder on this machine.
pub struct LocalStore;

impl Store for LocalStore {
    fn create(&self, path: &Path) -> std::io::Result<Box<dyn Target>> {
        let file = match AtomicFile::new(path.to_owned()) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                std::fs::create_dir_all(path.parent().unwrap_or(path))?;
                AtomicFile::new(path.to_owned())?
            }
            file => file?,
        };
        Ok(Box::new(file))
    }

    fn mark(&self, path: &Path) -> std::io::Result<()> {
        std::fs::File::create(path).map(drop)
    }
}

/// An output folder.
pub struct Folder<'a> {
    /// Makes its files.
    pub store: &'a dyn Store,
    /// Of every file, as in `.jsonl.gz`.
    pub ending: String,
    /// One for each input.
    pub places: Vec<Place>,
}

/// Where one input's output goes.
pub struct Place {
    /// Its path without the ending.
    pub stem: OsString,
    /// The path of its parts' markers, up to what [`Part::marker`] adds.
    pub marker_stem: OsString,
    /// The last part that an earlier run has finished.
    pub done: Option<Part>,
}

/// A finished file. The store remembers it, so that a later run can go on after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// An input's parts are counted from 1.
    pub number: usize,
    /// Whether it ends its input.
    pub is_last: bool,
    /// The file's size in bytes.
    pub size: u64,
    /// How much of the input this part and those before it hold.
    pub progress: Progress,
}

/// The path of an input's part. An input that needs only one has no number in its name.
pub fn part_path(stem: &OsStr, number: usize, is_last: bool, ending: &str) -> OsString {
    let mut path = stem.to_owned();
    if number > 1 || !is_last {
        path.push(format!(".part-{number:05}"));
    }
    path.push(ending);
    path
}

/// A part that is being written.
struct OpenPart {
    file: OpenFile,
    input: usize,
    /// The part's size is filled in when the file is closed.
    part: Part,
    words: usize,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Open,
    /// It only waits for workers.
    Finished,
    /// Its input has failed.
    Abandoned,
}

pub(super) struct FolderSink<'a> {
    folder: &'a Folder<'a>,
    encoder: &'a dyn Encoder,
    compression: Option<Compression>,
    part_words: usize,
    /// In order. Only the last can be open.
    parts: VecDeque<OpenPart>,
}

impl<'a> FolderSink<'a> {
    pub fn new(
        folder: &'a Folder<'a>,
        encoder: &'a dyn Encoder,
        compression: Option<Compression>,
        part_words: Option<usize>,
    ) -> Self {
        Self {
            folder,
            encoder,
            compression,
            part_words: part_words.unwrap_or(PART_WORDS),
            parts: VecDeque::new(),
        }
    }

    fn current(&mut self) -> Option<&mut OpenPart> {
        self.parts.back_mut().filter(|open| open.state == State::Open)
    }

    /// Starts the part of `input` that follows `last`.
    fn open(&mut self, input: usize, last: Option<&Part>) -> Result<()> {
        let stem = &self.folder.places[input].stem;
        let (number, progress) =
            last.map_or((1, Progress::default()), |last| (last.number + 1, last.progress.clone()));
        let path = part_path(stem, number, true, &self.folder.ending);
        let target = self.folder.store.create(path.as_ref()).map_err(Error::from);
        let writer = target
            .and_then(|target| self.encoder.writer(target, self.compression))
            .map_err(|error| error.in_file(&path))?;
        let part = Part { number, is_last: false, size: 0, progress };
        self.parts.push_back(OpenPart {
            file: OpenFile::new(writer, path),
            input,
            part,
            words: 0,
            state: State::Open,
        });
        Ok(())
    }

    fn open_part_of(&mut self, input: usize) -> Result<&mut OpenPart> {
        if self.current().is_none() {
            self.open(input, self.folder.places[input].done.as_ref())?;
        }
        Ok(self.current().expect("just opened"))
    }

    /// Gives their names to the first parts that are whole.
    fn commit_whole(&mut self) -> Result<()> {
        while self.parts.front().is_some_and(|first| first.state != State::Open && first.file.awaited == 0) {
            let OpenPart { file, input, mut part, state, .. } = self.parts.pop_front().expect("just seen");
            if state == State::Finished {
                let place = &self.folder.places[input];
                let path = part_path(&place.stem, part.number, part.is_last, &self.folder.ending);
                let target;
                (target, part.size) = file.close()?;
                let mut marker = place.marker_stem.clone();
                marker.push(part.marker());
                // The journal comes first, so that a file which it does not name is never this job's.
                let committed =
                    self.folder.store.mark(marker.as_ref()).and_then(|()| target.commit(Some(path.as_ref())));
                committed.map_err(|error| Error::from(error).in_file(&path))?;
            }
        }
        Ok(())
    }
}

impl Sink for FolderSink<'_> {
    fn progress(&self, input: usize) -> (Progress, bool) {
        self.folder.places[input]
            .done
            .as_ref()
            .map(|part| (part.progress.clone(), part.is_last))
            .unwrap_or_default()
    }

    fn write(&mut self, input: usize, payload: Payload, stats: &RunStats) -> Result<()> {
        // A full part stays open until more comes, which shows that it is not the last.
        let part_words = self.part_words;
        if let Some(full) =
            self.current().filter(|open| open.words >= part_words * open.part.number.min(MOST_GROWTH))
        {
            full.state = State::Finished;
            full.file.finish()?;
            let last = full.part.clone();
            self.commit_whole()?;
            self.open(input, Some(&last))?;
        }
        let OpenPart { file, part: Part { progress, .. }, words, .. } = self.open_part_of(input)?;
        let mut numbering = Numbering { sentences: progress.sentences, rows: progress.stats.rows as u64 };
        file.write(payload, stats, &mut numbering)?;
        (progress.chunks, progress.sentences) = (progress.chunks + 1, numbering.sentences);
        progress.stats += stats;
        *words += stats.words.max(FEWEST_CHUNK_WORDS);
        Ok(())
    }

    fn end(&mut self, input: usize, is_whole: bool) -> Result<()> {
        if is_whole {
            let last = self.open_part_of(input)?;
            (last.state, last.part.is_last) = (State::Finished, true);
            last.file.finish()?;
        } else if let Some(open) = self.current() {
            open.state = State::Abandoned;
        }
        self.commit_whole()
    }

    fn next_encode_task(&mut self) -> Option<EncodeTask> {
        self.parts.iter_mut().find_map(|open| open.file.next_encode_task())
    }

    fn awaits_encoding(&self) -> bool {
        self.parts.iter().any(|open| open.state == State::Finished && open.file.awaited > 0)
    }

    fn append(&mut self, packed: Bytes) -> Result<()> {
        self.parts
            .iter_mut()
            .find(|open| open.file.awaited > 0)
            .expect("a part has asked for it")
            .file
            .append(packed)?;
        self.commit_whole()
    }
}
