//! The container of models and checkpoints: a safetensors file with a format number and a checksum.

use std::collections::{BTreeMap, HashMap};

use bytemuck::Pod;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::kernel::Matrix;
use crate::{Error, Result};

/// The newest layout that this release reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = 1;
/// The largest model file.
pub const MAX_MODEL_BYTES: usize = 1 << 30;
/// The one metadata key. With several, their order and so the file's bytes would vary.
const SEAL: &str = "deprs";

#[derive(Serialize, Deserialize)]
struct Seal {
    format: u32,
    #[serde(default)]
    checksum: String,
}

/// A number type that tensors hold.
pub(crate) trait Element: Pod {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => { $(impl Element for $type { const DTYPE: Dtype = Dtype::$dtype; })* };
}
elements!(u8 => U8, i8 => I8, u16 => U16, u32 => U32, u64 => U64, f32 => F32);

fn checksum(tensors: &BTreeMap<String, TensorView>) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for (name, tensor) in tensors {
        hasher.update(name.as_bytes());
        tensor.shape().iter().for_each(|&size| hasher.update(&(size as u64).to_le_bytes()));
        hasher.update(tensor.data());
    }
    format!("{:016x}", hasher.digest())
}

fn seal(tensors: BTreeMap<String, TensorView>) -> Vec<u8> {
    let seal = Seal { format: FORMAT_VERSION, checksum: checksum(&tensors) };
    let metadata = HashMap::from([(SEAL.to_owned(), serde_json::to_string(&seal).expect("plain data"))]);
    safetensors::serialize(tensors, Some(metadata)).expect("valid tensors")
}

/// Any safetensors file with a correct checksum, so that tests and fuzzers reach the checks behind it.
#[doc(hidden)]
pub fn reseal(bytes: &[u8]) -> Option<Vec<u8>> {
    Some(seal(SafeTensors::deserialize(bytes).ok()?.tensors().into_iter().collect()))
}

#[derive(Default)]
pub(crate) struct ArchiveWriter {
    tensors: Vec<(String, Dtype, Vec<usize>, Vec<u8>)>,
}

impl ArchiveWriter {
    fn put_shaped<T: Element>(&mut self, name: &str, shape: Vec<usize>, values: &[T]) {
        self.tensors.push((name.to_owned(), T::DTYPE, shape, bytemuck::cast_slice(values).to_vec()));
    }

    pub fn put<T: Element>(&mut self, name: &str, values: &[T]) {
        self.put_shaped(name, vec![values.len()], values);
    }

    pub fn put_json(&mut self, name: &str, value: &impl Serialize) {
        self.put(name, &serde_json::to_vec(value).expect("plain data"));
    }

    pub fn put_matrix(&mut self, name: &str, matrix: &Matrix) {
        self.put_shaped(name, vec![matrix.rows(), matrix.columns()], &matrix.to_vec());
    }

    /// Stores a byte per value and a scale per row.
    pub fn put_rounded_matrix(&mut self, name: &str, matrix: &Matrix) {
        let (mut bytes, mut scales) = (Vec::new(), Vec::new());
        for row in 0..matrix.rows() {
            let row = &matrix.row(row)[..matrix.columns()];
            let scale = row.iter().fold(1e-20, |largest, value| value.abs().max(largest)) / 127.0;
            bytes.extend(row.iter().map(|value| (value / scale).round() as i8));
            scales.push(scale);
        }
        self.put_shaped(name, vec![matrix.rows(), matrix.columns()], &bytes);
        self.put(&format!("{name}.scales"), &scales);
    }

    pub fn finish(&self) -> Vec<u8> {
        let views = self.tensors.iter().map(|(name, dtype, shape, bytes)| {
            (name.clone(), TensorView::new(*dtype, shape.clone(), bytes).expect("the shape fits the data"))
        });
        seal(views.collect())
    }
}

pub(crate) struct Archive<'a> {
    tensors: BTreeMap<String, TensorView<'a>>,
    pub checksum: String,
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let foreign = || Error::Model("this is not a dep-rs model".into());
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(|error| {
            let names_us =
                bytes.get(8..).is_some_and(|rest| rest.starts_with(br#"{"__metadata__":{"deprs""#));
            if names_us {
                Error::Model(format!("the file is truncated or damaged: {error}"))
            } else {
                foreign()
            }
        })?;
        let seal = header.metadata().as_ref().and_then(|metadata| metadata.get(SEAL)).ok_or_else(foreign)?;
        let seal: Seal = serde_json::from_str(seal).map_err(Error::damaged)?;
        if seal.format > FORMAT_VERSION {
            return Err(Error::Model(format!(
                "the file has format {}, newer than this release's format {FORMAT_VERSION}; upgrade dep-rs",
                seal.format
            )));
        }
        let tensors =
            SafeTensors::deserialize(bytes).map_err(Error::damaged)?.tensors().into_iter().collect();
        if seal.format == 0 || checksum(&tensors) != seal.checksum {
            return Err(Error::damaged("its checksum does not match"));
        }
        Ok(Self { tensors, checksum: seal.checksum })
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    fn bytes<T: Element>(&self, name: &str) -> Result<&'a [u8]> {
        let tensor = self.tensors.get(name).filter(|tensor| tensor.dtype() == T::DTYPE);
        Ok(tensor.ok_or_else(|| Error::damaged(format!("{name} is missing")))?.data())
    }

    pub fn get<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        Ok(bytemuck::pod_collect_to_vec(self.bytes::<T>(name)?))
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(self.bytes::<u8>(name)?)
            .map_err(|error| Error::damaged(format!("{name}: {error}")))
    }

    /// A plain or rounded matrix, which must have this shape and finite values.
    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        let fault = || Error::damaged(format!("{name} is not {rows} by {columns} finite numbers"));
        let tensor =
            self.tensors.get(name).filter(|tensor| tensor.shape() == [rows, columns]).ok_or_else(fault)?;
        let is_rounded = tensor.dtype() == Dtype::I8;
        let floats = self.get::<f32>(&if is_rounded { format!("{name}.scales") } else { name.to_owned() })?;
        if (is_rounded && floats.len() != rows) || !floats.iter().all(|value| value.is_finite()) {
            return Err(fault());
        }
        let mut matrix = Matrix::zeros(rows, columns);
        for row in 0..rows {
            let (cells, source) = (&mut matrix.row_mut(row)[..columns], row * columns..(row + 1) * columns);
            if is_rounded {
                let scale = floats[row];
                cells
                    .iter_mut()
                    .zip(&tensor.data()[source])
                    .for_each(|(cell, &byte)| *cell = f32::from(byte as i8) * scale);
            } else {
                cells.copy_from_slice(&floats[source]);
            }
        }
        Ok(matrix)
    }
}
