//! The text that a treebank's tokens spell, with the answers at each atom.

use std::ops::Range;

use deprs_document::spelling::{is_personal, is_written_without_spaces, normalize};
use deprs_document::{Batch, Column, Sentence};
use unicode_script::{Script, UnicodeScript};

use super::counts::TextCounts;
use super::spacing;
use crate::segment::boundaries::profile::Class;
use crate::segment::tokens::atoms;
use crate::segment::tokens::atoms::{Atom, Start};
use crate::segment::tokens::expansion::{Example, Expansion};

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
pub struct Label {
    pub start: Start,
    /// Whether the place before the atom is as it is by the writer's mistake.
    pub is_typo: bool,
    /// The class of the token that starts here.
    pub class: Class,
    pub expands: bool,
}

#[derive(Default)]
pub struct Paragraph {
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
pub fn is_typo(batch: &Batch, sentence: &Sentence, word: usize) -> bool {
    let is_piece = |word: usize| word < sentence.words.end && batch.get(Column::Deprel, word) == "goeswith";
    has_entry(batch.get(Column::Feats, word), "Typo=Yes")
        || batch.get(Column::Misc, word).contains("CorrectForm=")
        || is_piece(word)
        || is_piece(word + 1)
}

/// A token as the treebank has it: its words in the batch, its form and its MISC.
type Written<'a> = (Range<usize>, &'a str, &'a str);

fn written_tokens<'a>(batch: &'a Batch, sentence: &Sentence) -> Vec<Written<'a>> {
    let ranges = batch.multiword_tokens(sentence).filter(|token| *token.ids.end() <= sentence.words.len());
    let (mut ranges, first, mut done) = (ranges.peekable(), sentence.words.start, 0);
    let mut tokens = Vec::new();
    while done < sentence.words.len() {
        let (last, form, misc) = match ranges.next_if(|range| *range.ids.start() <= done + 1) {
            Some(range) if *range.ids.end() > done => (*range.ids.end(), range.form, range.misc),
            _ => (done + 1, batch.get(Column::Form, first + done), batch.get(Column::Misc, first + done)),
        };
        tokens.push((first + done..first + last, form, misc));
        done = last;
    }
    tokens
}

/// For each of a sentence's `tokens`, whether the treebank has a space after it.
fn given_spaces(batch: &Batch, sentence: &Sentence, tokens: &[Written]) -> Vec<bool> {
    let marked: Vec<_> = tokens.iter().map(|(_, _, misc)| !has_entry(misc, "SpaceAfter=No")).collect();
    let text = batch.text_of(sentence).filter(|_| !marked.contains(&false));
    let forms: Vec<_> = tokens.iter().map(|token| token.1).collect();
    text.and_then(|text| spacing::in_text(&forms, text)).unwrap_or(marked)
}

/// Appends a sentence to `text`, and its tokens to `tokens`. Unless the treebank `has_spacing`, its
/// spaces are the usual ones. None stands where the `counts` of raw text contradict it.
fn spell(
    batch: &Batch,
    sentence: &Sentence,
    has_spacing: bool,
    counts: &TextCounts,
    text: &mut String,
    tokens: &mut Vec<Token>,
) {
    let written = written_tokens(batch, sentence);
    let spaces = if has_spacing {
        given_spaces(batch, sentence, &written)
    } else {
        spacing::usual(&written.iter().map(|token| token.1).collect::<Vec<_>>())
    };
    for ((words, form, misc), has_space) in written.into_iter().zip(spaces) {
        tokens.push(Token {
            bytes: text.len()..text.len() + form.len(),
            starts_sentence: words.start == sentence.words.start,
            is_typo: words.clone().any(|word| is_typo(batch, sentence, word)),
            lacks_space: has_entry(misc, "CorrectSpaceAfter=Yes"),
            words,
        });
        text.push_str(form);
        if has_space && !counts.leans_on_next_word(form) {
            text.push(' ');
        }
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

    /// Whether it is mostly in a script without spaces.
    pub fn is_unspaced(&self) -> bool {
        2 * self.text.chars().filter(|&c| is_written_without_spaces(c)).count() > self.text.chars().count()
    }

    pub fn has_spaces_in_tokens(&self) -> bool {
        let mut atoms = self.atoms.iter().zip(&self.labels);
        atoms.any(|(atom, label)| atom.after_space && label.start == Start::Nothing && !label.is_typo)
    }
}

impl TextCounts {
    /// How many elided words of `treebank` have a space after them that this text contradicts, if most do.
    pub fn contradicted_spaces(&self, treebank: &Batch) -> usize {
        let mut spaces = [0; 2];
        for sentence in treebank.sentences() {
            let tokens = written_tokens(treebank, sentence);
            for (token, has_space) in tokens.iter().zip(given_spaces(treebank, sentence, &tokens)) {
                spaces[usize::from(has_space)] += usize::from(self.leans_on_next_word(token.1));
            }
        }
        if spaces[1] > spaces[0] { spaces[1] } else { 0 }
    }
}

pub fn paragraphs(batch: &Batch, counts: &TextCounts) -> Vec<Paragraph> {
    let starts_paragraph = |sentence: &Sentence| {
        batch
            .extra_lines(sentence)
            .any(|(_, line)| line.starts_with("# newpar") || line.starts_with("# newdoc"))
    };
    // Where nearly every sentence is marked as a paragraph, none would show how one follows another.
    let (count, marks) =
        (batch.sentences().len(), batch.sentences().iter().filter(|own| starts_paragraph(own)).count());
    let keeps_marks = count < 100 || 10 * marks < 9 * count;
    let marked = batch.sentences().chunk_by(|_, next| !(keeps_marks && starts_paragraph(next)));
    let has_spacing =
        |sentence| given_spaces(batch, sentence, &written_tokens(batch, sentence)).contains(&false);
    let has_spacing = 10 * batch.sentences().iter().filter(|sentence| has_spacing(sentence)).count()
        > batch.sentences().len();
    let mut paragraphs = Vec::new();
    for sentences in marked.flat_map(|sentences| sentences.chunks(PARAGRAPH_SENTENCES)) {
        let (mut text, mut tokens) = (String::new(), Vec::new());
        for (index, sentence) in sentences.iter().enumerate() {
            let start = text.len();
            // Some sentences stay as they are: a treebank's users may well put spaces as it does.
            spell(batch, sentence, has_spacing || index % 5 == 4, counts, &mut text, &mut tokens);
            // Treebanks of Chinese and Japanese do not say whether a space follows a sentence. Either may.
            let spelled = &text[start..];
            let is_wide = |c: &char| matches!(c.script(), Script::Han | Script::Hiragana | Script::Katakana);
            if 2 * spelled.chars().filter(is_wide).count() > spelled.chars().count() {
                text.truncate(text.trim_end_matches(' ').len());
                text.push_str(if index % 4 == 3 { " " } else { "" });
            } else if !text.ends_with(' ') && spelled.contains(is_written_without_spaces) {
                // In Thai a space is all that ends a sentence.
                text.push(' ');
            }
        }
        paragraphs.push(Paragraph::new(batch, text, &tokens));
    }
    paragraphs
}
