//! The one path of every input, whatever its format:
//!
//! ```text
//! cut -> [ decode -> segment -> annotate -> view -> render ] -> sink
//! ```
//!
//! A [`Cutter`] makes [`Job`]s on the calling thread, [`Plan::work`] turns each into a [`Piece`] on any
//! thread, and [`crate::Workers::flow`] hands the pieces back in order.

mod columns;
mod cutter;
mod decode;
mod json_lines;
mod piece;
mod plan;
mod starts;
mod words;
mod work;

pub use cutter::{Cutter, GivenColumns, Input, Job};
pub use piece::{Columns, Counts, Output, Piece};
pub use plan::{BlankLines, Plan, Target};
pub use starts::sentence_starts;
