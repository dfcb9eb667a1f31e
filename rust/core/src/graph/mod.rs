//! What is read off a tree: enhanced dependencies, matches of patterns, and triples.

mod enhanced;
mod tree;

pub use enhanced::enhance;
