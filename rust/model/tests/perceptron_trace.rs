//! The worked example of Boyd-Graber and Paul's lecture "Why Language is Hard: Structure and
//! Predictions", step by step.

use std::collections::HashMap;

use deprs_model::perceptron::Learner;
use serde::Deserialize;

#[derive(Deserialize)]
struct Trace {
    tags: Vec<String>,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    words: Vec<String>,
    gold: Vec<String>,
    delta: HashMap<String, Vec<f32>>,
    backpointers: HashMap<String, Vec<String>>,
    predicted: Vec<String>,
    transitions_after: HashMap<String, f32>,
    emissions_after: HashMap<String, f32>,
}

fn nonzero(weights: impl Iterator<Item = (String, f32)>) -> HashMap<String, f32> {
    weights.filter(|(_, weight)| *weight != 0.0).collect()
}

#[test]
fn every_table_and_weight_is_the_lectures() {
    let Trace { tags, steps } =
        serde_json::from_str(include_str!("../../../tests/fixtures/perceptron-trace.json")).unwrap();
    let mut words: Vec<_> = steps.iter().flat_map(|step| step.words.clone()).collect();
    words.sort();
    words.dedup();
    let id = |names: &[String], name: &String| names.iter().position(|known| known == name).unwrap() as u32;
    let mut learner = Learner::new(&[tags.len()], words.len(), 1, 0.0);
    assert_eq!(steps.len(), 6);

    for step in &steps {
        let transitions = learner.transitions(0).to_vec();
        let features: Vec<_> = step.words.iter().map(|word| id(&words, word)).collect();
        learner.learn(&features, &step.gold.iter().map(|tag| Some(id(&tags, tag))).collect::<Vec<_>>());

        let (viterbi, path) = learner.latest_decoding();
        assert_eq!(path, step.predicted.iter().map(|tag| id(&tags, tag)).collect::<Vec<_>>());
        for (tag, name) in tags.iter().enumerate() {
            let scores: Vec<_> = (0..path.len()).map(|at| viterbi.scores(at)[tag]).collect();
            assert_eq!(scores, step.delta[name]);
            let before = (1..path.len()).map(|at| tags[viterbi.backpointer(at, tag, &transitions)].clone());
            assert_eq!(before.collect::<Vec<_>>(), step.backpointers[name]);
        }
        let previous = tags.iter().map(String::as_str).chain(["START"]);
        let pairs = previous.flat_map(|before| tags.iter().map(move |tag| format!("{before} {tag}")));
        assert_eq!(nonzero(pairs.zip(learner.transitions(0).iter().copied())), step.transitions_after);
        let cells = (0..tags.len()).flat_map(|tag| (0..words.len()).map(move |word| (tag, word)));
        let emissions =
            cells.map(|(tag, word)| (format!("{} {}", tags[tag], words[word]), learner.weight(word, tag)));
        assert_eq!(nonzero(emissions), step.emissions_after);
    }
}
