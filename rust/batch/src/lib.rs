//! Files and tables in, and results out, on many threads. It is the only crate that knows Arrow.
//!
//! A reader in [`io`] gives batches of sentences or raw text, a model fills their columns, and a writer turns
//! them, or one of their [`views`], back into bytes. A [`run::Job`] does all that.

pub mod entities;
pub mod io;
pub mod options;
pub mod run;
pub mod views;
