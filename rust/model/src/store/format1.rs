//! The reader of format 1: it renames and reshapes what such a file holds, and changes no value.
//!
//! The segmenter and the lemmatiser read their own older tables.

use std::collections::BTreeMap;

use deprs_document::{Error, Result};
use deprs_kernel::Matrix;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Archive;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    parser: Option<Network>,
    pruner: Option<Network>,
    decoding: Value,
    info: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Network {
    encoder: Encoder,
    embedding_size: usize,
    hidden_size: usize,
    activation: String,
    hidden_dropout: f32,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
enum Encoder {
    Window { phrases: bool, siblings: bool, labelled: bool },
    Context { layers: usize, units: usize, label_size: usize },
}

pub(super) fn upgrade(archive: &mut Archive) -> Result<()> {
    split_projections(archive)?;
    if archive.has("model") {
        let Manifest { parser, pruner, decoding, info } = archive.json("model")?;
        let architecture = architecture(parser, pruner)?;
        archive.put_json("model", &json!({"architecture": architecture, "decoding": decoding, "info": info}));
        split_inventory(archive)?;
    }
    Ok(())
}

fn architecture(parser: Option<Network>, pruner: Option<Network>) -> Result<Value> {
    let Some(parser) = parser else { return Ok(json!({"kind": "tagger"})) };
    Ok(match parser.encoder {
        Encoder::Window { .. } => {
            let pruner = pruner.map(|pruner| window(&pruner, false)).transpose()?;
            json!({"kind": "paper", "parser": window(&parser, true)?, "pruner": pruner})
        }
        Encoder::Context { layers, units, label_size } => json!({
            "kind": "neural",
            "encoder": {"kind": "bilstm", "embedding_size": parser.embedding_size, "layers": layers, "units": units},
            "heads": {
                "arc_size": parser.hidden_size,
                "dot_size": 0,
                "label_size": label_size,
                "activation": parser.activation,
            },
        }),
    })
}

fn window(network: &Network, scores_labels: bool) -> Result<Value> {
    match network.encoder {
        Encoder::Window { phrases, siblings, labelled } if labelled == scores_labels => Ok(json!({
            "phrases": phrases,
            "siblings": siblings,
            "embedding_size": network.embedding_size,
            "hidden_size": network.hidden_size,
            "activation": network.activation,
            "hidden_dropout": network.hidden_dropout,
        })),
        _ => Err(Error::damaged("its networks do not fit together")),
    }
}

/// One record held both the encoder's vocabulary and the tags and labels.
fn split_inventory(archive: &mut Archive) -> Result<()> {
    let mut inventory: BTreeMap<String, Box<RawValue>> = archive.json("inventory")?;
    let forms: BTreeMap<_, _> = ["words", "affixes", "frequent_forms"]
        .into_iter()
        .filter_map(|key| inventory.remove_entry(key))
        .collect();
    archive.put_json("forms", &forms);
    archive.put_json("inventory", &inventory);
    Ok(())
}

/// One matrix, `tables`, held the arcs' projection and then the labels'. A checkpoint has several.
fn split_projections(archive: &mut Archive) -> Result<()> {
    let prefixes: Vec<String> =
        archive.names().filter_map(|name| name.strip_suffix("tables")).map(Into::into).collect();
    for prefix in prefixes {
        let both = archive.any_matrix(&format!("{prefix}tables"))?;
        // It has a column for each hidden unit of the labels in each direction, as has their projection.
        let label_columns = archive.any_matrix(&format!("{prefix}labels.hidden.distance"))?.columns();
        let arc_columns = both.columns().saturating_sub(label_columns);
        for (head, columns) in [("arcs", 0..arc_columns), ("labels", arc_columns..both.columns())] {
            let part = Matrix::from_fn(both.rows(), columns.len(), |row, column| {
                both.row(row)[columns.start + column]
            });
            archive.put_matrix(&format!("{prefix}{head}.projection"), &part);
        }
        archive.tensors.remove(&format!("{prefix}tables"));
    }
    Ok(())
}
