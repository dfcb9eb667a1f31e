//! Learns a segmenter from the text that a treebank's tokens and `SpaceAfter=No` spell.

use std::ops::Range;

use super::atoms::{self, Atom};
use super::expansion::Expansion;
use super::features::{FEATURES, Features};
use super::{BOUNDARIES, NOTHING, SENTENCE, Segmenter, TOKEN};
use crate::document::{Batch, Column, Sentence};
use crate::perceptron::{Examples, Schedule};
use crate::spelling::{hash, normalize};
use crate::vocabulary::by_frequency;
use crate::{Check, Result};

const EPOCHS: usize = 10;
const MARGIN: f32 = 20.0;
/// Weights this small change next to nothing, and are most of the model.
const NEGLIGIBLE: f32 = 0.5;
/// Rarer words get no class, so that training meets words without one as parsing will.
const CLASS_COUNT: u32 = 3;
/// Atoms per training sequence.
const SEQUENCE: usize = 48;

struct Token {
    bytes: Range<usize>,
    starts_sentence: bool,
    /// The batch's words under a range line; empty for a plain token.
    words: Range<usize>,
}

#[derive(Default)]
struct Paragraph {
    text: String,
    tokens: Vec<Token>,
}

fn normal(form: &str) -> String {
    let mut normal = String::new();
    normalize(form, &mut normal);
    normal
}

impl Paragraph {
    fn push_sentence(&mut self, batch: &Batch, sentence: &Sentence) {
        let ranges = batch.extra_lines(sentence).filter_map(|(before, line)| {
            let cells: Vec<_> = line.split('\t').collect();
            let last: usize = cells[0].split_once('-').filter(|_| !line.starts_with('#'))?.1.parse().ok()?;
            (before < last && last <= sentence.words.len()).then(|| (before, last, cells[1], cells[9]))
        });
        let (mut ranges, first, mut done) = (ranges.peekable(), sentence.words.start, 0);
        while done < sentence.words.len() {
            let (words, form, misc) = match ranges.next_if(|range| range.0 <= done) {
                Some((_, last, form, misc)) if last > done => (first + done..first + last, form, misc),
                _ => (0..0, batch.get(Column::Form, first + done), batch.get(Column::Misc, first + done)),
            };
            let bytes = self.text.len()..self.text.len() + form.len();
            self.text.push_str(form);
            if !misc.split('|').any(|entry| entry == "SpaceAfter=No") {
                self.text.push(' ');
            }
            let count = words.len().max(1);
            self.tokens.push(Token { bytes, starts_sentence: done == 0, words });
            done += count;
        }
    }

    /// What each atom starts. Tokens that share an atom count as one, which expands into them.
    fn label(&self, atoms: &[Atom], batch: &Batch, expansions: &mut Vec<(String, Expansion)>) -> Vec<u32> {
        let atom_at =
            |token: &Token| atoms.binary_search_by_key(&token.bytes.start, |atom| atom.range.start).ok();
        let mut labels = vec![NOTHING; atoms.len()];
        for group in self.tokens.chunk_by(|_, next| atom_at(next).is_none()) {
            if let Some(atom) = atom_at(&group[0]) {
                labels[atom] = if group[0].starts_sentence { SENTENCE } else { TOKEN };
            }
            let expansion = match group {
                [token] => Expansion {
                    words: token.words.clone().map(|word| normal(batch.get(Column::Form, word))).collect(),
                    multiword: !token.words.is_empty(),
                },
                _ => Expansion {
                    words: group.iter().map(|token| normal(&self.text[token.bytes.clone()])).collect(),
                    multiword: false,
                },
            };
            expansions.push((
                normal(&self.text[group[0].bytes.start..group[group.len() - 1].bytes.end]),
                expansion,
            ));
        }
        labels
    }
}

fn paragraphs(batch: &Batch) -> Vec<Paragraph> {
    let mut paragraphs = vec![Paragraph::default()];
    for sentence in batch.sentences() {
        if batch
            .extra_lines(sentence)
            .any(|(_, line)| line.starts_with("# newpar") || line.starts_with("# newdoc"))
        {
            paragraphs.push(Paragraph::default());
        }
        paragraphs.last_mut().expect("never empty").push_sentence(batch, sentence);
    }
    paragraphs
}

impl Segmenter {
    /// Learns from `batch`, going on from `start` if there is one.
    pub fn learn(batch: &Batch, start: Option<&Self>, seed: u64, check: Check) -> Result<Self> {
        let (mut classes, mut rules) =
            start.map(|start| (start.classes.clone(), start.rules.clone())).unwrap_or_default();
        let tagged = (0..batch.words())
            .map(|word| (hash(&normal(batch.get(Column::Form, word))), batch.get(Column::Upos, word)));
        for ((word, tag), _) in by_frequency(tagged)
            .into_iter()
            .filter(|((_, tag), count)| *count >= CLASS_COUNT && !tag.is_empty())
        {
            classes.entry(word).or_insert(hash(tag));
        }

        let mut examples = Examples::new(&[BOUNDARIES], FEATURES, start.map(|start| &start.boundaries));
        let (mut features, mut atoms, mut expansions) = (Features::default(), Vec::new(), Vec::new());
        for paragraph in paragraphs(batch) {
            check()?;
            atoms::split(&paragraph.text, &mut atoms);
            let labels = paragraph.label(&atoms, batch, &mut expansions);
            rules.spaces_in_tokens |=
                atoms.iter().zip(&labels).any(|(atom, &label)| atom.after_space && label == NOTHING);
            for (index, (features, &label)) in
                features.of(&paragraph.text, &atoms, &classes).zip(&labels).enumerate()
            {
                examples.push(&features, &[Some(label)]);
                if (index + 1) % SEQUENCE == 0 || index + 1 == labels.len() {
                    examples.end_sequence();
                }
            }
        }
        rules.expansions.learn(&expansions);
        let all: Vec<_> = (0..examples.sequences()).collect();
        let boundaries =
            examples.train(&all, Schedule { epochs: EPOCHS, margin: MARGIN, seed }, NEGLIGIBLE, check)?;
        Ok(Self { boundaries, classes, rules })
    }
}
