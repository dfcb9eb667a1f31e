//! Lemmas, and FEATS for models without a network for them, from a word's spelling and tags.

mod backoff;
mod cache;
mod compounds;
mod edit_rule;
mod endings;
mod guess;
mod known_words;
mod learn;
mod lemmatizer;
mod query;
mod ranker;
mod unimorph;

pub(crate) use backoff::{Backoff, learn_feats};
pub(crate) use lemmatizer::Lemmatizer;
pub(crate) use query::Query;
pub use unimorph::Lexicon;
