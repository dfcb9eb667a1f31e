//! A row's text that is parsed only while the row is encoded, so that its parse is never held whole.

use deprs_document::{Batch, Check, Result, Sentence};
use deprs_model::identify::Choice;

use super::page::Notes;

/// Takes some sentences of a batch.
pub(crate) type TakeSentences<'a> = &'a mut dyn FnMut(&Batch, &[Sentence], &mut Notes) -> Result<()>;

pub(crate) trait LazyText {
    /// Gives `take` the text's sentences, some at a time.
    fn parse(&self, notes: &mut Notes, check: Check, take: TakeSentences) -> Result<()>;

    /// None until it has been parsed.
    fn outline(&self) -> Option<&Outline>;
}

/// What remains of a parse whose words are gone.
pub(crate) struct Outline {
    pub sentences: Vec<Sentence>,
    /// The language of most of its words.
    pub language: Choice,
}
