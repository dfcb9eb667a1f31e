//! The layers that encoders and heads are made of, at inference. They take and give a row per position.

mod arithmetic;
mod attention;
mod linear;
mod lstm;
mod norm;
mod rows;

pub use arithmetic::Precision;
pub(crate) use arithmetic::{Arithmetic, check_sizes};
pub(crate) use attention::{AttentionScratch, attend};
pub(crate) use linear::Linear;
pub(crate) use lstm::{Direction, Lstm, LstmScratch, running};
pub(crate) use norm::Norm;
pub(crate) use rows::{Input, Rows};
