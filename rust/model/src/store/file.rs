//! Archives to and from bytes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Read;

use deprs_document::{Error, Result};
use deprs_kernel::Shared;
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::archive::{Archive, FORMAT_VERSION, Tensor};
use super::{format1, format2};

/// The largest model file.
pub const MAX_MODEL_BYTES: usize = 1 << 30;
/// The one key of the header's metadata.
const SEAL: &str = "deprs";
/// The header's length stands before it.
const LENGTH_BYTES: usize = 8;
const CACHE_LINE: usize = 64;
/// The name of the only tensor of a compressed archive.
const COMPRESSED: &str = "zstd";

#[derive(Serialize, Deserialize)]
struct Seal {
    format: u32,
    #[serde(default)]
    checksum: String,
}

/// Any safetensors file with a correct checksum, so that tests and fuzzers reach the checks behind it.
#[doc(hidden)]
pub fn reseal(bytes: &[u8]) -> Option<Vec<u8>> {
    let (archive, seal) = read(&Shared::copy_of(bytes)).ok()?;
    let seal: Option<Seal> = seal.and_then(|seal| serde_json::from_str(&seal).ok());
    Some(archive.write(seal.map_or(FORMAT_VERSION, |seal| seal.format)))
}

/// The tensors of any safetensors file, and the text of its seal.
fn read(bytes: &Shared<u8>) -> Result<(Archive, Option<String>), safetensors::SafeTensorError> {
    let (header_bytes, header) = SafeTensors::read_metadata(bytes)?;
    let (start, mut tensors) = (LENGTH_BYTES + header_bytes, BTreeMap::new());
    for (name, info) in header.tensors() {
        let data = bytes.slice(start + info.data_offsets.0..start + info.data_offsets.1);
        let data = data.ok_or(safetensors::SafeTensorError::MetadataIncompleteBuffer)?;
        tensors.insert(name, Tensor { dtype: info.dtype, shape: info.shape.clone(), data });
    }
    let seal = header.metadata().as_ref().and_then(|metadata| metadata.get(SEAL)).cloned();
    Ok((Archive { tensors, ..Archive::default() }, seal))
}

impl Archive {
    /// Opens a model or checkpoint of any format, with its tensors named as in the present one.
    pub fn open(bytes: &Shared<u8>) -> Result<Self> {
        let foreign = || Error::Model("this is not a dep-rs model".into());
        let names_us =
            bytes.get(LENGTH_BYTES..).is_some_and(|rest| rest.starts_with(br#"{"__metadata__":{"deprs""#));
        let (mut archive, seal) = match read(bytes) {
            Ok(found) => found,
            Err(error) if names_us => {
                return Err(Error::Model(format!("the file is truncated or damaged: {error}")));
            }
            Err(_) => return Err(foreign()),
        };
        let Seal { format, checksum } =
            serde_json::from_str(&seal.ok_or_else(foreign)?).map_err(Error::damaged)?;
        if format > FORMAT_VERSION {
            return Err(Error::Model(format!(
                "the file has format {format}, newer than this release's format {FORMAT_VERSION}; upgrade dep-rs"
            )));
        }
        if format == 0 || archive.digest(format) != checksum {
            return Err(Error::damaged("its checksum does not match"));
        }
        (archive.format, archive.checksum) = (format, checksum);
        if format == 1 {
            format1::upgrade(&mut archive)?;
        }
        if format <= 2 {
            format2::upgrade(&mut archive)?;
        }
        Ok(archive)
    }

    /// Opens a safetensors file that is not ours, such as pretrained weights.
    pub fn open_foreign(bytes: &Shared<u8>) -> Result<Self> {
        Ok(read(bytes).map_err(|error| Error::Model(format!("this is not a safetensors file: {error}")))?.0)
    }

    /// These tensors as a single one, which holds their file in Zstandard.
    pub fn compressed(&self) -> Self {
        if self.has(COMPRESSED) {
            return self.clone();
        }
        let mut archive = Self::default();
        archive.put(COMPRESSED, &zstd::bulk::compress(&self.to_bytes(), 9).expect("a level that exists"));
        archive
    }

    /// The inverse of [`Archive::compressed`]. Any other archive stays as it is.
    pub fn decompressed(&self) -> Result<Self> {
        if !self.has(COMPRESSED) {
            return Ok(self.clone());
        }
        let (packed, mut bytes) = (self.view::<u8>(COMPRESSED)?, Vec::new());
        let mut decoder =
            zstd::Decoder::with_buffer(&*packed).map_err(Error::damaged)?.take(MAX_MODEL_BYTES as u64);
        decoder.read_to_end(&mut bytes).map_err(Error::damaged)?;
        Ok(read(&Shared::copy_of(&bytes)).map_err(Error::damaged)?.0)
    }

    /// The file, in the present format.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.write(FORMAT_VERSION)
    }

    /// A hash of every tensor's name, shape and bytes, and from format 2 on of the format's number.
    pub fn digest(&self, format: u32) -> String {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        if format >= 2 {
            hasher.update(&format.to_le_bytes());
        }
        for (name, tensor) in &self.tensors {
            hasher.update(name.as_bytes());
            for &size in &tensor.shape {
                hasher.update(&(size as u64).to_le_bytes());
            }
            hasher.update(&tensor.data);
        }
        format!("{:016x}", hasher.digest())
    }

    fn write(&self, format: u32) -> Vec<u8> {
        // In this order each tensor is aligned for its type, though safetensors allows no gaps.
        let mut tensors: Vec<_> = self.tensors.iter().collect();
        tensors.sort_by_key(|(_, tensor)| {
            (tensor.data.len() % CACHE_LINE != 0, Reverse(tensor.dtype.bitsize()))
        });

        let seal = json!(Seal { format, checksum: self.digest(format) }).to_string();
        let (mut header, mut end) = (format!(r#"{{"__metadata__":{}"#, json!({ SEAL: seal })), 0);
        for (name, Tensor { dtype, shape, data }) in &tensors {
            let info = json!({"dtype": dtype, "shape": shape, "data_offsets": [end, end + data.len()]});
            header += &format!(",{}:{info}", json!(name));
            end += data.len();
        }
        header.push('}');

        let start = (LENGTH_BYTES + header.len()).next_multiple_of(CACHE_LINE);
        let mut bytes = Vec::with_capacity(start + end);
        bytes.extend(((start - LENGTH_BYTES) as u64).to_le_bytes());
        bytes.extend(header.as_bytes());
        bytes.resize(start, b' ');
        for (_, tensor) in tensors {
            bytes.extend_from_slice(&tensor.data);
        }
        bytes
    }
}
