//! Narrows a network's output layers to the tags and labels of one of its languages.

use deprs_document::{Error, Result};
use deprs_kernel::Matrix;

use super::scorer::OUTPUTS;
use crate::inventory::{FEATS, Inventory, TAG_NAMES};
use crate::store::Archive;

/// `weights`, whose output layers have a column for each name in `all`, with only the columns of `own`.
pub fn narrowed(weights: &Archive, all: &Inventory, own: &Inventory) -> Result<Archive> {
    let mut narrowed = weights.clone();
    let mut narrow =
        |layer: &str, all: &[String], own: &[String], columns: Result<Vec<usize>>| -> Result<()> {
            if all == own || own.is_empty() {
                return Ok(());
            }
            let columns = columns?;
            for name in [layer.to_owned(), format!("{layer}.bias")] {
                let whole = weights.any_matrix(&name)?;
                if whole.columns() != all.len() {
                    return Err(Error::damaged(format!("{name} does not fit the model's tags and labels")));
                }
                let part =
                    Matrix::from_fn(whole.rows(), own.len(), |row, column| whole.row(row)[columns[column]]);
                narrowed.put_matrix(&name, &part);
            }
            Ok(())
        };
    for (column, layer) in TAG_NAMES.into_iter().enumerate() {
        let [all, own] = [all, own].map(|inventory| match column {
            FEATS => inventory.feats_outputs(),
            _ => inventory.tags[column].strings(),
        });
        narrow(layer, all, own, places(all, own))?;
    }
    for layer in OUTPUTS {
        // The first label is the root's, whatever a language calls it.
        let others = places(&all.labels, &own.labels[1..]);
        let columns = others.map(|others| [0].into_iter().chain(others).collect());
        narrow(&format!("labels.{layer}"), &all.labels, &own.labels, columns)?;
    }
    Ok(narrowed)
}

fn places(all: &[String], own: &[String]) -> Result<Vec<usize>> {
    let place = |name: &String| {
        let missing = || Error::damaged(format!("its network has no output for {name:?}"));
        all.iter().position(|other| other == name).ok_or_else(missing)
    };
    own.iter().map(place).collect()
}
