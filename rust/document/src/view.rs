//! Views: rows of typed fields that a worker makes of each parsed sentence.

use crate::{Batch, Sentence};

/// The type of a field. In Arrow these are string, int32, float32 and bool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Integer,
    Float,
    Boolean,
}

/// One column of a view.
#[derive(Clone, Debug)]
pub struct Field {
    /// An input column of this name gets the prefix `input_`.
    pub name: String,
    /// Any field may also be null.
    pub kind: Kind,
}

impl Field {
    /// A field of this name and type.
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind }
    }
}

/// One cell of a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Text(&'a str),
    Integer(i32),
    Float(f32),
    Boolean(bool),
}

/// A parsed sentence, and where it stands in its source row.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    /// The batch that holds it.
    pub batch: &'a Batch,
    /// It has words.
    pub sentence: &'a Sentence,
    /// Its number in the row, from 0.
    pub number: i32,
    /// The offset at which the row's text starts.
    pub origin: u32,
}

impl Located<'_> {
    /// The start and end in the row's text of a word, given by its index in the batch.
    pub fn offsets(&self, word: usize) -> Option<[i32; 2]> {
        let offsets = self.batch.offsets(word)?;
        let [start, end] = offsets.map(|offset| i32::try_from(offset.wrapping_sub(self.origin)).ok());
        Some([start?, end?])
    }
}

/// How much a view depends on something that a model may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    No,
    IfAvailable,
    Yes,
}

/// Takes the rows of a view.
pub trait Rows {
    /// Adds a row, with a value for each field.
    fn push(&mut self, values: &[Value]);
    /// How many it has taken.
    fn count(&self) -> usize;
}

/// Turns sentences into rows. A table gets each beside the other columns of its source row, and
/// CoNLL-U gets the sentences that have any.
pub trait View: Send + Sync {
    /// The columns of its rows.
    fn fields(&self) -> Vec<Field>;
    /// Pushes the rows of one sentence.
    ///
    /// # Errors
    /// Why it cannot give all of them. A part would pass for the whole.
    fn rows(&self, sentence: Located, rows: &mut dyn Rows) -> Result<(), String>;

    /// Whether its rules need a language's word lists. It has no answer for a language without any.
    fn reads_word_lists(&self) -> bool {
        false
    }

    /// Whether it reads entities, so that a model must add them.
    fn needs_entities(&self) -> Need {
        Need::No
    }
}
