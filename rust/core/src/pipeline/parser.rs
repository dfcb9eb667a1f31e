//! A model made ready to run, and the steps that all kinds of model share.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Mutex;

use super::fill::fill;
use super::neural::{NeuralParser, NeuralScratch};
use super::options::{Options, Report, Tuning};
use super::paper::{PaperParser, PaperScratch};
use super::pieces::{self, MAX_WORDS};
use super::prediction::{Job, Prediction};
use crate::architecture::Architecture;
use crate::document::{Batch, Column};
use crate::encoder::{Group, UNKNOWN};
use crate::format::JOB_TEXT_BYTES;
use crate::inventory::{UPOS, XPOS};
use crate::layer::{Arithmetic, Precision};
use crate::model::Model;
use crate::perceptron::{Lattice, Perceptron, tagger};
use crate::segment::Segmenter;
use crate::{Check, Error, Result};

/// So many words of a batch tell its language.
const SAMPLED_WORDS: usize = 128;
/// The first words of a vocabulary, which count as known.
const COMMON_WORDS: usize = 8000;

/// A model packed for speed. It never changes, so threads can share it.
pub struct Parser {
    model: Model,
    network: Network,
    /// Buffers that no call is using. Threads end with their call, but these stay.
    spare_scratch: Mutex<Vec<Scratch>>,
}

enum Network {
    /// The model is only a tagger.
    Absent,
    Paper(Box<PaperParser>),
    Neural(Box<NeuralParser>),
}

/// What a thread needs for one batch, so that sentences allocate nothing.
#[derive(Default)]
struct Scratch {
    predictions: Vec<Prediction>,
    /// The batch's sentences, with overlong ones cut up.
    pieces: Vec<Range<usize>>,
    group: Group,
    features: tagger::Features,
    lattice: Lattice,
    paper: PaperScratch,
    neural: NeuralScratch,
}

impl Parser {
    /// Packs `model`.
    ///
    /// # Errors
    /// If its networks' tensors are missing or misshapen.
    pub fn new(model: Model, tuning: Tuning) -> Result<Self> {
        let precision = if tuning.int8 { Precision::Int8 } else { Precision::Floats };
        let arithmetic = Arithmetic { backend: tuning.backend, precision };
        let network = match &model.architecture {
            Architecture::Tagger => Network::Absent,
            Architecture::Paper { parser, pruner } => {
                Network::Paper(PaperParser::new(&model, *parser, *pruner, arithmetic, tuning.caches)?.into())
            }
            Architecture::Neural { encoder, heads } => {
                Network::Neural(NeuralParser::new(&model, encoder, heads, arithmetic, tuning.caches)?.into())
            }
        };
        Ok(Self { model, network, spare_scratch: Mutex::default() })
    }

    /// Refuses what this model cannot do.
    ///
    /// # Errors
    /// If a tagger is asked for trees.
    pub fn check(&self, options: Options) -> Result<()> {
        if matches!(self.network, Network::Absent) && !options.tags_only {
            return Err(Error::Model("this model is only a tagger: use `deprs tag` or `Parser.tag`".into()));
        }
        Ok(())
    }

    /// How much text a thread should take at a time. Slow models take less, so that a small input is
    /// still work for every thread.
    pub fn job_text_bytes(&self) -> usize {
        match &self.network {
            Network::Neural(parser) => JOB_TEXT_BYTES / parser.encoder.jobs_per_usual_job(),
            Network::Absent | Network::Paper(_) => JOB_TEXT_BYTES,
        }
    }

    pub(crate) fn segmenter(&self) -> Result<&Segmenter> {
        self.model
            .text
            .segmenter
            .as_ref()
            .ok_or_else(|| Error::Model("this model cannot read raw text".into()))
    }

    /// Of a sample of the batch's words that are spelled in small letters, or in a script without
    /// capitals: how many the model knows, and how many there are. (0, 0) if it has no list of words.
    pub fn known_share(&self, batch: &Batch) -> (usize, usize) {
        let (forms, mut normal) = (&self.model.forms, String::new());
        let (mut known, mut counted) = (0, 0);
        if forms.words.is_empty() {
            return (known, counted);
        }
        for word in (0..batch.words()).step_by(batch.words().div_ceil(SAMPLED_WORDS).max(1)) {
            let form = batch.get(Column::Form, word);
            if form.starts_with(char::is_alphabetic) && !form.contains(char::is_uppercase) {
                counted += 1;
                // The rare words of a large vocabulary include the common ones of other languages.
                let row = forms.word(form, &mut normal);
                known += usize::from(row != UNKNOWN && (row as usize) < COMMON_WORDS);
            }
        }
        (known, counted)
    }

    /// Fills the columns of `batch`, on the calling thread.
    ///
    /// # Errors
    /// Those of [`Parser::check`] and of `check`, and if the model's scores are not finite.
    pub fn annotate(&self, batch: &mut Batch, options: Options, check: Check) -> Result<Report> {
        self.check(options)?;
        // Never waits: a process that was forked while another thread held the lock would wait for ever.
        let spare = self.spare_scratch.try_lock().ok().and_then(|mut spare| spare.pop());
        let mut scratch = spare.unwrap_or_default();
        let mut report = self.predict(batch, options, check, &mut scratch)?;
        fill(&self.model, batch, options, &scratch.predictions, &mut report);
        if let Ok(mut spare) = self.spare_scratch.try_lock() {
            spare.push(scratch);
        }
        Ok(report)
    }

    /// Fills `scratch.predictions`.
    fn predict(
        &self,
        batch: &Batch,
        options: Options,
        check: Check,
        scratch: &mut Scratch,
    ) -> Result<Report> {
        let Scratch { predictions, pieces, group, features, lattice, paper, neural } = scratch;
        let mut report = Report { words: batch.words(), ..Report::default() };
        predictions.clear();
        predictions.resize(batch.words(), Prediction::default());
        pieces.clear();
        for sentence in batch.sentences().iter().filter(|sentence| !sentence.words.is_empty()) {
            report.sentences += 1;
            pieces::cut(batch, sentence.words.clone(), pieces);
        }
        pieces.sort_unstable_by_key(|words| (Reverse(words.len()), words.start));

        let job = &mut Job { batch, options, check, predictions };
        if let Some(perceptron) = &self.model.tagger.perceptron {
            tag(perceptron, pieces, job, features, lattice)?;
        }
        match &self.network {
            Network::Neural(parser) => {
                let size = |words| parser.encoder.group_size(words);
                in_groups(pieces, size, group, |group| {
                    check().and_then(|()| parser.predict(group, job, neural))
                })?;
            }
            Network::Paper(parser) if !options.tags_only => {
                report.foreign_tags = parser.choose_input_tags(job, paper);
                in_groups(pieces, Group::small_size, group, |group| parser.predict(group, job, paper))?;
            }
            _ => {}
        }

        for sentence in batch.sentences() {
            if sentence.words.len() > MAX_WORDS && !options.tags_only {
                report.long_sentences += 1;
                pieces.clear();
                pieces::cut(batch, sentence.words.clone(), pieces);
                pieces::join(pieces, self.model.inventory.joining_label as u32, predictions);
            }
        }
        Ok(report)
    }
}

fn tag(
    perceptron: &Perceptron,
    pieces: &[Range<usize>],
    job: &mut Job,
    features: &mut tagger::Features,
    lattice: &mut Lattice,
) -> Result<()> {
    for words in pieces {
        (job.check)()?;
        features.observe(perceptron, job.batch, words.clone(), lattice);
        for column in [UPOS, XPOS] {
            for (word, &tag) in words.clone().zip(perceptron.decode(column, lattice)) {
                job.predictions[word].tags[column] = Some(tag);
            }
        }
    }
    Ok(())
}

/// Calls `work` on runs of `pieces`, which come longest first. `size` says how many go with one of so many words.
fn in_groups(
    mut pieces: &[Range<usize>],
    size: impl Fn(usize) -> usize,
    group: &mut Group,
    mut work: impl FnMut(&Group) -> Result<()>,
) -> Result<()> {
    while let Some(longest) = pieces.first() {
        let (members, rest) = pieces.split_at(size(longest.len()).min(pieces.len()));
        group.clear();
        for words in members {
            group.push(words.clone());
        }
        work(group)?;
        pieces = rest;
    }
    Ok(())
}
