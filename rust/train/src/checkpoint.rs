//! The frame of a checkpoint, which every architecture shares. Whatever the set-up of a run computes is
//! left out, since it comes out the same again.

use deprs_document::spelling::{hash, key};
use deprs_document::{Batch, Column, Error, Result};
use deprs_kernel::{Matrix, Shared};
use deprs_model::model::PARSER;
use deprs_model::store::Archive;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Manifest {
    steps: u64,
    fingerprint: u64,
    progress: String,
}

/// A hash of a run's treebank, and of `others`, which stand for whatever else it learns from.
pub(crate) fn fingerprint<'a>(batch: &Batch, others: impl Iterator<Item = &'a str>) -> u64 {
    let (mut state, mut digits) = (0, itoa::Buffer::new());
    for word in 0..batch.words() {
        for column in Column::ALL {
            let cell = match batch.head(word) {
                Some(head) if column == Column::Head => digits.format(head),
                _ => batch.get(column, word),
            };
            state = key([state, hash(cell)]);
        }
    }
    others.fold(state, |state, other| key([state, hash(other)]))
}

/// A checkpoint without weights: the caller's `progress`, and its `best` model so far.
pub(crate) fn frame(steps: u64, fingerprint: u64, progress: &str, best: &[u8]) -> Archive {
    let mut archive = Archive::default();
    archive.put_json("checkpoint", &Manifest { steps, fingerprint, progress: progress.to_owned() });
    archive.put("best", best);
    archive
}

/// A checkpoint that has been read.
pub struct Checkpoint {
    pub(crate) archive: Archive,
    manifest: Manifest,
}

impl Checkpoint {
    /// The file for a run whose `state` is the caller's, as are its `progress` and its `best` model so far.
    pub fn file(
        steps: u64,
        fingerprint: u64,
        state: &[(String, Matrix)],
        progress: &str,
        best: &[u8],
    ) -> Vec<u8> {
        let mut archive = frame(steps, fingerprint, progress, best);
        for (name, matrix) in state {
            archive.put_matrix(&format!("{PARSER}.{name}"), matrix);
        }
        archive.to_bytes()
    }

    /// The steps and the state that [`Checkpoint::file`] got.
    ///
    /// # Errors
    /// If it is of another run.
    pub fn state(&self, fingerprint: u64) -> Result<(u64, Vec<(String, Matrix)>)> {
        let (steps, saved) = (self.steps(fingerprint)?, self.archive.section(PARSER));
        let state: Result<_> =
            saved.names().map(|name| Ok((name.to_owned(), saved.any_matrix(name)?))).collect();
        Ok((steps, state?))
    }

    /// Reads a checkpoint's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let archive = Archive::open(&Shared::copy_of(bytes))?;
        Ok(Self { manifest: archive.json("checkpoint")?, archive })
    }

    /// What the caller saved with it.
    pub fn progress(&self) -> &str {
        &self.manifest.progress
    }

    /// The best model so far, as the caller saved it.
    pub fn best(&self) -> Result<Vec<u8>> {
        self.archive.get("best")
    }

    /// The steps that were taken, if it is of the run with this fingerprint.
    pub(crate) fn steps(&self, fingerprint: u64) -> Result<u64> {
        if fingerprint != self.manifest.fingerprint {
            return Err(Error::Model(
                "the checkpoint is of a run with other data, vectors or starting model".into(),
            ));
        }
        Ok(self.manifest.steps)
    }
}
