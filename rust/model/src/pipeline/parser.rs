//! A model made ready to run, and the steps that all kinds of model share.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use deprs_document::Language;
use deprs_document::{Batch, Sentence};
use deprs_document::{Check, Error, Result};

use super::fill::Fill;
use super::neural::{LanguageHeads, NeuralParser, NeuralScratch};
use super::options::{Report, Tuning};
use super::paper::{PaperParser, PaperScratch};
use super::pieces::{self, MAX_WORDS};
use super::prediction::{Job, Predictions};
use super::spacy_scheme;
use super::typed_forms::TypedForms;
use crate::JOB_TEXT_BYTES;
use crate::ParseOptions;
use crate::architecture::Architecture;
use crate::encoder::Group;
use crate::inventory::{UPOS, XPOS};
use crate::layer::{Arithmetic, Precision};
use crate::model::Model;
use crate::pack::Pack;
use crate::perceptron::{Lattice, Perceptron, tagger};
use crate::segment::Segmenter;

/// A batch is worked on in slices of about so many words, so that the buffers stay small however long a text is.
const SLICE_WORDS: usize = 1 << 15;

/// A model packed for speed. It never changes, so threads can share it.
pub struct Parser {
    model: Model,
    network: Network,
    /// Each language is made ready when it is first needed. A failure is kept as its message.
    languages: BTreeMap<Language, OnceLock<Result<Ready, String>>>,
    /// Buffers that no call is using. Threads end with their call, but these stay.
    spare_scratch: Mutex<Vec<Scratch>>,
}

enum Network {
    /// The model is only a tagger.
    Absent,
    Paper(Box<PaperParser>),
    Neural(Box<NeuralParser>),
}

/// One language, ready to be parsed.
struct Ready {
    pack: Pack,
    /// Only a neural parser has any.
    heads: Option<LanguageHeads>,
}

/// What a thread needs for one batch, so that sentences allocate nothing.
#[derive(Default)]
struct Scratch {
    predictions: Predictions,
    /// The words of the sentences to work on, and the same with neighbours joined.
    sentences: Vec<Range<usize>>,
    runs: Vec<Range<usize>>,
    /// Those sentences, with overlong ones cut up.
    pieces: Vec<Range<usize>>,
    group: Group,
    features: tagger::Features,
    lattice: Lattice,
    paper: PaperScratch,
    neural: NeuralScratch,
}

impl Scratch {
    fn take_sentences(&mut self, batch: &Batch, indices: &[usize]) {
        self.sentences.clear();
        self.runs.clear();
        for words in indices.iter().map(|&index| &batch.sentences[index].words) {
            self.sentences.push(words.clone());
            match self.runs.last_mut() {
                Some(run) if run.end == words.start => run.end = words.end,
                _ => self.runs.push(words.clone()),
            }
        }
    }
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
        let languages = model.languages().map(|language| (language, OnceLock::new())).collect();
        let parser = Self { model, network, languages, spare_scratch: Mutex::default() };
        if let Some(language) = parser.only_language() {
            parser.ready(language)?;
        }
        Ok(parser)
    }

    /// The model's languages, in the order of their codes.
    pub fn languages(&self) -> impl ExactSizeIterator<Item = Language> {
        self.model.languages()
    }

    /// The model's language, if it has only one.
    pub fn only_language(&self) -> Option<Language> {
        self.languages().next().filter(|_| self.languages.len() == 1)
    }

    fn ready(&self, language: Language) -> Result<&Ready> {
        let load = || {
            let mut pack = self.model.pack(language)?;
            if spacy_scheme::follows_guidelines(&pack) {
                pack.constraints = pack.constraints.map(|own| own.with_guidelines(&pack.inventory).into());
            }
            let heads = match &self.network {
                Network::Neural(parser) => Some(parser.heads_for(&self.model, language, &pack)?),
                _ if pack.inventory == self.model.inventory => None,
                _ => return Err(Error::damaged("its language has other tags than its network")),
            };
            Ok(Ready { pack, heads })
        };
        let missing = || Error::Argument(format!("the model does not have the language {language}"));
        let ready = self.languages.get(&language).ok_or_else(missing)?;
        let ready = ready.get_or_init(|| load().map_err(|error| error.to_string()));
        ready.as_ref().map_err(|cause| Error::Model(cause.clone()))
    }

    /// Whether the model has learned named entities.
    pub fn has_entities(&self) -> bool {
        !self.model.inventory.entities.is_empty()
    }

    /// The labels of the entities that it finds.
    pub fn entity_labels(&self) -> &[String] {
        self.model.inventory.entities.strings()
    }

    /// Refuses a model in spaCy's scheme for `rules` that read Universal Dependencies.
    ///
    /// # Errors
    /// If the model has that scheme.
    pub fn check_scheme(&self, rules: &str) -> Result<()> {
        if spacy_scheme::is_scheme_of(&self.model.inventory) {
            return Err(Error::Model(format!(
                "this model gives spaCy's labels, such as dobj and pobj, but {rules} need those of \
                 Universal Dependencies; use the model default, fast or large"
            )));
        }
        Ok(())
    }

    /// Refuses what this model cannot do.
    ///
    /// # Errors
    /// If a tagger is asked for trees, a model without entities for those, or one in spaCy's scheme for
    /// enhanced graphs.
    pub fn check(&self, options: &ParseOptions) -> Result<()> {
        if matches!(self.network, Network::Absent) && !options.tags_only {
            return Err(Error::Model("this model is only a tagger: use `deprs tag` or `Parser.tag`".into()));
        }
        if options.entities && !self.has_entities() {
            return Err(Error::Model(
                "this model has not learned entities: train it with --entities, or use a bundled one".into(),
            ));
        }
        if options.enhanced {
            self.check_scheme("enhanced graphs")?;
        }
        Ok(())
    }

    /// How much text a thread should take at a time. Slow models take less, so that a small input is
    /// still work for every thread.
    pub fn job_text_bytes(&self) -> usize {
        match &self.network {
            Network::Neural(parser) => JOB_TEXT_BYTES / parser.encoder.chunk_size_divisor(),
            Network::Absent | Network::Paper(_) => JOB_TEXT_BYTES,
        }
    }

    pub fn segmenter(&self, language: Language) -> Result<&Segmenter> {
        self.ready(language)?
            .pack
            .text
            .segmenter
            .as_ref()
            .ok_or_else(|| Error::Model("this model cannot read raw text".into()))
    }

    /// Fills the columns of all of `batch` as `language`, on the calling thread.
    ///
    /// # Errors
    /// Those of [`Parser::check`] and of `check`; if the model lacks the language; and if its scores are
    /// not finite.
    pub fn annotate(
        &self,
        batch: &mut Batch,
        language: Language,
        options: &ParseOptions,
        check: Check,
    ) -> Result<Report> {
        self.annotate_where(batch, |_, _| true, language, options, check)
    }

    /// As [`Parser::annotate`], for the sentences that are `chosen`, given their index.
    pub fn annotate_where(
        &self,
        batch: &mut Batch,
        chosen: impl Fn(usize, &Sentence) -> bool,
        language: Language,
        options: &ParseOptions,
        check: Check,
    ) -> Result<Report> {
        self.check(options)?;
        let ready = self.ready(language)?;
        // Never waits: a process that was forked while another thread held the lock would wait for ever.
        let spare = self.spare_scratch.try_lock().ok().and_then(|mut spare| spare.pop());
        let mut scratch = spare.unwrap_or_default();
        let is_chosen = |&index: &usize| {
            let sentence = &batch.sentences[index];
            !sentence.words.is_empty() && chosen(index, sentence)
        };
        let indices: Vec<_> = (0..batch.sentences.len()).filter(is_chosen).collect();
        let (mut rest, mut report) = (&indices[..], Report::default());
        while let Some(&first) = rest.first() {
            let end = batch.sentences[first].words.start + SLICE_WORDS;
            let slice;
            (slice, rest) =
                rest.split_at(rest.partition_point(|&index| batch.sentences[index].words.start < end));
            scratch.take_sentences(batch, slice);
            let typed = TypedForms::replace(batch, &scratch.runs, ready.pack.text.variants(), options.retag);
            let predicted = self.predict(ready, batch, options, check, &mut scratch).inspect(|_| {
                let (model, pack, Scratch { runs, predictions, .. }) = (&self.model, &ready.pack, &scratch);
                Fill { model, language, pack, options, indices: slice, runs, predictions }.apply(batch);
            });
            typed.restore(batch);
            report += &predicted?;
        }
        if let Ok(mut spare) = self.spare_scratch.try_lock() {
            spare.push(scratch);
        }
        Ok(report)
    }

    /// Fills `scratch.predictions` for `scratch.sentences`.
    fn predict(
        &self,
        ready: &Ready,
        batch: &Batch,
        options: &ParseOptions,
        check: Check,
        scratch: &mut Scratch,
    ) -> Result<Report> {
        let Scratch { predictions, sentences, runs, pieces, group, features, lattice, paper, neural } =
            scratch;
        let mut report = Report { sentences: sentences.len(), ..Report::default() };
        predictions.reset(sentences);
        pieces.clear();
        for words in sentences.iter() {
            report.words += words.len();
            pieces::cut(batch, words.clone(), pieces);
        }
        pieces.sort_unstable_by_key(|words| (Reverse(words.len()), words.start));

        let job = &mut Job { batch, sentences, pack: &ready.pack, options, check, predictions };
        if let Some(perceptron) = &self.model.tagger.perceptron {
            tag(perceptron, pieces, job, features, lattice)?;
        }
        match (&self.network, &ready.heads) {
            (Network::Neural(parser), Some(heads)) => {
                parser.encoder.look_up(batch, runs, &mut neural.encoder);
                let size = |words| parser.encoder.group_size(words);
                in_groups(pieces, size, group, |group| {
                    check().and_then(|()| parser.predict(heads, group, job, neural))
                })?;
            }
            (Network::Paper(parser), _) if !options.tags_only => {
                report.foreign_tags = parser.choose_input_tags(job, paper);
                in_groups(pieces, Group::small_size, group, |group| parser.predict(group, job, paper))?;
            }
            _ => {}
        }

        for words in sentences.iter().filter(|words| words.len() > MAX_WORDS && !options.tags_only) {
            report.long_sentences += 1;
            pieces.clear();
            pieces::cut(batch, words.clone(), pieces);
            pieces::join(pieces, ready.pack.inventory.joining_label as u32, predictions);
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
