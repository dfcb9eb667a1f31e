//! Words as the pieces of a pretrained tokeniser, packed without padding.

use std::ops::Range;

use deprs_document::spelling::{prefix, straight, visible};
use deprs_document::{Error, Result};
use serde::Serialize;
use tokenizers::Tokenizer;

use super::spec::TransformerSpec;
use super::unigram::Unigram;
use crate::store::Archive;

/// A longer word keeps its first pieces and its last.
const MOST_PIECES: usize = 6;
/// More would only be cut into pieces that are dropped.
const MOST_CHARACTERS: usize = 256;

/// Some sentences, as a transformer reads them.
#[derive(Debug, Default, Serialize)]
pub struct Pieces {
    pub(super) ids: Vec<u32>,
    /// Runs of pieces that attend to each other: a sentence, or as many of its words as have positions.
    pub(super) windows: Vec<Range<usize>>,
    /// Per row, its first and last piece. ROOT's is the one that opens its sentence.
    pub(super) rows: Vec<[usize; 2]>,
}

impl Pieces {
    pub(super) fn clear(&mut self) {
        self.ids.clear();
        self.windows.clear();
        self.rows.clear();
    }
}

pub struct Splitter {
    cutter: Cutter,
    spec: TransformerSpec,
}

enum Cutter {
    Tokenizer(Box<Tokenizer>),
    Unigram(Unigram),
}

fn refused(error: tokenizers::Error) -> Error {
    Error::Model(format!("the tokeniser cannot be used: {error}"))
}

impl Splitter {
    /// `tokenizer` is the contents of a `tokenizer.json`.
    pub fn new(tokenizer: &[u8], spec: TransformerSpec) -> Result<Self> {
        let mut weights = Archive::default();
        Self::store(tokenizer, &spec, &mut weights)?;
        Self::load(&weights, spec)
    }

    /// Puts what [`Splitter::load`] needs into a merged model's `weights`.
    pub(super) fn store(tokenizer: &[u8], spec: &TransformerSpec, weights: &mut Archive) -> Result<()> {
        if spec.unigram {
            weights.put_section("unigram", &Unigram::table(tokenizer)?);
        } else {
            weights.put("tokenizer", tokenizer);
        }
        Ok(())
    }

    pub(super) fn load(weights: &Archive, spec: TransformerSpec) -> Result<Self> {
        if spec.unigram {
            return Ok(Self { cutter: Cutter::Unigram(Unigram::load(&weights.section("unigram"))?), spec });
        }
        let mut tokenizer = Tokenizer::from_bytes(&*weights.view::<u8>("tokenizer")?).map_err(refused)?;
        // A user's "<s>" is text like any other.
        tokenizer.set_encode_special_tokens(true);
        tokenizer.with_padding(None).with_truncation(None).map_err(refused)?;
        Ok(Self { cutter: Cutter::Tokenizer(tokenizer.into()), spec })
    }

    /// Each word is cut alone, after a space, so that its pieces do not depend on the spacing of a text.
    fn pieces_of(&self, form: &str) -> Result<Vec<u32>> {
        let word: String = visible(prefix(form, MOST_CHARACTERS)).chars().map(straight).collect();
        let mut ids = match &self.cutter {
            Cutter::Unigram(unigram) => unigram.pieces_of(&word),
            Cutter::Tokenizer(tokenizer) => {
                tokenizer.encode_fast(format!(" {word}"), false).map_err(refused)?.get_ids().to_vec()
            }
        };
        if ids.iter().any(|&id| id as usize >= self.spec.pieces) {
            return Err(Error::damaged("its tokeniser has pieces that have no embedding"));
        }
        if ids.len() > MOST_PIECES {
            ids.drain(MOST_PIECES - 1..ids.len() - 1);
        }
        if ids.is_empty() {
            ids.push(self.spec.end_piece);
        }
        Ok(ids)
    }

    pub fn push_sentence<'a>(&self, forms: impl Iterator<Item = &'a str>, pieces: &mut Pieces) -> Result<()> {
        let Pieces { ids, windows, rows } = pieces;
        let mut window_start = ids.len();
        rows.push([window_start; 2]);
        ids.push(self.spec.start_piece);
        for form in forms {
            let word = self.pieces_of(form)?;
            if ids.len() - window_start + word.len() + 1 > self.spec.positions {
                ids.push(self.spec.end_piece);
                windows.push(window_start..ids.len());
                window_start = ids.len();
                ids.push(self.spec.start_piece);
            }
            rows.push([ids.len(), ids.len() + word.len() - 1]);
            ids.extend(word);
        }
        ids.push(self.spec.end_piece);
        windows.push(window_start..ids.len());
        Ok(())
    }
}
