//! Sentences as numbers: each word's inputs and answers.

use std::ops::Range;
use std::sync::Arc;

use deprs_document::{Batch, Column, Error, Result};
use deprs_kernel::decode::arcs_cross;
use deprs_model::encoder::{AFFIXES, FormIds, Forms, RESERVED, ROOT, UNKNOWN};
use deprs_model::inventory::{FEATS, Inventory};
use deprs_model::pipeline::MAX_WORDS;
use deprs_model::vocabulary::Vocabulary;
use serde::Serialize;

use super::counts::Counts;

/// The input at one position, as rows of embeddings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inputs {
    pub word: u32,
    /// The row of the pretrained vectors, which dropout treats apart from `word`.
    pub vector: u32,
    pub tag: u32,
    pub affixes: [u32; AFFIXES],
}

impl Inputs {
    pub const ROOT: Self = Self { word: ROOT, vector: UNKNOWN, tag: ROOT, affixes: FormIds::ROOT.affixes };
}

/// A word's answers. One that is missing is left out of the loss.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Targets {
    pub head: Option<u32>,
    pub label: Option<u32>,
    pub tags: [Option<u32>; 3],
    /// Its place in [`Inventory::entity_tags`].
    pub entity: Option<u32>,
}

pub(crate) struct Example {
    /// Its words in the batch that it came from.
    pub words: Range<usize>,
    pub inputs: Vec<Inputs>,
    pub targets: Vec<Targets>,
    /// Per entity tag, whether an `O` may stand for it. None if the corpus labels every type.
    pub outside_tags: Option<Arc<[bool]>>,
}

/// What the user should know about the training data.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Census {
    /// Sentences that are trained on.
    pub sentences: usize,
    /// Their words.
    pub words: usize,
    /// Sentences left out for their length.
    pub too_long: usize,
    /// Sentences with crossing arcs.
    pub crossing: usize,
    /// Words with a head.
    pub heads: usize,
    /// Words without one, but for those of sentences that are there for their entities.
    pub unknown_heads: usize,
    /// Words with an entity tag.
    pub entity_tags: usize,
}

impl Census {
    /// Refuses data from which a parser can learn nothing. One that `has_learned` may get entities alone.
    pub(crate) fn check_trees(&self, has_learned: bool) -> Result<()> {
        if self.sentences == 0 {
            return Err(Error::Training(format!(
                "the training data has no sentences of at most {MAX_WORDS} words"
            )));
        }
        if self.heads == 0 && !(has_learned && self.entity_tags > 0) {
            return Err(Error::Training("the training data has no heads".into()));
        }
        Ok(())
    }

    /// Counts some `sentences` of `batch`, and returns the words of those to train on.
    pub(crate) fn admit(&mut self, batch: &Batch, sentences: Range<usize>) -> Result<Vec<Range<usize>>> {
        let mut admitted = Vec::new();
        for (sentence, number) in batch.sentences()[sentences].iter().zip(1..) {
            let length = sentence.words.len();
            self.too_long += usize::from(length > MAX_WORDS);
            if !(1..=MAX_WORDS).contains(&length) {
                continue;
            }
            let head_of = |word| batch.head(sentence.words.start + word - 1).map(|head| head as usize);
            let arcs = (1..=length).filter_map(|word| Some((head_of(word)?, word)));
            if let Some((head, word)) = arcs.clone().find(|&(head, word)| head > length || head == word) {
                return Err(Error::input(format!("sentence {number}: word {word} cannot have HEAD {head}")));
            }
            self.sentences += 1;
            self.words += length;
            let (heads, words) = (arcs.clone().count(), sentence.words.clone());
            let entity_tags = words.filter(|&word| batch.entity_tag(word).is_some()).count();
            self.heads += heads;
            self.entity_tags += entity_tags;
            self.unknown_heads += if heads == 0 && entity_tags > 0 { 0 } else { length - heads };
            self.crossing += usize::from(arcs_cross(length, head_of));
            admitted.push(sentence.words.clone());
        }
        Ok(admitted)
    }
}

/// The cells of one word that training reads.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    pub form: &'a str,
    pub tags: [&'a str; 3],
    pub head: Option<u32>,
    pub label: &'a str,
    pub entity: &'a str,
}

impl<'a> Cells<'a> {
    pub fn of(batch: &'a Batch, word: usize) -> Self {
        Self {
            form: batch.get(Column::Form, word),
            tags: Column::TAGS.map(|column| batch.get(column, word)),
            head: batch.head(word),
            label: batch.get(Column::Deprel, word),
            entity: batch.entity_tag(word).unwrap_or_default(),
        }
    }
}

/// Turns cells into numbers.
pub(crate) struct Numbering<'a> {
    inventory: &'a Inventory,
    forms: &'a Forms,
    labels: Vocabulary,
    entity_tags: Vocabulary,
    has_sparse_feats: bool,
    outside_tags: Option<Arc<[bool]>>,
}

impl<'a> Numbering<'a> {
    /// `counts` are those of the corpus to number.
    pub fn new(inventory: &'a Inventory, forms: &'a Forms, counts: &Counts) -> Self {
        let (labels, entity_tags) = (inventory.labels.clone().into(), inventory.entity_tags().into());
        let outside_tags = counts.outside_tags(inventory);
        let outside_tags = outside_tags.iter().skip(1).any(|&tag| tag).then(|| outside_tags.into());
        Self {
            inventory,
            forms,
            labels,
            entity_tags,
            has_sparse_feats: counts.has_sparse_feats(),
            outside_tags,
        }
    }

    /// The sentence of these `words`.
    pub fn example_in(&self, batch: &Batch, words: Range<usize>) -> Example {
        let cells: Vec<_> = words.clone().map(|word| Cells::of(batch, word)).collect();
        Example { words, ..self.example(&cells) }
    }

    pub fn example(&self, sentence: &[Cells]) -> Example {
        let mut example = Example {
            words: 0..sentence.len(),
            inputs: Vec::new(),
            targets: Vec::new(),
            outside_tags: self.outside_tags.clone(),
        };
        // An empty cell is an answer, unless the whole sentence is without the features that it should have.
        let has_feats = self.has_sparse_feats || sentence.iter().any(|word| !word.tags[FEATS].is_empty());
        let mut normal = String::new();
        for word in sentence {
            let mut tags: [Option<u32>; 3] =
                std::array::from_fn(|column| self.inventory.tags[column].id(word.tags[column]));
            if !has_feats {
                tags[FEATS] = None;
            }
            // The root's label on any other arc is one that the parser cannot give.
            let label = if word.head == Some(0) {
                Some(0)
            } else {
                self.labels.id(word.label).filter(|&label| label > 0)
            };
            example.targets.push(Targets {
                head: word.head,
                label,
                tags,
                entity: self.entity_tags.id(word.entity),
            });

            let FormIds { word, affixes } = self.forms.ids(word.form, &mut normal);
            let tag = tags[self.inventory.input_tags].map_or(UNKNOWN, |tag| tag + RESERVED);
            example.inputs.push(Inputs { word, vector: word, tag, affixes });
        }
        example
    }
}
