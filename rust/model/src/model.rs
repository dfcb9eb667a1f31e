//! A trained model as data: every stage's weights and vocabularies, and their file.

use std::collections::BTreeMap;
use std::sync::Arc;

use deprs_document::spelling::hash;
use deprs_document::{Check, Error, Language, Result};
use deprs_kernel::{Matrix, Shared};
use serde::{Deserialize, Serialize};

use crate::Decoding;
use crate::architecture::Architecture;
use crate::encoder::{EncoderSpec, Forms, transformer};
use crate::inventory::{FEATS, Inventory, UPOS, XPOS};
use crate::layer::Precision;
use crate::lexicon::Backoff;
use crate::pack::{Pack, StoredPack};
use crate::perceptron::Perceptron;
use crate::store::{Archive, ByteRows};
use crate::text_stages::TextStages;

/// The sections of the file that hold networks.
pub const PARSER: &str = "parser";
pub const PRUNER: &str = "pruner";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    architecture: Architecture,
    info: serde_json::Value,
    #[serde(default)]
    borrowed_texts: Vec<Language>,
}

/// The perceptron tagger, and beside it a table for FEATS, for which it has no chain.
#[derive(Clone, Debug, Default)]
pub struct Tagger {
    pub perceptron: Option<Perceptron>,
    pub feats: Option<Backoff>,
}

/// Everything that training yields. A clone shares it all, and a [`crate::Parser`] puts it to use.
#[derive(Clone, Debug)]
pub struct Model {
    /// Where it comes from: settings, data, licence and scores. The core does not look inside.
    pub info: serde_json::Value,
    /// Of the file that it was read from.
    pub checksum: String,
    pub architecture: Architecture,
    /// The tags and labels that the network has outputs for.
    pub inventory: Arc<Inventory>,
    pub forms: Arc<Forms>,
    pub packs: BTreeMap<Language, StoredPack>,
    /// The languages whose text stages are in a file of their own, which has not been attached yet.
    pub borrowed_texts: Vec<Language>,
    pub tagger: Arc<Tagger>,
    /// The networks' tensors, which [`crate::Parser::new`] checks as it takes them.
    pub parser: Archive,
    pub pruner: Archive,
}

fn lacks(language: Language) -> Error {
    Error::Argument(format!("the model does not have the language {language}"))
}

impl Model {
    /// A model that has no weights yet.
    pub fn new(architecture: Architecture, inventory: Arc<Inventory>) -> Self {
        Self {
            info: serde_json::Value::Null,
            checksum: String::new(),
            architecture,
            inventory,
            forms: Arc::default(),
            packs: BTreeMap::new(),
            borrowed_texts: Vec::new(),
            tagger: Arc::default(),
            parser: Archive::default(),
            pruner: Archive::default(),
        }
    }

    /// The model's file, in the present format.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut archive = Archive::default();
        let (architecture, borrowed_texts) = (self.architecture.clone(), self.borrowed_texts.clone());
        archive.put_json("model", &Manifest { architecture, info: self.info.clone(), borrowed_texts });
        archive.put_json("inventory", &*self.inventory);
        archive.put_json("forms", &*self.forms);
        for (language, pack) in &self.packs {
            archive.put_section(&format!("packs.{language}"), &pack.own.compressed());
            if let Some(text) = &pack.text {
                archive.put_section(&format!("texts.{language}"), &text.compressed());
            }
        }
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
        let Manifest { architecture, info, borrowed_texts } = archive.json("model")?;
        architecture.check().map_err(Error::damaged)?;
        let inventory: Inventory = archive.json("inventory")?;
        inventory.check()?;
        let (all_packs, mut packs) = (archive.section("packs"), BTreeMap::new());
        for code in
            all_packs.names().filter_map(|name| name.strip_suffix(".decoding").or(name.strip_suffix(".zstd")))
        {
            let text =
                Some(archive.section(&format!("texts.{code}"))).filter(|text| text.names().next().is_some());
            packs.insert(
                code.parse().map_err(Error::damaged)?,
                StoredPack { own: all_packs.section(code), text },
            );
        }
        if packs.is_empty() {
            return Err(Error::damaged("it has no language"));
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
            architecture,
            inventory: inventory.into(),
            forms: Arc::new(archive.json("forms")?),
            packs,
            borrowed_texts,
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

    /// Its languages, in the order of their codes.
    pub fn languages(&self) -> impl ExactSizeIterator<Item = Language> {
        self.packs.keys().copied()
    }

    pub fn pack(&self, language: Language) -> Result<Pack> {
        if self.borrowed_texts.contains(&language) {
            let cause =
                "this network needs the text.pack of its folder: name its file where it lies, or the folder";
            return Err(Error::Model(cause.into()));
        }
        self.packs.get(&language).ok_or_else(|| lacks(language))?.load()
    }

    fn stored_pack(&mut self, language: Language) -> Result<&mut StoredPack> {
        self.packs.get_mut(&language).ok_or_else(|| lacks(language))
    }

    /// The pack that training in `language` goes on from: its own, or else the model's only one.
    pub fn starting_pack(&self, language: Language) -> Result<Option<Pack>> {
        let is_near = |&other: &Language| other == language || self.packs.len() == 1;
        self.languages().find(is_near).map(|language| self.pack(language)).transpose()
    }

    /// The segmenter and the lemmatiser that training in `language` goes on from.
    pub fn starting_text_stages(&self, language: Language) -> Result<TextStages> {
        Ok(self.starting_pack(language)?.map(|pack| (*pack.text).clone()).unwrap_or_default())
    }

    /// Replaces the segmenter and the lemmatiser of a language.
    pub fn set_text_stages(&mut self, language: Language, stages: &TextStages) -> Result<()> {
        self.stored_pack(language)?.set_text(Some(stages.to_archive()))
    }

    /// Gives a language the text stages in `file`, which [`TextStages::to_bytes`] wrote. The model's checksum
    /// then covers them too.
    pub fn attach_text(&mut self, language: Language, file: &Shared<u8>) -> Result<()> {
        let text = Archive::open(file)?;
        self.checksum = format!("{:016x}", hash(&format!("{}{}", self.checksum, text.checksum)));
        self.borrowed_texts.retain(|&other| other != language);
        self.stored_pack(language)?.text = Some(text);
        Ok(())
    }

    /// Changes the way in which a language is decoded.
    pub fn change_decoding(&mut self, language: Language, change: impl FnOnce(&mut Decoding)) -> Result<()> {
        self.stored_pack(language)?.change(|pack| change(&mut pack.decoding))
    }

    /// The model in few bytes, for a language's folder. A BiLSTM's layers have 8 bits, and its rarer
    /// embeddings 4, with this `step` of [`ByteRows::round_coarsely`].
    /// It lacks the `borrowed` text stages.
    pub fn compacted(&self, borrowed: &[Language], step: f32) -> Result<Self> {
        let mut model = Self { borrowed_texts: borrowed.to_vec(), ..self.clone() };
        model.parser.shrink_matrices()?;
        if matches!(self.architecture, Architecture::Neural { encoder: EncoderSpec::BiLstm(_), .. }) {
            for name in ["words", "affixes"] {
                let table = model.parser.any_matrix(name)?;
                model.parser.put_byte_rows(name, &ByteRows::round_coarsely(&table, step));
            }
        }
        for &language in borrowed {
            model.stored_pack(language)?.set_text(None)?;
        }
        Ok(model)
    }

    /// The strings of `words`, `upos`, `xpos`, `feats`, `entities`, `deprel`, `treebanks`, or the `tags` that
    /// the network reads.
    pub fn vocabulary(&self, name: &str) -> Option<&[String]> {
        let Inventory { tags, labels, input_tags, .. } = &*self.inventory;
        Some(match name {
            "words" => self.forms.words.strings(),
            "upos" => tags[UPOS].strings(),
            "xpos" => tags[XPOS].strings(),
            "feats" => self.inventory.feats_outputs(),
            "entities" => self.inventory.entities.strings(),
            "treebanks" => self.inventory.treebanks.strings(),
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
