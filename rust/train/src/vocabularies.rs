//! The tags, labels and forms that a model will know, chosen by their counts. Whatever a starting model
//! knows keeps its number, and what is new comes behind.

use std::collections::BTreeMap;

use deprs_document::spelling::{is_personal, normalize};
use deprs_document::{Error, Result};
use deprs_kernel::Matrix;
use deprs_model::encoder::{Forms, RESERVED, affix_keys};
use deprs_model::inventory::{FEATS, Inventory, UPOS, XPOS, feature_name};
use deprs_model::perceptron::MAX_TAGS;
use deprs_model::vocabulary::{Vocabulary, digest, is_digest};

use super::counts::{Counts, Tally};
use super::settings::Settings;

/// Forms whose first BiLSTM layer is precomputed.
const FREQUENT_FORMS: usize = 4096;
/// So many words tell which forms are frequent better than a starting model does.
const WORDS_TO_RECOUNT: u64 = 500_000;
/// The most outputs of a network that scores whole bundles.
const MAX_BUNDLES: usize = 2048;
/// Bundles that together cover this share of the words are kept; the many others only cost time.
const BUNDLE_COVERAGE: f64 = 0.9993;
/// A form that only silver data has must occur so often.
const FEWEST_SILVER_USES: u64 = 3;

/// Pretrained vectors: a row for each word, which is in normal form.
pub struct Vectors {
    /// The words.
    pub words: Vec<String>,
    /// Their vectors.
    pub values: Matrix,
}

/// Vectors in the order of a vocabulary's rows.
pub(crate) struct Pretrained {
    /// So many rows also have an embedding of their own. The others are known from the vectors alone.
    pub learned_rows: usize,
    pub vectors: Matrix,
}

impl Pretrained {
    pub fn has_vector(&self, row: usize) -> bool {
        self.vectors.row(row).iter().any(|&value| value != 0.0)
    }
}

/// What a network has a score for, to choose FEATS.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FeatsOutputs {
    /// Each value of each feature.
    Features,
    /// Each common bundle. The networks of formats 1 and 2 do, and so all that go on from them.
    Bundles,
    /// Nothing: a table chooses.
    None,
}

/// Per feature, the places of its values in the inventory.
pub(crate) fn feature_groups(inventory: &Inventory) -> Vec<Vec<u32>> {
    let mut groups: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    for (place, value) in (0..).zip(inventory.features.strings()) {
        groups.entry(feature_name(value)).or_default().push(place);
    }
    groups.into_values().collect()
}

pub(crate) fn extend_inventory(
    inventory: &mut Inventory,
    counts: &Counts,
    feats: FeatsOutputs,
) -> Result<()> {
    let filled = |column: usize| counts.filled(column);
    if inventory.labels.is_empty() {
        let has_xpos = filled(XPOS) > 0 && 2 * filled(XPOS) >= filled(UPOS);
        inventory.input_tags = if has_xpos { XPOS } else { UPOS };
    }
    for column in [UPOS, XPOS] {
        let tags = &mut inventory.tags[column];
        for (tag, _) in counts.tags[column].by_frequency() {
            if !tag.is_empty() {
                tags.add(tag);
            }
        }
        if tags.len() > MAX_TAGS {
            let cause =
                format!("the treebank has {} tags in one column; the limit is {MAX_TAGS}", tags.len());
            return Err(Error::Training(cause));
        }
    }
    if filled(FEATS) > 0 {
        extend_feats(inventory, counts, feats);
    }
    for (label, _) in counts.entities.by_frequency() {
        inventory.entities.add(label);
    }
    extend_labels(inventory, counts);
    Ok(())
}

fn extend_feats(inventory: &mut Inventory, counts: &Counts, outputs: FeatsOutputs) {
    let mut covered = 0;
    for (rank, (bundle, count)) in counts.tags[FEATS].by_frequency().into_iter().enumerate() {
        let is_common = rank < MAX_BUNDLES && (covered as f64) < BUNDLE_COVERAGE * counts.words as f64;
        if is_common || outputs != FeatsOutputs::Bundles {
            inventory.tags[FEATS].add(bundle);
        }
        if outputs == FeatsOutputs::Features {
            for value in bundle.split('|').filter(|value| !value.is_empty()) {
                inventory.features.add(value);
            }
        }
        covered += count;
    }
}

fn extend_labels(inventory: &mut Inventory, counts: &Counts) {
    let (of_roots, of_others) = (counts.root_labels.by_frequency(), counts.other_labels.by_frequency());
    let is_labelled = !(of_roots.is_empty() && of_others.is_empty());
    if is_labelled && inventory.labels.iter().all(String::is_empty) {
        inventory.labels = vec![of_roots.first().map_or("root", |(label, _)| label).to_owned()];
    }
    let mut labels = Vocabulary::from(std::mem::take(&mut inventory.labels));
    for (label, _) in of_others {
        labels.add(label);
    }
    inventory.labels = labels.into();
    while inventory.labels.len() < 2 {
        let filler = match inventory.labels.first().map(String::as_str) {
            None | Some("") => "",
            Some("dep") => "_dep",
            Some(_) => "dep",
        };
        inventory.labels.push(filler.to_owned());
    }
    let position = |name| inventory.labels.iter().skip(1).position(|label| label == name);
    inventory.joining_label = 1 + ["parataxis", "dep", "DEP"].into_iter().find_map(position).unwrap_or(0);
}

/// Adds every form of `gold`, and some of the others in `all`, as far as the `settings` leave room.
pub(crate) fn extend_words(forms: &mut Forms, all: &Counts, gold: &Tally, settings: &Settings) {
    let (mut normal, mut silver_words) = (String::new(), settings.silver_words);
    for (form, count) in all.forms.by_frequency() {
        if settings.max_words.is_some_and(|most| forms.words.len() >= most) {
            break;
        }
        normalize(form, &mut normal);
        if gold.get(form) > 0 {
            forms.words.add(&normal);
        } else if count >= FEWEST_SILVER_USES && silver_words > 0 && forms.words.id(&normal).is_none() {
            forms.words.add(&normal);
            silver_words -= 1;
        }
    }
}

/// The affixes of several forms, with those of the most forms first: they tell most about unknown words.
fn productive_affixes(all: &Counts) -> Vec<u64> {
    let (mut normal, mut forms_with_affix) = (String::new(), foldhash::HashMap::default());
    for (form, _) in all.forms.by_frequency() {
        normalize(form, &mut normal);
        for key in affix_keys(form, &normal) {
            *forms_with_affix.entry(key).or_insert(0_u32) += 1;
        }
    }
    let mut affixes: Vec<_> = forms_with_affix.into_iter().filter(|&(_, forms)| forms > 1).collect();
    affixes.sort_unstable_by_key(|&(key, forms)| (std::cmp::Reverse(forms), key));
    affixes.into_iter().map(|(key, _)| key).collect()
}

/// Adds what a BiLSTM needs beside the words: affixes, and the forms to cache.
pub(crate) fn extend_affixes(forms: &mut Forms, all: &Counts, gold: &Tally, most: Option<usize>) {
    if let Some(most) = most {
        for key in productive_affixes(all).into_iter().take(most.saturating_sub(forms.affixes.keys().len())) {
            forms.affixes.add(key);
        }
    }
    if all.words >= WORDS_TO_RECOUNT {
        forms.frequent_forms = Vocabulary::default();
    }
    let (mut normal, mut forms_with_affix) = (String::new(), foldhash::HashMap::default());
    for (form, count) in all.forms.by_frequency() {
        if count < FEWEST_SILVER_USES && gold.get(form) == 0 {
            continue;
        }
        normalize(form, &mut normal);
        for key in affix_keys(form, &normal) {
            // An affix of one form alone adds little to the word's own embedding, and leaving it
            // out trains the embedding of unknown affixes.
            let evidence = forms_with_affix.entry(key).or_insert(0);
            *evidence += if count >= 20 { 2 } else { 1 };
            if *evidence >= 2 && most.is_none() {
                forms.affixes.add(key);
            }
        }
        if count > 1 && forms.frequent_forms.len() < FREQUENT_FORMS {
            forms.frequent_forms.add(form);
        }
    }
}

/// Adds the words of `vectors` to `forms`.
pub(crate) fn adopt_vectors(forms: &mut Forms, vectors: &Vectors) -> Pretrained {
    let learned_rows = forms.word_rows();
    let rows: Vec<_> = vectors.words.iter().map(|word| forms.words.add(word) + RESERVED).collect();
    let mut ordered = Matrix::zeros(forms.word_rows(), vectors.values.columns());
    for (index, row) in rows.into_iter().enumerate() {
        ordered.row_mut(row as usize).copy_from_slice(vectors.values.row(index));
    }
    Pretrained { learned_rows, vectors: ordered }
}

/// How often each row of the word embeddings is used.
pub(crate) fn uses_of_words(forms: &Forms, all: &Counts) -> Vec<u64> {
    let (mut uses, mut normal) = (vec![0; forms.word_rows()], String::new());
    for (form, count) in all.forms.by_frequency() {
        uses[forms.word(form, &mut normal) as usize] += count;
    }
    uses
}

/// `forms` without addresses and phone numbers, and the rows of the word embeddings that remain.
///
/// A word whose row `is_rare` may be a secret, so only its digest stays.
pub(crate) fn without_personal_data(forms: &Forms, is_rare: impl Fn(usize) -> bool) -> (Forms, Vec<u32>) {
    let mut public = Forms { affixes: forms.affixes.clone(), ..Forms::default() };
    let mut rows: Vec<u32> = (0..RESERVED).collect();
    for (word, row) in forms.words.strings().iter().zip(RESERVED..) {
        // The digits of a starting model's digest are no phone number.
        if (is_digest(word) || !is_personal(word)) && public.words.id(word).is_none() {
            public.words.add(&if is_rare(row as usize) { digest(word) } else { word.clone() });
            rows.push(row);
        }
    }
    for form in forms.frequent_forms.strings().iter().filter(|form| !is_personal(form)) {
        public.frequent_forms.add(form);
    }
    (public, rows)
}
