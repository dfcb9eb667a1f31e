//! Variants of a script, which are one spelling to a model: traditional Chinese characters, half-width kana
//! and full-width Latin, stress and vowel marks, and the Arabic and Persian forms of a letter.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;
use hanconv::RawDictionary;
use serde::{Deserialize, Serialize};
use unicode_normalization::char::{compose, decompose_compatible, is_combining_mark};

use crate::{Batch, Column, Language};

/// A treebank with a larger share of words in a variant teaches that variant, so none is replaced.
const MOST_VARIANT_WORDS: f64 = 0.05;

/// Which variants a language has. All have those of width, and Unicode's presentation forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Variants {
    Widths,
    Chinese,
    CyrillicStress,
    Hebrew,
    Arabic,
    Persian,
}

/// OpenCC's simplified character for each traditional one that simplified text does not use too.
static SIMPLIFIED: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
    // As a constant, it keeps the crate's other tables out of the program.
    const TABLE: &str = RawDictionary::TSCharacters.text();
    let pairs = TABLE.lines().filter_map(|line| {
        let (traditional, simplified) = line.split_once('\t')?;
        let pair = (traditional.parse().ok()?, simplified.chars().next()?);
        (!simplified.contains(traditional)).then_some(pair)
    });
    pairs.chain([('「', '“'), ('」', '”'), ('『', '‘'), ('』', '’')]).collect()
});

/// Whether a character that starts with this byte of UTF-8 may be a variant.
#[inline]
fn may_start_variant(byte: u8) -> bool {
    (byte == 0xcc) | (0xd6..0xe0).contains(&byte) | (0xe3..0xea).contains(&byte) | (byte >= 0xee)
}

impl Variants {
    /// Whether `text` may have a variant of any kind. The loop does not stop early, and so is vectorised.
    #[inline]
    pub fn may_occur_in(text: &str) -> bool {
        text.bytes().fold(false, |found, byte| found | may_start_variant(byte))
    }

    pub fn of(language: Language) -> Self {
        match language.code() {
            "zh" => Self::Chinese,
            "ru" | "uk" | "be" => Self::CyrillicStress,
            "he" => Self::Hebrew,
            "ar" => Self::Arabic,
            "fa" => Self::Persian,
            _ => Self::Widths,
        }
    }

    /// Whether `treebank` is in the standard spelling, so that a model of it may read variants as that.
    pub fn are_rare_in(self, treebank: &Batch) -> bool {
        let is_variant =
            |&word: &usize| matches!(self.standard(treebank.get(Column::Form, word)), Cow::Owned(_));
        (0..treebank.words()).filter(is_variant).count() as f64
            <= MOST_VARIANT_WORDS * treebank.words() as f64
    }

    /// `form` in the standard spelling. One that is only marks stays as it is.
    #[inline]
    pub fn standard(self, form: &str) -> Cow<'_, str> {
        self.respelled(form, |_, _| {}).map_or(form.into(), Cow::Owned)
    }

    /// `text` in the standard spelling, if that differs. With it comes, for each of its bytes and for its
    /// end, the place in `text`. A mark that is dropped goes with the letter before it.
    pub fn standard_text(self, text: &str) -> Option<(String, Vec<usize>)> {
        let mut places = Vec::new();
        let standard = self.respelled(text, |length, place| places.resize(length, place))?;
        places.push(text.len());
        Some((standard, places))
    }

    /// How many characters of the standard spelling `c` stands for, after a letter.
    pub fn width(self, c: char) -> usize {
        let mut standard = String::from('а');
        self.push(c, &mut standard);
        standard.chars().count() - 1
    }

    /// After each character of `text`, `visit` gets the result's length and that character's place.
    #[inline]
    fn respelled(self, text: &str, mut visit: impl FnMut(usize, usize)) -> Option<String> {
        if !(Self::may_occur_in(text) && text.chars().any(|c| self.is_variant(c))) {
            return None;
        }
        let mut standard = String::with_capacity(text.len());
        for (place, c) in text.char_indices() {
            self.push(c, &mut standard);
            visit(standard.len(), place);
        }
        (standard != text).then_some(standard)
    }

    fn is_variant(self, c: char) -> bool {
        is_compatibility_form(c) || self.is_mark(c) || self.letter(c) != c
    }

    fn push(self, c: char, standard: &mut String) {
        if is_compatibility_form(c) {
            decompose_compatible(c, |part| self.push_letter(part, standard));
        } else {
            self.push_letter(c, standard);
        }
    }

    fn push_letter(self, c: char, standard: &mut String) {
        let last = standard.chars().next_back();
        if self.is_mark(c) && last.is_some_and(|last| last.is_alphabetic() && !last.is_ascii()) {
            return;
        }
        // Half-width kana have their voicing marks apart, and Arabic ligatures their hamza.
        let is_apart = matches!(c, '\u{3099}' | '\u{309a}' | '\u{653}'..='\u{655}');
        match last.filter(|_| is_apart).and_then(|last| compose(last, c)) {
            Some(whole) => {
                standard.pop();
                standard.push(whole);
            }
            None => standard.push(self.letter(c)),
        }
    }

    /// Whether `c` only helps to pronounce a word, or stretches it. Plain Arabic has U+064B too.
    fn is_mark(self, c: char) -> bool {
        match self {
            Self::CyrillicStress => matches!(c, '\u{300}' | '\u{301}'),
            Self::Hebrew => matches!(c, '\u{591}'..='\u{5c7}') && is_combining_mark(c),
            Self::Arabic | Self::Persian => matches!(c, '\u{640}' | '\u{64c}'..='\u{652}' | '\u{670}'),
            Self::Widths | Self::Chinese => false,
        }
    }

    fn letter(self, c: char) -> char {
        let digit_from = |zero: char| char::from_u32(u32::from(zero) + (u32::from(c) & 0xf)).unwrap_or(c);
        match (self, c) {
            (Self::Chinese, '\u{3000}'..) => SIMPLIFIED.get(&c).copied().unwrap_or(c),
            (Self::Arabic, 'ی') => 'ي',
            (Self::Arabic, 'ک') => 'ك',
            (Self::Arabic | Self::Persian, 'ٱ') => 'ا',
            (Self::Arabic, '٠'..='٩' | '۰'..='۹') => digit_from('0'),
            (Self::Persian, 'ي' | 'ى') => 'ی',
            (Self::Persian, 'ك') => 'ک',
            (Self::Persian, '٠'..='٩') => digit_from('۰'),
            _ => c,
        }
    }

    /// The lemma of the `typed` form, given that of its `standard` one. Chinese has two scripts and no
    /// inflection, so there a lemma stays in its writer's script.
    pub fn typed_lemma<'a>(self, typed: &'a str, standard: &str, lemma: &'a str) -> &'a str {
        let is_by_character = self == Self::Chinese && typed.chars().count() == standard.chars().count();
        let Some(start) = standard.find(lemma).filter(|_| is_by_character) else { return lemma };
        let before = crate::spelling::prefix(typed, standard[..start].chars().count());
        crate::spelling::prefix(&typed[before.len()..], lemma.chars().count())
    }

    /// `batch` with its forms and lemmas in the standard spelling, to learn from.
    pub fn standard_batch(self, batch: &Batch) -> Batch {
        let mut standard = batch.clone();
        for word in 0..batch.words() {
            for column in [Column::Form, Column::Lemma] {
                if let Cow::Owned(cell) = self.standard(batch.get(column, word)) {
                    standard.set(column, word, &cell);
                }
            }
        }
        standard
    }
}

/// Full-width letters and digits, half-width kana, and the presentation forms of Hebrew and Arabic letters.
/// Full-width punctuation is the usual kind in Chinese and Japanese, and the ligatures of whole phrases stay.
fn is_compatibility_form(c: char) -> bool {
    matches!(
        c,
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '｡'..='ﾟ'
            | '\u{fb1d}'..='\u{fbff}' | '\u{fe80}'..='\u{fefc}'
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_are_read_as_the_standard_spelling() {
        for (code, typed, standard) in [
            ("zh", "「這個軟體」", "“这个软体”"),
            ("zh", "乾隆", "乾隆"),
            ("ja", "東京のﾃﾞｰﾀとＰＣ２台？", "東京のデータとPC2台？"),
            ("ru", "чита́ем", "читаем"),
            ("ru", "cafe\u{301}", "cafe\u{301}"),
            ("he", "שָׁלוֹם", "שלום"),
            ("ar", "كَتَـبَ ٢٠", "كتب 20"),
            ("ar", "\u{fef7}ن", "لأن"),
            ("fa", "يك", "یک"),
            ("de", "Größe", "Größe"),
        ] {
            assert_eq!(Variants::of(Language::of(code)).standard(typed), standard);
        }
    }

    #[test]
    fn places_lead_back_to_the_typed_text() {
        let text = "ﾃﾞｰﾀを";
        let (standard, places) = Variants::Widths.standard_text(text).unwrap();
        let particle = standard.find('を').unwrap();
        assert_eq!(&text[..places[particle]], "ﾃﾞｰﾀ");
        assert_eq!(places[standard.len()], text.len());
    }

    #[test]
    fn a_chinese_lemma_stays_in_its_script() {
        assert_eq!(Variants::Chinese.typed_lemma("學生們", "学生们", "学生"), "學生");
        assert_eq!(Variants::CyrillicStress.typed_lemma("па́рке", "парке", "парк"), "парк");
    }
}
