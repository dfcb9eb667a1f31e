//! The stages that work on spelling, and train apart from any network: the segmenter and the lemmatiser.

use crate::document::Batch;
use crate::lexicon::{Lemmatizer, Lexicon};
use crate::segment::{Segmenter, TextCounts};
use crate::store::Archive;
use crate::{Check, Language, Result};

/// A model's segmenter and lemmatiser.
#[derive(Clone, Debug, Default)]
pub struct TextStages {
    pub(crate) segmenter: Option<Segmenter>,
    pub(crate) lemmatizer: Option<Lemmatizer>,
}

/// What the stages learn from. All but the treebank may be empty.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// The language, whose list of abbreviations is taken in.
    pub language: Language,
    /// Its tokens, sentences and lemmas.
    pub treebank: &'a Batch,
    /// The language's other corpora. They count where they agree with the treebank.
    pub others: &'a [Batch],
    /// Of raw text: they tell abbreviations, and which strings are words.
    pub counts: &'a TextCounts,
    /// Lemmas and irregular forms.
    pub lexicon: &'a Lexicon,
}

impl TextStages {
    /// Learns from `sources`, going on from `start`.
    pub fn learn(sources: Sources, start: &Self, seed: u64, check: Check) -> Result<Self> {
        Ok(Self {
            segmenter: Some(Segmenter::learn(sources, start.segmenter.as_ref(), seed, check)?),
            lemmatizer: Lemmatizer::learn(sources, start.lemmatizer.as_ref(), check)?,
        })
    }

    pub(crate) fn save(&self, archive: &mut Archive) {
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
