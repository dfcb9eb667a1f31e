//! The names of a table's columns: how a user's name finds one, and how two are kept apart.

use std::collections::HashSet;

/// The columns of a row's words, its fault and its language.
pub(crate) const WORDS: &str = "words";
pub(super) const ERROR: &str = "error";
pub(crate) const LANGUAGE: &str = "detected_language";

/// Why a row with bytes that are not text fails.
pub(super) const NOT_TEXT: &str =
    "the line has a NUL or bytes that do not fit the encoding; name another with --encoding";
/// Why a row that does not fit the inferred schema fails.
pub(super) const CHANGED: &str = "an input has changed since the types of its columns were read";
/// A message lists so many columns at most.
pub(crate) const MOST_LISTED: usize = 100;

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.trim().chars().flat_map(char::to_lowercase)
}

/// The indices of the exact name, or else of those that differ only in letter case and surrounding spaces.
pub fn matching(wanted: &str, names: &[impl AsRef<str>]) -> Vec<usize> {
    let indices = || 0..names.len();
    let exact: Vec<_> = indices().filter(|&index| names[index].as_ref() == wanted).collect();
    if !exact.is_empty() {
        return exact;
    }
    indices().filter(|&index| folded(names[index].as_ref()).eq(folded(wanted))).collect()
}

/// The index of the one column that `wanted` names.
///
/// # Errors
/// A message that lists the columns to choose from.
pub fn find_column(wanted: &str, names: &[impl AsRef<str>]) -> Result<usize, String> {
    let (problem, listed) = match matching(wanted, names) {
        found if found.len() == 1 => return Ok(found[0]),
        found if found.is_empty() => ("there is no column", (0..names.len().min(MOST_LISTED)).collect()),
        found => ("several columns match", found),
    };
    let shown = |&index: &usize| {
        let start: String = names[index].as_ref().chars().take(60).collect();
        format!("'{}'", start.replace('\n', "\\n"))
    };
    let listed: Vec<_> = listed.iter().map(shown).collect();
    let present = if listed.is_empty() { "none".into() } else { listed.join(", ") };
    Err(format!("{problem} '{wanted}'; the columns are {present} (choose one with --column)"))
}

/// `names`, with a prefix on those that the `added` columns need, and a number on any that repeats.
pub fn distinct(names: &[impl AsRef<str>], added: &[String], mut warn: impl FnMut(&str)) -> Vec<String> {
    let given: HashSet<&str> = names.iter().map(AsRef::as_ref).collect();
    let (mut taken, mut kept) = (HashSet::new(), Vec::new());
    for (name, number) in names.iter().map(AsRef::as_ref).zip(1..) {
        let (mut new, is_added) = (name.to_owned(), added.iter().any(|added| added == name));
        while added.contains(&new) || taken.contains(&new) || (new != name && given.contains(&*new)) {
            new = if is_added { format!("input_{new}") } else { format!("{new}_{number}") };
        }
        if new != name {
            warn(&format!("the input's column '{name}' is kept as '{new}'"));
        }
        taken.insert(new.clone());
        kept.push(new);
    }
    kept
}

/// The first few of `names`, for a message.
pub fn listed(names: &[String]) -> String {
    match names.split_at_checked(5) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// A header's `names`, with `column_3` and the like for the empty ones, and a number on any that repeats.
pub(super) fn filled_in(mut names: Vec<String>) -> Vec<String> {
    let mut taken = HashSet::new();
    for (name, number) in names.iter_mut().zip(1..) {
        if name.is_empty() {
            *name = format!("column_{number}");
        }
        while !taken.insert(name.clone()) {
            *name = format!("{name}_{number}");
        }
    }
    names
}
