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
mod flow;
mod folder;
mod infer_schema;
mod job;
mod memory;
mod models;
mod page_builder;
mod router;
mod sink;
mod stats;
mod stored;
mod worker;

pub use annotate::Annotator;
pub use flow::{Outcome, Report, Reporter, StandIn};
pub use folder::{Folder, Part, Place, Store, create_local, part_path};
pub use job::{Input, Job, Output, Rows};
pub use memory::ParsedRows;
pub use models::Models;
pub use sink::Progress;
pub use stats::RunStats;
