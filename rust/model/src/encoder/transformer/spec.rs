//! A transformer's sizes, and the names and shapes of its layers.

use deprs_document::{Error, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransformerSpec {
    pub layers: usize,
    pub width: usize,
    pub attention_heads: usize,
    /// The width between the two halves of a feed-forward block.
    pub inner_width: usize,
    /// The layer norms add this to the variance.
    pub epsilon: f32,
    /// The size of the tokeniser's vocabulary.
    pub pieces: usize,
    /// The pieces that open and close a window.
    pub start_piece: u32,
    pub end_piece: u32,
    /// The most pieces in a window, and the row of the base's position embeddings for the first.
    pub positions: usize,
    pub first_position: usize,
    /// Whether words are cut by our own unigram model, and not by the `tokenizers` crate.
    #[serde(default)]
    pub unigram: bool,
}

/// One of the four linear layers of a block.
pub(super) struct LinearPlan {
    /// Its name in a model's file.
    pub name: &'static str,
    /// The base's layers that it joins, side by side.
    pub sources: &'static [&'static str],
    pub shape: [usize; 2],
}

impl TransformerSpec {
    pub fn check(&self) -> Result<()> {
        let is_wide = |size: usize| (16..=16384).contains(&size) && size.is_multiple_of(16);
        let fits = (1..=64).contains(&self.layers)
            && is_wide(self.width)
            && is_wide(self.inner_width)
            && self.attention_heads > 0
            && self.width.is_multiple_of(self.attention_heads)
            && (self.start_piece.max(self.end_piece) as usize) < self.pieces
            && (16..=65536).contains(&self.positions)
            && self.first_position < 16
            && self.epsilon > 0.0;
        if fits {
            Ok(())
        } else {
            Err(Error::Argument(
                "a transformer takes 1 to 64 layers, and widths that are multiples of 16".into(),
            ))
        }
    }

    /// The layer whose input gets the treebank's vector. Those below may stay frozen in training.
    pub(super) fn treebank_layer(&self) -> usize {
        self.layers / 3
    }

    pub(super) fn linear_layers(&self) -> [LinearPlan; 4] {
        let (width, inner) = (self.width, self.inner_width);
        [
            LinearPlan {
                name: "attend",
                sources: &["attention.self.query", "attention.self.key", "attention.self.value"],
                shape: [width, 3 * width],
            },
            LinearPlan { name: "mix", sources: &["attention.output.dense"], shape: [width, width] },
            LinearPlan { name: "expand", sources: &["intermediate.dense"], shape: [width, inner] },
            LinearPlan { name: "contract", sources: &["output.dense"], shape: [inner, width] },
        ]
    }
}
