//! The kinds of model, and their sizes.

use deprs_document::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::encoder::{EncoderSpec, WindowSpec};
use crate::head::HeadsSpec;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Architecture {
    /// The perceptron tagger alone.
    Tagger,
    /// Pei, Ge and Chang's parser, over the perceptron's tags. A second-order one has a pruner: a small
    /// first-order network that picks the arcs worth its time.
    Paper { parser: WindowSpec, pruner: Option<WindowSpec> },
    /// An encoder, and heads for arcs, labels and tags.
    Neural { encoder: EncoderSpec, heads: HeadsSpec },
}

impl Architecture {
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Tagger => Ok(()),
            Self::Paper { parser, pruner } => {
                if parser.siblings != pruner.is_some() || pruner.is_some_and(|pruner| pruner.siblings) {
                    return Err(Error::Argument("its networks do not fit together".into()));
                }
                parser.check().and(pruner.as_ref().map_or(Ok(()), WindowSpec::check))
            }
            Self::Neural { encoder, heads } => encoder.check().and(heads.check()),
        }
    }
}
