//! Vector code, chosen at run time, and the memory that it reads. The crate's only `unsafe` is here.

mod activation;
mod backend;
#[allow(unsafe_code)]
mod hints;
#[allow(unsafe_code)]
mod int8;
mod lanes;
mod lstm;
mod matrix;
#[allow(unsafe_code)]
mod product;
mod rows;
#[allow(unsafe_code)]
mod shared;
mod tiles;

pub use activation::Activation;
pub use backend::Backend;
pub(crate) use backend::{Isa, called_once, vectorize};
pub(crate) use hints::{prefer_huge_pages, prefetch};
pub use int8::{Int8Matrix, Int8Rows};
pub(crate) use lanes::{Lanes, vectors, vectors_mut};
pub use lstm::{Fixed, GateInput, LstmCell};
pub use matrix::{Matrix, padded};
pub use product::{Left, Start};
pub use shared::Shared;
pub(crate) use tiles::TILE_ROWS;
