//! The crate's one error type.

/// Everything that can go wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Text or a treebank that cannot be read. The caller knows the file's name.
    #[error("{cause}")]
    Input {
        /// The line of the fault, from 1, where the input has lines.
        line: Option<u64>,
        /// What is wrong.
        cause: String,
    },
    /// A model or checkpoint that is damaged, or cannot do what was asked.
    #[error("{0}")]
    Model(String),
    /// An argument or setting out of range.
    #[error("{0}")]
    Argument(String),
    /// Training cannot start or go on.
    #[error("{0}")]
    Training(String),
    /// A failure of the caller's reader, writer or interrupt check.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Why one record cannot be read. Unlike an [`Error`], it need not stop a run.
#[derive(Clone, Debug)]
pub struct Fault {
    /// From 1, where the input has lines.
    pub line: Option<u64>,
    /// The record's index in its job.
    pub row: usize,
    /// What is wrong.
    pub cause: String,
}

/// A result with this crate's error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn at(line: u64, cause: impl Into<String>) -> Self {
        Self::Input { line: Some(line), cause: cause.into() }
    }

    pub(crate) fn input(cause: impl Into<String>) -> Self {
        Self::Input { line: None, cause: cause.into() }
    }

    pub(crate) fn damaged(what: impl std::fmt::Display) -> Self {
        Self::Model(format!("the file is damaged: {what}"))
    }
}

/// `text` in quotes for a message, shortened if long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
