//! JSON Lines in and out, and a JSON array out. Values keep their spelling.

pub(crate) mod json;
mod read;
mod shape;
mod write;

pub(super) use read::reader;
pub(crate) use shape::Shape;
pub(super) use write::JsonEncoder;
