//! The stages that work on spelling, and train apart from any network: the segmenter and the lemmatiser.

use deprs_document::variants::Variants;
use deprs_document::{Batch, Check, Language, Result};

use crate::head::guidelines;
use crate::lexicon::{Lemmatizer, Lexicon};
use crate::segment::{Segmenter, TextCounts};
use crate::store::Archive;

/// A model's segmenter and lemmatiser.
#[derive(Clone, Debug, Default)]
pub struct TextStages {
    pub segmenter: Option<Segmenter>,
    pub lemmatizer: Option<Lemmatizer>,
    /// Whether the treebank follows the guidelines of Universal Dependencies, so that parses must too.
    pub follows_guidelines: bool,
}

/// What the stages learn from. All but the treebank may be empty.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// The language, whose list of abbreviations is taken in.
    pub language: Language,
    /// The treebank whose tokens, sentences and lemmas are learned.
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
        // A network that has learned other spellings or trees must go on getting and giving them.
        let is_new = start.segmenter.is_none();
        let variants = Some(Variants::of(sources.language)).filter(|variants| {
            (is_new || start.variants().is_some()) && variants.are_rare_in(sources.treebank)
        });
        let follows_guidelines =
            (is_new || start.follows_guidelines) && guidelines::hold_in(sources.treebank);
        let standard =
            |batch: &Batch| variants.map_or_else(|| batch.clone(), |own| own.standard_batch(batch));
        let others: Vec<_> = sources.others.iter().map(standard).collect();
        let sources = Sources { treebank: &standard(sources.treebank), others: &others, ..sources };
        Ok(Self {
            segmenter: Some(Segmenter::learn(sources, variants, start.segmenter.as_ref(), seed, check)?),
            lemmatizer: Lemmatizer::learn(sources, follows_guidelines, start.lemmatizer.as_ref(), check)?,
            follows_guidelines,
        })
    }

    /// The variants of the script that are read as its standard spelling.
    pub fn variants(&self) -> Option<Variants> {
        self.segmenter.as_ref()?.variants()
    }

    pub fn knows_auxiliaries(&self) -> bool {
        self.follows_guidelines && self.lemmatizer.as_ref().is_some_and(Lemmatizer::knows_auxiliaries)
    }

    /// The contents of a `text.pack`.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_archive().compressed().to_bytes()
    }

    pub fn to_archive(&self) -> Archive {
        let mut archive = Archive::default();
        self.save(&mut archive);
        archive
    }

    pub fn save(&self, archive: &mut Archive) {
        archive.put_json("follows_guidelines", &self.follows_guidelines);
        if let Some(segmenter) = &self.segmenter {
            segmenter.save(archive);
        }
        if let Some(lemmatizer) = &self.lemmatizer {
            lemmatizer.save(archive);
        }
    }

    pub fn load(archive: &Archive) -> Result<Self> {
        Ok(Self {
            segmenter: Segmenter::load(archive)?,
            lemmatizer: Lemmatizer::load(archive)?,
            follows_guidelines: archive.optional_json("follows_guidelines")?.unwrap_or(false),
        })
    }
}
