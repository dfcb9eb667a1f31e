//! Languages: their codes, and the words that rules need in each.

mod code;
mod word_class;
mod word_classes;
mod word_lists;

pub use code::Language;
pub use word_class::WordClass;
pub use word_classes::{Classes, Listing};
pub use word_lists::{ImpliedWord, TokenLists, WordLists, from_toml, register_rules};
