//! A copy of one sentence's scorer without the hidden units that dropout has switched off. Making it
//! is linear in the words, and halves the cost of every part.

use std::ops::Range;

use super::terms::{Slots, Terms};
use crate::kernel::{Matrix, padded};

#[derive(Default)]
pub(super) struct Thinned {
    kept: Vec<usize>,
    tables: Matrix,
    distances: Matrix,
    /// The output layer's rows, per direction.
    pub weights: [Matrix; 2],
    /// The mask that remains.
    pub ones: Vec<f32>,
}

impl Thinned {
    /// `tables` and `distances` must consist of blocks as wide as `keep`.
    pub fn fill(
        &mut self,
        keep: &[f32],
        tables: &Matrix,
        rows: Range<usize>,
        distances: &Matrix,
        weights: [&Matrix; 2],
    ) {
        self.kept.clear();
        self.kept.extend((0..keep.len()).filter(|&unit| keep[unit] != 0.0));
        let width = padded(self.kept.len().max(1));
        self.ones.resize(width, 1.0);
        for (thin, full, rows) in
            [(&mut self.tables, tables, rows), (&mut self.distances, distances, 0..distances.rows())]
        {
            thin.reset(rows.len(), full.stride() / keep.len() * width);
            let blocks = full.values()[rows.start * full.stride()..].chunks(keep.len());
            for (thin, full) in thin.values_mut().chunks_mut(width).zip(blocks) {
                thin.iter_mut().zip(&self.kept).for_each(|(cell, &unit)| *cell = full[unit]);
            }
        }
        for (thin, full) in self.weights.iter_mut().zip(weights) {
            thin.reset(self.kept.len().max(1), full.columns());
            self.kept
                .iter()
                .enumerate()
                .for_each(|(row, &unit)| thin.row_mut(row).copy_from_slice(full.row(unit)));
        }
    }

    /// What `full` becomes.
    pub fn terms<'a>(&'a self, full: &Terms<'a>, direction: usize) -> Terms<'a> {
        let width = self.ones.len();
        let moved = |column: usize| column / full.width * width;
        let Slots { head, modifier, infix, sibling, sibling_infix } = full.slots;
        Terms {
            tables: self.tables.values(),
            stride: self.tables.stride(),
            slots: Slots {
                head: moved(head),
                modifier: moved(modifier),
                infix: infix.map(moved),
                sibling: sibling.map(moved),
                sibling_infix: sibling_infix.map(moved),
            },
            distances: &self.distances.values()[direction * width..],
            zeros: full.zeros,
            width,
        }
    }
}
