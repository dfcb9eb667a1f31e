//! The ways in which a matrix is stored.
//!
//! | Way | Tensors |
//! | --- | --- |
//! | Floats, in 32 or 16 bits | `NAME` |
//! | A byte per value, for embeddings | `NAME`, and `NAME.scales` by row |
//! | Packed for the integer product | `NAME.packed`, `NAME.packed.offsets`, `NAME.packed.scales` |

use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use safetensors::Dtype;

use super::Archive;
use crate::kernel::{Int8Matrix, Matrix, Shared, prefetch};
use crate::{Error, Result};

/// A table of embeddings, as a byte per value and a scale per row.
#[derive(Clone, Debug)]
pub(crate) struct ByteRows {
    bytes: Shared<i8>,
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
        Self { bytes, scales: Shared::copy_of(&scales), columns }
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
        for line in self.bytes[row * self.columns..][..self.columns].iter().step_by(64) {
            prefetch(line);
        }
    }

    /// `target += ` a row.
    #[inline(always)]
    pub fn add_row(&self, row: usize, target: &mut [f32]) {
        let scale = self.scales[row];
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
    /// Replaces the matrix `name`, in whatever ways that was stored.
    pub fn put_matrix(&mut self, name: &str, matrix: &Matrix) {
        for way in ["packed", "packed.offsets", "packed.scales", "scales"] {
            self.tensors.remove(&format!("{name}.{way}"));
        }
        self.put_shared(name, &[matrix.rows(), matrix.columns()], &Shared::copy_of(&matrix.to_vec()));
    }

    pub fn put_half_matrix(&mut self, name: &str, matrix: &Matrix) {
        let values = matrix.to_vec();
        let halves = Shared::<f16>::build(values.len(), |halves| halves.convert_from_f32_slice(&values));
        self.put_shared(name, &[matrix.rows(), matrix.columns()], &halves);
    }

    /// Stores in 16 bits each matrix that is in 32.
    pub fn halve_matrices(&mut self) -> Result<()> {
        let whole =
            self.tensors.iter().filter(|(_, tensor)| tensor.dtype == Dtype::F32 && tensor.shape.len() == 2);
        for name in whole.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            self.put_half_matrix(&name, &self.any_matrix(&name)?);
        }
        Ok(())
    }

    pub fn put_byte_rows(&mut self, name: &str, table: &ByteRows) {
        self.put_shared(name, &[table.rows(), table.columns], &table.bytes);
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
            [rows, columns] if rows > 0 && columns > 0 => self.matrix(name, rows, columns),
            _ => Err(Error::damaged(format!("{name} is not a matrix"))),
        }
    }

    pub fn byte_rows(&self, name: &str, rows: usize, columns: usize) -> Result<ByteRows> {
        let table =
            ByteRows { bytes: self.view(name)?, scales: self.view(&format!("{name}.scales"))?, columns };
        if self.shape(name)? != [rows, columns] || table.rows() != rows || !are_finite(&table.scales) {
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
