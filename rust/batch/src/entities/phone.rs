//! Tells phone numbers from dates, amounts and codes.

use std::ops::Range;

use deprs_document::Language;

pub(super) const FEWEST_DIGITS: usize = 7;
const MOST_DIGITS: usize = 15;
/// After a word that starts with one of these, any digits but a date are a phone number.
const CUES: &str = "phone telephon telefon telefoon teléfono téléphone fax mobil handy hotline whatsapp puhelin телефон τηλέφων 电话 電話 手机 전화 โทร هاتف تلفن טלפון फ़ोन फोन";
/// These count only as whole words.
const SHORT_CUES: &str = "tel tél tlf puh тел τηλ call cell dial";
const CUE_REACH: usize = 4;

/// The bytes of each phone number in `text`.
pub(super) fn find(text: &str, language: Option<Language>) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    let candidates = std::iter::from_fn(move || {
        let bytes = candidate_after(text, done)?;
        done = bytes.end;
        Some(bytes)
    });
    candidates.filter(move |bytes| {
        let (before, after) = (&text[..bytes.start], &text[bytes.end..]);
        let is_amount = before.trim_end().ends_with(['$', '€', '£', '¥', '#'])
            || after.trim_start().starts_with(['€', '%']);
        let continues = after.starts_with(char::is_alphanumeric)
            || (after.starts_with([',', ':']) && after[1..].starts_with(|c: char| c.is_ascii_digit()));
        let is_part =
            continues || before.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '-' | '/' | '='));
        !is_amount && !is_part && is_phone(&text[bytes.clone()], before, language)
    })
}

/// The next digits with the signs among them that a phone number may have.
fn candidate_after(text: &str, done: usize) -> Option<Range<usize>> {
    let first = done + text[done..].find(|c: char| c.is_ascii_digit())?;
    let mut end = first;
    loop {
        end += text[end..].bytes().take_while(u8::is_ascii_digit).count();
        let next = text[end..].trim_start_matches([' ', '\u{a0}', '-', '–', '.', '/', '(', ')']);
        let gap = &text[end..text.len() - next.len()];
        // A stop and a space end a sentence, and a slash between spaces parts two numbers.
        let is_parted =
            gap.contains(". ") || (gap == " / " && end - first > 8) || (gap == " (" && end - first > 8);
        if !next.starts_with(|c: char| c.is_ascii_digit()) || gap.chars().count() > 3 || is_parted {
            break;
        }
        end += gap.len();
    }
    let mut start = first;
    let is_closed = text[first..end].split('(').next().is_some_and(|head| head.contains(')'));
    for sign in ['+'].into_iter().chain(is_closed.then_some('(')) {
        start = text[done..start].trim_end().strip_suffix(sign).map_or(start, |before| done + before.len());
    }
    Some(start..end)
}

fn is_phone(number: &str, before: &str, language: Option<Language>) -> bool {
    let groups: Vec<_> =
        number.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty()).collect();
    let lengths: Vec<_> = groups.iter().map(|group| group.len()).collect();
    let (digits, first) = (lengths.iter().sum::<usize>(), groups[0]);
    let is_year = |group: &str| group.len() == 4 && (group.starts_with("19") || group.starts_with("20"));
    let is_date = match groups[..] {
        [day, month, year, ..] if day.len() <= 2 && month.len() <= 2 && is_year(year) => true,
        [year, other, ..] => is_year(year) && (other.len() <= 2 || is_year(other)),
        _ => false,
    };
    let is_decimal = groups.len() == 2 && number.contains('.');
    if !(FEWEST_DIGITS..=MOST_DIGITS).contains(&digits) || is_decimal || (is_date && !number.starts_with('+'))
    {
        return false;
    }
    let is_chinese_mobile = language == Some(Language::of("zh")) && digits == 11 && first.starts_with('1');
    let has_shape = match lengths[..] {
        _ if number.contains('+') => digits >= 8,
        _ if number.contains(')') => digits >= 9 && !groups.iter().take(2).any(|group| is_year(group)),
        [3, 3, 4] | [1, 3, 3, 4] | [1, 3, 3, 2, 2] => true,
        [_] if first.starts_with('0') => (10..=11).contains(&digits) && !first.starts_with("00"),
        [2..=5, _, ..] if first.starts_with('0') => digits >= 9 && !first.starts_with("000"),
        [11] | [3, 4, 4] => is_chinese_mobile,
        _ => false,
    };
    has_shape || follows_cue(before)
}

fn follows_cue(before: &str) -> bool {
    let words = before
        .rsplit(' ')
        .take(2 * CUE_REACH)
        .map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
    words.filter(|word| !word.is_empty()).take(CUE_REACH).map(str::to_lowercase).any(|word| {
        CUES.split(' ').any(|cue| word.starts_with(cue)) || SHORT_CUES.split(' ').any(|cue| cue == word)
    })
}

#[cfg(test)]
mod tests {
    fn found(text: &str) -> Vec<&str> {
        super::find(text, None).map(|bytes| &text[bytes]).collect()
    }

    #[test]
    fn phone_numbers_are_found_whole() {
        let numbers = [
            "+49 151 1234567",
            "+1 (555) 123-4567",
            "(555) 123-4567",
            "555.123.4567",
            "1-800-555-0199",
            "030/1234567",
            "01 23 45 67 89",
            "8 (800) 555-35-35",
            "03-1234-5678",
        ];
        for number in numbers {
            assert_eq!(found(&format!("It is {number}, thanks (really).")), [number]);
        }
        assert_eq!(found("Tel.: 612 345 678 or (555-123-4567)"), ["612 345 678", "555-123-4567"]);
    }

    #[test]
    fn dates_amounts_and_codes_are_none() {
        let others = "01.02.2024 10:30; 2024-01-02; 1999-2004; 612 345 678; $555 123 4567; 0.12345678; 1,234,567,890; \
                      ISBN 978-0-306-40615-7; 192.168.100.200; A555-123-4567; 12 (2019) 123-145; call on 2024-01-02";
        assert_eq!(found(others), [""; 0]);
    }
}
