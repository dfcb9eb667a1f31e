//! A trained model as data: every stage's weights and vocabularies, and their file.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::architecture::Architecture;
use crate::encoder::{EncoderSpec, Forms, transformer};
use crate::head::{Constraints, Decoder};
use crate::inventory::{FEATS, Inventory, UPOS, XPOS};
use crate::kernel::{Matrix, Shared};
use crate::layer::Precision;
use crate::lexicon::Backoff;
use crate::perceptron::Perceptron;
use crate::store::Archive;
use crate::text_stages::TextStages;
use crate::{Check, Error, Result};

/// The sections of the file that hold networks.
pub(crate) const PARSER: &str = "parser";
pub(crate) const PRUNER: &str = "pruner";

/// Choices made on the dev set after training.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decoding {
    /// For first-order models.
    pub decoder: Decoder,
    /// Divides arc scores before they become probabilities.
    pub temperature: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    architecture: Architecture,
    decoding: Decoding,
    info: serde_json::Value,
}

/// The perceptron tagger, and beside it a table for FEATS, for which it has no chain.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tagger {
    pub perceptron: Option<Perceptron>,
    pub feats: Option<Backoff>,
}

/// Everything that training yields. A clone shares it all, and a [`crate::Parser`] puts it to use.
#[derive(Clone, Debug)]
pub struct Model {
    /// Where it comes from: settings, data, licence and scores. The core does not look inside.
    pub info: serde_json::Value,
    /// How it decodes.
    pub decoding: Decoding,
    /// Of the file that it was read from.
    pub checksum: String,
    pub(crate) architecture: Architecture,
    pub(crate) inventory: Arc<Inventory>,
    pub(crate) forms: Arc<Forms>,
    /// Format 1 has none.
    pub(crate) constraints: Option<Arc<Constraints>>,
    pub(crate) text: Arc<TextStages>,
    pub(crate) tagger: Arc<Tagger>,
    /// The networks' tensors, which [`crate::Parser::new`] checks as it takes them.
    pub(crate) parser: Archive,
    pub(crate) pruner: Archive,
}

impl Model {
    /// A model that has no weights yet.
    pub(crate) fn new(architecture: Architecture, inventory: Arc<Inventory>) -> Self {
        Self {
            info: serde_json::Value::Null,
            decoding: Decoding { decoder: Decoder::Eisner, temperature: 1.0 },
            checksum: String::new(),
            architecture,
            inventory,
            forms: Arc::default(),
            constraints: None,
            text: Arc::default(),
            tagger: Arc::default(),
            parser: Archive::default(),
            pruner: Archive::default(),
        }
    }

    /// The model's file, in the present format.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut archive = Archive::default();
        let architecture = self.architecture.clone();
        archive
            .put_json("model", &Manifest { architecture, decoding: self.decoding, info: self.info.clone() });
        archive.put_json("inventory", &*self.inventory);
        archive.put_json("forms", &*self.forms);
        if let Some(constraints) = &self.constraints {
            archive.put_json("constraints", &**constraints);
        }
        self.text.save(&mut archive);
        if let Some(perceptron) = &self.tagger.perceptron {
            perceptron.save("tagger", &mut archive);
        }
        if let Some(feats) = &self.tagger.feats {
            feats.save("feats", &mut archive);
        }
        archive.put_section(PARSER, &self.parser);
        archive.put_section(PRUNER, &self.pruner);
        archive.to_bytes()
    }

    /// Reads a copy of a model's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::open(&Shared::copy_of(bytes))
    }

    /// Reads a model's file, and leaves its large tensors where they lie.
    pub fn open(file: &Shared<u8>) -> Result<Self> {
        let archive = Archive::open(file)?;
        if archive.has("checkpoint") {
            return Err(Error::Model(
                "this is a training checkpoint, not a model; finish it with --resume".into(),
            ));
        }
        let Manifest { architecture, decoding, info } = archive.json("model")?;
        architecture.check().map_err(Error::damaged)?;
        if decoding.temperature <= 0.0 {
            return Err(Error::damaged("its temperature is not positive"));
        }
        let inventory: Inventory = archive.json("inventory")?;
        inventory.check()?;
        let constraints: Option<Constraints> =
            archive.has("constraints").then(|| archive.json("constraints")).transpose()?;
        if let Some(constraints) = &constraints {
            constraints.check(&inventory)?;
        }
        let tagger = Tagger {
            perceptron: Perceptron::load(
                "tagger",
                &[UPOS, XPOS].map(|column| inventory.tags[column].len()),
                &archive,
            )?,
            feats: Backoff::load("feats", inventory.tags[FEATS].len(), &archive)?,
        };
        Ok(Self {
            info,
            decoding,
            architecture,
            inventory: inventory.into(),
            forms: Arc::new(archive.json("forms")?),
            constraints: constraints.map(Arc::new),
            text: TextStages::load(&archive)?.into(),
            tagger: tagger.into(),
            parser: archive.section(PARSER),
            pruner: archive.section(PRUNER),
            checksum: archive.checksum,
        })
    }

    /// Whether it is a transformer's adapter, which [`Model::merged`] must join with its base.
    pub fn is_adapter(&self) -> bool {
        matches!(self.architecture, Architecture::Neural { encoder: EncoderSpec::Transformer(_), .. })
            && !transformer::is_merged(&self.parser)
    }

    /// This adapter as a model that stands alone. `base` is the contents of the pretrained
    /// `model.safetensors`, and `tokenizer` of its `tokenizer.json`.
    pub fn merged(
        &self,
        base: &Shared<u8>,
        tokenizer: &[u8],
        precision: Precision,
        check: Check,
    ) -> Result<Self> {
        match &self.architecture {
            Architecture::Neural { encoder: EncoderSpec::Transformer(spec), .. } if self.is_adapter() => {
                let base = Archive::open_foreign(base)?;
                let parser = transformer::merge(spec, &self.parser, &base, tokenizer, precision, check)?;
                Ok(Self { parser, ..self.clone() })
            }
            _ => Err(Error::Model("this model is not an adapter".into())),
        }
    }

    /// The segmenter and the lemmatiser.
    pub fn text_stages(&self) -> &TextStages {
        &self.text
    }

    /// Replaces the segmenter and the lemmatiser.
    pub fn set_text_stages(&mut self, stages: TextStages) {
        self.text = stages.into();
    }

    /// The strings of `words`, `upos`, `xpos`, `feats`, `deprel`, or the `tags` that the network reads.
    pub fn vocabulary(&self, name: &str) -> Option<&[String]> {
        let Inventory { tags, labels, input_tags, .. } = &*self.inventory;
        Some(match name {
            "words" => self.forms.words.strings(),
            "upos" => tags[UPOS].strings(),
            "xpos" => tags[XPOS].strings(),
            "feats" => tags[FEATS].strings(),
            "tags" => tags[*input_tags].strings(),
            "deprel" => labels,
            _ => return None,
        })
    }

    /// One of the parsing network's matrices. Word and tag embeddings start with three reserved rows.
    pub fn weights(&self, name: &str) -> Option<Matrix> {
        self.parser.any_matrix(name).ok()
    }
}
