//! Compressed files. Each codec reads several streams in a row as one, so workers compress blocks alone.

use std::io::{Read, Write};

use deprs_document::Error;
use serde::Deserialize;

/// A codec, under the ending of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Compression {
    #[serde(rename = ".gz")]
    Gzip,
    #[serde(rename = ".bz2")]
    Bzip2,
    #[serde(rename = ".xz")]
    Xz,
    #[serde(rename = ".zst")]
    Zstd,
}

/// Tells damaged data from a failure to read it.
struct Decompressing(Compression, Box<dyn Read + Send>);

impl Read for Decompressing {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.1.read(buffer).map_err(|error| {
            if error.raw_os_error().is_some() || error.get_ref().is_some_and(|inner| inner.is::<Error>()) {
                return error;
            }
            let name = format!("{:?}", self.0).to_lowercase();
            Error::input(format!("the {name} data is truncated or damaged: {error}")).into()
        })
    }
}

impl Compression {
    /// The bytes that `source` holds.
    pub fn decompressing(self, source: Box<dyn Read + Send>) -> std::io::Result<Box<dyn Read + Send>> {
        let decoder: Box<dyn Read + Send> = match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(source)),
            Self::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(source)),
            Self::Xz => Box::new(liblzma::read::XzDecoder::new_multi_decoder(source)),
            Self::Zstd => Box::new(zstd::Decoder::new(source)?),
        };
        Ok(Box::new(Decompressing(self, decoder)))
    }

    /// `bytes` as one whole stream. The levels are fast ones, since compression would outweigh parsing.
    pub fn compress(self, bytes: &[u8]) -> std::io::Result<Vec<u8>> {
        fn filled<W: Write>(mut encoder: W, bytes: &[u8]) -> std::io::Result<W> {
            encoder.write_all(bytes).map(|()| encoder)
        }
        match self {
            Self::Gzip => {
                filled(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(2)), bytes)?
                    .finish()
            }
            Self::Bzip2 => {
                filled(bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast()), bytes)?.finish()
            }
            Self::Xz => filled(liblzma::write::XzEncoder::new(Vec::new(), 0), bytes)?.finish(),
            Self::Zstd => zstd::bulk::compress(bytes, 1),
        }
    }
}
