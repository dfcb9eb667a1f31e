//! A treebank as numbers: its inventory, and each sentence's inputs and answers.

use serde::Serialize;

use crate::decode::arcs_cross;
use crate::document::{Batch, Column};
use crate::inventory::{FEATS, Inventory, UPOS, XPOS, affix_keys};
use crate::network::{RESERVED, Row, Spec};
use crate::perceptron::MAX_TAGS;
use crate::pipeline::MAX_WORDS;
use crate::spelling::normalize;
use crate::vocabulary::{Vocabulary, by_frequency};
use crate::{Error, Result};

/// Forms whose first BiLSTM layer is precomputed.
const FREQUENT_FORMS: usize = 4096;
/// The most FEATS bundles to predict.
const MAX_BUNDLES: usize = 2048;
/// Bundles that together cover this share of the words are kept; the many others only cost time.
const BUNDLE_COVERAGE: f64 = 0.9993;

/// A word's answers, where the treebank has them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gold {
    pub head: Option<u32>,
    pub label: Option<u32>,
    pub tags: [Option<u32>; 3],
}

pub(super) struct Example {
    /// The index of its first word in the batch.
    pub first_word: usize,
    pub rows: Vec<Row>,
    pub gold: Vec<Gold>,
}

/// What the user should know about a treebank.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Census {
    /// The length of each sentence that is trained on.
    pub lengths: Vec<usize>,
    /// Sentences left out for their length.
    pub too_long: usize,
    /// Sentences with crossing arcs.
    pub crossing: usize,
    /// Words without a head.
    pub unknown_heads: usize,
    /// Words that have a pretrained vector, in the treebank or not.
    pub vectors: usize,
}

fn cells(batch: &Batch, column: Column) -> impl Iterator<Item = &str> + Clone {
    (0..batch.words()).map(move |word| batch.get(column, word))
}

/// Adds what is new in `batch` behind what `inventory` has.
pub(super) fn extend_inventory(inventory: &mut Inventory, batch: &Batch, spec: Option<&Spec>) -> Result<()> {
    let is_new = inventory.labels.is_empty();
    for column in [UPOS, XPOS] {
        let tags = &mut inventory.tags[column];
        by_frequency(cells(batch, Column::TAGS[column]).filter(|tag| !tag.is_empty()))
            .iter()
            .for_each(|(tag, _)| _ = tags.add(tag));
        if tags.len() > MAX_TAGS {
            return Err(Error::Training(format!(
                "the treebank has {} tags in one column; the limit is {MAX_TAGS}",
                tags.len()
            )));
        }
    }
    if cells(batch, Column::Feats).any(|feats| !feats.is_empty()) {
        let mut covered = 0;
        for (bundle, count) in by_frequency(cells(batch, Column::Feats)).into_iter().take(MAX_BUNDLES) {
            if f64::from(covered) < BUNDLE_COVERAGE * batch.words() as f64 {
                inventory.tags[FEATS].add(bundle);
            }
            covered += count;
        }
    }
    if is_new {
        let filled = |column| cells(batch, column).filter(|tag| !tag.is_empty()).count();
        let has_xpos = filled(Column::Xpos) > 0 && 2 * filled(Column::Xpos) >= filled(Column::Upos);
        inventory.input_tags = if has_xpos { XPOS } else { UPOS };
    }
    extend_labels(inventory, batch);
    if let Some(spec) = spec {
        extend_words(inventory, batch, !spec.reads_tags());
    }
    Ok(())
}

fn extend_labels(inventory: &mut Inventory, batch: &Batch) {
    let labelled = (0..batch.words())
        .map(|word| (batch.head(word), batch.get(Column::Deprel, word)))
        .filter(|(_, label)| !label.is_empty());
    let of_roots =
        by_frequency(labelled.clone().filter(|(head, _)| *head == Some(0)).map(|(_, label)| label));
    let of_others = by_frequency(labelled.filter(|(head, _)| *head != Some(0)).map(|(_, label)| label));
    let is_labelled = !(of_roots.is_empty() && of_others.is_empty());
    if is_labelled && inventory.labels.iter().all(String::is_empty) {
        inventory.labels = vec![of_roots.first().map_or("root", |(label, _)| label).to_owned()];
    }
    let mut labels = Vocabulary::from(std::mem::take(&mut inventory.labels));
    of_others.iter().for_each(|(label, _)| _ = labels.add(label));
    inventory.labels = labels.into();
    while inventory.labels.len() < 2 {
        let filler = if !is_labelled {
            ""
        } else if inventory.labels[0] == "dep" {
            "_dep"
        } else {
            "dep"
        };
        inventory.labels.push(filler.to_owned());
    }
    let position = |name| inventory.labels.iter().skip(1).position(|label| label == name);
    inventory.joining_label = 1 + ["parataxis", "dep", "DEP"].into_iter().find_map(position).unwrap_or(0);
}

fn extend_words(inventory: &mut Inventory, batch: &Batch, with_affixes: bool) {
    let forms = by_frequency(cells(batch, Column::Form));
    let (mut normal, mut affix_counts) = (String::new(), foldhash::HashMap::default());
    for (form, count) in &forms {
        normalize(form, &mut normal);
        inventory.words.add(&normal);
        if with_affixes {
            for key in affix_keys(form, &normal) {
                // An affix of one form alone adds little to the word's own embedding, and leaving it
                // out trains the embedding of unknown affixes.
                let forms_with_it = affix_counts.entry(key).or_insert(0);
                *forms_with_it += if *count >= 20 { 2 } else { 1 };
                if *forms_with_it >= 2 {
                    inventory.affixes.add(key);
                }
            }
            if inventory.frequent_forms.len() < FREQUENT_FORMS {
                inventory.frequent_forms.add(form);
            }
        }
    }
}

/// The sentences to train on.
pub(super) fn examples(batch: &Batch, inventory: &Inventory) -> Result<(Vec<Example>, Census)> {
    let (mut examples, mut census, mut normal) = (Vec::new(), Census::default(), String::new());
    let labels = Vocabulary::from(inventory.labels.clone());
    for (number, sentence) in
        batch.sentences().iter().enumerate().filter(|(_, sentence)| !sentence.words.is_empty())
    {
        let length = sentence.words.len();
        if length > MAX_WORDS {
            census.too_long += 1;
            continue;
        }
        let gold_of = |word| {
            let head = batch.head(word);
            // The root's label on any other arc is one that the parser cannot give.
            let label = labels.id(batch.get(Column::Deprel, word)).filter(|&label| label > 0);
            let tags = [UPOS, XPOS, FEATS]
                .map(|column| inventory.tags[column].id(batch.get(Column::TAGS[column], word)));
            Gold { head, label: if head == Some(0) { Some(0) } else { label }, tags }
        };
        let gold: Vec<_> = sentence.words.clone().map(gold_of).collect();
        let arcs = gold.iter().zip(1..).filter_map(|(gold, word)| Some((gold.head? as usize, word)));
        if let Some((head, word)) = arcs.clone().find(|&(head, word)| head > length || head == word) {
            return Err(Error::input(format!(
                "sentence {}: word {word} cannot have HEAD {head}",
                number + 1
            )));
        }
        census.unknown_heads += length - arcs.clone().count();
        census.crossing += usize::from(arcs_cross(arcs));
        census.lengths.push(length);
        let row_of = |(word, gold): (usize, &Gold)| {
            let row = inventory.row(batch.get(Column::Form, word), &mut normal);
            Row { tag: gold.tags[inventory.input_tags].map_or(row.tag, |tag| tag + RESERVED), ..row }
        };
        examples.push(Example {
            first_word: sentence.words.start,
            rows: sentence.words.clone().zip(&gold).map(row_of).collect(),
            gold,
        });
    }
    Ok((examples, census))
}
