//! Language identification.
//!
//! A linear model gives each word a probability for each language, from its hashed letter trigrams and the
//! word itself. A text's words add up their logarithms, each with a floor, so that one name or loanword cannot
//! outweigh the rest. `scripts/train_identifier.py` makes the model.

use std::sync::LazyLock;

use deprs_document::spelling::lower;
use deprs_document::{Batch, Column, Sentence};
use deprs_kernel::prefetch;
use unicode_script::{Script, UnicodeScript};

use deprs_document::Language;

/// The model has a score for each of so many languages in each of its rows, which is one cache line.
const CLASSES: usize = 64;
/// The rows of the model.
pub const BUCKETS: usize = 1 << 14;
/// Scores are logarithms, of which so many make 1.
const UNIT: i16 = 8;
/// The most that a word counts against a language.
const FLOOR: i16 = 7 * UNIT;
/// A language needs this lead to take a text from the usual one.
const MARGIN: i16 = 6 * UNIT;
/// With this lead of the usual language, the rest of a text is not read.
const DECISIVE: i16 = 9 * UNIT;
/// The head start of the languages that most users have, over their neighbours.
const HEAD_START: i16 = 5 * UNIT / 2;
const COMMONEST: [&str; 10] = ["de", "en", "es", "fr", "it", "ja", "nl", "pt", "ru", "zh"];
/// Words are read from so many stretches of a text in turn, and no more than so many in all.
const STRETCHES: usize = 4;
const MOST_WORDS: usize = 96;
const MOST_LETTERS: usize = 24;
const MOST_FEATURES: usize = 2 * MOST_LETTERS + 3;
/// If the words of a text count this much against its best language, on average, the model may lack its own.
const POOR_FIT: i16 = 2 * UNIT;
const FEWEST_WORDS_FOR_FIT: usize = 6;

#[repr(align(64))]
struct Aligned<T: ?Sized>(T);

/// Four bytes for each language's code, and then the rows.
static MODEL: &Aligned<[u8]> = &Aligned(*include_bytes!("identifier.bin"));

static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    let codes = str::from_utf8(&MODEL.0[..4 * CLASSES]).expect("codes are ASCII");
    codes.split_whitespace().map(Language::of).collect()
});

static HEAD_STARTS: LazyLock<Vec<i16>> = LazyLock::new(|| {
    LANGUAGES.iter().map(|own| if COMMONEST.contains(&own.code()) { HEAD_START } else { 0 }).collect()
});

#[inline]
fn row(feature: u16) -> &'static [i8; CLASSES] {
    &bytemuck::cast_slice(&MODEL.0[4 * CLASSES..])[usize::from(feature) % BUCKETS]
}

/// The words that have been read.
struct Evidence {
    /// For each language, the sum of its words' scores, which are at most 0.
    scores: [i16; CLASSES],
    words: usize,
    /// Those that are not in Latin letters.
    other_script_words: usize,
    capitalised_words: usize,
    /// Words in a script that none of the model's languages has.
    foreign_words: usize,
    /// The words whose rows are on their way into the CPU's cache. They are not in `scores` yet.
    waiting: [Waiting; STRETCHES],
    waiting_words: usize,
}

#[derive(Clone, Copy)]
struct Waiting {
    features: [u16; MOST_FEATURES],
    count: usize,
    halvings: u8,
}

/// The language of `text`, or `usual` if it is too short to tell. The choice is `among` some, unless that is empty.
pub fn identify(text: &str, usual: Language, among: &[Language]) -> Language {
    let cut = |stretch: usize| {
        let start = text.len() * stretch / STRETCHES;
        // Text without spaces is cut at any character beyond ASCII.
        let is_cut = |at: &usize| {
            text.as_bytes()[*at] == b' ' || (*at > start + 2 * MOST_LETTERS && text.as_bytes()[*at] >= 0xc0)
        };
        if stretch == 0 { 0 } else { (start..text.len()).find(is_cut).unwrap_or(text.len()) }
    };
    let cuts: [usize; STRETCHES + 1] = std::array::from_fn(cut);
    let tokens = std::array::from_fn(|stretch| {
        text[cuts[stretch]..cuts[stretch + 1].max(cuts[stretch])].split_ascii_whitespace()
    });
    decide(tokens, usual, among, || text.chars().take(1000).collect())
}

/// As [`identify`], for the forms of a sentence.
pub fn identify_sentence(
    batch: &Batch,
    sentence: &Sentence,
    usual: Language,
    among: &[Language],
) -> Language {
    let forms = |words: std::ops::Range<usize>| words.map(|word| batch.get(Column::Form, word));
    let cut = |stretch| sentence.words.start + sentence.words.len() * stretch / STRETCHES;
    let tokens = std::array::from_fn(|stretch| forms(cut(stretch)..cut(stretch + 1)));
    decide(tokens, usual, among, || forms(sentence.words.clone()).take(200).collect::<Vec<_>>().join(" "))
}

fn decide<'a>(
    mut stretches: [impl Iterator<Item = &'a str>; STRETCHES],
    usual: Language,
    among: &[Language],
    whole_text: impl FnOnce() -> String,
) -> Language {
    let languages = &*LANGUAGES;
    let usual_class = languages.iter().position(|&language| language == usual);
    let mut evidence = Evidence {
        scores: [0; CLASSES],
        words: 0,
        other_script_words: 0,
        capitalised_words: 0,
        foreign_words: 0,
        waiting: [Waiting { features: [0; MOST_FEATURES], count: 0, halvings: 0 }; STRETCHES],
        waiting_words: 0,
    };
    // A table of numbers has no words, and must not be read to its end.
    for _ in 0..MOST_WORDS {
        let mut tokens = stretches.iter_mut().filter_map(Iterator::next).peekable();
        if tokens.peek().is_none() || evidence.words >= MOST_WORDS {
            break;
        }
        tokens.for_each(|token| evidence.add(token));
        evidence.score_waiting();
        if evidence.foreign_words == 0 && usual_class.is_some_and(|class| evidence.lead_of(class) >= DECISIVE)
        {
            return usual;
        }
    }
    let Evidence { scores, words, other_script_words, capitalised_words, foreign_words, .. } = evidence;
    if foreign_words > words && among.is_empty() {
        return second_opinion(&whole_text()).unwrap_or(Language::UNDETERMINED);
    }
    let head_starts = &*HEAD_STARTS;
    let score = |&class: &usize| scores[class] + head_starts[class];
    let classes = (0..languages.len()).filter(|&class| among.is_empty() || among.contains(&languages[class]));
    let Some(best) = classes.max_by_key(score) else { return usual };
    if among.is_empty() && words >= FEWEST_WORDS_FOR_FIT && scores[best] < -POOR_FIT * words as i16 {
        let other = second_opinion(&whole_text()).filter(|other| !languages.contains(other));
        if let Some(other) = other {
            return other;
        }
    }
    // A language that the model lacks, such as one that a user has trained, fits as poorly as can pass.
    let usual_score = usual_class.map_or(-POOR_FIT * words as i16, |class| score(&class));
    let margin = match words {
        // Even one word in another script is not in the usual language, if none of the words could be.
        _ if 2 * other_script_words > words
            && usual_class.is_some_and(|class| 3 * scores[class] < -FLOOR * words as i16) =>
        {
            1
        }
        0 | 1 => i16::MAX,
        // It may be only a name.
        2 | 3 if capitalised_words == words => i16::MAX,
        _ => MARGIN,
    };
    if score(&best) - usual_score >= margin { languages[best] } else { usual }
}

/// What `whatlang` is sure of. It knows more languages, but is slower and errs more often on short texts.
fn second_opinion(text: &str) -> Option<Language> {
    let found = whatlang::detect(text).filter(whatlang::Info::is_reliable)?.lang().code();
    isolang::Language::from_639_3(found)
        .and_then(|language| language.to_639_1())
        .unwrap_or(found)
        .parse()
        .ok()
}

impl Evidence {
    fn add(&mut self, token: &str) {
        words_of(token, |word| {
            if word.is_foreign {
                self.foreign_words += 1;
            } else if self.words < 2 * MOST_WORDS {
                self.add_word(&word);
            }
        });
    }

    fn add_word(&mut self, word: &Word) {
        if self.waiting_words == STRETCHES {
            self.score_waiting();
        }
        let waiting = &mut self.waiting[self.waiting_words];
        (waiting.count, waiting.halvings) = (word.features.len(), word.halvings);
        for (kept, &feature) in waiting.features.iter_mut().zip(word.features) {
            *kept = feature as u16;
            prefetch(row(*kept));
        }
        self.waiting_words += 1;
        self.words += 1;
        self.capitalised_words += usize::from(word.halvings);
        self.other_script_words += usize::from(word.features[0] != 0 && !word.has_ascii);
    }

    fn score_waiting(&mut self) {
        for word in &self.waiting[..std::mem::take(&mut self.waiting_words)] {
            let mut logits = [0i16; CLASSES];
            for &feature in &word.features[..word.count] {
                for (logit, &weight) in logits.iter_mut().zip(row(feature)) {
                    *logit += i16::from(weight);
                }
            }
            add_scores(&mut self.scores, &logits, word.halvings);
        }
    }

    fn lead_of(&self, class: usize) -> i16 {
        let mut others = self.scores;
        others[class] = i16::MIN;
        self.scores[class] - others.into_iter().fold(i16::MIN, i16::max)
    }
}

/// Adds how far each language is behind a word's best. Inlined, or with a shift by `halvings`, it is not vectorised.
#[inline(never)]
fn add_scores(scores: &mut [i16; CLASSES], logits: &[i16; CLASSES], halvings: u8) {
    let (best, halves) = (logits.iter().copied().fold(i16::MIN, i16::max), 2 - i16::from(halvings));
    for (score, logit) in scores.iter_mut().zip(logits) {
        *score += ((logit - best).max(-FLOOR) * halves) >> 1;
    }
}

/// A run of letters or, in a script without spaces, one character.
pub struct Word<'a> {
    /// Its rows in the model. The first is its script's, which for Latin is 0.
    pub features: &'a [u32],
    /// How often its scores are halved. A word with a capital may be a name.
    halvings: u8,
    is_foreign: bool,
    /// A letter of another script among ASCII ones is a look-alike, as the upsilon in "Υes" is.
    has_ascii: bool,
}

fn bucket(hash: u64) -> u32 {
    (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u32 % BUCKETS as u32
}

/// Whether a token is an address, a path, a tag or a code, whose letters are in no language.
fn is_code(token: &str) -> bool {
    let is_mark = |byte: &u8| matches!(byte, b'@' | b'#' | b'/' | b'\\' | b'_' | b'=' | b'0'..=b'9');
    let has_inner_stop =
        |three: &[u8]| three[1] == b'.' && three[0].is_ascii_alphabetic() && three[2].is_ascii_lowercase();
    token.is_ascii()
        && (token.as_bytes().iter().any(is_mark) || token.as_bytes().windows(3).any(has_inner_stop))
}

/// Calls `take` with each word of a `token`, which has no white space.
pub fn words_of(token: &str, mut take: impl FnMut(Word)) {
    if is_code(token) {
        return;
    }
    let (mut letters, mut count, mut first) = ([0; MOST_LETTERS], 0, (false, Script::Latin));
    for c in token.chars().take(8 * MOST_LETTERS).chain([' ']) {
        let script = match c {
            'a'..='z' | 'A'..='Z' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ɏ' => Script::Latin,
            '\0'..='ÿ' => Script::Common,
            'А'..='я' => Script::Cyrillic,
            '一'..='鿿' => Script::Han,
            _ => c.script(),
        };
        let stands_alone = matches!(script, Script::Han | Script::Hiragana | Script::Katakana | Script::Thai);
        if count > 0 && (stands_alone || script == Script::Common) {
            take_letters(&letters[..std::mem::take(&mut count)], first, &mut take);
        }
        if stands_alone {
            take_letters(&[u32::from(c)], (script == Script::Thai, script), &mut take);
        } else if !matches!(script, Script::Common | Script::Inherited | Script::Unknown)
            && count < MOST_LETTERS
        {
            first = if count == 0 { (c.is_uppercase(), script) } else { first };
            letters[count] = u32::from(lower(c));
            count += 1;
        }
    }
}

/// The features are the script, the word, its trigrams with a space at each end, and its letters beyond ASCII.
fn take_letters(letters: &[u32], (is_weak, script): (bool, Script), take: &mut impl FnMut(Word)) {
    use Script::*;
    const KNOWN: [Script; 14] = [
        Latin, Cyrillic, Greek, Armenian, Georgian, Hebrew, Arabic, Devanagari, Bengali, Thai, Hangul, Han,
        Hiragana, Katakana,
    ];
    let known = KNOWN.iter().position(|&known| known == script);
    let (mut features, mut count) = ([0; MOST_FEATURES], 3);
    let (mut trigram, mut whole) = (u64::from(letters[0]), 0u64);
    for (index, &letter) in letters.iter().enumerate() {
        trigram = (trigram << 21 | u64::from(letters.get(index + 1).copied().unwrap_or(0))) & (u64::MAX >> 1);
        whole = (whole ^ u64::from(letter)).wrapping_mul(0x100_0000_01b3).rotate_left(23);
        features[count] = bucket(trigram);
        features[count + 1] = bucket(u64::from(letter) | 1 << 63);
        count += 1 + usize::from(letter > 127);
    }
    // The word has two rows, since it shares each with many others.
    features[..3].copy_from_slice(&[
        known.unwrap_or(0) as u32,
        bucket(whole),
        bucket(whole.rotate_left(31) ^ 1),
    ]);
    let has_ascii = letters.iter().any(|&letter| letter < 128);
    let is_foreign = known.is_none() && !has_ascii;
    take(Word { features: &features[..count], halvings: u8::from(is_weak), is_foreign, has_ascii });
}
