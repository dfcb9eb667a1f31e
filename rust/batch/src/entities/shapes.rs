//! E-mail addresses, URLs and phone numbers.

use std::ops::Range;

use deprs_document::{Batch, Column, Language, Sentence};
use linkify::{LinkFinder, LinkKind};

use super::phone;
use super::tokens::Token;

/// Without a scheme or "www.", only these endings make a URL. Others are as often those of files, or the next sentence's first word.
const DOMAINS: &str = "com org net edu gov info biz io ai co dev eu uk de fr ru cn jp br nl ca au ch cz dk fi gr kr ro se tr ua vn";

/// Whether a sentence has any of the signs that the shapes need. Most have none.
pub(super) fn may_be_in(batch: &Batch, sentence: &Sentence) -> bool {
    let mut digits = 0;
    sentence.words.clone().any(|word| {
        let form = batch.get(Column::Form, word).as_bytes();
        digits += form.iter().filter(|byte| byte.is_ascii_digit()).count();
        let has_inner_stop = form.len() > 3 && form[..form.len() - 2].contains(&b'.');
        digits >= phone::FEWEST_DIGITS || has_inner_stop || form.contains(&b'@') || form == b"www"
    })
}

/// The words and the label of each, in order.
pub(super) fn find(tokens: &[Token], language: Option<Language>) -> Vec<(Range<usize>, &'static str)> {
    let (mut text, mut places) = (String::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        // In a script without spaces, an address touches the words around it.
        let is_apart = text.ends_with(|c| c >= '\u{e00}') || token.text.starts_with(|c| c >= '\u{e00}');
        if index > 0 && (is_apart || !tokens[index - 1].touches_next) {
            text.push(' ');
        }
        places.push(text.len()..text.len() + token.text.len());
        text.push_str(token.text);
    }
    let mut finder = LinkFinder::new();
    let links = finder.url_must_have_scheme(false).links(&text).filter_map(|link| match link.kind() {
        LinkKind::Email => Some((link.start()..link.end(), "EMAIL")),
        _ => is_url(link.as_str()).then(|| (link.start()..link.end(), "URL")),
    });
    let mut shapes: Vec<_> =
        links.chain(phone::find(&text, language).map(|bytes| (bytes, "PHONE"))).collect();
    shapes.sort_by_key(|(bytes, _)| bytes.start);
    let mut found: Vec<(Range<usize>, _)> = Vec::new();
    for (bytes, label) in shapes {
        let first = places.partition_point(|place| place.end <= bytes.start);
        let last = places.partition_point(|place| place.start < bytes.end) - 1;
        let words = tokens[first].words.start..tokens[last].words.end;
        if found.last().is_none_or(|(before, _)| before.end <= words.start) {
            found.push((words, label));
        }
    }
    found
}

fn is_url(link: &str) -> bool {
    let (host, path) = link.split_once('/').unwrap_or((link, ""));
    let ending = host.rsplit('.').next().unwrap_or_default();
    let is_listed = DOMAINS.split(' ').any(|domain| domain == ending);
    let has_path =
        !path.is_empty() && ending.len() == 2 && ending.bytes().all(|byte| byte.is_ascii_lowercase());
    link.contains("://") || host.to_ascii_lowercase().starts_with("www.") || is_listed || has_path
}
