//! The model of where sentences and tokens start. A convention answers first, then a setting that
//! the treebank left no doubt about, and the classifier answers the rest.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::atoms::{Atom, Start};
use super::context::Context;
use super::conventions::{Conventions, Tally};
use super::counts::TextCounts;
use super::dictionary::{self, Dictionary, FOLDS, Matches};
use super::profile::{Class, Habit, Profile, Stop};
use super::questions::{Findings, Question, Topic, Walk};
use super::seen::{Kind, Passage};
use super::treebank_text::Paragraph;
use crate::perceptron::{Classifier, Decisions, KeyTable};
use crate::spelling::hash;
use crate::store::Archive;
use crate::vocabulary::by_frequency;
use crate::{Check, Result};

/// Rarer words get no class, so that training meets words without one as parsing will.
const CLASS_COUNT: u32 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Tallies {
    conventions: Conventions,
    /// The answers in each setting.
    settings: BTreeMap<u64, Tally>,
    is_well_read: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Boundaries {
    profiles: KeyTable,
    dictionary: Dictionary,
    tallies: Tallies,
    /// The answer, in the settings whose tallies leave no doubt.
    settled: HashMap<u64, bool>,
    classifier: Classifier,
}

#[derive(Default)]
pub(super) struct Scratch {
    passage: Passage,
    matches: Vec<Matches>,
    features: Vec<u64>,
}

/// Where a walk takes place.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub text: &'a str,
    pub atoms: &'a [Atom],
    pub spaces_in_tokens: bool,
}

impl Boundaries {
    pub fn find(&self, text: Text, scratch: &mut Scratch, findings: &mut Findings) {
        let Scratch { passage, matches, features } = scratch;
        self.walk(text, None, passage, matches).run(findings, |question| {
            self.easy_answer(question).unwrap_or_else(|| {
                question.write_features(features);
                // Where nothing was learned, each atom is a token.
                self.classifier.says_yes(features) != matches!(question.topic, Topic::Token { .. })
            })
        });
    }

    #[inline]
    fn easy_answer(&self, question: &Question) -> Option<bool> {
        let conventions = &self.tallies.conventions;
        let by_convention =
            question.verdict.and_then(|verdict| conventions.answer(verdict, question.wording()));
        by_convention.or_else(|| self.settled.get(&question.setting()).copied())
    }

    fn walk<'a>(
        &'a self,
        Text { text, atoms, spaces_in_tokens }: Text<'a>,
        hidden_fold: Option<usize>,
        passage: &'a mut Passage,
        matches: &'a mut Vec<Matches>,
    ) -> Walk<'a> {
        passage.read(text, atoms);
        passage.look_up(&self.profiles);
        self.dictionary.find(passage, hidden_fold, matches);
        let is_well_read = self.tallies.is_well_read;
        let context = Context { text, atoms, passage, profiles: &self.profiles, is_well_read };
        Walk { context, matches, spaces_in_tokens }
    }

    /// Goes on learning, from a treebank's `paragraphs` and from the `counts` of other text.
    pub fn learn(
        &mut self,
        paragraphs: &[Paragraph],
        counts: &TextCounts,
        spaces_in_tokens: bool,
        seed: u64,
        check: Check,
    ) -> Result<()> {
        self.learn_profiles(paragraphs, counts);
        self.learn_words(paragraphs, spaces_in_tokens);

        let (mut tallies, mut cases) = (self.tallies.clone(), Vec::new());
        self.ask_treebank(paragraphs, spaces_in_tokens, check, |question, answer| {
            cases.extend(question.verdict.map(|verdict| (verdict, question.wording(), answer)));
            if !matches!(question.topic, Topic::Expansion) {
                tallies.settings.entry(question.setting()).or_default().add(answer);
            }
        })?;
        tallies.conventions.learn(&cases);
        tallies.settings.retain(|_, tally| tally.is_common());
        self.set_tallies(tallies);

        let (mut decisions, mut features) = (Decisions::default(), Vec::new());
        self.ask_treebank(paragraphs, spaces_in_tokens, check, |question, answer| {
            if !self.settled.contains_key(&question.setting()) {
                question.write_features(&mut features);
                decisions.push(&features, answer != matches!(question.topic, Topic::Token { .. }));
            }
        })?;
        self.classifier.learn(&decisions, seed, check)
    }

    fn set_tallies(&mut self, tallies: Tallies) {
        let settings = tallies.settings.iter();
        self.settled = settings.filter_map(|(&setting, tally)| Some((setting, tally.settled()?))).collect();
        self.tallies = tallies;
    }

    /// Walks through `paragraphs`, and shows `take` each question with its answer, typos aside.
    fn ask_treebank(
        &self,
        paragraphs: &[Paragraph],
        spaces_in_tokens: bool,
        check: Check,
        mut take: impl FnMut(&Question, bool),
    ) -> Result<()> {
        let (Scratch { mut passage, mut matches, .. }, mut findings) = Default::default();
        for (index, paragraph) in paragraphs.iter().enumerate() {
            check()?;
            let text = Text { text: &paragraph.text, atoms: &paragraph.atoms, spaces_in_tokens };
            self.walk(text, Some(index % FOLDS), &mut passage, &mut matches).run(&mut findings, |question| {
                let label = paragraph.labels[question.at as usize];
                let answer = match question.topic {
                    Topic::Sentence(_) => label.start == Start::Sentence,
                    Topic::Token { .. } => label.start != Start::Nothing,
                    Topic::Expansion => label.expands,
                };
                if !(label.is_typo && matches!(question.topic, Topic::Token { .. })) {
                    take(question, answer);
                }
                answer
            });
        }
        Ok(())
    }

    /// Whether the classifier says, each time, if the token with this normal form expands.
    pub fn sometimes_expands(&self, token: &str) -> bool {
        self.profile(hash(token)).has(Habit::SometimesExpands)
    }

    fn profile(&self, word: u64) -> Profile {
        self.profiles.get(word).map_or(Profile::UNKNOWN, Profile::from_bits)
    }

    /// What is known of a word stays, since a few sentences would tell less of it; new text adds words
    /// and abbreviations.
    fn learn_profiles(&mut self, paragraphs: &[Paragraph], other_text: &TextCounts) {
        let mut counts = other_text.clone();
        for paragraph in paragraphs {
            counts.add(&paragraph.text);
        }
        let knows_less = counts.is_well_read() && !self.tallies.is_well_read;
        self.tallies.is_well_read |= counts.is_well_read();
        for (word, counted) in counts.profiles() {
            let mut profile = self.profile(word);
            if profile.frequency == 0 || knows_less {
                profile.take_counts(counted);
            }
            for (known, new) in profile.stops.iter_mut().zip(counted.stops) {
                if new.is_abbreviation() && !known.is_abbreviation() && profile.frequency <= 1 {
                    *known = new;
                }
            }
            self.profiles.insert(word, profile.to_bits());
        }

        let (mut passage, mut tagged, mut whole_or_not) = (Passage::default(), Vec::new(), Vec::new());
        for paragraph in paragraphs {
            passage.read(&paragraph.text, &paragraph.atoms);
            for token in paragraph.tokens() {
                let (first, label) = (&passage[token.start], paragraph.labels[token.start as usize]);
                let is_inside = paragraph
                    .labels
                    .get(token.end as usize)
                    .is_some_and(|next| next.start != Start::Sentence);
                if token.len() == 1 && first.is_word() {
                    tagged.push((first.word, label.class));
                    whole_or_not.push((first.word, label.expands));
                } else if token.len() == 2
                    && is_inside
                    && !label.is_typo
                    && passage.stem_before(token.end - 1).is_some()
                {
                    let mut profile = self.profile(first.word);
                    let is_rare = profile.frequency <= 1 && first.length > 1;
                    let stop = &mut profile.stops[usize::from(first.has_capital())];
                    if is_rare
                        && !stop.is_abbreviation()
                        && counts.is_mostly_stopped(first.word, first.has_capital())
                    {
                        *stop = Stop::Inner;
                        self.profiles.insert(first.word, profile.to_bits());
                    }
                }
            }
        }
        for ((word, class), count) in by_frequency(tagged) {
            let mut profile = self.profile(word);
            if count >= CLASS_COUNT && profile.class == Class::default() {
                profile.class = class;
                self.profiles.insert(word, profile.to_bits());
            }
        }
        let repeated = by_frequency(whole_or_not).into_iter().filter(|&(_, count)| count >= 2);
        for (word, readings) in by_frequency(repeated.map(|((word, _), _)| word)) {
            let mut profile = self.profile(word);
            if readings == 2 {
                profile.add(Habit::SometimesExpands, true);
                self.profiles.insert(word, profile.to_bits());
            }
        }
    }

    fn learn_words(&mut self, paragraphs: &[Paragraph], spaces_in_tokens: bool) {
        let mut passage = Passage::default();
        let mut words = Vec::new();
        for (index, paragraph) in paragraphs.iter().enumerate() {
            passage.read(&paragraph.text, &paragraph.atoms);
            for token in paragraph.tokens().filter(|token| token.len() as isize <= dictionary::LONGEST) {
                let is_hidden = |at: isize| {
                    matches!(passage[at].kind, Kind::Unspaced(_))
                        || (spaces_in_tokens && passage[at].is_word())
                };
                if token.clone().all(is_hidden) {
                    let class = paragraph.labels[token.start as usize].class;
                    words.push((passage.key_of(token), class, index % FOLDS));
                }
            }
        }
        // A few stray words of another script, or with a space inside, are not worth a search at every atom.
        let atoms: usize = paragraphs.iter().map(|paragraph| paragraph.atoms.len()).sum();
        if self.dictionary.0.is_empty() && 10 * words.len() < atoms {
            return;
        }
        let mut classes = HashMap::default();
        for ((word, class), _) in by_frequency(words.iter().map(|&(word, class, _)| (word, class))) {
            classes.entry(word).or_insert(class);
        }
        for (word, _, fold) in words {
            self.dictionary.add(word, classes[&word], fold);
        }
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
