//! Some sentences of one analysis, with what the metrics compare.

use std::ops::Range;

use crate::{Batch, Column, Sentence};

/// The tags that Pei, Ge and Chang leave out, for treebanks without UPOS.
const PUNCTUATION_XPOS: [&str; 5] = ["``", "''", ":", ",", "."];
/// The shared task's list.
const UNIVERSAL_FEATURES: [&str; 21] = [
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood",
    "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm",
    "Voice",
];

/// Bytes of the text without spaces.
pub(super) type Extent = Range<usize>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Head {
    Root,
    /// An index into the same side's words.
    Word(usize),
}

pub(super) struct Word {
    pub form: String,
    /// The extent of the token that the word belongs to.
    pub extent: Extent,
    pub in_multiword: bool,
    pub lemma: String,
    pub upos: String,
    pub xpos: String,
    /// The universal ones, sorted.
    pub feats: String,
    pub head: Option<Head>,
    /// The relation has no subtype here.
    pub relation: String,
    pub sentence_length: usize,
}

impl Word {
    pub fn is_punctuation(&self) -> bool {
        if self.upos.is_empty() {
            PUNCTUATION_XPOS.contains(&self.xpos.as_str())
        } else {
            self.upos == "PUNCT"
        }
    }
}

#[derive(Default)]
pub(super) struct Side {
    /// All tokens, without spaces.
    pub text: String,
    pub words: Vec<Word>,
    pub tokens: Vec<Extent>,
    pub sentences: Vec<Extent>,
    /// Each with its label.
    pub entities: Vec<(Extent, String)>,
}

/// Unicode's category Zs.
fn is_space(c: char) -> bool {
    c.is_whitespace() && !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}')
}

fn universal(feats: &str) -> String {
    let is_universal = |pair: &&str| UNIVERSAL_FEATURES.contains(&pair.split('=').next().unwrap_or(pair));
    let mut pairs: Vec<_> = feats.split('|').filter(is_universal).collect();
    pairs.sort_unstable();
    pairs.join("|")
}

/// A range line's first word, last word and form.
fn multiword_token(line: &str) -> Option<(usize, usize, &str)> {
    let mut cells = line.split('\t');
    let (first, last) = cells.next()?.split_once('-')?;
    Some((first.parse().ok()?, last.parse().ok()?, cells.next()?))
}

impl Side {
    pub fn add(&mut self, batch: &Batch, sentence: &Sentence) {
        let mut ranges = batch.extra_lines(sentence).filter_map(|(_, line)| multiword_token(line)).peekable();
        let (first_word, length, start) = (self.words.len(), sentence.words.len(), self.text.len());
        let (mut extent, mut covered_to) = (start..start, 0);
        for (word, id) in sentence.words.clone().zip(1..) {
            let cell = |column| batch.get(column, word);
            if id > covered_to {
                let mut token = cell(Column::Form);
                if let Some((_, last, form)) = ranges.next_if(|&(first, ..)| first <= id) {
                    (covered_to, token) = (last, form);
                }
                self.text.extend(token.chars().filter(|&c| !is_space(c)));
                extent = extent.end..self.text.len();
                self.tokens.push(extent.clone());
            }
            let in_multiword = id <= covered_to;
            let relation = cell(Column::Deprel).split(':').next().filter(|name| !name.is_empty());
            self.words.push(Word {
                form: if in_multiword { cell(Column::Form) } else { &self.text[extent.clone()] }.to_owned(),
                extent: extent.clone(),
                in_multiword,
                lemma: cell(Column::Lemma).to_owned(),
                upos: cell(Column::Upos).to_owned(),
                xpos: cell(Column::Xpos).to_owned(),
                feats: universal(cell(Column::Feats)),
                head: match batch.head(word).map(|head| head as usize) {
                    Some(0) => Some(Head::Root),
                    Some(head) if head <= length => Some(Head::Word(first_word + head - 1)),
                    _ => None,
                },
                relation: relation.unwrap_or("_").to_owned(),
                sentence_length: length,
            });
        }
        self.sentences.push(start..self.text.len());
        for entity in batch.entities(sentence) {
            let [first, last] = [entity.words.start, entity.words.end - 1]
                .map(|word| self.own_extent(first_word + word - sentence.words.start));
            self.entities.push((first.start..last.end, entity.label.to_owned()));
        }
    }

    /// A word's part of its token, as "Ann" has in "Ann's". Words that do not spell their token have all of it.
    fn own_extent(&self, index: usize) -> Extent {
        let Word { form, extent, .. } = &self.words[index];
        let before = self.words[..index].iter().rev().take_while(|word| word.extent == *extent);
        let start = extent.start + before.map(|word| word.form.len()).sum::<usize>();
        if self.text.get(start..extent.end).is_some_and(|rest| rest.starts_with(form)) {
            start..start + form.len()
        } else {
            extent.clone()
        }
    }
}
