//! Activations, as floats or as bytes.

use deprs_kernel::{Int8Rows, Matrix};

/// A layer's input: `[row][column]`.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    Floats(&'a Matrix),
    Bytes(&'a Int8Rows),
}

/// The buffer behind an [`Input`].
pub enum Rows {
    Floats(Matrix),
    Bytes(Int8Rows),
}

impl Default for Rows {
    fn default() -> Self {
        Self::Floats(Matrix::default())
    }
}

impl Rows {
    pub fn as_input(&self) -> Input<'_> {
        match self {
            Self::Floats(floats) => Input::Floats(floats),
            Self::Bytes(bytes) => Input::Bytes(bytes),
        }
    }

    /// The buffer, made one of floats if it was not.
    pub fn floats(&mut self) -> &mut Matrix {
        if let Self::Bytes(_) = self {
            *self = Self::Floats(Matrix::default());
        }
        let Self::Floats(floats) = self else { unreachable!("just made so") };
        floats
    }

    /// The buffer, made one of bytes if it was not.
    pub fn bytes(&mut self) -> &mut Int8Rows {
        if let Self::Floats(_) = self {
            *self = Self::Bytes(Int8Rows::default());
        }
        let Self::Bytes(bytes) = self else { unreachable!("just made so") };
        bytes
    }

    /// Becomes these rows of `source`.
    pub fn gather(&mut self, source: Input, rows: &[usize]) {
        match source {
            Input::Bytes(source) => self.bytes().gather(source, rows),
            Input::Floats(source) => {
                let target = self.floats();
                target.reshape(rows.len(), source.columns());
                for (index, &row) in rows.iter().enumerate() {
                    target.row_mut(index).copy_from_slice(source.row(row));
                }
            }
        }
    }
}
