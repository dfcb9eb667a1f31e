//! Where a treebank's text has spaces: by `SpaceAfter=No`, by `# text`, or else by the usual habits.

use deprs_document::spelling::is_written_without_spaces;

/// For each of `tokens`, whether a space follows it in `text`. None if they do not spell that text.
pub(super) fn in_text(tokens: &[&str], text: &str) -> Option<Vec<bool>> {
    let (mut rest, mut spaces) = (text.trim_start(), Vec::new());
    for token in tokens {
        let after = rest.strip_prefix(token)?;
        rest = after.trim_start();
        spaces.push(rest.len() < after.len() || rest.is_empty());
    }
    rest.is_empty().then_some(spaces)
}

/// The same for tokens that come without any word on their spaces, as people usually write.
pub(super) fn usual(tokens: &[&str]) -> Vec<bool> {
    let is_unspaced = |c: char| {
        is_written_without_spaces(c) || matches!(c, '\u{3000}'..='\u{30ff}' | '\u{ff00}'..='\u{ffef}')
    };
    let is_in_unspaced_script =
        tokens.iter().filter(|token| token.starts_with(is_unspaced)).count() * 2 > tokens.len();
    let (mut spaces, mut is_in_quote) = (Vec::new(), false);
    for (index, &token) in tokens.iter().enumerate() {
        is_in_quote ^= token == "\"";
        let next = tokens.get(index + 1).copied().unwrap_or("a");
        let opens = matches!(token, "(" | "[" | "¿" | "¡" | "„") || (token == "\"" && is_in_quote);
        let closes = next.chars().all(|c| ".,;:!?)]…".contains(c)) || (next == "\"" && is_in_quote);
        let is_latin_gap = token.ends_with(|c: char| c.is_ascii_alphabetic())
            && next.starts_with(|c: char| c.is_ascii_alphabetic());
        spaces.push(if is_in_unspaced_script { is_latin_gap } else { !(opens || closes) });
    }
    spaces
}
