//! An inflection lexicon, in UniMorph's three columns: lemma, form, features. The features `_` leave
//! the part of speech open.

use deprs_document::error::quoted;
use deprs_document::spelling::is_personal;
use deprs_document::{Error, Result};

pub(super) struct Entry {
    pub lemma: String,
    pub form: String,
    /// Empty if the lexicon does not say, as a spelling dictionary does not.
    pub upos: &'static str,
    /// Whether it is an infinitive, a gerund or an imperative, onto which some languages write pronouns.
    takes_clitics: bool,
}

/// The single words of a lexicon that are of an open class.
#[derive(Default)]
pub struct Lexicon {
    pub(super) entries: Vec<Entry>,
}

/// The UPOS that one of UniMorph's features stands for.
fn upos_of(feature: &str) -> Option<&'static str> {
    match feature.trim().split('.').next()? {
        "N" | "NOUN" => Some("NOUN"),
        "V" | "VERB" => Some("VERB"),
        "ADJ" => Some("ADJ"),
        "ADV" => Some("ADV"),
        "PROPN" => Some("PROPN"),
        "_" => Some(""),
        _ => None,
    }
}

/// A cell without the quotes that a spreadsheet may have put around it.
fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

impl Lexicon {
    /// The entries that a model may keep.
    pub(super) fn public_entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !(is_personal(&entry.form) || is_personal(&entry.lemma)))
    }

    /// Each form, with its UPOS.
    pub fn forms(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.public_entries().map(|entry| (&*entry.form, entry.upos))
    }

    /// The verb forms onto which pronouns may be written.
    pub fn clitic_hosts(&self) -> impl Iterator<Item = &str> {
        self.public_entries().filter(|entry| entry.takes_clitics).map(|entry| &*entry.form)
    }

    /// Adds a whole file. Blank lines and `#` comments are skipped, and so are further columns.
    ///
    /// # Errors
    /// If a line has fewer than three columns, or no line names a part of speech.
    pub fn add(&mut self, text: &str) -> Result<()> {
        let (before, entries) = (self.entries.len(), &mut self.entries);
        for (number, line) in (1..).zip(text.lines()) {
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            // An editor may have turned the tabs into spaces.
            let separator = if line.contains('\t') { '\t' } else { ' ' };
            let cells: Vec<_> = line.split(separator).map(unquoted).filter(|cell| !cell.is_empty()).collect();
            let [lemma, form, features, ..] = cells[..] else {
                let cause =
                    format!("expected a lemma, a form and features between tabs, found {}", quoted(line));
                return Err(Error::at(number, cause));
            };
            let upos = features.split([';', '|']).find_map(upos_of);
            if let Some(upos) = upos.filter(|_| !form.contains(' ') && !lemma.contains(' ')) {
                let takes_clitics =
                    features.split(';').any(|feature| matches!(feature, "NFIN" | "V.CVB" | "IMP"));
                entries.push(Entry { lemma: lemma.to_owned(), form: form.to_owned(), upos, takes_clitics });
            }
        }
        if entries.len() == before {
            return Err(Error::input(
                "no line of the lexicon has N, V, ADJ, ADV or PROPN among the features in its third column",
            ));
        }
        Ok(())
    }
}
