//! The stages that work on spelling, and train apart from any network: the segmenter and the lemmatiser.

use crate::document::Batch;
use crate::lexicon::Lemmatizer;
use crate::segment::Segmenter;
use crate::store::{Archive, ArchiveWriter};
use crate::{Check, Result};

/// A model's segmenter and lemmatiser.
#[derive(Clone, Debug, Default)]
pub struct TextStages {
    pub(crate) segmenter: Option<Segmenter>,
    pub(crate) lemmatizer: Option<Lemmatizer>,
}

impl TextStages {
    /// Learns from the treebank in `batch`, going on from `start`.
    pub fn learn(batch: &Batch, start: &Self, seed: u64, check: Check) -> Result<Self> {
        Ok(Self {
            segmenter: Some(Segmenter::learn(batch, start.segmenter.as_ref(), seed, check)?),
            lemmatizer: Lemmatizer::learn(batch, start.lemmatizer.as_ref()),
        })
    }

    pub(crate) fn save(&self, archive: &mut ArchiveWriter) {
        if let Some(segmenter) = &self.segmenter {
            segmenter.save(archive);
        }
        if let Some(lemmatizer) = &self.lemmatizer {
            lemmatizer.save(archive);
        }
    }

    pub(crate) fn load(archive: &Archive) -> Result<Self> {
        Ok(Self { segmenter: Segmenter::load(archive)?, lemmatizer: Lemmatizer::load(archive)? })
    }
}
