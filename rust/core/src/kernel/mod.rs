//! Vector code, chosen at run time. The crate's only `unsafe` is here.

mod activation;
mod backend;
#[allow(unsafe_code)]
mod hints;
#[allow(unsafe_code)]
mod int8;
mod lanes;
mod lstm_cell;
mod matrix;
#[allow(unsafe_code)]
mod product;
mod rows;

pub use activation::Activation;
pub use backend::Backend;
pub(crate) use backend::{Isa, called_once, vectorize};
pub(crate) use hints::prefetch;
pub use int8::{Int8Matrix, Int8Rows};
pub(crate) use lanes::{Lanes, vectors, vectors_mut};
use lanes::{Vector, each};
pub use matrix::{Matrix, padded};
pub(crate) use product::TILE_ROWS;
pub use product::{Left, Start};
