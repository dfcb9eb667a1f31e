//! Training: tapes, objectives, optimisers and the examples. Nothing else in the crate imports it.
//!
//! A trainer takes vocabularies, and then steps over examples that it does not own. A [`Run`] joins
//! one with a treebank and with [`Silver`] data. The caller owns the loop over epochs and minibatches.

mod adapter;
mod bilstm;
mod checkpoint;
mod constraints;
mod corpus;
mod counts;
mod dropout;
mod example;
mod external;
mod frozen;
mod gold;
#[cfg(test)]
mod gradient_tests;
mod learner;
mod loss;
mod lstm;
mod network;
mod neural;
mod numbers;
mod optimizer;
mod paper;
mod params;
mod run;
mod scorer;
mod settings;
mod silver;
mod step;
mod tagging;
mod thinned;
mod trainer;
mod vocabularies;
mod window;
mod words;

pub use adapter::{AdapterData, AdapterSpec};
pub use checkpoint::Checkpoint;
pub use corpus::{Corpora, Corpus};
pub use example::Census;
pub use frozen::FrozenLinear;
pub use gold::Gold;
pub use numbers::{Numbers, Outputs};
pub use run::{Run, Sources};
pub use settings::Settings;
pub use silver::Silver;
pub use vocabularies::Vectors;
