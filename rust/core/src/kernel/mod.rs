//! Vector code, chosen at run time. The crate's only `unsafe` is in the two matrix products.

mod activation;
mod backend;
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
pub use int8::{Int8Matrix, Int8Rows};
pub(crate) use lanes::{Lanes, Vector, vectors, vectors_mut};
pub use matrix::{Matrix, padded};
pub use product::{Left, Start};
