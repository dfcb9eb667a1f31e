//! The networks: an encoder that yields per-position tables, and scorers of parts over them.
//!
//! Sentences go through in groups. Each takes a row for ROOT and then one per word, in all matrices.
//! Nothing mixes the rows of different sentences, so a result does not depend on its group.

mod context;
mod dropout;
mod lstm;
mod params;
mod parts;
mod scorer;
mod search;
mod terms;
mod thinned;
mod window;
mod words;

pub(crate) use dropout::Dropout;
pub(crate) use params::{Gradient, Kind, Layout, Params, Slope, Weights};
pub(crate) use parts::{Part, WeightedParts, parts_of_tree};
pub(crate) use scorer::{Scorer, ScorerPass};
pub use search::Decoder;
pub(crate) use search::{Search, Tables, best_label};
pub(crate) use words::WordTable;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::inventory::Inventory;
use crate::kernel::{Activation, Matrix};
use crate::{Error, Result};
use context::{Context, ContextPass};
use window::{Window, WindowPass};

/// Rows of the word and tag tables that stand before the vocabulary's.
pub(crate) const UNKNOWN: u32 = 0;
const ROOT: u32 = 1;
const OUTSIDE: u32 = 2;
pub(crate) const RESERVED: u32 = 3;
/// Slots for the shape, a prefix and four suffixes.
pub(crate) const AFFIXES: usize = 6;

/// The input at one position, as rows of embedding tables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub word: u32,
    /// The row of the pretrained vectors, which training drops apart from `word`.
    pub vector: u32,
    pub tag: u32,
    pub affixes: [u32; AFFIXES],
    /// The row of the BiLSTM's cache, which then stands for all of the above.
    pub cached: Option<u32>,
}

/// A group of sentences, longest first.
#[derive(Debug, Default)]
pub(crate) struct Group {
    pub rows: Vec<Row>,
    pub sentences: Vec<Range<usize>>,
}

impl Group {
    pub const ROOT_ROW: Row =
        Row { word: ROOT, vector: UNKNOWN, tag: ROOT, affixes: [AFFIXES as u32; AFFIXES], cached: None };

    pub fn clear(&mut self) {
        self.rows.clear();
        self.sentences.clear();
    }

    pub fn push_sentence(&mut self, root: Row, words: impl Iterator<Item = Row>) {
        let start = self.rows.len();
        self.rows.push(root);
        self.rows.extend(words);
        self.sentences.push(start..self.rows.len());
    }
}

/// A network's kind and sizes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// What makes the tables.
    pub encoder: EncoderSpec,
    /// The width of every embedding.
    pub embedding_size: usize,
    /// The arc scorer's hidden units, per direction.
    pub hidden_size: usize,
    /// The scorers' non-linearity.
    pub activation: Activation,
    /// The share of the arc scorer's hidden units dropped in training.
    pub hidden_dropout: f32,
}

/// The two encoders.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum EncoderSpec {
    /// The paper's: words and tags within two places.
    Window {
        /// Add the averages of prefix, infix and suffix.
        phrases: bool,
        /// Score (head, sibling, modifier) instead of arcs.
        siblings: bool,
        /// Score each label. A pruner does not.
        labelled: bool,
    },
    /// A BiLSTM over words and affixes, with a second scorer for the labels of chosen arcs.
    Context {
        /// The number of layers.
        layers: usize,
        /// Units per direction, a multiple of 16.
        units: usize,
        /// The label scorer's hidden units.
        label_size: usize,
    },
}

impl Spec {
    pub(crate) fn check(&self) -> Result<()> {
        let (layers, units, label_size) = match self.encoder {
            EncoderSpec::Context { layers, units, label_size } => (layers, units, label_size),
            EncoderSpec::Window { .. } => (1, 16, 1),
        };
        let sizes = [self.embedding_size, self.hidden_size, units, label_size];
        let cause = if !sizes.iter().all(|size| (1..=2048).contains(size)) {
            "layer sizes must be between 1 and 2048"
        } else if units % 16 != 0 || !(1..=8).contains(&layers) {
            "the LSTM takes 1 to 8 layers, and a size that is a multiple of 16"
        } else if !(0.0..1.0).contains(&self.hidden_dropout) {
            "dropout must be at least 0 and below 1"
        } else {
            return Ok(());
        };
        Err(Error::Argument(cause.into()))
    }

    pub(crate) fn has_siblings(&self) -> bool {
        matches!(self.encoder, EncoderSpec::Window { siblings: true, .. })
    }

    pub(crate) fn reads_tags(&self) -> bool {
        matches!(self.encoder, EncoderSpec::Window { .. })
    }
}

#[derive(Clone, Debug)]
enum Encoder {
    Window(Box<Window>),
    Context(Box<Context>),
}

/// The structure of a network. Its weights are kept apart, as [`Params`].
#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub spec: Spec,
    pub layout: Layout,
    pub words: WordTable,
    encoder: Encoder,
    pub arcs: Scorer,
    /// Scores the labels of chosen arcs, where `arcs` does not.
    pub labels: Option<Scorer>,
}

/// The activations of one group, reused from group to group.
#[derive(Default)]
pub(crate) struct Pass {
    /// `[row][slot]`: the terms that the scorers sum.
    pub tables: Matrix,
    /// `[row][tag]` for UPOS, XPOS and FEATS, from a BiLSTM.
    pub tag_scores: [Matrix; 3],
    pub arcs: ScorerPass,
    pub labels: ScorerPass,
    window: WindowPass,
    context: ContextPass,
}

impl Network {
    /// `pretrained` is the number of words with embeddings of their own, and the vectors, in training.
    pub fn new(spec: Spec, inventory: &Inventory, pretrained: Option<(usize, Matrix)>) -> Self {
        let mut layout = Layout::default();
        let words = WordTable::new(&mut layout, spec.embedding_size, inventory.words.len(), pretrained);
        let (encoder, arcs, labels) = match spec.encoder {
            EncoderSpec::Window { phrases, siblings, labelled } => {
                let window = Window::new(&mut layout, &spec, inventory, phrases, siblings);
                let outputs = if labelled { inventory.labels.len() } else { 1 };
                let arcs = Scorer::new(&mut layout, "arcs", &spec, window.slots(), outputs, labelled);
                (Encoder::Window(window.into()), arcs, None)
            }
            EncoderSpec::Context { layers, units, label_size } => {
                let context = Context::new(&mut layout, &spec, inventory, layers, units, label_size);
                let arcs = Scorer::new(&mut layout, "arcs", &spec, context.arc_slots, 1, false);
                let label_spec = Spec { hidden_size: label_size, hidden_dropout: 0.0, ..spec };
                let labels = Scorer::new(
                    &mut layout,
                    "labels",
                    &label_spec,
                    context.label_slots,
                    inventory.labels.len(),
                    true,
                );
                (Encoder::Context(context.into()), arcs, Some(labels))
            }
        };
        Self { spec, layout, words, encoder, arcs, labels }
    }

    /// Precomputes the first layer for frequent inputs. `params` must not change afterwards.
    pub fn fill_caches(&mut self, params: &Params, inventory: &Inventory) {
        match &mut self.encoder {
            Encoder::Window(window) => window.fill_caches(params, &self.words),
            Encoder::Context(context) => {
                let mut normal = String::new();
                let rows: Vec<_> = inventory
                    .frequent_forms
                    .strings()
                    .iter()
                    .map(|form| inventory.row(form, &mut normal))
                    .chain([Group::ROOT_ROW])
                    .collect();
                context.fill_cache(params, &self.words, &rows);
            }
        }
    }

    /// Fills `pass` so that the scorers can run.
    pub fn encode(&self, params: &Params, group: &Group, dropout: Option<&mut Dropout>, pass: &mut Pass) {
        match &self.encoder {
            Encoder::Window(window) => {
                window.forward(params, &self.words, group, &mut pass.window, &mut pass.tables)
            }
            Encoder::Context(context) => {
                context.forward(params, &self.words, group, dropout, &mut pass.context);
                context.project(params, &mut pass.context, &mut pass.tables, &mut pass.tag_scores);
            }
        }
        self.arcs.begin(params, group, &mut pass.tables, &mut pass.arcs);
        if let Some(labels) = &self.labels {
            labels.begin(params, group, &mut pass.tables, &mut pass.labels);
        }
    }

    /// Completes `gradient` after the scorers' backward passes have filled `d_tables`, and the loss
    /// has replaced `pass.tag_scores` by their gradient.
    pub fn backward(
        &self,
        params: &Params,
        group: &Group,
        pass: &mut Pass,
        d_tables: &mut Matrix,
        gradient: &mut Gradient,
    ) {
        self.arcs.finish_backward(params, group, &mut pass.arcs, d_tables, gradient);
        if let Some(labels) = &self.labels {
            labels.finish_backward(params, group, &mut pass.labels, d_tables, gradient);
        }
        match &self.encoder {
            Encoder::Window(window) => {
                window.backward(params, &self.words, group, &mut pass.window, d_tables, gradient)
            }
            Encoder::Context(context) => {
                context.project_backward(params, &mut pass.context, d_tables, &pass.tag_scores, gradient);
                context.backward(params, &self.words, group, &mut pass.context, gradient);
            }
        }
    }
}
