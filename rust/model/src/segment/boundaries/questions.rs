//! The walk through a passage, which asks where sentences start, then tokens, then which tokens expand.
//! Parsing answers from the model, and training from the treebank.

use deprs_document::spelling::key;

use super::context::Context;
use super::conventions::{Convention, Verdict};
use super::features;
use super::profile::Habit;
use super::seen::Kind;
use crate::segment::sentences::rules::{self as sentence_rules, OpenSentence};
use crate::segment::tokens::atoms::Start;
use crate::segment::tokens::dictionary::Matches;
use crate::segment::tokens::rules as token_rules;

#[derive(Clone, Copy)]
pub enum Topic<'a> {
    /// Whether a sentence starts at the atom.
    Sentence(&'a OpenSentence),
    /// Whether a token does, after one that began at `start`.
    Token { start: isize, ends_sentence: bool },
    /// Whether the atom, a token, is several words.
    Expansion,
}

pub struct Question<'a> {
    context: &'a Context<'a>,
    matches: &'a [Matches],
    pub topic: Topic<'a>,
    pub at: isize,
    pub verdict: Option<Verdict>,
}

impl Question<'_> {
    fn topic_number(&self) -> u64 {
        match self.topic {
            Topic::Sentence(_) => 0,
            Topic::Token { .. } => 1,
            Topic::Expansion => 2,
        }
    }

    /// A hash of the topic and the kinds of atom on both sides. Most settings leave no doubt.
    #[inline]
    pub fn setting(&self) -> u64 {
        let (left, right) = (&self.context.passage[self.at - 1], &self.context.passage[self.at]);
        key([self.topic_number() * 2 + u64::from(right.spaced), left.code(), right.code()])
    }

    /// A hash of the topic, the verdict and the words around the place.
    pub fn wording(&self) -> u64 {
        let (passage, at) = (self.context.passage, self.at);
        let start = at - 1 - isize::from(!passage[at - 1].spaced);
        let end = at + 1 + isize::from(!passage[at + 1].spaced && !passage[at].spaced);
        let starts = self.verdict.is_some_and(|verdict| verdict.starts);
        key([
            self.topic_number(),
            u64::from(starts),
            passage.key_of(start..at),
            passage.key_of(at..end),
            passage[at].code(),
        ])
    }

    pub fn write_features(&self, features: &mut Vec<u64>) {
        self.write_features_until(features, |_| false);
    }

    /// Stops after the most telling features, if the answer `is_decided` by those.
    #[inline]
    pub fn write_features_until(&self, features: &mut Vec<u64>, is_decided: impl FnOnce(&[u64]) -> bool) {
        features.clear();
        match self.topic {
            Topic::Sentence(sentence) => {
                features::of_sentence(self.context, sentence, self.at, features, is_decided)
            }
            Topic::Token { start, ends_sentence } if self.matches.is_empty() => {
                features::of_token(self.context, start, self.at, ends_sentence, features, is_decided);
            }
            // With a dictionary, its features tell the most.
            Topic::Token { start, ends_sentence } => {
                features::of_token(self.context, start, self.at, ends_sentence, features, |_| false);
                features::of_matches(self.context.passage, self.matches, start, self.at, features);
            }
            Topic::Expansion => features::of_expansion(self.context.passage, self.at, features),
        }
    }
}

pub struct Walk<'a> {
    pub context: Context<'a>,
    pub matches: &'a [Matches],
    pub spaces_in_tokens: bool,
    /// Whether a writer who ends a passage with a stop is trusted to end each sentence with a sign. Training asks
    /// everywhere, to learn for those who do not.
    pub trusts_stops: bool,
}

/// What the walk finds out, per atom.
#[derive(Default)]
pub struct Findings {
    pub starts: Vec<Start>,
    /// Whether it is a stop that an abbreviation keeps.
    kept_stops: Vec<bool>,
    /// The atoms, in order, that are one word here though they may be several.
    pub unexpanded: Vec<usize>,
}

impl Walk<'_> {
    pub fn run(&self, findings: &mut Findings, mut answer: impl FnMut(&Question) -> bool) {
        let atoms = self.context.atoms.len();
        findings.starts.clear();
        findings.starts.resize(atoms, Start::Token);
        findings.kept_stops.clear();
        findings.kept_stops.resize(atoms, false);
        findings.unexpanded.clear();
        if atoms > 0 {
            self.find_sentences(findings, &mut answer);
            self.find_tokens(findings, &mut answer);
        }
    }

    fn question<'a>(&'a self, topic: Topic<'a>, at: isize, verdict: Option<Verdict>) -> Question<'a> {
        Question { context: &self.context, matches: self.matches, topic, at, verdict }
    }

    fn find_sentences(&self, findings: &mut Findings, answer: &mut impl FnMut(&Question) -> bool) {
        let passage = self.context.passage;
        let mut sentence = OpenSentence::new(&self.context, 0);
        findings.starts[0] = Start::Sentence;
        let is_punctuated = self.trusts_stops && sentence_rules::ends_with_stop(passage, passage.end());
        for at in 1..passage.end() {
            sentence.push(passage, at - 1);
            if is_punctuated && sentence_rules::is_between_plain_words(passage, &sentence, at) {
                continue;
            }
            let verdict = sentence_rules::verdict(&self.context, &sentence, at);
            if answer(&self.question(Topic::Sentence(&sentence), at, verdict)) {
                findings.starts[at as usize] = Start::Sentence;
                sentence = OpenSentence::new(&self.context, at);
            } else if let Some(Verdict { convention, starts: false }) = verdict {
                use Convention::{Abbreviation, ClippedWord, Initial};
                findings.kept_stops[at as usize - 1] =
                    matches!(convention, Abbreviation | ClippedWord | Initial) && passage[at - 1].is('.');
            }
        }
    }

    fn find_tokens(&self, findings: &mut Findings, answer: &mut impl FnMut(&Question) -> bool) {
        let passage = self.context.passage;
        let (mut start, mut is_elided) = (0, false);
        for at in 1..=passage.end() {
            let index = at as usize;
            let may_join = findings.starts.get(index) == Some(&Start::Token)
                && (self.spaces_in_tokens || !passage[at].spaced)
                && passage[at].kind != Kind::Address
                && passage[at - 1].kind != Kind::Address;
            if may_join {
                // A sentence may end behind a closing quote or bracket.
                let after = (at + 1..at + 4).find(|&next| !passage.is_closer(next)).unwrap_or(at + 1);
                let ends_sentence =
                    findings.starts.get(after as usize).is_none_or(|&next| next == Start::Sentence);
                let verdict = if findings.kept_stops[index] && !ends_sentence {
                    Convention::KeptStop.says(false)
                } else if ends_sentence && passage[at].is('.') && passage[at - 1].kind == Kind::Number {
                    Convention::StopAfterNumber.says(true)
                } else {
                    token_rules::verdict(&self.context, start, at)
                };
                if !answer(&self.question(Topic::Token { start, ends_sentence }, at, verdict)) {
                    findings.starts[index] = Start::Nothing;
                    is_elided = verdict.is_some_and(|verdict| verdict.convention == Convention::Elision)
                        && passage[at].is('\'');
                    continue;
                }
            }
            let is_in_doubt = at == start + 1 && passage[start].profile.has(Habit::SometimesExpands);
            // The apostrophe of "talkin'" is no clitic.
            if is_elided || (is_in_doubt && !answer(&self.question(Topic::Expansion, start, None))) {
                findings.unexpanded.push(start as usize);
            }
            (start, is_elided) = (at, false);
        }
    }
}
