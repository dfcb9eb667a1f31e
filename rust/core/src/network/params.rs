//! Weights, their gradients, and the linear layer.

use crate::Result;
use crate::kernel::{Backend, Int8Matrix, Int8Rows, Left, Matrix, Start, padded};
use crate::store::{Archive, ArchiveWriter};

/// The place of one matrix among a network's weights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Param(pub usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Embeddings, of which a step touches few rows.
    Table,
    /// A layer's weights, and whether inference may round them to integers.
    Weights { int8: bool },
    /// Biases and small tables: always updated whole, never a product's right factor.
    Plain,
}

#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub name: String,
    pub rows: usize,
    pub columns: usize,
    pub kind: Kind,
}

/// The names and shapes of a network's weights.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub shapes: Vec<Shape>,
}

impl Layout {
    pub fn add(&mut self, name: &str, rows: usize, columns: usize, kind: Kind) -> Param {
        self.shapes.push(Shape { name: name.to_owned(), rows, columns, kind });
        Param(self.shapes.len() - 1)
    }

    pub fn projection(&mut self, name: &str, inputs: usize, outputs: usize, int8: bool) -> Linear {
        Linear { weights: self.add(name, inputs, outputs, Kind::Weights { int8 }), bias: None }
    }

    pub fn affine(&mut self, name: &str, inputs: usize, outputs: usize, int8: bool) -> Linear {
        let layer = self.projection(name, inputs, outputs, int8);
        Linear { bias: Some(self.add(&format!("{name}.bias"), 1, outputs, Kind::Plain)), ..layer }
    }

    /// With `round_tables`, embeddings take a byte per value.
    pub fn save(&self, prefix: &str, matrices: &[Matrix], round_tables: bool, archive: &mut ArchiveWriter) {
        for (shape, matrix) in self.shapes.iter().zip(matrices) {
            let name = format!("{prefix}.{}", shape.name);
            match round_tables && shape.kind == Kind::Table {
                true => archive.put_rounded_matrix(&name, matrix),
                false => archive.put_matrix(&name, matrix),
            }
        }
    }

    pub fn load(&self, prefix: &str, archive: &Archive) -> Result<Vec<Matrix>> {
        self.shapes
            .iter()
            .map(|shape| archive.matrix(&format!("{prefix}.{}", shape.name), shape.rows, shape.columns))
            .collect()
    }
}

/// One matrix, with the forms of it that the present use needs.
#[derive(Clone, Debug)]
pub(crate) struct Weights {
    pub values: Matrix,
    /// For the backward pass.
    pub transposed: Matrix,
    int8: Option<Int8Matrix>,
}

/// A network's weights, and the instructions that compute with them.
#[derive(Clone, Debug)]
pub(crate) struct Params {
    pub backend: Backend,
    pub weights: Vec<Weights>,
    /// As wide as any layer.
    pub zeros: Vec<f32>,
}

impl Params {
    pub fn new(backend: Backend, matrices: Vec<Matrix>) -> Self {
        let zeros = vec![0.0; padded(matrices.iter().map(Matrix::columns).max().unwrap_or(0))];
        let weights =
            matrices.into_iter().map(|values| Weights { values, transposed: Matrix::default(), int8: None });
        Self { backend, weights: weights.collect(), zeros }
    }

    pub fn round_to_int8(&mut self, layout: &Layout) {
        for (weights, shape) in self.weights.iter_mut().zip(&layout.shapes) {
            weights.int8 =
                (shape.kind == Kind::Weights { int8: true }).then(|| Int8Matrix::new(&weights.values));
        }
    }
}

impl std::ops::Index<Param> for Params {
    type Output = Matrix;

    #[inline(always)]
    fn index(&self, param: Param) -> &Matrix {
        &self.weights[param.0].values
    }
}

/// The gradient of one matrix: all of it or, for a table, a row per use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slope {
    pub values: Matrix,
    /// For a table, the row that each row of `values` belongs to.
    pub rows: Vec<u32>,
}

/// A gradient for each of a network's weights.
#[derive(Clone, Debug)]
pub(crate) struct Gradient {
    pub slopes: Vec<Slope>,
}

impl Gradient {
    pub fn zeros(layout: &Layout) -> Self {
        let slope = |shape: &Shape| Slope {
            values: Matrix::zeros(if shape.kind == Kind::Table { 0 } else { shape.rows }, shape.columns),
            rows: Vec::new(),
        };
        Self { slopes: layout.shapes.iter().map(slope).collect() }
    }

    pub fn dense(&mut self, param: Param) -> &mut Matrix {
        &mut self.slopes[param.0].values
    }

    pub fn add_row(&mut self, table: Param, row: u32, values: &[f32]) {
        let slope = &mut self.slopes[table.0];
        slope.rows.push(row);
        slope.values.push_row().copy_from_slice(values);
    }
}

/// The input of one or more layers, rounded once if they compute in integers.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    values: &'a Matrix,
    rounded: Option<&'a Int8Rows>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Linear {
    pub weights: Param,
    pub bias: Option<Param>,
}

impl Linear {
    pub fn bias_row<'a>(&self, params: &'a Params) -> &'a [f32] {
        self.bias.map_or(&params.zeros[..params[self.weights].stride()], |bias| params[bias].row(0))
    }

    pub fn forward(&self, params: &Params, input: &Matrix, room: &mut Int8Rows, output: &mut Matrix) {
        self.apply(params, self.prepare(params, input, room), output);
    }

    /// Readies `values` for this layer, and for any other of its kind.
    pub fn prepare<'a>(&self, params: &Params, values: &'a Matrix, room: &'a mut Int8Rows) -> Input<'a> {
        let is_rounded = params.weights[self.weights.0].int8.is_some();
        if is_rounded {
            params.backend.round_rows(values, room);
        }
        Input { values, rounded: is_rounded.then_some(room) }
    }

    pub fn apply(&self, params: &Params, input: Input, output: &mut Matrix) {
        let Weights { values, int8, .. } = &params.weights[self.weights.0];
        let bias = self.bias_row(params);
        match int8.as_ref().zip(input.rounded) {
            Some((int8, rounded)) => params.backend.int8_product(rounded, int8, bias, output),
            None => params.backend.product(Left::Plain(input.values), values, Start::Bias(bias), output),
        }
    }

    /// Adds to the gradient of the layer's own weights.
    pub fn learn(&self, params: &Params, input: &Matrix, d_output: &Matrix, gradient: &mut Gradient) {
        params.backend.product(
            Left::Transposed(input),
            d_output,
            Start::Target,
            gradient.dense(self.weights),
        );
        if let Some(bias) = self.bias {
            let d_bias = gradient.dense(bias).row_mut(0);
            (0..d_output.rows()).for_each(|row| params.backend.add(d_bias, d_output.row(row)));
        }
    }

    /// `d_input = start +` the gradient at the layer's input.
    pub fn backward(&self, params: &Params, d_output: &Matrix, start: Start, d_input: &mut Matrix) {
        params.backend.product(
            Left::Plain(d_output),
            &params.weights[self.weights.0].transposed,
            start,
            d_input,
        );
    }
}
