//! A pack: all that a model holds for one language, beside the network that its languages share.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::head::{Constraints, Decoder};
use crate::inventory::Inventory;
use crate::store::Archive;
use crate::text_stages::TextStages;
use crate::{Error, Result};

/// Choices made on the dev set after training.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decoding {
    /// The decoder of a first-order model.
    pub decoder: Decoder,
    /// Divides arc scores before they become probabilities.
    pub temperature: f32,
}

impl Default for Decoding {
    fn default() -> Self {
        Self { decoder: Decoder::Eisner, temperature: 1.0 }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pack {
    /// Those of the network's tags and labels that the language uses.
    pub inventory: Arc<Inventory>,
    /// A model of format 1 has none.
    pub constraints: Option<Arc<Constraints>>,
    pub decoding: Decoding,
    pub text: Arc<TextStages>,
}

impl Pack {
    pub fn load(archive: &Archive) -> Result<Self> {
        let archive = &archive.decompressed()?;
        let inventory: Inventory = archive.json("inventory")?;
        inventory.check()?;
        let constraints: Option<Constraints> =
            archive.has("constraints").then(|| archive.json("constraints")).transpose()?;
        if let Some(constraints) = &constraints {
            constraints.check(&inventory)?;
        }
        let decoding: Decoding = archive.json("decoding")?;
        if decoding.temperature <= 0.0 {
            return Err(Error::damaged("its temperature is not positive"));
        }
        Ok(Self {
            inventory: inventory.into(),
            constraints: constraints.map(Arc::new),
            decoding,
            text: TextStages::load(archive)?.into(),
        })
    }

    pub fn to_archive(&self) -> Archive {
        let mut archive = Archive::default();
        archive.put_json("inventory", &*self.inventory);
        if let Some(constraints) = &self.constraints {
            archive.put_json("constraints", &**constraints);
        }
        archive.put_json("decoding", &self.decoding);
        self.text.save(&mut archive);
        archive
    }
}
