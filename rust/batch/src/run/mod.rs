//! The one way that all data takes, whatever its format:
//!
//! ```text
//! input -> chunk -> [ decode -> identify language -> annotate -> view -> encode ] -> sink
//! ```
//!
//! All in the brackets runs in a worker, and so does compression. The calling thread only moves bytes.
//! A [`Job`] says what to do, and its methods differ in where the results go.

mod annotate;
mod delivery;
mod files;
mod finished;
mod flow;
mod folder;
mod infer_schema;
mod input;
mod job;
mod long_cell;
mod marker;
mod memory;
mod models;
mod page_builder;
mod report;
mod router;
mod sink;
mod source;
mod stand_in;
mod stats;
mod stored;
mod worker;

pub use annotate::Annotator;
pub use folder::{Folder, LocalStore, Part, Place, Store, part_path};
pub use input::Input;
pub use job::{Job, Output, Rows};
pub use memory::ParsedRows;
pub use models::Models;
pub use report::{Report, Reporter};
pub use sink::Progress;
pub use stand_in::{Outcome, StandIn};
pub use stats::RunStats;
