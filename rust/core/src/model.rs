//! A trained model as data: every stage's weights and vocabularies, and their file.

use serde::{Deserialize, Serialize};

use crate::inventory::{FEATS, Inventory, UPOS, XPOS};
use crate::kernel::Matrix;
use crate::lexicon::Backoff;
use crate::network::{Decoder, EncoderSpec, Network, Spec};
use crate::perceptron::Perceptron;
use crate::store::{Archive, ArchiveWriter};
use crate::text_stages::TextStages;
use crate::{Error, Result};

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
    parser: Option<Spec>,
    pruner: Option<Spec>,
    decoding: Decoding,
    info: serde_json::Value,
}

/// The stages that are not networks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stages {
    pub text: TextStages,
    pub tagger: Option<Perceptron>,
    /// Beside a `tagger`, which has no chain for them.
    pub feats: Option<Backoff>,
}

#[derive(Clone, Debug)]
pub(crate) struct TrainedNetwork {
    pub network: Network,
    pub weights: Vec<Matrix>,
}

/// Everything that training yields. A [`crate::Parser`] puts it to use.
#[derive(Clone, Debug)]
pub struct Model {
    /// Where it comes from: settings, data, licence and scores. The core does not look inside.
    pub info: serde_json::Value,
    /// How it decodes.
    pub decoding: Decoding,
    /// Of the file that it was read from.
    pub checksum: String,
    pub(crate) inventory: Inventory,
    pub(crate) stages: Stages,
    pub(crate) parser: Option<TrainedNetwork>,
    /// A small first-order network that picks the arcs worth a second-order parser's time.
    pub(crate) pruner: Option<TrainedNetwork>,
}

impl Model {
    /// The model's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut archive = ArchiveWriter::default();
        let [parser, pruner] = [("parser", &self.parser), ("pruner", &self.pruner)].map(|(name, trained)| {
            let TrainedNetwork { network, weights } = trained.as_ref()?;
            network.layout.save(name, weights, true, &mut archive);
            Some(network.spec)
        });
        archive.put_json(
            "model",
            &Manifest { parser, pruner, decoding: self.decoding, info: self.info.clone() },
        );
        archive.put_json("inventory", &self.inventory);
        let Stages { text, tagger, feats } = &self.stages;
        text.save(&mut archive);
        tagger.iter().for_each(|tagger| tagger.save("tagger", &mut archive));
        feats.iter().for_each(|feats| feats.save("feats", &mut archive));
        archive.finish()
    }

    /// Reads a model's file, checking all of it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let archive = Archive::open(bytes)?;
        if archive.has("checkpoint") {
            return Err(Error::Model(
                "this is a training checkpoint, not a model; finish it with --resume".into(),
            ));
        }
        let Manifest { parser, pruner, decoding, info } = archive.json("model")?;
        let inventory: Inventory = archive.json("inventory")?;
        inventory.check()?;
        let prunes =
            |spec: Spec| matches!(spec.encoder, EncoderSpec::Window { siblings: false, labelled: false, .. });
        let fits = parser.is_some_and(|spec| spec.has_siblings()) == pruner.is_some()
            && pruner.is_none_or(prunes)
            && !matches!(parser, Some(Spec { encoder: EncoderSpec::Window { labelled: false, .. }, .. }))
            && decoding.temperature > 0.0;
        if !fits {
            return Err(Error::damaged("its networks do not fit together"));
        }
        let load = |name: &str, spec: Spec| -> Result<_> {
            spec.check().map_err(Error::damaged)?;
            let network = Network::new(spec, &inventory, None);
            Ok(TrainedNetwork { weights: network.layout.load(name, &archive)?, network })
        };
        Ok(Self {
            info,
            decoding,
            parser: parser.map(|spec| load("parser", spec)).transpose()?,
            pruner: pruner.map(|spec| load("pruner", spec)).transpose()?,
            stages: Stages {
                text: TextStages::load(&archive)?,
                tagger: Perceptron::load(
                    "tagger",
                    &[UPOS, XPOS].map(|column| inventory.tags[column].len()),
                    &archive,
                )?,
                feats: Backoff::load("feats", inventory.tags[FEATS].len(), &archive)?,
            },
            inventory,
            checksum: archive.checksum,
        })
    }

    /// The segmenter and the lemmatiser.
    pub fn text_stages(&self) -> &TextStages {
        &self.stages.text
    }

    /// Replaces the segmenter and the lemmatiser.
    pub fn set_text_stages(&mut self, stages: TextStages) {
        self.stages.text = stages;
    }

    /// The strings of `words`, `upos`, `xpos`, `feats`, `deprel`, or the `tags` that the network reads.
    pub fn vocabulary(&self, name: &str) -> Option<&[String]> {
        let Inventory { words, tags, labels, input_tags, .. } = &self.inventory;
        Some(match name {
            "words" => words.strings(),
            "upos" => tags[UPOS].strings(),
            "xpos" => tags[XPOS].strings(),
            "feats" => tags[FEATS].strings(),
            "tags" => tags[*input_tags].strings(),
            "deprel" => labels,
            _ => return None,
        })
    }

    /// One of the parsing network's matrices. Word and tag tables start with three reserved rows.
    pub fn weights(&self, name: &str) -> Option<&Matrix> {
        let TrainedNetwork { network, weights } = self.parser.as_ref()?;
        Some(&weights[network.layout.shapes.iter().position(|shape| shape.name == name)?])
    }
}
