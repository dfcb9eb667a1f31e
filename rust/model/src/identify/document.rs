//! The languages of the sentences of one text. It has a language, its home, which a sentence leaves only on clear evidence.

use deprs_document::Language;

use super::rank_text;
use super::ranking::{Bar, Ranking};

/// After so many sentences in a row have left for one language, the short ones beside them follow.
const FEWEST_TO_FOLLOW: usize = 2;
/// Fewer than one sentence in so many are hardly any.
const HARDLY_ANY: usize = 8;
const MOST_QUOTED_BYTES: usize = 300;

/// Cuts `text` at line breaks and wherever a sentence plainly ends, before any model knows its language. White
/// space belongs to the part after it.
pub fn rough_sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let sentence;
        (sentence, rest) = rest.split_at(rough_end(rest).unwrap_or(rest.len()));
        Some(sentence).filter(|sentence| !sentence.is_empty())
    })
}

/// The place of the next byte that may end a sentence. The last bytes of "。" and "।" are 0x82 and 0xa4.
fn next_mark(bytes: &[u8]) -> Option<usize> {
    // In blocks, so that a text without full stops is not searched to its end again and again.
    bytes.chunks(256).enumerate().find_map(|(index, block)| {
        let stop = memchr::memchr3(b'.', b'!', b'?', block);
        let other = memchr::memchr3(b'\n', 0x82, 0xa4, &block[..stop.unwrap_or(block.len())]);
        other.or(stop).map(|at| 256 * index + at)
    })
}

fn rough_end(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut from = text.len() - text.trim_start().len();
    let mut marks = std::iter::from_fn(|| {
        from += next_mark(&bytes[from..])? + 1;
        Some(from - 1)
    });
    marks.find_map(|at| {
        let (before, after) = text.split_at_checked(at + 1)?;
        let next = after.trim_start().chars().next()?;
        let is_capital =
            !next.is_lowercase() && (next.is_alphabetic() || matches!(next, '¿' | '¡' | '"' | '“' | '«'));
        let is_spaced = after.starts_with(char::is_whitespace);
        // A short word before a full stop may be an abbreviation, above all with a capital or before a small letter.
        let may_be_clipped = || {
            let word = before.as_bytes()[..at].iter().rev().take(6).take_while(|&&byte| byte != b' ');
            let has_mark = word.clone().any(|&byte| byte.is_ascii_uppercase() || byte == b'.');
            word.count() <= if has_mark || !is_capital { 4 } else { 1 }
        };
        let ends = match bytes[at] {
            b'\n' => return is_capital.then(|| before.trim_end().len()),
            b'.' => is_spaced && (is_capital || next.is_lowercase()) && !may_be_clipped(),
            b'!' | b'?' => is_spaced && (is_capital || next.is_lowercase()),
            _ => is_capital && before.ends_with(['。', '।']),
        };
        (ends && !is_in_quote(before)).then_some(at + 1)
    })
}

/// Whether a sentence's start, `before`, has opened a quotation that may still be a phrase.
fn is_in_quote(before: &str) -> bool {
    let is_quote = |c: &char| matches!(c, '"' | '“' | '”' | '„' | '«' | '»');
    let has_quote = || memchr::memchr3(b'"', 0xe2, 0xc2, before.as_bytes()).is_some();
    before.len() <= MOST_QUOTED_BYTES && has_quote() && before.chars().filter(is_quote).count() % 2 == 1
}

/// The language of most of a text, if any of its `sentences` tells.
pub fn home_of<'a>(
    sentences: impl Iterator<Item = &'a str>,
    usual: Language,
    among: &[Language],
) -> Option<Language> {
    let told =
        |sentence: &str| Some((rank_text(sentence, Some(usual), among).of_sentence()?, sentence.len()));
    heaviest(sentences.filter_map(told))
}

/// The language whose weights have the largest sum, and of several such the first.
pub fn heaviest(weights: impl Iterator<Item = (Language, usize)>) -> Option<Language> {
    let mut sums: Vec<(Language, usize)> = Vec::new();
    for (language, weight) in weights {
        match sums.iter_mut().find(|(known, _)| *known == language) {
            Some((_, sum)) => *sum += weight,
            None => sums.push((language, weight)),
        }
    }
    sums.into_iter().rev().max_by_key(|&(_, sum)| sum).map(|(language, _)| language)
}

/// The language of some lines, if several of them show it, and hardly any looks like another.
pub fn common_language(lines: &[Ranking]) -> Option<Language> {
    let told = || lines.iter().filter_map(Ranking::of_sentence);
    let language = heaviest(told().map(|language| (language, 1)))?;
    let others = lines.iter().filter(|line| line.choose(language).language != language).count();
    (told().count() >= FEWEST_TO_FOLLOW && others * HARDLY_ANY < lines.len()).then_some(language)
}

/// The language of each of the sentences of a text whose own is `home`.
pub fn languages_at_home(rankings: &[Ranking], home: Language, bar: Bar) -> Vec<Language> {
    let mut left: Vec<_> = rankings.iter().map(|ranking| ranking.leaves(home, bar)).collect();
    if left.iter().flatten().count() * HARDLY_ANY < rankings.len() {
        for (left, ranking) in left.iter_mut().zip(rankings) {
            left.take_if(|_| ranking.plain_words < bar.words_alone);
        }
    }
    let mut languages: Vec<_> = left.iter().map(|left| left.unwrap_or(home)).collect();
    let mut follow = |order: &mut dyn Iterator<Item = usize>| {
        let (mut abroad, mut streak) = (home, 0);
        for index in order {
            match left[index] {
                Some(language) => {
                    (abroad, streak) = (language, if language == abroad { streak + 1 } else { 1 })
                }
                None if rankings[index].of_sentence() == Some(home) => streak = 0,
                None if streak >= FEWEST_TO_FOLLOW && rankings[index].allows(abroad, home) => {
                    languages[index] = abroad
                }
                None => {}
            }
        }
    };
    if left.iter().any(Option::is_some) {
        follow(&mut (0..rankings.len()).rev());
        follow(&mut (0..rankings.len()));
    }
    languages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rough_sentences_end_at_plain_stops_and_keep_every_byte() {
        let text = "Dr. Li left at 3 p.m. Then it rained. Warum? Ja.\nNein\nund doch. 好。好。";
        let parts: Vec<_> = rough_sentences(text).collect();
        assert_eq!(
            parts,
            [
                "Dr. Li left at 3 p.m. Then it rained.",
                " Warum?",
                " Ja.",
                "\nNein\nund doch.",
                " 好。",
                "好。"
            ]
        );
    }
}
