//! One training run: its data, what is learned from it without epochs, and the trainer.

use deprs_document::Column;
use deprs_document::{Error, Result, Workers};
use deprs_kernel::Backend;
use deprs_model::architecture::Architecture;
use deprs_model::inventory::{FEATS, Inventory};
use deprs_model::lexicon::learn_feats;
use deprs_model::model::{Model, Tagger};

use super::checkpoint::{self, Checkpoint};
use super::corpus::Corpora;
use super::counts::Counts;
use super::example::{Census, Example, Numbering};
use super::settings::{NetworkSettings, Settings};
use super::silver::Silver;
use super::tagging::{TaggerTraining, train_and_jackknife};
use super::trainer::{Trainer, Vocabularies};
use super::vocabularies::{self, FeatsOutputs, Vectors};

/// What a run learns from.
pub struct Sources<'a> {
    /// The treebanks. With silver data and a starting model, they may be empty.
    pub gold: Corpora<'a>,
    /// Model-labelled sentences.
    pub silver: Option<Silver>,
    /// Pretrained vectors.
    pub vectors: Option<&'a Vectors>,
    /// The model to continue from.
    pub start: Option<&'a Model>,
}

/// A model in training, but for its segmenter and lemmatiser.
pub struct Run {
    pub(crate) trainer: Trainer,
    pub(crate) gold: Vec<Example>,
    census: Census,
    pub(crate) silver: Option<Silver>,
    pub(crate) vocabularies: Vocabularies,
    /// This is set only if the model to train is a tagger.
    tagger: Option<TaggerTraining>,
    /// All of the model that steps do not change, and the rows of the word embeddings that it keeps.
    pub(crate) fixed: Model,
    pub(crate) word_rows: Vec<u32>,
    /// It tells this run's checkpoints from those of others.
    pub fingerprint: u64,
}

impl Run {
    /// Prepares a run, and trains the tagger of a parser that reads tags.
    ///
    /// # Errors
    /// If the settings do not fit each other or the starting model, or the data has nothing to learn.
    pub fn new(sources: Sources, settings: Settings, backend: Backend, workers: Workers) -> Result<Self> {
        let (network, architecture) = (settings.network, settings.network.architecture());
        check_settings(&sources, &architecture)?;
        let vocabularies = choose_vocabularies(&sources, &settings)?;
        let (inventory, Sources { gold: data, silver, vectors, start }) = (&vocabularies.inventory, sources);
        let (batch, mut census, mut gold) = (data.batch, Census::default(), Vec::new());
        for corpus in data.corpora {
            gold.extend(data.examples(corpus, inventory, &vocabularies.forms, &mut census)?);
        }
        check_data(silver.as_ref().map_or(&census, Silver::census), inventory, network, start.is_some())?;

        let mut fixed = Model::new(architecture, inventory.clone());
        // A word that the starting model or the vectors have too is no secret of this data.
        let old_rows = start.map_or(0, |start| start.forms.word_rows());
        let has_vector = |row| vocabularies.pretrained.as_ref().is_some_and(|given| given.has_vector(row));
        let is_rare = |row: usize| row >= old_rows && vocabularies.word_uses[row] == 1 && !has_vector(row);
        let (forms, word_rows) = vocabularies::without_personal_data(&vocabularies.forms, is_rare);
        fixed.forms = forms.into();
        let old = start.map(|start| start.tagger.clone()).unwrap_or_default();
        let (mut stages, mut tagger) = (Tagger::default(), None);
        match network {
            NetworkSettings::Tagger => {
                tagger = Some(TaggerTraining::new(batch, &gold, inventory, old.perceptron.as_ref()))
            }
            NetworkSettings::Paper(_) if has_tags(inventory) => {
                let old = old.perceptron.as_ref();
                stages.perceptron =
                    Some(train_and_jackknife(batch, &mut gold, inventory, old, &settings, workers)?);
            }
            _ => {}
        }
        if !matches!(network, NetworkSettings::Context { .. }) {
            let has_feats = (0..batch.words()).any(|word| !batch.get(Column::Feats, word).is_empty());
            let learn = || learn_feats(batch, &inventory.tags[FEATS], old.feats.as_ref());
            stages.feats = has_feats.then(learn).or_else(|| old.feats.clone());
        }
        fixed.tagger = stages.into();
        fixed.packs = data.packs(inventory, start)?;

        // Not the vectors' values: their reduction may differ in the last bit from run to run.
        let words = vectors.iter().flat_map(|vectors| &vectors.words);
        let silver_mark = silver.as_ref().map(|silver| silver.fingerprint.to_string());
        let others = words.chain(start.map(|start| &start.checksum)).chain(&silver_mark);
        let fingerprint = checkpoint::fingerprint(batch, others.map(String::as_str));
        let trainer = Trainer::new(settings, &vocabularies, start, backend)?;
        Ok(Self { trainer, gold, census, silver, vocabularies, tagger, fixed, word_rows, fingerprint })
    }

    /// Facts about the treebank.
    pub fn census(&self) -> &Census {
        &self.census
    }

    /// Learns from these sentences of the treebank and of the silver data, and returns their loss.
    ///
    /// # Errors
    /// If there are no such sentences, or training has diverged.
    pub fn step(
        &mut self,
        gold: &[usize],
        silver: &[usize],
        learning_rate: f32,
        workers: Workers,
    ) -> Result<f32> {
        let exist = gold.iter().all(|&sentence| sentence < self.gold.len())
            && (silver.is_empty() || self.silver.is_some());
        if !exist || gold.len() + silver.len() == 0 {
            return Err(Error::Argument("a minibatch must name sentences of the training data".into()));
        }
        if let Some(tagger) = &mut self.tagger {
            return Ok(tagger.step(gold, workers.check)? as f32 / gold.len() as f32);
        }
        let mut read = Vec::new();
        if let Some(store) = &mut self.silver {
            let numbering =
                Numbering::new(&self.vocabularies.inventory, &self.vocabularies.forms, &store.counts);
            for &sentence in silver {
                read.push(store.example(sentence, &numbering)?);
            }
        }
        let examples = gold.iter().map(|&sentence| &self.gold[sentence]).chain(&read);
        self.trainer.step(examples.collect(), learning_rate, workers)
    }

    /// The model as it stands, with averaged weights.
    ///
    /// # Errors
    /// If training has diverged.
    pub fn model(&self) -> Result<Model> {
        let mut model = self.fixed.clone();
        if let Some(tagger) = &self.tagger {
            model.tagger =
                Tagger { perceptron: Some(tagger.snapshot()), feats: model.tagger.feats.clone() }.into();
        }
        self.trainer.export(&self.word_rows, &mut model)?;
        Ok(model)
    }

    /// The networks' state, with the caller's `progress` and `best` model so far.
    pub fn checkpoint(&mut self, progress: &str, best: &[u8]) -> Vec<u8> {
        let mut archive = checkpoint::frame(self.trainer.steps, self.fingerprint, progress, best);
        self.trainer.save(&mut archive);
        archive.to_bytes()
    }

    /// Continues from a checkpoint. A lone tagger has no state in it: the caller repeats its steps.
    ///
    /// # Errors
    /// If it is of another run.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.trainer.restore(&checkpoint.archive, checkpoint.steps(self.fingerprint)?)
    }
}

fn has_tags(inventory: &Inventory) -> bool {
    inventory.tags[..FEATS].iter().any(|tags| !tags.is_empty())
}

fn check_settings(sources: &Sources, architecture: &Architecture) -> Result<()> {
    architecture.check()?;
    let shapes = |architecture: &Architecture| {
        let mut shapes = architecture.clone();
        if let Architecture::Paper { parser, .. } = &mut shapes {
            parser.hidden_dropout = 0.0;
        }
        shapes
    };
    let cause = match architecture {
        _ if sources.start.is_some_and(|start| shapes(&start.architecture) != shapes(architecture)) => {
            "the architecture and layer sizes of the model to continue from cannot change"
        }
        Architecture::Neural { heads, .. } if heads.dot_size > 0 => {
            "only a transformer's arcs have a dot product"
        }
        Architecture::Tagger | Architecture::Paper { .. } if sources.silver.is_some() => {
            "only the context architecture learns from silver data"
        }
        Architecture::Tagger | Architecture::Paper { .. } if sources.gold.corpora.len() > 1 => {
            "only the context and transformer architectures learn from several folders, or from entities"
        }
        _ => return Ok(()),
    };
    Err(Error::Argument(cause.into()))
}

fn check_data(
    census: &Census,
    inventory: &Inventory,
    network: NetworkSettings,
    continues: bool,
) -> Result<()> {
    match network {
        NetworkSettings::Tagger if census.sentences > 0 && has_tags(inventory) => Ok(()),
        NetworkSettings::Tagger if census.sentences > 0 => {
            Err(Error::Training("the training data has no tags".into()))
        }
        _ => census.check_trees(continues),
    }
}

fn choose_vocabularies(sources: &Sources, settings: &Settings) -> Result<Vocabularies> {
    let mut inventory = sources.start.map(|start| (*start.inventory).clone()).unwrap_or_default();
    let mut forms = sources.start.map(|start| (*start.forms).clone()).unwrap_or_default();
    let gold = Counts::of(sources.gold.batch);
    let mut all = gold.clone();
    if let Some(silver) = &sources.silver {
        all.absorb(&silver.counts);
    }
    let feats = match settings.network {
        NetworkSettings::Context { .. } if settings.single_features => FeatsOutputs::Features,
        NetworkSettings::Context { .. } => FeatsOutputs::Bundles,
        NetworkSettings::Paper(_) | NetworkSettings::Tagger => FeatsOutputs::None,
    };
    vocabularies::extend_inventory(&mut inventory, &all, feats)?;
    if feats == FeatsOutputs::None {
        inventory.entities = Default::default();
    }
    let mut pretrained = None;
    if !matches!(settings.network, NetworkSettings::Tagger) {
        vocabularies::extend_words(&mut forms, &all, &gold.forms, settings);
        pretrained = sources.vectors.map(|vectors| vocabularies::adopt_vectors(&mut forms, vectors).into());
    }
    if matches!(settings.network, NetworkSettings::Context { .. }) {
        vocabularies::extend_affixes(&mut forms, &all, &gold.forms, settings.max_affixes);
    }
    let word_uses = vocabularies::uses_of_words(&forms, &all);
    Ok(Vocabularies { inventory: inventory.into(), forms, pretrained, word_uses })
}
