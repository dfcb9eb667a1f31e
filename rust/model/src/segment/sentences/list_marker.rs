//! The numbers and letters that mark the items of a list.

use crate::segment::boundaries::context::Context;
use crate::segment::boundaries::seen::Kind;

/// A list's marker, such as "2.", "(b)" or "iv.)".
#[derive(Clone, Copy)]
pub struct Marker {
    /// The atom after it.
    pub end: isize,
    number: u32,
    /// A hash of its signs.
    style: u64,
}

impl Marker {
    /// Whether `next` is the next of the same list.
    pub fn leads_to(self, next: Self) -> bool {
        next.number == self.number + 1 && next.style == self.style
    }
}

pub fn marker_at(context: &Context, at: isize) -> Option<Marker> {
    let passage = context.passage;
    let label = at + isize::from(passage[at].is('('));
    let mut end = label + 1;
    end += isize::from(passage[end].is_attached('.'));
    end += isize::from(passage[end].is_attached(')'));
    if end == label + 1 || !passage[end].spaced || end >= passage.end() || passage[label].length > 5 {
        return None;
    }
    let form = context.form(label);
    let number = match passage[label].kind {
        Kind::Number => form.rsplit('.').next()?.parse().ok().filter(|&number| number < 100)?,
        Kind::Small | Kind::Capitals => roman_number(form).or_else(|| letter_number(form))?,
        _ => return None,
    };
    Some(Marker { end, number, style: passage.key_of(label + 1..end) ^ passage[label].code() })
}

fn roman_number(form: &str) -> Option<u32> {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let units = form.trim_start_matches(['x', 'X']);
    let ones = UNITS.iter().position(|spelling| spelling.eq_ignore_ascii_case(units))?;
    Some((10 * (form.len() - units.len()) + ones) as u32)
}

fn letter_number(form: &str) -> Option<u32> {
    let &[letter] = form.as_bytes() else { return None };
    Some(u32::from(letter.to_ascii_lowercase()) - u32::from(b'a') + 1)
}
