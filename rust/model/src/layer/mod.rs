//! The layers that encoders and heads are made of, at inference. They take and give a row per position.

mod arithmetic;
mod attention;
mod linear;
mod lstm;
mod norm;
mod rows;

pub use arithmetic::Precision;
pub use arithmetic::{Arithmetic, check_sizes};
pub use attention::{AttentionScratch, attend};
pub use linear::Linear;
pub use lstm::{Direction, Lstm, LstmScratch, running};
pub use norm::Norm;
pub use rows::{Input, Rows};
