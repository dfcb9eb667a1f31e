//! Training the perceptron tagger, and jackknifed tags for the parser's training data.

use deprs_document::{Batch, Check, Result, Workers};
use deprs_model::encoder::RESERVED;
use deprs_model::inventory::{Inventory, UPOS, XPOS};
use deprs_model::perceptron::tagger::{FEATURES, Features};
use deprs_model::perceptron::{Examples, Lattice, Learner, Perceptron, Schedule};

use super::example::Example;
use super::settings::Settings;

const MARGIN: f32 = 24.0;
/// Weights this small change next to nothing, and are much of the model.
const NEGLIGIBLE: f32 = 0.9;

fn tagging_examples(
    batch: &Batch,
    examples: &[Example],
    inventory: &Inventory,
    start: Option<&Perceptron>,
) -> Examples {
    let mut tagging =
        Examples::new(&[UPOS, XPOS].map(|column| inventory.tags[column].len()), FEATURES, start);
    let mut features = Features::default();
    for Example { words, targets, .. } in examples {
        for (features, word) in features.of(batch, words.clone()).zip(targets) {
            tagging.push(&features, &word.tags[..2]);
        }
        tagging.end_sequence();
    }
    tagging
}

/// A tagger trained epoch by epoch, as a model of its own.
pub(crate) struct TaggerTraining {
    examples: Examples,
    learner: Learner,
}

impl TaggerTraining {
    pub fn new(
        batch: &Batch,
        examples: &[Example],
        inventory: &Inventory,
        start: Option<&Perceptron>,
    ) -> Self {
        let examples = tagging_examples(batch, examples, inventory, start);
        Self { learner: examples.learner(MARGIN), examples }
    }

    /// Learns from these sentences, and returns the number of wrong tags.
    pub fn step(&mut self, sentences: &[usize], check: Check) -> Result<usize> {
        self.examples.teach(&mut self.learner, sentences, check)
    }

    pub fn snapshot(&self) -> Perceptron {
        self.examples.averaged(&self.learner, NEGLIGIBLE)
    }
}

/// Trains a tagger on all `examples`, and replaces each one's input tags by those of a tagger that
/// has not seen it, so that the parser learns from tags as faulty as it will get.
pub(crate) fn train_and_jackknife(
    batch: &Batch,
    examples: &mut [Example],
    inventory: &Inventory,
    start: Option<&Perceptron>,
    settings: &Settings,
    workers: Workers,
) -> Result<Perceptron> {
    let tagging = tagging_examples(batch, examples, inventory, start);
    let schedule = Schedule { epochs: settings.tagger_epochs, margin: MARGIN, seed: settings.seed };
    let count = examples.len();
    let folds = Some(settings.jackknife.min(count)).filter(|&folds| folds >= 2).unwrap_or(0);
    // Runs of sentences, since neighbours share their rare words. The first job holds none out.
    let held_out =
        std::iter::once(0..0).chain((0..folds).map(|fold| fold * count / folds..(fold + 1) * count / folds));
    let (mut features, mut lattice, mut whole) = (Features::default(), Lattice::default(), None);
    workers.stream(
        held_out.map(Ok),
        |held_out, check| {
            let others: Vec<_> = (0..count).filter(|sentence| !held_out.contains(sentence)).collect();
            // The last epochs add a tenth of a point, which the folds can do without.
            let epochs =
                if held_out.is_empty() { schedule.epochs } else { (schedule.epochs * 5).div_ceil(8) };
            Ok((tagging.train(&others, Schedule { epochs, ..schedule }, NEGLIGIBLE, check)?, held_out))
        },
        |(tagger, held_out)| {
            for Example { words, inputs, .. } in &mut examples[held_out] {
                features.observe(&tagger, batch, words.clone(), &mut lattice);
                for (word, tag) in inputs.iter_mut().zip(tagger.decode(inventory.input_tags, &mut lattice)) {
                    word.tag = tag + RESERVED;
                }
            }
            whole.get_or_insert(tagger);
            Ok(())
        },
    )?;
    Ok(whole.expect("the first job's tagger"))
}
