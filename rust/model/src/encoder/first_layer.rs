//! From a group's forms to the gates' inputs in a BiLSTM's first layer: the sum of a word's and its affixes'
//! embeddings, times each direction's weights. They depend on the form alone, so caches give most of them.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use deprs_document::spelling::hash;
use deprs_document::{Batch, Column, Result};
use deprs_kernel::{Fixed, Int8Rows, Matrix, prefer_huge_pages, vectorize};

use super::bilstm::BiLstmSpec;
use super::forms::{FormIds, FormKeys, Forms};
use super::group::Group;
use super::recent::RecentForms;
use crate::layer::{Arithmetic, Input, Linear, Precision};
use crate::store::{Archive, ByteRows};

/// The cache is filled so many forms at a time, whose floats stay in the second-level cache.
const CACHING_STEP: usize = 96;

pub(super) struct FirstLayer {
    arithmetic: Arithmetic,
    forms: Arc<Forms>,
    words: ByteRows,
    affixes: ByteRows,
    /// Per direction.
    weights: [Linear; 2],
    /// `[form][direction][gate]`: the products for the frequent forms and then for ROOT. Without caches it has only ROOT's.
    cache: Vec<Fixed>,
}

#[derive(Default)]
pub(super) struct FirstLayerScratch {
    normal: String,
    /// Per word of the batch from `first_word` on, its form's hash, and its place in the cache or else `u32::MAX`.
    hashes: Vec<u64>,
    frequent: Vec<u32>,
    first_word: usize,
    /// Per row, its place in the cache, counting on into `computed`.
    places: Vec<usize>,
    /// The words that the cache lacks, with their hashes, and what it would hold for them.
    rare: Vec<(usize, u64)>,
    computed: Vec<Fixed>,
    /// Those of them that are not recent either: their places in `rare`, and their forms.
    new: Vec<usize>,
    keys: Vec<FormKeys>,
    ids: Vec<FormIds>,
    recent: RecentForms,
    products: Products,
}

#[derive(Default)]
struct Products {
    embedded: Matrix,
    rounded: Int8Rows,
    of_direction: Matrix,
}

impl FirstLayer {
    pub fn load(
        spec: &BiLstmSpec,
        archive: &Archive,
        forms: &Arc<Forms>,
        weights: [Linear; 2],
        arithmetic: Arithmetic,
        caches: bool,
    ) -> Result<Self> {
        let mut layer = Self {
            arithmetic,
            forms: forms.clone(),
            words: archive.byte_rows("words", forms.word_rows(), spec.embedding_size)?,
            affixes: archive.byte_rows("affixes", forms.affix_rows(), spec.embedding_size)?,
            weights,
            cache: Vec::new(),
        };
        let frequent = if caches { forms.frequent_forms.strings() } else { &[] };
        layer.cache = layer.cache_of(frequent);
        Ok(layer)
    }

    /// The values of one form in the cache.
    fn stride(&self) -> usize {
        2 * self.weights[0].outputs()
    }

    fn cache_of(&self, forms: &[String]) -> Vec<Fixed> {
        let (mut normal, mut products) = (String::new(), Products::default());
        let ids: Vec<_> =
            forms.iter().map(|form| self.forms.ids(form, &mut normal)).chain([FormIds::ROOT]).collect();
        let mut cache = bytemuck::zeroed_vec(ids.len() * self.stride());
        prefer_huge_pages(&mut cache);
        for (ids, target) in ids.chunks(CACHING_STEP).zip(cache.chunks_mut(CACHING_STEP * self.stride())) {
            self.embed(ids, &mut products.embedded);
            if self.arithmetic.precision == Precision::Int8 {
                self.arithmetic.backend.round_rows(&products.embedded, &mut products.rounded);
            }
            self.multiply(&mut products, target);
        }
        cache
    }

    fn embed(&self, forms: &[FormIds], embedded: &mut Matrix) {
        embedded.reset(forms.len(), self.words.columns());
        vectorize!(self.arithmetic.backend, |_| for (row, ids) in forms.iter().enumerate() {
            self.words.add_row(ids.word as usize, embedded.row_mut(row));
            for affix in ids.affixes {
                self.affixes.add_row(affix as usize, embedded.row_mut(row));
            }
        });
    }

    /// Writes `[form][direction][gate]` for the embeddings in `products`, which in int8 are the rounded ones.
    fn multiply(&self, products: &mut Products, target: &mut [Fixed]) {
        let input = match self.arithmetic.precision {
            Precision::Floats => Input::Floats(&products.embedded),
            Precision::Int8 => Input::Bytes(&products.rounded),
        };
        for (direction, weights) in self.weights.iter().enumerate() {
            weights.forward(input, &mut Int8Rows::default(), &mut products.of_direction);
            let rows =
                target.chunks_exact_mut(self.stride()).map(|row| &mut row[direction * weights.outputs()..]);
            self.arithmetic.backend.round_to_fixed(&products.of_direction, rows);
        }
    }

    /// Finds the frequent forms in these `runs` of words, ahead of their groups. Groups go by length, so by then
    /// the network has pushed the text and the table out of the CPU's cache.
    pub fn look_up(&self, batch: &Batch, runs: &[Range<usize>], scratch: &mut FirstLayerScratch) {
        let FirstLayerScratch { hashes, frequent, first_word, .. } = scratch;
        *first_word = runs.first().map_or(0, |first| first.start);
        let count = runs.last().map_or(0, |last| last.end - *first_word);
        hashes.resize(count, 0);
        frequent.resize(count, 0);
        for run in runs {
            let own = run.start - *first_word..run.end - *first_word;
            for (slot, word) in hashes[own.clone()].iter_mut().zip(run.clone()) {
                *slot = hash(batch.get(Column::Form, word));
            }
            for (place, &hash) in frequent[own.clone()].iter_mut().zip(&hashes[own]) {
                *place = self.forms.frequent_forms.id_of_hash_or(hash, u32::MAX);
            }
        }
    }

    /// Fills `places` and `rare`.
    fn place_rows(&self, group: &Group, scratch: &mut FirstLayerScratch) {
        let FirstLayerScratch { hashes, frequent, first_word, places, rare, recent, .. } = scratch;
        let root = self.cache.len() / self.stride() - 1;
        places.clear();
        // Each word is written there and then kept or not, since a branch would be mispredicted all the time.
        rare.resize(group.rows(), (0, 0));
        let mut kept = 0;
        for words in &group.words {
            places.push(root);
            places.extend(words.clone().map(|word| {
                let place = frequent[word - *first_word] as usize;
                let (is_rare, next) = (place >= root, root + 1 + kept);
                rare[kept] = (word, hashes[word - *first_word]);
                kept += usize::from(is_rare);
                select_unpredictable(is_rare, next, place)
            }));
        }
        rare.truncate(kept);
        rare.iter().for_each(|&(_, hash)| recent.prefetch(hash));
    }

    /// Fills `computed`.
    fn compute_rare(&self, batch: &Batch, scratch: &mut FirstLayerScratch) {
        let FirstLayerScratch { normal, rare, computed, new, keys, ids, recent, products, .. } = scratch;
        products.rounded.reshape(rare.len(), self.words.columns(), 0.0);
        new.clear();
        new.extend((0..rare.len()).filter(|&row| !recent.recall(rare[row].1, &mut products.rounded, row)));
        keys.clear();
        keys.extend(new.iter().map(|&row| self.forms.keys(batch.get(Column::Form, rare[row].0), normal)));
        ids.clear();
        ids.extend(keys.iter().map(|&keys| self.forms.find(keys)).inspect(|ids| {
            self.words.prefetch(ids.word as usize);
            ids.affixes.iter().for_each(|&affix| self.affixes.prefetch(affix as usize));
        }));
        self.embed(ids, &mut products.embedded);
        // In floats no form is remembered, so all are new.
        if self.arithmetic.precision == Precision::Int8 {
            for (index, &row) in new.iter().enumerate() {
                self.arithmetic.backend.round_row(products.embedded.row(index), &mut products.rounded, row);
                recent.remember(rare[row].1, &products.rounded, row);
            }
        }
        computed.resize(rare.len() * self.stride(), Fixed::default());
        self.multiply(products, computed);
    }

    /// For each of the group's rows, `[direction][gate]`. Its words must have been looked up.
    pub fn forward<'a>(
        &'a self,
        batch: &Batch,
        group: &Group,
        scratch: &'a mut FirstLayerScratch,
    ) -> Vec<&'a [Fixed]> {
        self.place_rows(group, scratch);
        self.compute_rare(batch, scratch);
        let (stride, cached) = (self.stride(), self.cache.len());
        let products_of = |&place: &usize| {
            let (table, skipped) =
                select_unpredictable(place * stride < cached, (&self.cache, 0), (&scratch.computed, cached));
            &table[place * stride - skipped..][..stride]
        };
        scratch.places.iter().map(products_of).collect()
    }
}
