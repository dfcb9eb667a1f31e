//! The words of a text as the identifier sees them, and their features.

use deprs_document::characters::{self, is_numeric, is_uppercase};
use deprs_document::spelling::{composed, lower};
use unicode_script::Script;

const MOST_LETTERS: usize = 24;
const MOST_FEATURES: usize = 2 * MOST_LETTERS + 4;
/// The first features stand for the whole word. It has two, since it shares each row with many others.
const WHOLE_WORD_FEATURES: usize = 2;

/// A run of letters or, in a script without spaces, one character.
pub struct Word<'a> {
    /// Kana count as Han.
    pub script: Script,
    /// Hashes, each of which picks a row of its script's table.
    pub features: &'a [u32],
    pub(super) letters: usize,
    pub(super) case: Case,
    pub(super) is_ascii: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Case {
    Small,
    Capitalised,
    /// It has several letters, and all are capitals.
    Capitals,
}

/// Whether `script` is written without spaces, so that each character counts as a word.
pub(super) fn is_unspaced(script: Script) -> bool {
    use Script::{Han, Khmer, Lao, Myanmar, Thai};
    matches!(script, Han | Thai | Lao | Khmer | Myanmar)
}

fn script_of(c: char) -> Script {
    match c {
        'a'..='z' | 'A'..='Z' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ɏ' | '¿' | '¡' => Script::Latin,
        '\0'..='ÿ' => Script::Common,
        _ => match characters::script(c) {
            Script::Hiragana | Script::Katakana => Script::Han,
            Script::Unknown => Script::Common,
            // Digits and punctuation belong to some scripts.
            _ if is_numeric(c) => Script::Common,
            script => script,
        },
    }
}

fn hashed(key: u64) -> u32 {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

fn hash_of(letters: &[u32], seed: u64) -> u32 {
    let mix =
        |hash: u64, &letter: &u32| (hash ^ u64::from(letter)).wrapping_mul(0x100_0000_01b3).rotate_left(23);
    hashed(letters.iter().fold(seed << 32, mix))
}

/// Whether a token is an address, a path, a tag or a code, whose letters are in no language.
fn is_code(token: &str) -> bool {
    let is_mark = |byte: &u8| matches!(byte, b'@' | b'#' | b'/' | b'\\' | b'_' | b'=' | b'0'..=b'9');
    let has_inner_stop =
        |three: &[u8]| three[1] == b'.' && three[0].is_ascii_alphabetic() && three[2].is_ascii_lowercase();
    token.is_ascii()
        && (token.as_bytes().iter().any(is_mark) || token.as_bytes().windows(3).any(has_inner_stop))
}

/// The word that is being read.
struct Letters {
    letters: [u32; MOST_LETTERS],
    count: usize,
    capitals: usize,
    starts_with_capital: bool,
    script: Script,
}

/// Calls `take` with each word of a `token`, which has no white space.
pub fn words_of(token: &str, mut take: impl FnMut(Word)) {
    if is_code(token) {
        return;
    }
    let token = &*if token.is_ascii() { token.into() } else { composed(token) };
    let mut open = Letters {
        letters: [0; MOST_LETTERS],
        count: 0,
        capitals: 0,
        starts_with_capital: false,
        script: Script::Latin,
    };
    let mut before = 0;
    for (at, c) in token.char_indices().take(8 * MOST_LETTERS) {
        match script_of(c) {
            Script::Inherited => continue,
            Script::Common => {
                // An apostrophe inside a token belongs to the word before it, as in "l'hôtel".
                let is_inner =
                    matches!(c, '\'' | '’') && token[at + c.len_utf8()..].starts_with(char::is_alphabetic);
                if is_inner && open.count > 0 {
                    open.push('\'', open.script);
                }
                open.end(&mut take);
            }
            script if is_unspaced(script) => {
                open.end(&mut take);
                let features =
                    [hash_of(&[c.into()], 1), hash_of(&[c.into()], 2), hash_of(&[before, c.into()], 3)];
                take(Word { script, features: &features, letters: 1, case: Case::Small, is_ascii: false });
                before = c.into();
                continue;
            }
            script if matches!(c, '¿' | '¡') => {
                open.end(&mut take);
                take(Word {
                    script,
                    features: &[hash_of(&[c.into()], 1); 3],
                    letters: 0,
                    case: Case::Small,
                    is_ascii: false,
                });
            }
            script => open.push(c, script),
        }
        before = 0;
    }
    open.end(&mut take);
}

impl Letters {
    #[inline]
    fn push(&mut self, c: char, script: Script) {
        let is_capital = is_uppercase(c);
        if self.count == 0 {
            (self.script, self.capitals, self.starts_with_capital) = (script, 0, is_capital);
        } else if self.count == 1 {
            // A first letter of another script is a look-alike, as the upsilon in "Υes" is.
            self.script = script;
        }
        if self.count < MOST_LETTERS {
            self.letters[self.count] = lower(c).into();
            self.count += 1;
            self.capitals += usize::from(is_capital);
        }
    }

    /// The features are the word, its first and last four letters, its trigrams with a space at each end, and
    /// its Latin letters beyond ASCII.
    fn end(&mut self, take: &mut impl FnMut(Word)) {
        let letters = &self.letters[..std::mem::take(&mut self.count)];
        let Some(&first) = letters.first() else { return };
        let (mut features, mut count) = ([0; MOST_FEATURES], WHOLE_WORD_FEATURES);
        features[..count].copy_from_slice(&[hash_of(letters, 1), hash_of(letters, 2)]);
        if letters.len() > 4 {
            features[count] = hash_of(&letters[..4], 3);
            features[count + 1] = hash_of(&letters[letters.len() - 4..], 4);
            count += 2;
        }
        let mut trigram = u64::from(first);
        for (index, &letter) in letters.iter().enumerate() {
            let next = letters.get(index + 1).copied().unwrap_or(0);
            trigram = (trigram << 21 | u64::from(next)) & (u64::MAX >> 1);
            features[count] = hashed(trigram);
            features[count + 1] = hashed(u64::from(letter) | 1 << 63);
            count += 1 + usize::from(letter > 127 && self.script == Script::Latin);
        }
        let case = match self.starts_with_capital {
            true if self.capitals > 1 && self.capitals + 1 >= letters.len() => Case::Capitals,
            true => Case::Capitalised,
            false => Case::Small,
        };
        let is_ascii = letters.iter().all(|&letter| letter < 128);
        take(Word {
            script: self.script,
            features: &features[..count],
            letters: letters.len(),
            case,
            is_ascii,
        });
    }
}
