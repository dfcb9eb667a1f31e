//! The core's side of training a transformer, whose gradients are PyTorch's: it numbers the treebanks,
//! and makes a model of the matrices that come back.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Arc;

use deprs_document::Result;
use deprs_kernel::Matrix;
use deprs_model::architecture::Architecture;
use deprs_model::encoder::{EncoderSpec, Forms, TransformerSpec};
use deprs_model::head::HeadsSpec;
use deprs_model::model::Model;
use deprs_model::store::ByteRows;
use serde::Deserialize;

use super::checkpoint;
use super::corpus::Corpora;
use super::counts::Counts;
use super::example::Census;
use super::numbers::{Numbers, Outputs};
use super::vocabularies::{FeatsOutputs, extend_inventory};

/// The sizes of a transformer and its heads.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdapterSpec {
    encoder: TransformerSpec,
    heads: HeadsSpec,
    /// Whether a new network scores single features, and not whole bundles.
    single_features: bool,
    /// Whether each of several treebanks gets a vector.
    treebank_vectors: bool,
}

/// Treebanks, ready for an adapter to learn.
pub struct AdapterData {
    /// Their sentences.
    pub numbers: Numbers,
    /// Facts about them.
    pub census: Census,
    /// How the outputs of the heads relate to their answers.
    pub outputs: Outputs,
    /// It tells this run's checkpoints from those of others.
    pub fingerprint: u64,
    /// The model without its weights.
    fixed: Model,
}

impl AdapterData {
    /// `base_hash` stands for the base's weights.
    ///
    /// # Errors
    /// If the sizes cannot be used, or the data has no trees.
    pub fn new(data: Corpora, spec: &AdapterSpec, base_hash: &str, start: Option<&Model>) -> Result<Self> {
        let architecture =
            Architecture::Neural { encoder: EncoderSpec::Transformer(spec.encoder), heads: spec.heads };
        architecture.check()?;
        let mut inventory = start.map(|start| (*start.inventory).clone()).unwrap_or_default();
        let feats = if spec.single_features { FeatsOutputs::Features } else { FeatsOutputs::Bundles };
        extend_inventory(&mut inventory, &Counts::of(data.batch), feats)?;
        let treebanks: Vec<_> = data.corpora.iter().filter_map(|corpus| corpus.treebank.as_ref()).collect();
        if (spec.treebank_vectors && treebanks.len() > 1) || !inventory.treebanks.is_empty() {
            for treebank in treebanks {
                inventory.treebanks.add(treebank);
            }
        }
        let (inventory, mut census, mut numbers) =
            (Arc::new(inventory), Census::default(), Numbers::default());
        let (mut outputs, mut old_packs) = (Outputs::new(&inventory), BTreeMap::new());
        for (index, corpus) in data.corpora.iter().enumerate() {
            for example in data.examples(corpus, &inventory, &Forms::default(), &mut census)? {
                numbers.push(&example, index);
            }
            if let (Some(start), Entry::Vacant(entry)) = (start, old_packs.entry(corpus.language)) {
                entry.insert(start.starting_pack(corpus.language)?);
            }
            let old = old_packs.get(&corpus.language).and_then(Option::as_ref);
            let own = data.inventory(corpus, &inventory, old)?;
            outputs.push(&inventory, &own, data.outside_tags(corpus, &inventory), corpus.treebank.as_deref());
        }
        census.check_trees(start.is_some())?;

        let others = [base_hash].into_iter().chain(start.map(|start| start.checksum.as_str()));
        Ok(Self {
            fingerprint: checkpoint::fingerprint(data.batch, others),
            fixed: Model { packs: data.packs(&inventory, start)?, ..Model::new(architecture, inventory) },
            numbers,
            census,
            outputs,
        })
    }

    /// The adapter with these `weights`, which it keeps in 16 bits, or its low-rank factors in 8.
    pub fn model(&self, weights: &[(String, Matrix)]) -> Model {
        let mut model = self.fixed.clone();
        for (name, matrix) in weights {
            if name.ends_with(".down") || name.ends_with(".up") {
                let rows = ByteRows::round(matrix.rows(), matrix.columns(), |row| matrix.row(row));
                model.parser.put_byte_rows(name, &rows);
            } else {
                model.parser.put_half_matrix(name, matrix);
            }
        }
        model
    }
}
