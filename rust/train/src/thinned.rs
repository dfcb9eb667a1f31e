//! A copy of a scorer and of one sentence's terms, without the hidden units that dropout has switched
//! off. Making it is linear in the words, and halves the cost of every part.

use std::ops::Range;

use deprs_kernel::{Matrix, padded};
use deprs_model::encoder::window::Slots;
use deprs_model::head::{Hidden, LabelScorer};
use deprs_model::layer::{Arithmetic, Linear, Precision};

/// The units whose scale in `hidden` is not zero. `outputs` are each direction's weights and bias.
/// `thin_terms` gets the sentence in `rows` of `terms`, from row 0 on.
pub(crate) fn thinned(
    hidden: &Hidden,
    outputs: [[&Matrix; 2]; 2],
    terms: &Matrix,
    rows: Range<usize>,
    thin_terms: &mut Matrix,
) -> LabelScorer {
    let kept: Vec<usize> = (0..hidden.units).filter(|&unit| hidden.unit_scales[unit] != 0.0).collect();
    // A layer needs a unit, even if it then has no weights.
    let units = kept.len().max(1);
    let (full_width, width) = (hidden.width(), padded(units));
    let copy_blocks = |full: &Matrix, rows: Range<usize>, thin: &mut Matrix| {
        thin.reset(rows.len(), full.stride() / full_width * width);
        let blocks = full.values()[rows.start * full.stride()..].chunks(full_width);
        for (thin, full) in thin.values_mut().chunks_mut(width).zip(blocks) {
            for (cell, &unit) in thin.iter_mut().zip(&kept) {
                *cell = full[unit];
            }
        }
    };
    let mut distances = Matrix::default();
    copy_blocks(&hidden.distances, 0..hidden.distances.rows(), &mut distances);
    copy_blocks(terms, rows, thin_terms);

    let moved = |column: usize| column / full_width * width;
    let slots = hidden.slots.map(|slots| Slots {
        head: moved(slots.head),
        dependent: moved(slots.dependent),
        infix: slots.infix.map(moved),
        sibling: slots.sibling.map(moved),
        sibling_infix: slots.sibling_infix.map(moved),
    });
    let arithmetic = Arithmetic { backend: hidden.backend, precision: Precision::Floats };
    let outputs = outputs.map(|[weights, bias]| {
        let mut thin = Matrix::zeros(units, weights.columns());
        for (row, &unit) in kept.iter().enumerate() {
            thin.row_mut(row).copy_from_slice(weights.row(unit));
        }
        Linear::new(arithmetic, thin, bias.clone())
    });
    LabelScorer::new(Hidden::new(hidden.backend, slots, hidden.activation, units, distances), outputs)
}
