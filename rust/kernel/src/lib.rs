//! Vector code, chosen at run time, and the memory that it reads. The project's only `unsafe` is here.
//! The decoders are here too, as functions of tables of scores.

mod activation;
mod backend;
#[allow(unsafe_code)]
pub mod bytes;
pub mod decode;
pub mod hash_table;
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
pub use backend::{Isa, called_once};
pub use hints::{prefer_huge_pages, prefetch, prefetch_all};
pub use int8::{Int8Matrix, Int8Rows};
pub use lanes::{Lanes, vectors, vectors_mut};
pub use lstm::{Fixed, GateInput, LstmCell};
pub use matrix::{Matrix, padded};
pub use product::{Left, Start};
pub use pulp;
pub use shared::Shared;
pub use tiles::TILE_ROWS;
