//! A place in a request's text: reads its tokens, and points at it in errors.

use deprs_document::{Error, Result};

/// Copy it to look ahead, or to blame this place later. It always stands at a token or at the end.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    follows_line_break: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner = Self { text, at: 0, follows_line_break: false };
        scanner.advance(0);
        scanner
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn follows_line_break(&self) -> bool {
        self.follows_line_break
    }

    /// Passes `bytes`, and then white space and comments, which run from `%` to the end of the line.
    fn advance(&mut self, bytes: usize) {
        let start = self.at + bytes;
        let mut rest = &self.text[start..];
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            if !rest.starts_with('%') {
                break;
            }
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        }
        self.at = self.text.len() - rest.len();
        self.follows_line_break = self.text[start..self.at].contains('\n');
    }

    pub fn sees(&self, token: &str) -> bool {
        self.rest().starts_with(token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_there = self.sees(token);
        if is_there {
            self.advance(token.len());
        }
        is_there
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// A run of letters, digits, `_` and the `others`, which is `what` the grammar wants here.
    pub fn word(&mut self, others: &str, what: &str) -> Result<&'a str> {
        let rest = self.rest();
        let ends = |c: char| !(c.is_alphanumeric() || c == '_' || others.contains(c));
        let word = &rest[..rest.find(ends).unwrap_or(rest.len())];
        if word.is_empty() {
            return Err(self.expected(what));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// What stands between `opening` and the next `closing` without a backslash, as it is written.
    pub fn delimited(&mut self, opening: &str, closing: char) -> Result<&'a str> {
        let inside = &self.rest()[opening.len()..];
        let mut characters = inside.char_indices();
        while let Some((end, c)) = characters.next() {
            if c == closing {
                self.advance(opening.len() + end + 1);
                return Ok(&inside[..end]);
            } else if c == '\\' {
                characters.next();
            }
        }
        Err(self.fault(format!("this `{opening}` is never closed")))
    }

    pub fn expected(&self, what: &str) -> Error {
        self.fault(match self.rest().chars().next() {
            None => format!("expected {what}, but the request ends"),
            Some('\'' | '‘' | '’' | '“' | '”') => {
                format!("expected {what}; strings take straight double quotes")
            }
            Some(_) => format!("expected {what}"),
        })
    }

    pub fn unsupported(&self, what: &str) -> Error {
        self.fault(format!("{what} is not supported"))
    }

    /// `cause`, over the request's line with a mark under this place.
    pub fn fault(&self, cause: impl AsRef<str>) -> Error {
        let before = &self.text[..self.at];
        let line = before.matches('\n').count() + 1;
        let left: Vec<_> = before[before.rfind('\n').map_or(0, |end| end + 1)..].chars().collect();
        let shown = &left[left.len().saturating_sub(60)..];
        let right = self.rest().lines().next().unwrap_or("").chars().take(40);
        let excerpt: String =
            shown.iter().copied().chain(right).map(|c| if c.is_control() { ' ' } else { c }).collect();
        Error::Argument(format!(
            "the request, line {line}, column {}: {}\n  {excerpt}\n  {}^",
            left.len() + 1,
            cause.as_ref(),
            " ".repeat(shown.len())
        ))
    }
}
