//! The model of where sentences and tokens start. A convention answers first, then a setting that
//! the treebank left no doubt about, and the classifier answers the rest.

pub(super) mod context;
pub(super) mod conventions;
mod features;
pub(super) mod format1;
pub(super) mod profile;
pub(super) mod questions;
pub(super) mod seen;

use std::collections::BTreeMap;

use deprs_document::Result;
use deprs_document::spelling::hash;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::tokens::atoms::Atom;
use super::tokens::dictionary::{Dictionary, Matches};
use crate::perceptron::{Classifier, KeyTable};
use crate::store::Archive;
use context::Context;
use conventions::{Conventions, Tally};
use profile::{Habit, Profile};
use questions::{Findings, Question, Topic, Walk};
use seen::{Kind, Passage};

/// Once the most telling features score below this, the others are not asked. In the text of eight languages,
/// they never turned a score below -2.
const SURELY_NOT: f32 = -3.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tallies {
    pub conventions: Conventions,
    /// The answers in each setting.
    pub settings: BTreeMap<u64, Tally>,
    #[serde(alias = "is_well_read")]
    pub has_large_corpus: bool,
    #[serde(default)]
    pub has_ordinal_stops: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Boundaries {
    pub profiles: KeyTable,
    pub dictionary: Dictionary,
    pub tallies: Tallies,
    /// The answer, in the settings whose tallies leave no doubt.
    pub settled: HashMap<u64, bool>,
    pub classifier: Classifier,
}

#[derive(Default)]
pub struct Scratch {
    passage: Passage,
    matches: Vec<Matches>,
    features: Vec<u64>,
}

impl Scratch {
    /// For each atom of the latest passage, the hash of its normal form. An address has none, and neither has
    /// an atom that was respelled for it.
    pub fn words(&self) -> impl Iterator<Item = Option<u64>> {
        let atoms = (0..self.passage.end()).map(|at| &self.passage[at]);
        atoms.map(|seen| (seen.is_as_written && seen.kind != Kind::Address).then_some(seen.word))
    }
}

/// Where a walk takes place.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    pub atoms: &'a [Atom],
    pub spaces_in_tokens: bool,
}

impl Boundaries {
    pub fn find(&self, text: Text, scratch: &mut Scratch, findings: &mut Findings) {
        let Scratch { passage, matches, features } = scratch;
        let walk = Walk { trusts_stops: true, ..self.walk(text, None, passage, matches) };
        walk.run(findings, |question| self.answer(question, features));
    }

    /// `features` is scratch.
    #[inline]
    pub fn answer(&self, question: &Question, features: &mut Vec<u64>) -> bool {
        self.easy_answer(question).unwrap_or_else(|| {
            let (mut score, mut scored) = (0.0, 0);
            question.write_features_until(features, |first| {
                (score, scored) = (self.classifier.score(first), first.len());
                score < SURELY_NOT
            });
            score += self.classifier.score(&features[scored..]);
            // Where nothing was learned, each atom is a token.
            (score > 0.0) != matches!(question.topic, Topic::Token { .. })
        })
    }

    #[inline]
    fn easy_answer(&self, question: &Question) -> Option<bool> {
        let conventions = &self.tallies.conventions;
        let by_convention =
            question.verdict.and_then(|verdict| conventions.answer(verdict, question.wording()));
        by_convention.or_else(|| self.settled.get(&question.setting()).copied())
    }

    pub fn walk<'a>(
        &'a self,
        Text { text, atoms, spaces_in_tokens }: Text<'a>,
        hidden_fold: Option<usize>,
        passage: &'a mut Passage,
        matches: &'a mut Vec<Matches>,
    ) -> Walk<'a> {
        passage.read(text, atoms);
        passage.look_up(&self.profiles);
        self.dictionary.find(passage, hidden_fold, matches);
        let Tallies { has_large_corpus, has_ordinal_stops, .. } = self.tallies;
        let context =
            Context { text, atoms, passage, profiles: &self.profiles, has_large_corpus, has_ordinal_stops };
        Walk { context, matches, spaces_in_tokens, trusts_stops: false }
    }

    pub fn set_tallies(&mut self, tallies: Tallies) {
        let settings = tallies.settings.iter();
        self.settled = settings.filter_map(|(&setting, tally)| Some((setting, tally.settled()?))).collect();
        self.tallies = tallies;
    }

    /// Whether the classifier says, each time, if the token with this normal form expands.
    pub fn sometimes_expands(&self, token: &str) -> bool {
        self.profile(hash(token)).has(Habit::SometimesExpands)
    }

    pub fn profile(&self, word: u64) -> Profile {
        self.profiles.get(word).map_or(Profile::UNKNOWN, Profile::from_bits)
    }

    pub fn save(&self, archive: &mut Archive) {
        self.profiles.save("segmenter.profiles", archive);
        self.dictionary.0.save("segmenter.dictionary", archive);
        self.classifier.save("segmenter.classifier", archive);
        archive.put_json("segmenter.tallies", &self.tallies);
    }

    pub fn load(archive: &Archive) -> Result<Option<Self>> {
        if !archive.has("segmenter.tallies") {
            return Ok(None);
        }
        let mut boundaries = Self {
            profiles: KeyTable::load("segmenter.profiles", archive)?,
            dictionary: Dictionary(KeyTable::load("segmenter.dictionary", archive)?),
            classifier: Classifier::load("segmenter.classifier", archive)?,
            ..Self::default()
        };
        boundaries.set_tallies(archive.json("segmenter.tallies")?);
        Ok(Some(boundaries))
    }
}
