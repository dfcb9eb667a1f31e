//! Atoms: the pieces of text that no token boundary falls inside. An atom is a run of letters, a
//! number, an address, or one grapheme of punctuation, emoji or a script written without spaces.

use std::ops::Range;

use deprs_document::characters::{is_alphabetic, is_alphanumeric, is_own_grapheme};
use deprs_document::spelling::{is_invisible, is_written_without_spaces};
use unicode_segmentation::UnicodeSegmentation;

/// What an atom starts. Format-1 models hold these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Token,
    Sentence,
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Atom {
    pub range: Range<usize>,
    pub after_space: bool,
    /// An address or a path, which is a token by itself.
    pub stands_alone: bool,
}

/// White space as Python's `str.isspace` has it.
#[inline]
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

#[inline]
fn joins_letters(c: char) -> bool {
    is_alphabetic(c) && !is_written_without_spaces(c)
}

/// Replaces `atoms` by those of `text`: the ones that it would have without its invisible characters.
/// Each of those goes with the atom before it or, after a space, with the next.
pub fn split(text: &str, atoms: &mut Vec<Atom>) {
    // These are the first bytes of the invisible characters.
    let mut starts = memchr::memchr3_iter(0xc2, 0xe2, 0xef, text.as_bytes());
    if !starts.any(|start| text[start..].starts_with(is_invisible)) {
        return split_as_written(text, atoms);
    }
    // For each byte of `shown` and for its end, the place in `text`.
    let (mut shown, mut places) = (String::new(), Vec::new());
    let mut start = 0;
    for run in text.split_inclusive(is_space) {
        let is_all_invisible = run.chars().all(|c| is_invisible(c) || is_space(c));
        let run_start = shown.len();
        for (at, c) in run.char_indices() {
            // A joiner makes one emoji of several.
            let joins_emoji = c == '\u{200d}' && shown.ends_with(|last: char| last >= '\u{2190}');
            if is_all_invisible || joins_emoji || !is_invisible(c) {
                let place = if shown.len() == run_start { start } else { start + at };
                shown.push(c);
                places.resize(shown.len(), place);
            }
        }
        start += run.len();
    }
    places.push(text.len());
    split_as_written(&shown, atoms);
    for atom in atoms {
        atom.range = places[atom.range.start]..places[atom.range.end];
    }
}

/// As [`split`], but most invisible characters are signs like any other, as in format 1.
pub fn split_as_written(text: &str, atoms: &mut Vec<Atom>) {
    atoms.clear();
    let mut start = 0;
    while start < text.len() {
        // Most runs between spaces are one word of ASCII letters.
        let end =
            start + text.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        if end > start && text.as_bytes().get(end) == Some(&b' ') {
            atoms.push(Atom { range: start..end, after_space: true, stands_alone: false });
            start = end + 1;
            continue;
        }
        let end = text[end..].find(is_space).map_or(text.len(), |length| end + length);
        split_run(&text[start..end], start, atoms);
        start = end + text[end..].chars().next().map_or(0, char::len_utf8);
    }
}

/// Appends the atoms of a `run` between spaces, which begins at `start`.
fn split_run(run: &str, start: usize, atoms: &mut Vec<Atom>) {
    let may_hold_address =
        run.len() > 4 && run.as_bytes().iter().any(|byte| matches!(byte, b'.' | b':' | b'/'));
    let mut at = 0;
    while at < run.len() {
        let rest = &run[at..];
        let may_start = may_hold_address && !run[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        let is_first = || run[..at].chars().all(|c| "(\"'`“‘".contains(c));
        let address = may_start
            .then(|| address_length(rest).or_else(|| path_length(rest).filter(|_| is_first())))
            .flatten();
        let length = address.unwrap_or_else(|| atom_length(rest));
        atoms.push(Atom {
            range: start + at..start + at + length,
            after_space: at == 0,
            stands_alone: address.is_some(),
        });
        at += length;
    }
}

/// The length of the first grapheme.
#[inline]
fn grapheme_length(text: &str) -> usize {
    let mut characters = text.chars();
    match (characters.next(), characters.next()) {
        (Some(first), next) if is_own_grapheme(first) && next.is_none_or(is_own_grapheme) => first.len_utf8(),
        _ => text.graphemes(true).next().map_or(0, str::len),
    }
}

/// A digit of ASCII, or of Arabic, Persian, Devanagari, Bengali or Thai script.
#[inline]
fn is_digit(c: char) -> bool {
    matches!(c, '0'..='9' | '٠'..='٩' | '۰'..='۹' | '०'..='९' | '০'..='৯' | '๐'..='๙')
}

fn atom_length(text: &str) -> usize {
    let (is_word, is_number) = (text.starts_with(joins_letters), text.starts_with(is_digit));
    // Most letters are a grapheme each, but for the last, which an accent may follow.
    let plain_letters = text.char_indices().take_while(|&(_, c)| joins_letters(c) && is_own_grapheme(c));
    let mut length = plain_letters.last().map_or(0, |(start, _)| start);
    length += grapheme_length(&text[length..]);
    loop {
        let rest = &text[length..];
        let continues = if is_number {
            rest.strip_prefix(['.', ',', ':', '\u{66b}', '\u{66c}']).unwrap_or(rest).starts_with(is_digit)
        } else {
            // Soft hyphens and joiners stand inside words.
            is_word && rest.strip_prefix(['\u{ad}', '\u{2060}']).unwrap_or(rest).starts_with(joins_letters)
        };
        if !continues {
            return length;
        }
        length += grapheme_length(rest);
    }
}

/// The length of the URL or e-mail address that `text` starts with.
fn address_length(text: &str) -> Option<usize> {
    const DOMAINS: [&str; 6] = [".com", ".org", ".net", ".edu", ".gov", ".io"];
    const BEFORE_COUNTRY: [&str; 7] = [".com", ".org", ".net", ".edu", ".gov", ".co", ".ac"];
    // Most often a word only ends its sentence.
    if text.strip_suffix('.').is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic())) {
        return None;
    }
    // Names have at most 64 bytes and hosts 255, which also keeps the search linear.
    let name_length = |text: &str, signs: &str, most: usize| {
        let is_name = |c: char| joins_letters(c) || c.is_ascii_digit() || signs.contains(c);
        let length = text.chars().take(most).take_while(|&c| is_name(c)).map(char::len_utf8).sum();
        text[..length].trim_end_matches(['.', '-']).len()
    };
    if !text.starts_with(|c: char| is_alphanumeric(c)) {
        return None;
    }
    let (name, rest) = text.split_at(name_length(text, "._+-%", 64));
    if let Some(host) = rest.strip_prefix('@') {
        let host = &host[..name_length(host, ".-", 255)];
        return host.contains('.').then_some(name.len() + 1 + host.len());
    }
    let has_scheme =
        (rest.starts_with("://") && !name.contains('.')) || (name == "mailto" && rest.starts_with(':'));
    let has_www = name.len() > 4 && name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("www."));
    // A country may follow, as in "shop.com.br".
    let before_country = name
        .rsplit_once('.')
        .filter(|(_, country)| country.len() == 2 && country.bytes().all(|byte| byte.is_ascii_lowercase()));
    let has_domain = DOMAINS.iter().any(|domain| name.ends_with(domain))
        || before_country.is_some_and(|(rest, _)| BEFORE_COUNTRY.iter().any(|domain| rest.ends_with(domain)));
    if has_scheme || has_www || (has_domain && rest.starts_with('/')) {
        Some(url_length(text))
    } else {
        has_domain.then_some(name.len())
    }
}

/// The length of the path that `text` starts with: "/etc/hosts", "~/notes", "./run.sh" or "C:\Users".
fn path_length(text: &str) -> Option<usize> {
    let is_drive = matches!(text.as_bytes(), [b'A'..=b'Z', b':', b'\\', ..]);
    let start = if is_drive {
        &text[..3]
    } else {
        ["/", "~/", "./", "../"].into_iter().find(|start| text.starts_with(start))?
    };
    let rest = &text[start.len()..];
    let end = rest.find(|c: char| !(c.is_ascii_alphanumeric() || "/\\._-".contains(c))).unwrap_or(rest.len());
    let names = rest[..end].trim_end_matches('.');
    // One slash before a word is more often prose: "either /or".
    let is_path = names.contains(|c: char| c.is_ascii_alphabetic())
        && (start != "/" || names.trim_end_matches('/').contains('/'));
    is_path.then_some(start.len() + names.len())
}

/// A URL runs to the next space or quote, less the punctuation of the sentence around it.
fn url_length(text: &str) -> usize {
    let mut open_brackets = 0;
    let text = &text[..unspaced_prose_start(text)];
    let end = text.find(|c: char| match c {
        '(' | '[' => {
            open_brackets += 1;
            false
        }
        ')' | ']' => {
            open_brackets -= 1;
            open_brackets < 0
        }
        _ => matches!(c, '<' | '>' | '"') || !(c.is_ascii() || is_alphanumeric(c) || c == '’'),
    });
    text[..end.unwrap_or(text.len())].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '’']).len()
}

/// Where Chinese, Japanese or Thai prose goes on behind a URL, without a space. Such letters are the URL's
/// own only where they start a later part of its path or a value, as in "/wiki/北京".
fn unspaced_prose_start(url: &str) -> usize {
    let Some(start) = url.find(is_written_without_spaces) else { return url.len() };
    let address = url[..start].split_once("://").map_or(&url[..start], |(_, address)| address);
    let is_own = address.ends_with('=') || (address.ends_with('/') && address.matches('/').count() > 1);
    if is_own { url.len() } else { start }
}
