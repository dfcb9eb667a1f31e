//! JSON Lines and JSON arrays, in and out. Values keep their spelling.

pub(super) mod array;
pub(crate) mod json;
mod read;
mod shape;
mod write;

pub(super) use read::reader;
pub(crate) use shape::Shape;
pub(super) use write::JsonEncoder;
