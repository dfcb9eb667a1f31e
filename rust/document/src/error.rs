//! The crate's one error type.

use std::ffi::{OsStr, OsString};

/// Everything that can go wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Text or a treebank that cannot be read.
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
    /// The system has refused to read or write.
    #[error(transparent)]
    Io(std::io::Error),
    /// One of the faults above, in a file.
    #[error("{}: {cause}", file.display())]
    InFile {
        /// The file's name is kept as the user gave it.
        file: OsString,
        /// An [`Error::Input`] or an [`Error::Io`].
        cause: Box<Error>,
    },
    /// The caller has stopped the work, as at Ctrl-C. Nothing may skip this.
    #[error(transparent)]
    Stopped(Box<dyn std::error::Error + Send + Sync>),
}

/// An [`Error`] can pass through code that only knows the standard readers and writers, and come out as it was.
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => error,
            other => Self::other(other),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

/// A result with this crate's error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Attributes a fault of reading or writing to `file`, unless that name is empty.
    pub fn in_file(self, file: &OsStr) -> Self {
        match self {
            Self::Input { .. } | Self::Io(_) if !file.is_empty() => {
                Self::InFile { file: file.to_owned(), cause: self.into() }
            }
            other => other,
        }
    }

    pub fn is_about_a_file(&self) -> bool {
        matches!(self, Self::InFile { .. })
    }

    pub fn at(line: u64, cause: impl Into<String>) -> Self {
        Self::Input { line: Some(line), cause: cause.into() }
    }

    pub fn input(cause: impl Into<String>) -> Self {
        Self::Input { line: None, cause: cause.into() }
    }

    pub fn damaged(what: impl std::fmt::Display) -> Self {
        Self::Model(format!("the file is damaged: {what}"))
    }
}

/// `text` in quotes for a message, shortened if long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
