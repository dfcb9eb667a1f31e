//! SentencePiece's unigram model (Kudo, 2018), as XLM-R has it, over a table that is used where it lies.
//!
//! The `tokenizers` crate would build a trie of all 250,000 pieces at every start, in each process. It also
//! takes a typed `<s>` for the special piece of that name.

use deprs_document::spelling::{hash, is_written_without_spaces};
use deprs_document::{Error, Result};
use deprs_kernel::Shared;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::store::Archive;

/// Stands for the space before a word.
const SPACE: char = '▁';
/// No piece has more characters.
const LONGEST_PIECE: usize = 16;
/// The score of a character that no piece covers. It is below that of any piece.
const UNKNOWN_SCORE: f32 = -40.0;

/// The parts of a `tokenizer.json` that matter here.
#[derive(Deserialize)]
struct File {
    added_tokens: Vec<AddedToken>,
    model: FileModel,
}

#[derive(Deserialize)]
struct AddedToken {
    id: u32,
}

#[derive(Deserialize)]
struct FileModel {
    unk_id: u32,
    vocab: Vec<(String, f32)>,
}

pub(super) struct Unigram {
    /// The hashes of the pieces in order, and beside each its id and its log-probability.
    hashes: Shared<u64>,
    ids: Shared<u32>,
    scores: Shared<f32>,
    unknown: u32,
}

impl Unigram {
    /// The table of a `tokenizer.json`.
    pub fn table(tokenizer: &[u8]) -> Result<Archive> {
        let File { added_tokens, model } = serde_json::from_slice(tokenizer)
            .map_err(|error| Error::Model(format!("the tokeniser is no unigram model: {error}")))?;
        let is_special = |id| added_tokens.iter().any(|token| token.id == id);
        let numbered = (0..).zip(&model.vocab).filter(|&(id, _)| !is_special(id));
        let mut pieces: Vec<_> = numbered.map(|(id, (piece, score))| (hash(piece), id, *score)).collect();
        pieces.sort_by_key(|&(hash, ..)| hash);
        let mut table = Archive::default();
        table.put("hashes", &pieces.iter().map(|piece| piece.0).collect::<Vec<_>>());
        table.put::<u32>("ids", &pieces.iter().map(|piece| piece.1).collect::<Vec<_>>());
        table.put("scores", &pieces.iter().map(|piece| piece.2).collect::<Vec<_>>());
        table.put_json("unknown", &model.unk_id);
        Ok(table)
    }

    pub fn load(table: &Archive) -> Result<Self> {
        let (hashes, ids, scores) = (table.view("hashes")?, table.view("ids")?, table.view("scores")?);
        if ids.len() != hashes.len() || scores.len() != hashes.len() {
            return Err(Error::damaged("the parts of its tokeniser do not fit together"));
        }
        Ok(Self { hashes, ids, scores, unknown: table.json("unknown")? })
    }

    /// The likeliest pieces of a word. A space that would be a piece of its own is left out, since in
    /// running text a comma, or a word of a script without spaces, does not follow one.
    pub fn pieces_of(&self, word: &str) -> Vec<u32> {
        let space = word.chars().next().filter(|&first| !is_written_without_spaces(first)).map(|_| SPACE);
        let letters = word.nfkc().map(|c| if c.is_whitespace() || c == '\u{200c}' { SPACE } else { c });
        let text: String = space.into_iter().chain(letters).collect();
        let bounds: Vec<usize> = text.char_indices().map(|(place, _)| place).chain([text.len()]).collect();

        // Per end of a prefix: the best score of cutting it, the start of its last piece, and that piece.
        let mut best = vec![(0.0, 0, 0)];
        for end in 1..bounds.len() {
            let mut choice = (best[end - 1].0 + UNKNOWN_SCORE, end - 1, self.unknown);
            for start in end.saturating_sub(LONGEST_PIECE)..end {
                if let Ok(place) = self.hashes.binary_search(&hash(&text[bounds[start]..bounds[end]]))
                    && best[start].0 + self.scores[place] > choice.0
                {
                    choice = (best[start].0 + self.scores[place], start, self.ids[place]);
                }
            }
            best.push(choice);
        }
        let (mut ids, mut end) = (Vec::new(), bounds.len() - 1);
        while end > usize::from(space.is_some()) {
            ids.push(best[end].2);
            end = best[end].1;
        }
        ids.reverse();
        ids.dedup_by(|a, b| *a == self.unknown && *b == self.unknown);
        ids
    }
}
