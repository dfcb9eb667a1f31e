//! A passage as the segmenter sees it: for each atom, its kind, its hash and what is known of it.

use std::borrow::Cow;
use std::ops::{Index, Range};

use deprs_document::characters::{is_alphabetic, is_lowercase, is_uppercase, script};
use deprs_document::spelling::{hash, is_written_without_spaces, key, normalize_each, straight, visible};
use unicode_script::Script;

use super::profile::Profile;
use crate::perceptron::KeyTable;
use crate::segment::tokens::atoms::Atom;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Beyond either end of the passage.
    Outside,
    Small,
    /// A capital, then any small letter.
    Capitalized,
    /// Capitals only, perhaps one.
    Capitals,
    /// A word of a script without case.
    Caseless,
    /// One character of a script written without spaces.
    Unspaced(Script),
    Number,
    Address,
    /// Anything else, with quotes straight.
    Sign(char),
}

#[derive(Clone, Copy, Debug)]
pub struct Seen {
    pub kind: Kind,
    /// Whether it follows a space or the passage's edge.
    pub spaced: bool,
    /// Whether it is a quote that curls as English opening ones do.
    pub curls_open: bool,
    /// Whether it looks as it is spelled.
    pub is_as_written: bool,
    /// The length is counted in characters, up to 255.
    pub length: u8,
    /// The hash of its normal form.
    pub word: u64,
    pub profile: Profile,
}

/// How many atoms a row of footnotes is followed for.
const FOOTNOTE_REACH: isize = 40;

const OUTSIDE: Seen = Seen {
    kind: Kind::Outside,
    spaced: true,
    curls_open: false,
    is_as_written: true,
    length: 0,
    word: 0,
    profile: Profile::UNKNOWN,
};

impl Seen {
    #[inline]
    fn new(form: &str, atom: &Atom, normal: &mut String) -> Self {
        if !atom.stands_alone && form.bytes().all(|byte| byte.is_ascii_lowercase()) {
            let (spaced, length) = (atom.after_space, form.len().min(255) as u8);
            return Self { kind: Kind::Small, spaced, length, word: hash(form), ..OUTSIDE };
        }
        let form = visible(form);
        let first = form.chars().next().unwrap_or(' ');
        let kind = match first {
            _ if atom.stands_alone => Kind::Address,
            _ if is_lowercase(first) => Kind::Small,
            _ if is_uppercase(first) && form.contains(is_lowercase) => Kind::Capitalized,
            _ if is_uppercase(first) => Kind::Capitals,
            _ if first.is_ascii_digit() => Kind::Number,
            _ if first.is_ascii() => Kind::Sign(first),
            // The long-vowel mark belongs to no one script.
            _ if is_written_without_spaces(first) || first == 'ー' => Kind::Unspaced(script(first)),
            _ if is_alphabetic(first) => Kind::Caseless,
            _ => Kind::Sign(straight(first)),
        };
        normalize_each(if atom.stands_alone { "://" } else { &form }, normal);
        let length = normal.chars().count().min(255) as u8;
        Self {
            kind,
            spaced: atom.after_space,
            curls_open: matches!(first, '“' | '‘'),
            is_as_written: matches!(form, Cow::Borrowed(_)),
            length,
            word: hash(normal),
            profile: Profile::UNKNOWN,
        }
    }

    /// Its kind as one number.
    #[inline]
    pub fn code(&self) -> u64 {
        match self.kind {
            Kind::Outside => 0,
            Kind::Small => 1,
            Kind::Capitalized => 2,
            Kind::Capitals => 3,
            Kind::Caseless => 4,
            Kind::Number => 5,
            Kind::Address => 6,
            Kind::Unspaced(script) => u64::from(script.as_iso15924_tag()),
            Kind::Sign(sign) => 8 + u64::from(sign),
        }
    }

    #[inline]
    pub fn is(&self, sign: char) -> bool {
        self.kind == Kind::Sign(sign)
    }

    #[inline]
    pub fn is_any(&self, signs: &[char]) -> bool {
        matches!(self.kind, Kind::Sign(sign) if signs.contains(&sign))
    }

    /// Whether it is `sign`, with no space before it.
    #[inline]
    pub fn is_attached(&self, sign: char) -> bool {
        self.is(sign) && !self.spaced
    }

    #[inline]
    pub fn is_emoji(&self) -> bool {
        matches!(self.kind, Kind::Sign('\u{2600}'..='\u{27bf}' | '\u{2b50}' | '\u{1f1e6}'..='\u{1faff}'))
    }

    #[inline]
    pub fn has_capital(&self) -> bool {
        matches!(self.kind, Kind::Capitalized | Kind::Capitals)
    }

    /// Whether it is a run of letters in a script with spaces.
    #[inline]
    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Small | Kind::Capitalized | Kind::Capitals | Kind::Caseless)
    }

    #[inline]
    pub fn is_alphanumeric(&self) -> bool {
        self.is_word() || self.kind == Kind::Number
    }
}

/// A word, or letters with stops between them such as "U.S", which a full stop follows.
pub struct Stem {
    pub atoms: Range<isize>,
    /// The hash of a word; for several, of all of them.
    pub key: u64,
}

impl Stem {
    pub fn is_dotted(&self) -> bool {
        self.atoms.len() > 1
    }
}

/// Indexed by atom. Any index beyond its ends gives [`Kind::Outside`].
#[derive(Default)]
pub struct Passage {
    seen: Vec<Seen>,
    normal: String,
}

impl Index<isize> for Passage {
    type Output = Seen;

    #[inline]
    fn index(&self, at: isize) -> &Seen {
        self.seen.get(at as usize).unwrap_or(&OUTSIDE)
    }
}

impl Passage {
    /// Replaces the atoms, knowing nothing of them yet.
    pub fn read(&mut self, text: &str, atoms: &[Atom]) {
        self.seen.clear();
        self.seen
            .extend(atoms.iter().map(|atom| Seen::new(&text[atom.range.clone()], atom, &mut self.normal)));
        // Between letters, a grave accent is an apostrophe.
        for at in 1..if text.contains('`') { self.end() } else { 0 } {
            if self[at].is_attached('`')
                && self[at - 1].is_word()
                && self[at + 1].is_word()
                && !self[at + 1].spaced
            {
                self.seen[at as usize] = Seen { kind: Kind::Sign('\''), word: hash("'"), ..self[at] };
            }
        }
    }

    pub fn look_up(&mut self, profiles: &KeyTable) {
        self.seen.iter().for_each(|seen| profiles.prefetch(seen.word));
        for seen in &mut self.seen {
            seen.profile = Profile::from_bits(profiles.get_or_zero(seen.word));
        }
    }

    pub fn end(&self) -> isize {
        self.seen.len() as isize
    }

    /// One hash for these atoms; that of the word, if there is one.
    pub fn key_of(&self, atoms: Range<isize>) -> u64 {
        atoms.map(|at| self[at].word).reduce(|so_far, word| key([so_far, word])).unwrap_or(0)
    }

    /// Whether the stop at `at` stands inside letters such as "U.S.", "Ph.D" or "p.m".
    pub fn is_inner_stop(&self, at: isize) -> bool {
        let (before, after) = (&self[at - 1], &self[at + 1]);
        if !(self[at].is_attached('.') && before.is_word() && after.is_word() && !after.spaced) {
            return false;
        }
        match (before.length, after.length) {
            (1, 1) => true,
            (1, 2) | (2, 1) => before.has_capital() && after.has_capital() && self[at + 2].is_attached('.'),
            _ => false,
        }
    }

    /// The letters that the stop at `at` closes.
    pub fn stem_before(&self, at: isize) -> Option<Stem> {
        if !(self[at].is_attached('.') && self[at - 1].is_word()) {
            return None;
        }
        let mut first = at - 1;
        while at - first < 16 && self.is_inner_stop(first - 1) {
            first -= 2;
        }
        Some(Stem { atoms: first..at, key: self.key_of(first..at) })
    }

    /// Whether the stop at `at` follows a number that may be an ordinal, as in "am 3. Mai".
    pub fn may_end_ordinal(&self, at: isize) -> bool {
        let (before, number, next) = (&self[at - 2], &self[at - 1], &self[at + 1]);
        let is_in_sentence = (before.is_word() && number.spaced) || before.is_any(&['(', ',', '–', '-', '/']);
        self[at].is_attached('.')
            && number.kind == Kind::Number
            && number.length <= 3
            && is_in_sentence
            && next.spaced
            && next.is_word()
    }

    /// Whether the quote at `at` opens a quotation in a script without spaces, where only its shape tells.
    fn opens_unspaced(&self, at: isize) -> bool {
        let follows_stop = self[at - 1].is_any(&['。', '！', '？']);
        self[at].curls_open && (follows_stop || matches!(self[at + 1].kind, Kind::Unspaced(_)))
    }

    /// Whether the quote at `at` opens a quotation, by the spaces around it.
    pub fn is_opening_quote(&self, at: isize) -> bool {
        if self.opens_unspaced(at) {
            return true;
        }
        self[at].is_any(&['"', '\'', '«', '»', '`'])
            && !self[at + 1].spaced
            && (self[at].spaced || self[at - 1].is_any(&['(', '[', '"', '—']))
            && !self[at + 1].is_any(&[',', '.', ';', '?', '!', ')'])
    }

    /// Whether the sign at `at` closes a quotation or a bracket.
    pub fn is_closer(&self, at: isize) -> bool {
        let seen = &self[at];
        let is_quote = seen.is_any(&['"', '\'', '«', '»']) && !self[at + 1].is_alphanumeric();
        let ends_run = seen.is_any(&['"', '\'', '«', '»']) && self[at + 1].spaced;
        !seen.spaced
            && !self.opens_unspaced(at)
            && (is_quote || ends_run || seen.is_any(&[')', ']', '）', '」', '』', '】']))
    }

    /// The atom after the footnote, such as "[3]" or "[citation needed]", that starts at `at`.
    #[inline]
    pub fn footnote_end(&self, at: isize) -> Option<isize> {
        if !self[at].is_attached('[') || self[at - 1].is_alphanumeric() {
            return None;
        }
        let close = (at + 2..=at + 4).find(|&next| self[next].is_attached(']'))?;
        (at + 1..close).all(|inner| !self[inner].has_capital()).then_some(close + 1)
    }

    /// The first atom of the footnotes that end at `at`; without any, `at`.
    #[inline]
    pub fn before_footnotes(&self, at: isize) -> isize {
        let mut first = at;
        while self[first - 1].is(']') && at - first < FOOTNOTE_REACH {
            match (first - 5..first - 2).find(|&start| self.footnote_end(start) == Some(first)) {
                Some(start) => first = start,
                None => break,
            }
        }
        first
    }

    /// The first atom from `at` on that is no opening quote or bracket.
    pub fn skip_openers(&self, at: isize) -> isize {
        (at..at + 3)
            .find(|&next| !(self.is_opening_quote(next) || self[next].is_any(&['(', '['])))
            .unwrap_or(at)
    }

    /// The last atom before `at` that is no closing quote or bracket.
    pub fn before_closers(&self, at: isize) -> isize {
        (at - 4..at).rfind(|&last| !self.is_closer(last)).unwrap_or(at - 1)
    }
}
