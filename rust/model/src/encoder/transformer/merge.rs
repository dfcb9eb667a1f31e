//! Joins a low-rank adapter (LoRA; Hu et al., 2022) and its base into weights that stand alone.
//!
//! For each linear layer the adapter has `down` and `up`, whose product is added to the base's weights,
//! a `bias`, and per input column its mean (`centres`) and its largest distance from that (`peaks`).

use deprs_document::{Check, Error, Result};
use deprs_kernel::{Backend, Int8Matrix, Left, Matrix, Start};

use super::pieces::Splitter;
use super::smooth_quant::Smoothing;
use super::spec::{LinearPlan, TransformerSpec};
use crate::layer::Precision;
use crate::store::{Archive, ByteRows};

pub fn is_merged(weights: &Archive) -> bool {
    weights.has("positions")
}

/// The adapter's tensors and those made from `base`, which is named as in the `transformers` library.
pub fn merge(
    spec: &TransformerSpec,
    adapter: &Archive,
    base: &Archive,
    tokenizer: &[u8],
    precision: Precision,
    check: Check,
) -> Result<Archive> {
    // A file for a task, such as masked words, has the encoder under this name.
    let inner = base.section("roberta");
    let base = if inner.names().next().is_some() { &inner } else { base };

    let mut merged = adapter.clone();
    Splitter::store(tokenizer, spec, &mut merged)?;
    merge_embeddings(spec, &base.section("embeddings"), &mut merged)?;
    for layer in 0..spec.layers {
        let (name, base) = (format!("layers.{layer}"), base.section(&format!("encoder.layer.{layer}")));
        for plan in spec.linear_layers() {
            check()?;
            let name = format!("{name}.{}", plan.name);
            merged.put_section(&name, &merge_linear(&plan, &adapter.section(&name), &base, precision)?);
        }
    }
    Ok(merged)
}

fn merge_embeddings(spec: &TransformerSpec, base: &Archive, merged: &mut Archive) -> Result<()> {
    const PIECES: &str = "word_embeddings.weight";
    if base.shape(PIECES)? != [spec.pieces, spec.width] {
        return Err(Error::damaged(format!("{PIECES} is not {} by {}", spec.pieces, spec.width)));
    }
    let pieces = base.floats(PIECES)?;
    merged.put_byte_rows(
        "pieces",
        &ByteRows::round(spec.pieces, spec.width, |row| &pieces[row * spec.width..]),
    );

    let positions =
        base.matrix("position_embeddings.weight", spec.first_position + spec.positions, spec.width)?;
    let types = base.matrix(
        "token_type_embeddings.weight",
        base.any_matrix("token_type_embeddings.weight")?.rows(),
        spec.width,
    )?;
    let sums = Matrix::from_fn(spec.positions, spec.width, |position, column| {
        positions.row(spec.first_position + position)[column] + types.row(0)[column]
    });
    merged.put_matrix("positions", &sums);
    Ok(())
}

fn merge_linear(
    plan: &LinearPlan,
    adapter: &Archive,
    base: &Archive,
    precision: Precision,
) -> Result<Archive> {
    let ([inputs, outputs], backend) = (plan.shape, Backend::best());
    let mut weights = Matrix::zeros(inputs, outputs);
    let share = outputs / plan.sources.len();
    for (index, source) in plan.sources.iter().enumerate() {
        let part = base.matrix(&format!("{source}.weight"), share, inputs)?.transposed();
        for row in 0..inputs {
            weights.row_mut(row)[index * share..][..share].copy_from_slice(part.row(row));
        }
    }
    let rank = adapter.any_matrix("up")?.rows();
    let (down, up) = (adapter.matrix("down", inputs, rank)?, adapter.matrix("up", rank, outputs)?);
    backend.product(Left::Plain(&down), &up, Start::Target, &mut weights);

    let (centres, peaks) = (adapter.matrix("centres", 1, inputs)?, adapter.matrix("peaks", 1, inputs)?);
    let Smoothing { weights, bias, factors } =
        Smoothing::new(weights, adapter.matrix("bias", 1, outputs)?, &centres, &peaks);

    let mut merged = Archive::default();
    merged.put_matrix("factors", &factors);
    merged.put_matrix("merged.bias", &bias);
    match precision {
        Precision::Floats => merged.put_matrix("merged", &weights),
        Precision::Int8 => merged.put_packed("merged", &Int8Matrix::new(&weights)),
    }
    Ok(merged)
}
