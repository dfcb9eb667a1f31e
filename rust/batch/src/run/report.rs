//! What a run tells its caller along the way.

use std::collections::HashSet;

use deprs_document::{Error, Result};

/// What a run tells its caller along the way.
pub enum Report {
    /// The work goes on, but the input deserves a look.
    Warning(String),
    /// A row that was passed over.
    SkippedRow(Error),
    /// A file that was passed over, from its fault on.
    SkippedFile(Error),
    /// The share of the input's bytes that is done.
    Progress(f64),
}

/// Takes reports on the calling thread. An error stops the run.
pub type Reporter<'a> = &'a mut dyn FnMut(Report) -> Result<()>;

/// Passes each warning on once. A run in which none of the `inputs` can be read has failed.
pub(super) fn filtered(report: Reporter<'_>, mut inputs: usize) -> impl FnMut(Report) -> Result<()> {
    let mut warned = HashSet::new();
    move |news| match news {
        Report::Warning(warning) if !warned.insert(warning.clone()) => Ok(()),
        Report::SkippedFile(error) if inputs == 1 => Err(error),
        news => {
            inputs -= usize::from(matches!(news, Report::SkippedFile(_)));
            report(news)
        }
    }
}
