//! Lemmas, and FEATS for models without a network for them, from a word's spelling and tags.

mod auxiliaries;
mod backoff;
mod cache;
mod compounds;
mod dictionary;
mod edit_rule;
mod endings;
mod guess;
mod known_words;
mod learn;
mod lemmatizer;
mod query;
mod ranker;
mod unimorph;

pub use auxiliaries::Role;
pub use backoff::{Backoff, learn_feats};
pub use lemmatizer::Lemmatizer;
pub use query::Query;
pub use unimorph::Lexicon;
