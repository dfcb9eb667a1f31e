//! The text that a treebank's tokens and `SpaceAfter=No` spell, with the answers at each atom.

use std::ops::Range;

use super::atoms::{self, Atom, Start, is_unspaced};
use super::expansion::{Example, Expansion};
use super::profile::Class;
use crate::document::{Batch, Column, Sentence};
use crate::spelling::{is_personal, normalize};

/// Where the treebank marks no paragraphs, they are cut at this many sentences.
const PARAGRAPH_SENTENCES: usize = 25;

struct Token {
    bytes: Range<usize>,
    starts_sentence: bool,
    /// In the batch. Several stand under a range line.
    words: Range<usize>,
    /// Whether it is misspelled, or a piece of a word.
    is_typo: bool,
    /// Whether the writer left out the space after it.
    lacks_space: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    pub start: Start,
    /// Whether the place before the atom is as it is by the writer's mistake.
    pub is_typo: bool,
    /// Of the token that starts here.
    pub class: Class,
    pub expands: bool,
}

#[derive(Default)]
pub(super) struct Paragraph {
    pub text: String,
    pub atoms: Vec<Atom>,
    pub labels: Vec<Label>,
    /// What each token expands to.
    pub expansions: Vec<Example>,
}

fn normal(form: &str) -> String {
    let mut normal = String::new();
    normalize(form, &mut normal);
    normal
}

fn has_entry(cell: &str, wanted: &str) -> bool {
    cell.split('|').any(|entry| entry == wanted)
}

/// Whether a word of a treebank is misspelled or in pieces, so that nothing is to be learned from its form.
pub(crate) fn is_typo(batch: &Batch, sentence: &Sentence, word: usize) -> bool {
    let is_piece = |word: usize| word < sentence.words.end && batch.get(Column::Deprel, word) == "goeswith";
    has_entry(batch.get(Column::Feats, word), "Typo=Yes")
        || batch.get(Column::Misc, word).contains("CorrectForm=")
        || is_piece(word)
        || is_piece(word + 1)
}

/// A range line: how many words of its sentence come before it, and how many up to its end.
struct RangeLine<'a> {
    before: usize,
    last: usize,
    form: &'a str,
    misc: &'a str,
}

fn range_lines<'a>(batch: &'a Batch, sentence: &Sentence) -> impl Iterator<Item = RangeLine<'a>> {
    let words = sentence.words.len();
    batch.extra_lines(sentence).filter(|(_, line)| !line.starts_with('#')).filter_map(
        move |(before, line)| {
            let cells: Vec<_> = line.split('\t').collect();
            let last: usize = cells[0].split_once('-')?.1.parse().ok()?;
            (before < last && last <= words).then(|| RangeLine {
                before,
                last,
                form: cells[1],
                misc: cells[9],
            })
        },
    )
}

/// Appends a sentence to `text`, and its tokens to `tokens`.
fn spell(batch: &Batch, sentence: &Sentence, text: &mut String, tokens: &mut Vec<Token>) {
    let (mut ranges, first, mut done) = (range_lines(batch, sentence).peekable(), sentence.words.start, 0);
    while done < sentence.words.len() {
        let (last, form, misc) = match ranges.next_if(|range| range.before <= done) {
            Some(range) if range.last > done => (range.last, range.form, range.misc),
            _ => (done + 1, batch.get(Column::Form, first + done), batch.get(Column::Misc, first + done)),
        };
        let words = first + done..first + last;
        tokens.push(Token {
            bytes: text.len()..text.len() + form.len(),
            starts_sentence: done == 0,
            is_typo: words.clone().any(|word| is_typo(batch, sentence, word)),
            lacks_space: has_entry(misc, "CorrectSpaceAfter=Yes"),
            words,
        });
        text.push_str(form);
        if !has_entry(misc, "SpaceAfter=No") {
            text.push(' ');
        }
        done = last;
    }
}

impl Paragraph {
    /// Tokens that share an atom count as one, which expands into them.
    fn new(batch: &Batch, text: String, tokens: &[Token]) -> Self {
        let mut atoms = Vec::new();
        atoms::split(&text, &mut atoms);
        let inside = Label { start: Start::Nothing, is_typo: false, class: Class::default(), expands: false };
        let (mut labels, mut expansions) = (vec![inside; atoms.len()], Vec::new());
        let atom_at =
            |token: &Token| atoms.binary_search_by_key(&token.bytes.start, |atom| atom.range.start).ok();
        let mut follows_typo = false;
        for group in tokens.chunk_by(|_, next| atom_at(next).is_none()) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let words: Vec<String> = match group {
                [token] if token.words.len() == 1 => Vec::new(),
                [token] => token.words.clone().map(|word| normal(batch.get(Column::Form, word))).collect(),
                _ => group.iter().map(|token| normal(&text[token.bytes.clone()])).collect(),
            };
            let is_run_together = group[..group.len() - 1].iter().any(|token| token.lacks_space);
            let is_typo = is_run_together || group.iter().any(|token| token.is_typo);
            if let Some(atom) = atom_at(first) {
                let is_glued_to_word = text[..first.bytes.start].ends_with(char::is_alphabetic);
                labels[atom] = Label {
                    start: if first.starts_sentence { Start::Sentence } else { Start::Token },
                    is_typo: follows_typo && is_glued_to_word,
                    class: Class::of(batch.get(Column::Upos, first.words.start)),
                    expands: !words.is_empty() && !is_run_together,
                };
                let inner =
                    atoms[atom + 1..].iter().take_while(|inner| inner.range.start < last.bytes.end).count();
                for label in &mut labels[atom + 1..][..inner] {
                    label.is_typo = is_typo && words.is_empty();
                }
            }
            follows_typo = last.lacks_space;
            let token = normal(&text[first.bytes.start..last.bytes.end]);
            if !(is_run_together || is_personal(&token) || (is_typo && words.is_empty())) {
                let multiword = group.len() == 1 && !words.is_empty();
                expansions.push(Example { token, expansion: Expansion { words, multiword }, is_typo });
            }
        }
        Self { text, atoms, labels, expansions }
    }

    /// The atoms of each token.
    pub fn tokens(&self) -> impl Iterator<Item = Range<isize>> {
        let mut start = 0;
        self.labels.chunk_by(|_, next| next.start == Start::Nothing).map(move |labels| {
            let token = start..start + labels.len() as isize;
            start = token.end;
            token
        })
    }

    pub fn has_spaces_in_tokens(&self) -> bool {
        let mut atoms = self.atoms.iter().zip(&self.labels);
        atoms.any(|(atom, label)| atom.after_space && label.start == Start::Nothing && !label.is_typo)
    }
}

pub(super) fn paragraphs(batch: &Batch) -> Vec<Paragraph> {
    let starts_paragraph = |sentence: &Sentence| {
        batch
            .extra_lines(sentence)
            .any(|(_, line)| line.starts_with("# newpar") || line.starts_with("# newdoc"))
    };
    let marked = batch.sentences().chunk_by(|_, next| !starts_paragraph(next));
    let mut paragraphs = Vec::new();
    for sentences in marked.flat_map(|sentences| sentences.chunks(PARAGRAPH_SENTENCES)) {
        let (mut text, mut tokens) = (String::new(), Vec::new());
        for (index, sentence) in sentences.iter().enumerate() {
            let start = text.len();
            spell(batch, sentence, &mut text, &mut tokens);
            // Treebanks of scripts without spaces do not say whether one follows a sentence. Either may.
            let spelled = &text[start..];
            if 2 * spelled.chars().filter(|&c| is_unspaced(c)).count() > spelled.chars().count() {
                text.truncate(text.trim_end_matches(' ').len());
                text.push_str(if index % 4 == 3 { " " } else { "" });
            }
        }
        paragraphs.push(Paragraph::new(batch, text, &tokens));
    }
    paragraphs
}
