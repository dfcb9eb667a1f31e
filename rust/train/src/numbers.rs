//! The training data as one table of numbers, for a network whose gradients are PyTorch's.

use deprs_model::encoder::AFFIXES;
use deprs_model::inventory::{FEATS, Inventory};
use serde::Serialize;

use super::example::Example;
use super::vocabularies::feature_groups;

/// All examples of a run.
#[derive(Default)]
pub struct Numbers {
    /// Per sentence, its words.
    pub lengths: Vec<i32>,
    /// Per sentence, its corpus' place in the [`Outputs`].
    pub corpora: Vec<i32>,
    /// `[word][column]`: the rows of the word and its affixes, and then its head, label, UPOS, XPOS, FEATS
    /// and entity tag. An answer that is missing is -1.
    pub cells: Vec<i32>,
}

impl Numbers {
    /// The cells of one word.
    pub const COLUMNS: usize = 1 + AFFIXES + 6;

    pub(crate) fn push(&mut self, example: &Example, corpus: usize) {
        self.lengths.push(example.inputs.len() as i32);
        self.corpora.push(corpus as i32);
        for (inputs, targets) in example.inputs.iter().zip(&example.targets) {
            let rows = [inputs.word].into_iter().chain(inputs.affixes).map(Some);
            let answers =
                [targets.head, targets.label].into_iter().chain(targets.tags).chain([targets.entity]);
            self.cells.extend(rows.chain(answers).map(|cell| cell.map_or(-1, |cell| cell as i32)));
        }
    }
}

/// How the outputs of the heads relate to the answers.
#[derive(Default, Serialize)]
pub struct Outputs {
    /// Per feature, its values. It is empty if whole bundles are scored.
    feature_groups: Vec<Vec<u32>>,
    /// Per bundle, its values.
    bundles: Vec<Vec<u32>>,
    /// `[corpus][output]`: whether the corpus uses it. The others are left out of its loss.
    used_labels: Vec<Vec<bool>>,
    used_feats: Vec<Vec<bool>>,
    /// `[corpus][entity tag]`: whether the corpus' `O` may stand for it.
    outside_tags: Vec<Vec<bool>>,
    /// Per corpus, the row of its treebank vector.
    treebanks: Vec<Option<u32>>,
}

impl Outputs {
    /// For a network with the inventory `all`, and no corpus yet.
    pub(crate) fn new(all: &Inventory) -> Self {
        Self::with_bundles_of(all, all)
    }

    /// For labelling one `language`, whose inventory is `own`. It is the only corpus.
    pub fn of_language(all: &Inventory, own: &Inventory, language: &str) -> Self {
        let mut outputs = Self::with_bundles_of(all, own);
        outputs.push(all, own, Vec::new(), Some(language));
        outputs
    }

    fn with_bundles_of(all: &Inventory, own: &Inventory) -> Self {
        let bundles = own.tags[FEATS].strings().iter().map(|bundle| all.features_of(bundle).collect());
        Self { feature_groups: feature_groups(all), bundles: bundles.collect(), ..Self::default() }
    }

    /// Adds a corpus, which uses the labels and features of `own`.
    pub(crate) fn push(
        &mut self,
        all: &Inventory,
        own: &Inventory,
        outside_tags: Vec<bool>,
        treebank: Option<&str>,
    ) {
        let used = |all: &[String], own: &[String]| all.iter().map(|name| own.contains(name)).collect();
        self.used_labels.push(used(&all.labels, &own.labels));
        self.used_feats.push(used(all.feats_outputs(), own.feats_outputs()));
        self.outside_tags.push(outside_tags);
        self.treebanks.push(treebank.and_then(|name| all.treebanks.id(name)));
    }
}
