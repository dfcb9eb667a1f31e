//! The ways in which a matrix is stored.
//!
//! | Way | Tensors |
//! | --- | --- |
//! | Floats, in 32 or 16 bits | `NAME` |
//! | A byte per value, for embeddings | `NAME`, and `NAME.scales` by row |
//! | The same, with 4 bits per value in the later rows | Those, and `NAME.nibbles` |
//! | Packed for the integer product | `NAME.packed`, `NAME.packed.offsets`, `NAME.packed.scales` |

use deprs_document::{Error, Result};
use deprs_kernel::{Int8Matrix, Matrix, Shared, prefetch, prefetch_all};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use safetensors::Dtype;

use super::Archive;

/// So many rows of a coarse table keep their bytes. They are those of the commonest words.
const FINE_ROWS: usize = 1024;

/// A table of embeddings, as a byte or half a byte per value, and a scale per row.
#[derive(Clone, Debug)]
pub struct ByteRows {
    /// The first rows.
    bytes: Shared<i8>,
    /// The other rows. The low halves of a row's bytes are its first columns, and the high halves its last.
    nibbles: Shared<u8>,
    scales: Shared<f32>,
    columns: usize,
}

impl ByteRows {
    /// Rounds `rows` rows of `columns` values, which `row_of` gives.
    pub fn round<'a>(rows: usize, columns: usize, row_of: impl Fn(usize) -> &'a [f32]) -> Self {
        let mut scales = Vec::with_capacity(rows);
        let bytes = Shared::build(rows * columns, |bytes| {
            for (row, bytes) in bytes.chunks_exact_mut(columns).enumerate() {
                let values = &row_of(row)[..columns];
                let scale = values.iter().fold(1e-20, |largest, value| value.abs().max(largest)) / 127.0;
                for (byte, value) in bytes.iter_mut().zip(values) {
                    *byte = (value / scale + 0.5_f32.copysign(*value)) as i8;
                }
                scales.push(scale);
            }
        });
        Self { bytes, nibbles: Shared::copy_of(&[]), scales: Shared::copy_of(&scales), columns }
    }

    /// Rounds all but the first rows of `table` to 16 values. `step` lies between two of those, as a share of
    /// the rows' root mean square. At 0.6 few of the 16 occur, and a value compresses to under 3 bits.
    pub fn round_coarsely(table: &Matrix, step: f32) -> Self {
        let columns = table.columns();
        let fine_rows = if columns.is_multiple_of(2) { table.rows().min(FINE_ROWS) } else { table.rows() };
        let fine = Self::round(fine_rows, columns, |row| table.row(row));
        let (mut scales, mut nibbles) = (fine.scales.to_vec(), Vec::new());
        let rows = (fine_rows..table.rows()).map(|row| &table.row(row)[..columns]);
        let squares: f64 = rows.clone().flatten().map(|&value| f64::from(value * value)).sum();
        // Rows are summed, so an error weighs the same in each. Only a row that would not fit gets more.
        let usual = step * (squares / (rows.len() * columns).max(1) as f64).sqrt() as f32;
        for values in rows {
            let scale = values.iter().fold(usual.max(1e-20), |scale, value| scale.max(value.abs() / 8.0));
            // Eight bits of a scale are plenty, and the zeros behind them compress.
            let scale = bf16::from_f32(scale).to_f32();
            let nibble = |value: &f32| (value / scale + 8.0).clamp(0.0, 15.0) as u8;
            let (first, last) = values.split_at(columns / 2);
            nibbles.extend(first.iter().zip(last).map(|(low, high)| nibble(low) | nibble(high) << 4));
            scales.push(scale);
        }
        Self { nibbles: Shared::copy_of(&nibbles), scales: Shared::copy_of(&scales), ..fine }
    }

    #[inline(always)]
    fn coarse_row(&self, row: usize) -> Option<&[u8]> {
        let start = (row * self.columns).checked_sub(self.bytes.len())?;
        Some(&self.nibbles[start / 2..][..self.columns / 2])
    }

    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Starts to load a row that will be needed soon.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch(&self.scales[row]);
        match self.coarse_row(row) {
            Some(nibbles) => prefetch_all(nibbles),
            None => prefetch_all(&self.bytes[row * self.columns..][..self.columns]),
        }
    }

    /// `target += ` a row.
    #[inline(always)]
    pub fn add_row(&self, row: usize, target: &mut [f32]) {
        let scale = self.scales[row];
        if let Some(nibbles) = self.coarse_row(row) {
            let (first, last) = target.split_at_mut(nibbles.len());
            for ((low, high), &byte) in first.iter_mut().zip(last).zip(nibbles) {
                *low += (f32::from(byte & 15) - 7.5) * scale;
                *high += (f32::from(byte >> 4) - 7.5) * scale;
            }
            return;
        }
        for (cell, &byte) in target.iter_mut().zip(&self.bytes[row * self.columns..][..self.columns]) {
            *cell += f32::from(byte) * scale;
        }
    }
}

fn misshapen(name: &str, rows: usize, columns: usize) -> Error {
    Error::damaged(format!("{name} is not {rows} by {columns} finite numbers"))
}

fn are_finite(values: &[f32]) -> bool {
    values.iter().fold(true, |finite, value| finite & value.is_finite())
}

impl Archive {
    fn forget_other_ways(&mut self, name: &str) {
        for way in ["packed", "packed.offsets", "packed.scales", "scales", "nibbles"] {
            self.tensors.remove(&format!("{name}.{way}"));
        }
    }

    /// Replaces the matrix `name`, in whatever ways that was stored.
    pub fn put_matrix(&mut self, name: &str, matrix: &Matrix) {
        self.forget_other_ways(name);
        self.put_shared(name, &[matrix.rows(), matrix.columns()], &Shared::copy_of(&matrix.to_vec()));
    }

    pub fn put_half_matrix(&mut self, name: &str, matrix: &Matrix) {
        let values = matrix.to_vec();
        let halves = Shared::<f16>::build(values.len(), |halves| halves.convert_from_f32_slice(&values));
        self.put_shared(name, &[matrix.rows(), matrix.columns()], &halves);
    }

    /// Stores in bytes each matrix that is also packed, and in 16 bits each other one that is in 32.
    /// Packing a small network again takes a millisecond.
    pub fn shrink_matrices(&mut self) -> Result<()> {
        let whole =
            self.tensors.iter().filter(|(_, tensor)| tensor.dtype == Dtype::F32 && tensor.shape.len() == 2);
        for name in whole.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            let matrix = self.any_matrix(&name)?;
            if self.has(&format!("{name}.packed")) {
                self.put_byte_rows(
                    &name,
                    &ByteRows::round(matrix.rows(), matrix.columns(), |row| matrix.row(row)),
                );
            } else {
                self.put_half_matrix(&name, &matrix);
            }
        }
        Ok(())
    }

    pub fn put_byte_rows(&mut self, name: &str, table: &ByteRows) {
        self.put_shared(name, &[table.bytes.len() / table.columns, table.columns], &table.bytes);
        self.forget_other_ways(name);
        if !table.nibbles.is_empty() {
            self.put_shared(&format!("{name}.nibbles"), &[table.nibbles.len()], &table.nibbles);
        }
        self.put_shared(&format!("{name}.scales"), &[table.rows()], &table.scales);
    }

    pub fn put_packed(&mut self, name: &str, matrix: &Int8Matrix) {
        self.put_shared(&format!("{name}.packed"), &[matrix.quads().len()], matrix.quads());
        self.put_shared(&format!("{name}.packed.offsets"), &[matrix.offsets().len()], matrix.offsets());
        self.put_shared(&format!("{name}.packed.scales"), &[matrix.scales().len()], matrix.scales());
    }

    /// A tensor of any shape and float type, as 32-bit floats.
    pub fn floats(&self, name: &str) -> Result<Shared<f32>> {
        fn widened(halves: &(impl HalfFloatSliceExt + ?Sized), length: usize) -> Shared<f32> {
            Shared::build(length, |floats| halves.convert_to_f32_slice(floats))
        }
        let tensor = self.tensor(name)?;
        match tensor.dtype {
            Dtype::F16 => Ok(widened(&*self.view::<f16>(name)?, tensor.data.len() / 2)),
            Dtype::BF16 => Ok(widened(&*self.view::<bf16>(name)?, tensor.data.len() / 2)),
            // Other programs do not always align their tensors.
            Dtype::F32 if tensor.data.cast::<f32>().is_none() => {
                Ok(Shared::copy_of(&tensor.data).cast().expect("a copy is aligned"))
            }
            _ => self.view(name),
        }
    }

    /// A matrix that is stored in any way, as floats.
    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        if !self.has(name) && self.has(&format!("{name}.packed")) {
            return Ok(self.packed(name, rows, columns)?.unpack());
        }
        if self.tensor(name)?.dtype == Dtype::I8 {
            let (table, mut matrix) = (self.byte_rows(name, rows, columns)?, Matrix::zeros(rows, columns));
            for row in 0..rows {
                table.add_row(row, matrix.row_mut(row));
            }
            return Ok(matrix);
        }
        let (values, shape) = (self.floats(name)?, self.shape(name)?);
        if !(shape == [rows, columns] || rows == 1 && shape == [columns]) || !are_finite(&values) {
            return Err(misshapen(name, rows, columns));
        }
        Ok(Matrix::from_slice(rows, columns, &values))
    }

    /// A matrix in whatever shape it has.
    pub fn any_matrix(&self, name: &str) -> Result<Matrix> {
        match *self.shape(name)? {
            [_, columns] if self.has(&format!("{name}.nibbles")) && columns > 0 => {
                self.matrix(name, self.view::<f32>(&format!("{name}.scales"))?.len(), columns)
            }
            [rows, columns] if rows > 0 && columns > 0 => self.matrix(name, rows, columns),
            _ => Err(Error::damaged(format!("{name} is not a matrix"))),
        }
    }

    pub fn byte_rows(&self, name: &str, rows: usize, columns: usize) -> Result<ByteRows> {
        let nibbles = format!("{name}.nibbles");
        let nibbles = if self.has(&nibbles) { self.view(&nibbles)? } else { Shared::copy_of(&[]) };
        let table = ByteRows {
            bytes: self.view(name)?,
            nibbles,
            scales: self.view(&format!("{name}.scales"))?,
            columns,
        };
        let fits = matches!(*self.shape(name)?, [_, own] if own == columns)
            && table.bytes.len() + 2 * table.nibbles.len() == rows * columns
            && (table.nibbles.is_empty() || columns.is_multiple_of(2));
        if !fits || table.rows() != rows || !are_finite(&table.scales) {
            return Err(misshapen(name, rows, columns));
        }
        Ok(table)
    }

    /// A matrix for the integer product: where it lies, or else packed now from its floats.
    pub fn packed(&self, name: &str, rows: usize, columns: usize) -> Result<Int8Matrix> {
        let packed = format!("{name}.packed");
        if !self.has(&packed) {
            return Ok(Int8Matrix::new(&self.matrix(name, rows, columns)?));
        }
        let (offsets, scales) =
            (self.view(&format!("{packed}.offsets"))?, self.view(&format!("{packed}.scales"))?);
        Int8Matrix::from_parts([rows, columns], self.view(&packed)?, offsets, scales)
            .ok_or_else(|| misshapen(name, rows, columns))
    }
}
