//! Weights in training, their gradients, and the three products of a linear layer.

use deprs_kernel::{Backend, Int8Matrix, Int8Rows, Left, Matrix, Start, padded};
use deprs_model::layer::{Arithmetic, Precision};

/// The place of one matrix among a network's weights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Param(pub usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Embeddings, of which a step touches few rows.
    Embeddings,
    /// A layer's weights, and the precision at which a parser may use them.
    Weights(Precision),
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

/// A linear layer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layer {
    pub weights: Param,
    pub bias: Option<Param>,
}

impl Layout {
    pub fn add(&mut self, name: &str, rows: usize, columns: usize, kind: Kind) -> Param {
        self.shapes.push(Shape { name: name.to_owned(), rows, columns, kind });
        Param(self.shapes.len() - 1)
    }

    pub fn projection(&mut self, name: &str, inputs: usize, outputs: usize, precision: Precision) -> Layer {
        Layer { weights: self.add(name, inputs, outputs, Kind::Weights(precision)), bias: None }
    }

    pub fn affine(&mut self, name: &str, inputs: usize, outputs: usize, precision: Precision) -> Layer {
        let layer = self.projection(name, inputs, outputs, precision);
        Layer { bias: Some(self.add(&format!("{name}.bias"), 1, outputs, Kind::Plain)), ..layer }
    }
}

/// One matrix, and the forms of it that products take.
pub(crate) struct Weights {
    pub values: Matrix,
    factors: Factors,
}

enum Factors {
    Unused,
    Floats {
        transposed: Matrix,
    },
    /// Only a weight's own gradient needs floats (Wortsman et al., SwitchBack, 2023).
    Packed {
        plain: Int8Matrix,
        transposed: Int8Matrix,
    },
}

impl Weights {
    /// Brings the other forms up to date after `values` have changed.
    pub fn refresh(&mut self) {
        match &mut self.factors {
            Factors::Unused => {}
            Factors::Floats { transposed } => self.values.transpose_into(transposed),
            Factors::Packed { .. } => self.factors = Factors::packed(&self.values),
        }
    }
}

impl Factors {
    fn packed(values: &Matrix) -> Self {
        Self::Packed { plain: Int8Matrix::new(values), transposed: Int8Matrix::new(&values.transposed()) }
    }
}

/// A network's weights, and the instructions that compute with them.
pub(crate) struct Params {
    pub backend: Backend,
    pub weights: Vec<Weights>,
    /// This row of zeros is as wide as the widest layer.
    pub zeros: Vec<f32>,
}

impl Params {
    pub fn new(layout: &Layout, matrices: Vec<Matrix>, arithmetic: Arithmetic) -> Self {
        let width_of =
            |shape: &Shape| shape.columns.max(if shape.kind == Kind::Embeddings { 0 } else { shape.rows });
        let zeros = vec![0.0; padded(layout.shapes.iter().map(width_of).max().unwrap_or(0))];
        let mut weights = Vec::new();
        for (shape, values) in layout.shapes.iter().zip(matrices) {
            let factors = match (shape.kind, arithmetic.precision) {
                (Kind::Weights(Precision::Int8), Precision::Int8) => Factors::packed(&values),
                (Kind::Weights(_), _) => Factors::Floats { transposed: values.transposed() },
                _ => Factors::Unused,
            };
            weights.push(Weights { values, factors });
        }
        Self { backend: arithmetic.backend, weights, zeros }
    }
}

impl std::ops::Index<Param> for Params {
    type Output = Matrix;

    #[inline(always)]
    fn index(&self, param: Param) -> &Matrix {
        &self.weights[param.0].values
    }
}

/// The gradient of one matrix: all of it or, for embeddings, a row per use.
#[derive(Default)]
pub(crate) struct Gradient {
    pub values: Matrix,
    /// For embeddings, the row that each row of `values` belongs to.
    pub rows: Vec<u32>,
}

/// What one thread gathers, and its scratch for products.
pub(crate) struct Gradients {
    pub of_params: Vec<Gradient>,
    rounded: Int8Rows,
    addend: Matrix,
}

impl Gradients {
    pub fn zeros(layout: &Layout) -> Self {
        let zeros = |shape: &Shape| {
            let rows = if shape.kind == Kind::Embeddings { 0 } else { shape.rows };
            Gradient { values: Matrix::zeros(rows, shape.columns), rows: Vec::new() }
        };
        Self {
            of_params: layout.shapes.iter().map(zeros).collect(),
            rounded: Int8Rows::default(),
            addend: Matrix::default(),
        }
    }
}

/// A forward and backward pass under way: the weights, and where their gradients go.
pub(crate) struct Pass<'a> {
    pub params: &'a Params,
    pub gradients: &'a mut Gradients,
}

impl Pass<'_> {
    pub fn backend(&self) -> Backend {
        self.params.backend
    }

    pub fn gradient(&mut self, param: Param) -> &mut Matrix {
        &mut self.gradients.of_params[param.0].values
    }

    pub fn add_to_embedding(&mut self, embeddings: Param, row: u32, values: &[f32]) {
        let gradient = &mut self.gradients.of_params[embeddings.0];
        gradient.rows.push(row);
        gradient.values.push_row().copy_from_slice(values);
    }

    pub fn forward(&mut self, layer: Layer, input: &Matrix, output: &mut Matrix) {
        let (params, rounded) = (self.params, &mut self.gradients.rounded);
        let Weights { values, factors } = &params.weights[layer.weights.0];
        let bias = layer.bias.map_or(&params.zeros[..values.stride()], |bias| params[bias].row(0));
        if let Factors::Packed { plain, .. } = factors {
            params.backend.round_rows(input, rounded);
            params.backend.int8_product(rounded, plain, bias, output);
        } else {
            params.backend.product(Left::Plain(input), values, Start::Bias(bias), output);
        }
    }

    /// Adds to the gradient of the layer's own weights.
    pub fn learn(&mut self, layer: Layer, input: &Matrix, d_output: &Matrix) {
        let backend = self.backend();
        backend.product(Left::Transposed(input), d_output, Start::Target, self.gradient(layer.weights));
        if let Some(bias) = layer.bias {
            let d_bias = self.gradient(bias).row_mut(0);
            for row in 0..d_output.rows() {
                backend.add(d_bias, d_output.row(row));
            }
        }
    }

    /// Sets `d_input` to the gradient at the layer's input.
    pub fn backward(&mut self, layer: Layer, d_output: &Matrix, d_input: &mut Matrix) {
        let (params, rounded) = (self.params, &mut self.gradients.rounded);
        match &params.weights[layer.weights.0].factors {
            Factors::Floats { transposed } => {
                params.backend.product(Left::Plain(d_output), transposed, Start::Zero, d_input)
            }
            Factors::Packed { transposed, .. } => {
                params.backend.round_rows(d_output, rounded);
                let zeros = &params.zeros[..transposed.scales().len()];
                params.backend.int8_product(rounded, transposed, zeros, d_input);
            }
            Factors::Unused => unreachable!("a layer's weights are laid out as weights"),
        }
    }

    /// As [`Pass::backward`], but adds to `d_input`.
    pub fn add_backward(&mut self, layer: Layer, d_output: &Matrix, d_input: &mut Matrix) {
        let mut addend = std::mem::take(&mut self.gradients.addend);
        self.backward(layer, d_output, &mut addend);
        self.backend().add(d_input.values_mut(), addend.values());
        self.gradients.addend = addend;
    }
}
