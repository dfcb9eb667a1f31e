//! A pack: all that a model holds for one language, beside the network that its languages share.

use std::sync::Arc;

use deprs_document::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::head::{Constraints, Decoder};
use crate::inventory::Inventory;
use crate::store::Archive;
use crate::text_stages::TextStages;

/// Choices made on the dev set after training.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decoding {
    /// The decoder of a first-order model.
    pub decoder: Decoder,
    /// Divides arc scores before they become probabilities.
    pub temperature: f32,
    /// The score of `O` is lowered by this before entities are decoded.
    #[serde(default = "Decoding::usual_handicap")]
    pub outside_handicap: f32,
    /// An entity must then be so likely.
    #[serde(default = "Decoding::usual_probability")]
    pub entity_probability: f32,
}

impl Default for Decoding {
    fn default() -> Self {
        Self {
            decoder: Decoder::Eisner,
            temperature: 1.0,
            outside_handicap: Self::usual_handicap(),
            entity_probability: Self::usual_probability(),
        }
    }
}

/// Tuning starts from these. The models of format 3 were tuned to them, and do not hold them.
impl Decoding {
    fn usual_handicap() -> f32 {
        0.7
    }

    fn usual_probability() -> f32 {
        0.6
    }
}

#[derive(Clone, Debug, Default)]
pub struct Pack {
    /// Those of the network's tags and labels that the language uses.
    pub inventory: Arc<Inventory>,
    /// A model of format 1 has none.
    pub constraints: Option<Arc<Constraints>>,
    pub decoding: Decoding,
    pub text: Arc<TextStages>,
}

/// A pack as a model's file holds it. It is read only when its language is needed.
#[derive(Clone, Debug, Default)]
pub struct StoredPack {
    /// Up to format 3, this has the text stages too.
    pub own: Archive,
    /// The text stages, which several models may share.
    pub text: Option<Archive>,
}

impl StoredPack {
    pub fn load(&self) -> Result<Pack> {
        let pack = Pack::load(&self.own)?;
        let Some(text) = &self.text else { return Ok(pack) };
        Ok(Pack { text: TextStages::load(&text.decompressed()?)?.into(), ..pack })
    }

    /// Applies `change` to all but the text stages that it has apart.
    pub fn change(&mut self, change: impl FnOnce(&mut Pack)) -> Result<()> {
        let mut pack = Pack::load(&self.own)?;
        change(&mut pack);
        self.own = pack.stored().own;
        Ok(())
    }

    pub fn set_text(&mut self, text: Option<Archive>) -> Result<()> {
        self.text = text;
        self.change(|pack| pack.text = Arc::default())
    }
}

impl Pack {
    fn load(archive: &Archive) -> Result<Self> {
        let archive = &archive.decompressed()?;
        let inventory: Inventory = archive.json("inventory")?;
        inventory.check()?;
        let constraints: Option<Constraints> = archive.optional_json("constraints")?;
        if let Some(constraints) = &constraints {
            constraints.check(&inventory)?;
        }
        let decoding: Decoding = archive.json("decoding")?;
        // Two spans that overlap cannot both be likelier than a half.
        if decoding.temperature <= 0.0 || decoding.entity_probability < 0.5 {
            return Err(Error::damaged("its temperature or its least probability of an entity is too low"));
        }
        Ok(Self {
            inventory: inventory.into(),
            constraints: constraints.map(Arc::new),
            decoding,
            text: TextStages::load(archive)?.into(),
        })
    }

    pub fn stored(&self) -> StoredPack {
        let mut archive = Archive::default();
        archive.put_json("inventory", &*self.inventory);
        if let Some(constraints) = &self.constraints {
            archive.put_json("constraints", &**constraints);
        }
        archive.put_json("decoding", &self.decoding);
        self.text.save(&mut archive);
        StoredPack { own: archive, text: None }
    }
}
