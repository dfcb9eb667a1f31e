//! Gradients against finite differences, for every architecture and activation.

use deprs_document::{Batch, Language, Workers};
use deprs_kernel::{Activation, Backend, LstmCell, Matrix};
use deprs_model::encoder::{BiLstmSpec, WindowSpec};
use deprs_model::head::HeadsSpec;

use super::loss::marginal_cross_entropy;
use super::settings::{NetworkSettings, OptimizerSettings, UpdateRule};
use super::step::Step;
use super::{Corpora, Corpus, Run, Settings, Sources, Vectors};

const TINY: &str = include_str!("../../../tests/fixtures/tiny.conllu");
const WORD_DROPOUT: [f32; 200] = [0.1; 200];
const STEP: f32 = 2e-3;

fn paper(phrases: bool, siblings: bool, activation: Activation) -> NetworkSettings {
    let spec =
        WindowSpec { phrases, siblings, embedding_size: 6, hidden_size: 18, activation, hidden_dropout: 0.3 };
    NetworkSettings::Paper(spec)
}

fn context(cell: LstmCell, activation: Activation) -> NetworkSettings {
    NetworkSettings::Context {
        encoder: BiLstmSpec { embedding_size: 6, layers: 2, units: 16, cell },
        heads: HeadsSpec { arc_size: 18, dot_size: 0, label_size: 10, activation },
    }
}

fn settings(network: NetworkSettings) -> Settings {
    let is_window = matches!(network, NetworkSettings::Paper(_));
    Settings {
        network,
        seed: 3,
        tagger_epochs: 1,
        jackknife: 0,
        init_range: Some(if is_window { 0.25 } else { 0.35 }),
        encoder_dropout: 0.2,
        recurrent_dropout: 0.2,
        affix_dropout: 0.1,
        vector_dropout: 0.25,
        word_dropout: 0.1,
        rare_word_dropout: 0.0,
        margin: 0.3,
        tag_loss_weight: 0.5,
        optimizer: OptimizerSettings {
            rule: UpdateRule::AdamW,
            l2: 0.0,
            table_rate: 1.0,
            common_rows: 0,
            clip_norm: None,
            average_steps: 0,
        },
        shards: 2,
        int8_products: false,
        single_features: true,
        max_words: None,
        max_affixes: None,
        silver_words: 0,
    }
}

/// The words of the fixture. The real reader is in `deprs-batch`, which takes minutes to build.
fn tiny_treebank() -> Batch {
    let mut batch = Batch::default();
    for sentence in TINY.split_terminator("\n\n") {
        for (id, rest) in sentence.lines().filter_map(|line| line.split_once('\t')) {
            if id.parse::<usize>().is_ok() {
                let cells: Vec<_> =
                    rest.split('\t').map(|cell| if cell == "_" { "" } else { cell }).collect();
                batch.push_word(cells.try_into().unwrap()).unwrap();
            }
        }
        batch.end_sentence();
    }
    batch
}

fn run(settings: &Settings) -> Run {
    let batch = tiny_treebank();
    let vectors = Vectors {
        words: ["the", "cat", "lynx"].map(String::from).into(),
        values: Matrix::from_fn(3, 4, |row, column| (row as f32 - column as f32) / 8.0),
    };
    let corpora = &[Corpus {
        language: Language::ENGLISH,
        treebank: None,
        sentences: 0..batch.sentences().len(),
        counts: Default::default(),
    }];
    let sources = Sources {
        gold: Corpora { batch: &batch, corpora },
        silver: None,
        vectors: Some(&vectors),
        start: None,
    };
    Run::new(sources, settings.clone(), Backend::best(), Workers::ALONE).unwrap()
}

/// In each matrix, checks the steepest cell and a random direction. The seed fixes the dropout masks.
fn check(network_with: impl Fn(Activation) -> NetworkSettings) {
    for activation in [Activation::TanhCube, Activation::Cube, Activation::Tanh] {
        let settings = settings(network_with(activation));
        let Run { trainer, gold, .. } = &mut run(&settings);
        let batch = [&gold[10], &gold[3], &gold[0], &gold[1]];
        let step = Step::new(&settings, &WORD_DROPOUT, &batch);
        for learner in &mut trainer.learners {
            learner.gather_gradient(step, &batch, 5, Workers::ALONE).unwrap();
            let gradients: Vec<_> = learner.moments.iter().map(|moments| moments.gradient()).collect();
            for (index, gradient) in gradients.iter().enumerate() {
                let (name, original) = (
                    learner.network.layout.shapes[index].name.clone(),
                    learner.params.weights[index].values.clone(),
                );
                let steepest = gradient.values().iter().fold(0.0, |largest, slope| slope.abs().max(largest));
                assert!(steepest > 1e-5, "{name} has no gradient");
                let (rows, columns, mut rng) =
                    (gradient.rows(), gradient.columns(), fastrand::Rng::with_seed(1));
                let first = gradient.to_vec().iter().position(|slope| slope.abs() == steepest);
                let directions = [
                    Matrix::from_fn(rows, columns, |row, column| {
                        f32::from(first == Some(row * columns + column))
                    }),
                    Matrix::from_fn(rows, columns, |_, _| (2.0 * rng.f32() - 1.0) * 0.3),
                ];
                for direction in directions {
                    let mut loss_at = |distance: f32| {
                        let weights = &mut learner.params.weights[index].values;
                        weights.clone_from(&original);
                        Backend::best().add_scaled(weights.values_mut(), distance, direction.values());
                        learner.gather_gradient(step, &batch, 5, Workers::ALONE).unwrap().loss
                    };
                    let [above, below, here] = [STEP, -STEP, 0.0].map(&mut loss_at);
                    let exact: f32 =
                        gradient.values().iter().zip(direction.values()).map(|(a, b)| a * b).sum();
                    // A hinge may bend on one side, where another tree takes the lead.
                    let measured =
                        [(above - below) / 2.0, above - here, here - below].map(|rise| rise / STEP);
                    assert!(
                        measured.iter().any(|slope| (slope - exact).abs() <= 0.02 * exact.abs() + 6e-4),
                        "{name} with {activation:?}: {exact} against {measured:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn first_order_atomic() {
    check(|activation| paper(false, false, activation));
}

#[test]
fn first_order_phrase() {
    check(|activation| paper(true, false, activation));
}

#[test]
fn second_order_phrase_and_its_pruner() {
    check(|activation| paper(true, true, activation));
}

#[test]
fn bilstm() {
    check(|activation| context(LstmCell::Standard, activation));
}

#[test]
fn bilstm_with_coupled_gates() {
    check(|activation| context(LstmCell::Coupled, activation));
}

#[test]
fn int8_products_give_nearly_the_gradient_of_floats() {
    let [floats, bytes] = [false, true].map(|int8_products| {
        let settings =
            Settings { int8_products, ..settings(context(LstmCell::Coupled, Activation::TanhCube)) };
        let Run { trainer, gold, .. } = &mut run(&settings);
        let (batch, learner) = ([&gold[10], &gold[3], &gold[0], &gold[1]], &mut trainer.learners[0]);
        learner
            .gather_gradient(Step::new(&settings, &WORD_DROPOUT, &batch), &batch, 5, Workers::ALONE)
            .unwrap();
        learner.moments.iter().map(|moments| moments.gradient()).collect::<Vec<_>>()
    });
    for (exact, mut error) in floats.iter().zip(bytes) {
        let backend = Backend::best();
        backend.add_scaled(error.values_mut(), -1.0, exact.values());
        assert!(
            backend.squared_norm(error.values())
                <= 0.1_f32.powi(2) * backend.squared_norm(exact.values()) + 1e-12
        );
    }
}

#[test]
fn an_answer_that_is_one_of_several_has_the_gradient_of_their_sum() {
    let (scores, possible) = ([0.3, -1.0, 2.0, 0.5], [true, false, false, true]);
    let loss_of =
        |mut scores: [f32; 4]| (marginal_cross_entropy(Backend::best(), &mut scores, &possible, 2.0), scores);
    let (loss, gradient) = loss_of(scores);
    for (index, slope) in gradient.into_iter().enumerate() {
        let mut moved = scores;
        moved[index] += STEP;
        assert!(((loss_of(moved).0 - loss) / STEP - slope).abs() < 0.01, "score {index}");
    }
}
