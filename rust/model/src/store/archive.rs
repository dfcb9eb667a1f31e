//! Named tensors in memory.

use std::collections::BTreeMap;

use bytemuck::Pod;
use deprs_document::{Error, Result};
use deprs_kernel::Shared;
use safetensors::Dtype;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The newest layout that this release reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = 4;

/// A number type that tensors hold.
pub trait Element: Pod {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => { $(impl Element for $type { const DTYPE: Dtype = Dtype::$dtype; })* };
}
elements!(u8 => U8, i8 => I8, u16 => U16, i16 => I16, u32 => U32, i32 => I32, u64 => U64);
elements!(half::f16 => F16, half::bf16 => BF16, f32 => F32);

#[derive(Clone, Debug)]
pub(super) struct Tensor {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    pub data: Shared<u8>,
}

/// Tensors by name. A clone shares their memory.
#[derive(Clone, Debug)]
pub struct Archive {
    pub(super) tensors: BTreeMap<String, Tensor>,
    /// Of the file that it was read from.
    pub format: u32,
    pub checksum: String,
}

impl Default for Archive {
    fn default() -> Self {
        Self { tensors: BTreeMap::new(), format: FORMAT_VERSION, checksum: String::new() }
    }
}

impl Archive {
    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tensors.keys().map(String::as_str)
    }

    pub(super) fn tensor(&self, name: &str) -> Result<&Tensor> {
        self.tensors.get(name).ok_or_else(|| Error::damaged(format!("{name} is missing")))
    }

    pub fn shape(&self, name: &str) -> Result<&[usize]> {
        Ok(&self.tensor(name)?.shape)
    }

    /// A tensor's values where they lie.
    pub fn view<T: Element>(&self, name: &str) -> Result<Shared<T>> {
        let tensor = self.tensor(name)?;
        let values = if tensor.dtype == T::DTYPE { tensor.data.cast() } else { None };
        values.ok_or_else(|| Error::damaged(format!("{name} does not hold aligned {} values", T::DTYPE)))
    }

    pub fn get<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        Ok(self.view::<T>(name)?.to_vec())
    }

    /// As [`Archive::json`], for what a model need not have.
    pub fn optional_json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.has(name).then(|| self.json(name)).transpose()
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(&self.view::<u8>(name)?)
            .map_err(|error| Error::damaged(format!("{name}: {error}")))
    }

    pub(super) fn put_shared<T: Element>(&mut self, name: &str, shape: &[usize], values: &Shared<T>) {
        let data = values.cast().expect("any number is bytes");
        self.tensors.insert(name.to_owned(), Tensor { dtype: T::DTYPE, shape: shape.to_vec(), data });
    }

    pub fn put<T: Element>(&mut self, name: &str, values: &[T]) {
        self.put_shared(name, &[values.len()], &Shared::copy_of(values));
    }

    pub fn put_json(&mut self, name: &str, value: &impl Serialize) {
        self.put(name, &serde_json::to_vec(value).expect("plain data"));
    }

    /// The tensors whose names start with `section` and a dot, without those.
    pub fn section(&self, section: &str) -> Self {
        let prefix = format!("{section}.");
        let inside =
            |(name, tensor): (&String, &Tensor)| Some((name.strip_prefix(&prefix)?.into(), tensor.clone()));
        Self { tensors: self.tensors.iter().filter_map(inside).collect(), ..Self::default() }
    }

    /// The inverse of [`Archive::section`].
    pub fn put_section(&mut self, section: &str, archive: &Self) {
        for (name, tensor) in &archive.tensors {
            self.tensors.insert(format!("{section}.{name}"), tensor.clone());
        }
    }
}
