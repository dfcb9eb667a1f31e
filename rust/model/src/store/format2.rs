//! The reader of format 2. Such a model has one language, which it does not name, so all that belongs to
//! a language moves into one pack. No value changes.

use std::collections::BTreeMap;

use deprs_document::{Language, Result};
use serde_json::value::RawValue;

use super::Archive;

/// The first parts of the names of the tensors that a pack holds.
const PACK_PARTS: [&str; 3] = ["constraints", "segmenter", "lemmas"];

pub(super) fn upgrade(archive: &mut Archive) -> Result<()> {
    // A checkpoint has no manifest, and its layout is as it was.
    if !archive.has("model") {
        return Ok(());
    }
    let mut manifest: BTreeMap<String, Box<RawValue>> = archive.json("model")?;
    let mut pack = Archive::default();
    pack.put_json("decoding", &manifest.remove("decoding"));
    pack.tensors.insert("inventory".into(), archive.tensor("inventory")?.clone());
    let is_of_pack = |name: &str| PACK_PARTS.contains(&name.split('.').next().unwrap_or(name));
    let (moved, kept): (BTreeMap<_, _>, _) =
        std::mem::take(&mut archive.tensors).into_iter().partition(|(name, _)| is_of_pack(name));
    pack.tensors.extend(moved);
    archive.tensors = kept;
    archive.put_section(&format!("packs.{}", Language::UNDETERMINED), &pack);
    archive.put_json("model", &manifest);
    Ok(())
}
