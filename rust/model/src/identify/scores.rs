//! What one word says of each language of its script, and the same for recent tokens.

use unicode_script::Script;

use super::tables::{MOST_COLUMNS, TABLES};
use super::words::{Case, Word};

/// The commonest words make up most of a text, and their scores stay in the CPU's cache where the tables cannot.
const RECENT_TOKENS: usize = 1024;
/// The logit of a column that is no language's.
const NO_LANGUAGE: i16 = i16::MIN / 2;

#[derive(Clone, Copy)]
pub(super) struct ScoredWord {
    pub script: Script,
    /// Its script's place in [`TABLES`].
    pub table: Option<u8>,
    /// A hash of its letters.
    pub id: u32,
    pub letters: u8,
    pub case: Case,
    pub is_ascii: bool,
    /// How well it fits the names, if it has a capital.
    pub as_name: Option<i16>,
    pub logits: [i16; MOST_COLUMNS],
}

impl ScoredWord {
    /// Unless it `needs_logits`, those are of no use.
    pub fn of(word: &Word, needs_logits: bool) -> Self {
        let table = TABLES.iter().position(|table| table.script == word.script);
        let (mut logits, mut as_name) = ([NO_LANGUAGE; MOST_COLUMNS], None);
        if let Some(table) = table.filter(|_| needs_logits).map(|index| &TABLES[index]) {
            table.sum_rows(word.features, &mut logits[..table.width]);
            as_name = table.names_column.filter(|_| word.case != Case::Small).map(|column| logits[column]);
            logits[table.languages.len()..].fill(NO_LANGUAGE);
        }
        let &Word { script, features, letters, case, is_ascii } = word;
        let table = table.map(|index| index as u8);
        Self { script, table, id: features[0], letters: letters as u8, case, is_ascii, as_name, logits }
    }
}

/// Tokens of one word, each under its hash.
pub(super) struct RecentTokens(Box<[Option<(u64, ScoredWord)>]>);

impl Default for RecentTokens {
    fn default() -> Self {
        Self(vec![None; RECENT_TOKENS].into())
    }
}

impl RecentTokens {
    #[inline]
    pub fn get(&self, hash: u64) -> Option<&ScoredWord> {
        self.0[hash as usize % RECENT_TOKENS].as_ref().filter(|(own, _)| *own == hash).map(|(_, word)| word)
    }

    pub fn put(&mut self, hash: u64, word: ScoredWord) {
        self.0[hash as usize % RECENT_TOKENS] = Some((hash, word));
    }
}
