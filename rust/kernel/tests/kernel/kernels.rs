//! Every kernel of this CPU against naive loops, at sizes around the vector and tile boundaries.

use deprs_kernel::{Activation, Backend, Fixed, Int8Matrix, Int8Rows, Left, LstmCell, Matrix, Start};

const ROWS: [usize; 10] = [0, 1, 3, 5, 6, 7, 13, 16, 25, 50];
/// AMX takes the last four, in steps of 64, 16, 32 and 48 bytes.
const DEPTHS: [usize; 10] = [1, 3, 4, 17, 96, 97, 192, 200, 224, 240];
const COLUMNS: [usize; 7] = [1, 15, 16, 17, 48, 65, 130];

fn random(rows: usize, columns: usize, range: f32) -> Matrix {
    let mut rng = fastrand::Rng::with_seed((rows * 1000 + columns) as u64 ^ u64::from(range.to_bits()));
    Matrix::from_fn(rows, columns, |_, _| range * (2.0 * rng.f32() - 1.0))
}

fn shapes() -> impl Iterator<Item = (usize, usize, usize)> {
    ROWS.into_iter().flat_map(|m| DEPTHS.into_iter().flat_map(move |k| COLUMNS.map(|n| (m, k, n))))
}

fn naive_product(left: &Matrix, right: &Matrix, start: impl Fn(usize, usize) -> f32) -> Matrix {
    Matrix::from_fn(left.rows(), right.columns(), |i, j| {
        let terms = (0..left.columns()).map(|k| f64::from(left.row(i)[k]) * f64::from(right.row(k)[j]));
        start(i, j) + terms.sum::<f64>() as f32
    })
}

#[track_caller]
fn assert_close(backend: Backend, found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{}: {found} is not {expected}", backend.name());
    }
}

#[test]
#[cfg(target_arch = "aarch64")]
fn arm_runs_neon() {
    let has_dot = std::arch::is_aarch64_feature_detected!("dotprod");
    assert_eq!(Backend::best().name(), if has_dot { "neon-dot" } else { "neon" });
}

#[test]
fn the_argmax_of_many_rows_is_that_of_each() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (rows, width) in [(0, 3), (1, 1), (7, 15), (16, 16), (17, 17), (40, 50)] {
        // Few values give many ties, and negative ones must not lose to the padding.
        let scores = Matrix::from_fn(rows, width, |_, _| -f32::from(rng.u8(1..9)));
        for columns in [0..width, 1..width, width / 2..width - width / 4, 0..0] {
            for backend in Backend::available() {
                let mut best = Vec::new();
                backend.argmax_rows(&scores, columns.clone(), &mut best);
                let each = (0..rows).map(|row| backend.argmax(&scores.row(row)[columns.clone()]) as u32);
                assert_eq!(best, each.collect::<Vec<_>>(), "{}", backend.name());
            }
        }
    }
}

#[test]
fn float_products_match() {
    for (m, k, n) in shapes() {
        let (left, right, old) = (random(m, k, 1.0), random(k, n, 0.9), random(m, n, 2.0));
        let (bias, mut transposed) = (random(1, n, 3.0), Matrix::default());
        left.transpose_into(&mut transposed);
        let cases = [
            (Start::Zero, naive_product(&left, &right, |_, _| 0.0)),
            (Start::Bias(bias.row(0)), naive_product(&left, &right, |_, j| bias.row(0)[j])),
            (Start::Target, naive_product(&left, &right, |i, j| old.row(i)[j])),
        ];
        for backend in Backend::available() {
            for (start, expected) in &cases {
                for left in [Left::Plain(&left), Left::Transposed(&transposed)] {
                    let mut target = old.clone();
                    backend.product(left, &right, *start, &mut target);
                    assert_close(backend, target.values(), expected.values(), 1e-4);
                }
            }
        }
    }
}

fn int8_product(backend: Backend, left: &Matrix, right: &Matrix, bias: &Matrix) -> Matrix {
    let (mut rounded, mut target) = (Int8Rows::default(), Matrix::default());
    backend.round_rows(left, &mut rounded);
    backend.int8_product(&rounded, &Int8Matrix::new(right), bias.row(0), &mut target);
    target
}

/// Whole numbers that span the integer ranges are not changed by rounding, so the result is exact.
#[test]
fn integer_products_are_exact() {
    let mut rng = fastrand::Rng::with_seed(0);
    for (m, k, n) in shapes() {
        let left =
            Matrix::from_fn(m, k, |_, column| if column == 0 { -127 } else { rng.i32(-127..=127) } as f32);
        // The first run's positive weights add up to the limit.
        let right = Matrix::from_fn(k, n, |row, _| match row {
            0 => 124,
            1..16 => rng.i32(-15..=0),
            _ => rng.i32(-15..=15),
        } as f32);
        let bias = Matrix::from_fn(1, n, |_, column| column as f32);
        let expected = naive_product(&left, &right, |_, column| column as f32);
        for backend in Backend::available() {
            assert_close(
                backend,
                int8_product(backend, &left, &right, &bias).values(),
                expected.values(),
                0.0,
            );
        }
    }
}

/// Equal weights round up, so that every run of a whole block reaches the largest sum there can be.
#[test]
fn integer_products_never_overflow() {
    for (m, k, n) in shapes() {
        for (input, weight) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0)] {
            let (left, right) = (Matrix::from_fn(m, k, |_, _| input), Matrix::from_fn(k, n, |_, _| weight));
            let expected = naive_product(&left, &right, |_, _| 0.0);
            for backend in Backend::available() {
                let found = int8_product(backend, &left, &right, &Matrix::zeros(1, n));
                assert_close(backend, found.values(), expected.values(), 0.04 * k as f32);
            }
        }
    }
}

#[test]
fn integer_products_are_near_the_float_ones() {
    for (m, k, n) in shapes() {
        let (left, right, bias) = (random(m, k, 1.0), random(k, n, 0.9), random(1, n, 3.0));
        let expected = naive_product(&left, &right, |_, j| bias.row(0)[j]);
        for backend in Backend::available() {
            let found = int8_product(backend, &left, &right, &bias);
            assert_close(backend, found.values(), expected.values(), 0.04 * (k as f32).sqrt());
        }
    }
}

#[test]
fn activations_match() {
    let mut inputs = random(1, 4096, 6.0);
    inputs.row_mut(0)[..3].copy_from_slice(&[0.0, 1e12, -1e12]);
    type Formula = fn(f32) -> f32;
    let formulas: [(_, Formula); 3] = [
        (Activation::TanhCube, |x| (x * x * x + x).tanh()),
        (Activation::Cube, |x| x * x * x),
        (Activation::Tanh, f32::tanh),
    ];
    for backend in Backend::available() {
        for (activation, formula) in formulas {
            let mut found = inputs.to_vec();
            backend.activate(activation, &mut found);
            assert_close(
                backend,
                &found,
                &inputs.to_vec().into_iter().map(formula).collect::<Vec<_>>(),
                1e-4,
            );
        }
    }
}

#[test]
fn row_arithmetic_matches() {
    for backend in Backend::available() {
        for width in [0, 1, 7, 8, 9, 15, 16, 17, 33, 100] {
            let rows = random(3, width, 4.0);
            let [a, b, c] = [0, 1, 2].map(|row| rows.row(row));
            let each = |cell: &dyn Fn(usize) -> f32| (0..a.len()).map(cell).collect::<Vec<_>>();
            let mut target = a.to_vec();
            backend.add_scaled(&mut target, -0.5, b);
            assert_close(backend, &target, &each(&|i| a[i] - 0.5 * b[i]), 1e-6);
            backend.sum_rows(&mut target, [a, b, c]);
            assert_close(backend, &target, &each(&|i| a[i] + b[i] + c[i]), 0.0);
            assert_close(backend, &[backend.squared_norm(a)], &[a.iter().map(|x| x * x).sum()], 1e-3);

            let largest = a[..width].iter().copied().fold(f32::NEG_INFINITY, f32::max);
            assert_eq!(backend.max(&a[..width]), largest);
            assert_eq!(backend.argmax(&a[..width]), a.iter().position(|&x| x == largest).unwrap_or(0));
            assert_eq!(backend.argmax(&vec![1.0; width]), 0);
            let (mut shares, total) = (a[..width].to_vec(), a[..width].iter().map(|x| x.exp()).sum::<f32>());
            backend.softmax(&mut shares);
            assert_close(backend, &shares, &each(&|i| a[i].exp() / total)[..width], 1e-6);
        }
    }
}

#[test]
fn lstm_steps_match() {
    /// Takes the gates, the cell and the hidden state.
    type Step<'a> = &'a dyn Fn(&mut [f32], &mut [f32], &mut [f32]);
    let sigmoid = |x: f32| 1.0 / (1.0 + (-x).exp());
    let with_sizes = |kind| [16, 48, 64, 96].map(|units| (kind, units));
    for backend in Backend::available() {
        for (kind, units) in [LstmCell::Standard, LstmCell::Coupled].into_iter().flat_map(with_sizes) {
            let columns = kind.gates() * units;
            // Only a coupled cell's state stays within ±1.
            let largest = if kind == LstmCell::Coupled { 1.0 } else { 3.0 };
            let (inputs, before) = (random(2, columns, 7.0), random(1, units, largest).to_vec());
            let (cells, outputs): (Vec<_>, Vec<_>) = (0..units)
                .map(|unit| {
                    let gate =
                        |gate: usize| inputs.row(0)[gate * units + unit] + inputs.row(1)[gate * units + unit];
                    let input = sigmoid(gate(0));
                    if kind == LstmCell::Coupled {
                        let cell = (1.0 - input) * before[unit] + input * gate(1).tanh();
                        return (cell, sigmoid(gate(2)) * cell);
                    }
                    let cell = sigmoid(gate(1)) * before[unit] + input * gate(2).tanh();
                    (cell, sigmoid(gate(3)) * cell.tanh())
                })
                .unzip();

            let from_input = inputs.row(0);
            let check = |tolerance, step: Step| {
                let (mut gates, mut cell, mut hidden) =
                    (inputs.row(1).to_vec(), before.clone(), vec![0.0; units]);
                step(&mut gates, &mut cell, &mut hidden);
                assert_close(backend, &cell, &cells, tolerance);
                assert_close(backend, &hidden, &outputs, tolerance);
            };
            check(4e-4, &|gates, cell, hidden| {
                backend.lstm_step_keeping_gates(kind, from_input, gates, cell, hidden)
            });
            let mut fixed = vec![Fixed::default(); columns];
            backend.round_to_fixed(&Matrix::from_slice(1, columns, from_input), [&mut fixed[..]].into_iter());
            for (rough, tolerance) in [(false, 4e-4), (true, 0.01)] {
                check(tolerance, &|gates, cell, hidden| {
                    let mut gates = Matrix::from_slice(1, columns, gates);
                    let mut cells = Matrix::from_slice(1, units, cell);
                    if rough {
                        backend.lstm_step(kind, &[&fixed], &mut gates, &mut cells, rough);
                    } else {
                        backend.lstm_step(kind, &[from_input], &mut gates, &mut cells, rough);
                    }
                    cell.copy_from_slice(cells.row(0));
                    hidden.copy_from_slice(&gates.row(0)[..units]);
                });
            }
        }
    }
}

#[test]
fn gelu_matches() {
    // x · Φ(x), from a table of the normal distribution.
    let known =
        [(-30.0, 0.0), (-3.0, -0.004_05), (-1.0, -0.158_655), (0.5, 0.345_731), (2.0, 1.954_5), (30.0, 30.0)];
    for backend in Backend::available() {
        for (input, expected) in known {
            let mut row = [input; 16];
            backend.gelu(&mut row);
            assert_close(backend, &row, &[expected; 16], 1e-3 * f32::abs(input).max(1.0));
        }
    }
}

#[test]
fn layer_norms_match() {
    for backend in Backend::available() {
        for width in [16, 48, 768] {
            let rows = random(3, width, 4.0);
            let [values, gains, biases] = [0, 1, 2].map(|row| rows.row(row));
            let mean = values.iter().sum::<f32>() / width as f32;
            let variance = values.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / width as f32;
            let cell = |i: usize| (values[i] - mean) / (variance + 0.5).sqrt() * gains[i] + biases[i];
            let mut found = values.to_vec();
            backend.normalize(&mut found, gains, biases, 0.5);
            assert_close(backend, &found, &(0..width).map(cell).collect::<Vec<_>>(), 1e-4);
        }
    }
}

/// As deep as a transformer's, and with more rows than go through in one band.
#[test]
fn deep_integer_products_are_the_same_on_every_kernel() {
    let (left, right, bias) = (random(70, 3072, 1.0), random(3072, 40, 0.9), random(1, 40, 3.0));
    let near = naive_product(&left, &right, |_, j| bias.row(0)[j]);
    let portable = int8_product(Backend::available()[0], &left, &right, &bias);
    for backend in Backend::available() {
        let found = int8_product(backend, &left, &right, &bias);
        assert_close(backend, found.values(), near.values(), 0.04 * 3072f32.sqrt());
        assert_close(backend, found.values(), portable.values(), 1e-4);
    }
}
