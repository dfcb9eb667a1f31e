//! The kernels and decoders at the shapes that the models use: `cargo bench`.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use deprs_kernel::decode::{ArcScores, ChuLiuEdmonds, Eisner};
use deprs_kernel::{Activation, Backend, Int8Matrix, Int8Rows, Left, LstmCell, Matrix, Start};

fn random(rows: usize, columns: usize) -> Matrix {
    let mut rng = fastrand::Rng::with_seed(0);
    Matrix::from_fn(rows, columns, |_, _| rng.f32() - 0.5)
}

fn relative_error(exact: &Matrix, rounded: &Matrix) -> f32 {
    let errors: f32 = exact.values().iter().zip(rounded.values()).map(|(a, b)| (a - b).powi(2)).sum();
    (errors / exact.values().iter().map(|a| a * a).sum::<f32>()).sqrt()
}

/// An element is a multiply-add.
fn products(criterion: &mut Criterion) {
    let shapes = [
        ("layer input", 192, 192, 384),
        ("recurrence", 12, 96, 384),
        ("labels", 24, 200, 51),
        ("transformer", 256, 768, 3072),
    ];
    for (name, rows, depth, columns) in shapes {
        let (left, right, bias) = (random(rows, depth), random(depth, columns), random(1, columns));
        let (rounded, mut rounded_rows) = (Int8Matrix::new(&right), Int8Rows::default());
        let (mut floats, mut integers) = (Matrix::default(), Matrix::default());
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements((rows * depth * columns) as u64));
        for backend in Backend::available() {
            let mut in_floats =
                || backend.product(Left::Plain(&left), &right, Start::Bias(bias.row(0)), &mut floats);
            let mut in_integers = || {
                backend.round_rows(&left, &mut rounded_rows);
                backend.int8_product(&rounded_rows, &rounded, bias.row(0), &mut integers)
            };
            group.bench_function(format!("f32/{}", backend.name()), |bench| bench.iter(&mut in_floats));
            group.bench_function(format!("int8/{}", backend.name()), |bench| bench.iter(&mut in_integers));
            in_floats();
            in_integers();
            let error = relative_error(&floats, &integers);
            assert!(error < 0.03, "the {} products differ by {error} of their size", backend.name());
        }
    }
}

/// An element is a hidden unit.
fn activations(criterion: &mut Criterion) {
    let inputs = random(1, 3 * 96).to_vec();
    let (mut row, mut gates, mut cells) = (inputs.clone(), random(12, 3 * 96), Matrix::zeros(12, 96));
    let mut group = criterion.benchmark_group("activations");
    for backend in Backend::available() {
        group.throughput(Throughput::Elements(3 * 96));
        group.bench_function(format!("tanh-cube/{}", backend.name()), |bench| {
            bench.iter(|| backend.activate(Activation::TanhCube, black_box(&mut row)))
        });
        group.throughput(Throughput::Elements(12 * 96));
        group.bench_function(format!("lstm/{}", backend.name()), |bench| {
            bench.iter(|| {
                backend.lstm_step(
                    LstmCell::Coupled,
                    &[&inputs[..]; 12],
                    black_box(&mut gates),
                    &mut cells,
                    true,
                )
            })
        });
    }
}

/// An element is a word.
fn decoders(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("decoders");
    for words in [12, 40] {
        let mut rng = fastrand::Rng::with_seed(0);
        let scores = ArcScores::from_fn(words, |_, _| rng.f32());
        let (mut eisner, mut mst, mut heads) = (Eisner::default(), ChuLiuEdmonds::default(), Vec::new());
        group.throughput(Throughput::Elements(words as u64));
        group.bench_function(format!("eisner/{words}"), |bench| {
            bench.iter(|| eisner.decode(&scores, &mut heads).unwrap())
        });
        group.bench_function(format!("mst/{words}"), |bench| {
            bench.iter(|| mst.decode(&scores, &mut heads).unwrap())
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    products(&mut criterion);
    activations(&mut criterion);
    decoders(&mut criterion);
    criterion.final_summary();
}
