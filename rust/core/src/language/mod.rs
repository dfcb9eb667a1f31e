//! Languages: their codes, and what a model holds for each.

mod code;
pub mod identify;
mod pack;
mod word_class;
mod word_lists;

pub use code::Language;
pub use identify::{identify, identify_sentence};
pub use pack::Decoding;
pub(crate) use pack::Pack;
pub(crate) use word_class::WordClass;
pub use word_lists::ImpliedWord;
pub(crate) use word_lists::WordLists;

/// Whether the rules that need words, such as those for triples, have lists for `language`.
pub fn has_word_lists(language: Language) -> bool {
    WordLists::exist_for(language)
}
