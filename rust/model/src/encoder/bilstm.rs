//! The BiLSTM encoder: the sum of a word's and its affixes' embeddings in; the top layer's states out for
//! arcs, and the sum of all layers' for tags.

use std::hint::select_unpredictable;
use std::sync::Arc;

use deprs_document::spelling::hash;
use deprs_document::{Batch, Column, Error, Result};
use deprs_kernel::{Fixed, Int8Rows, LstmCell, Matrix, prefer_huge_pages, vectorize};
use serde::{Deserialize, Serialize};

use super::forms::{FormIds, FormKeys, Forms};
use super::group::{Group, States};
use crate::layer::{Arithmetic, Direction, Input, Lstm, LstmScratch, Precision, Rows, check_sizes};
use crate::store::{Archive, ByteRows};

/// The cache is filled so many forms at a time, whose floats stay in the second-level cache.
const CACHING_STEP: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BiLstmSpec {
    pub embedding_size: usize,
    pub layers: usize,
    /// Per direction.
    pub units: usize,
    #[serde(default)]
    pub cell: LstmCell,
}

impl BiLstmSpec {
    pub fn check(&self) -> Result<()> {
        check_sizes(&[self.embedding_size, self.units])?;
        if !self.units.is_multiple_of(16) || !(1..=8).contains(&self.layers) {
            return Err(Error::Argument(
                "the LSTM takes 1 to 8 layers, and a size that is a multiple of 16".into(),
            ));
        }
        Ok(())
    }

    /// The columns of one direction's gates.
    pub fn gate_columns(&self) -> usize {
        self.cell.gates() * self.units
    }

    /// The columns of a layer's input.
    pub fn inputs(&self, layer: usize) -> usize {
        if layer == 0 { self.embedding_size } else { 2 * self.units }
    }
}

pub struct BiLstm {
    arithmetic: Arithmetic,
    spec: BiLstmSpec,
    forms: Arc<Forms>,
    words: ByteRows,
    affixes: ByteRows,
    layers: Vec<[Lstm; 2]>,
    /// `[form][direction][gate]`: the first layer's input products for the frequent forms and then for
    /// ROOT. Without caches it is empty.
    cache: Vec<Fixed>,
}

#[derive(Default)]
pub(super) struct Scratch {
    normal: String,
    /// Per word.
    hashes: Vec<u64>,
    frequent: Vec<Option<u32>>,
    /// Per row, its place in the cache, counting on into `computed`.
    places: Vec<usize>,
    /// The forms that are not cached, and what the cache would hold for them.
    keys: Vec<FormKeys>,
    uncached: Vec<FormIds>,
    computed: Vec<Fixed>,
    products: Products,
    lstm: LstmScratch,
    /// Per layer, `[row][direction][unit]`.
    outputs: Vec<Rows>,
    layer_sum: Rows,
}

#[derive(Default)]
struct Products {
    embedded: Matrix,
    rounded: Int8Rows,
    from_input: Matrix,
}

impl BiLstm {
    pub fn load(
        spec: &BiLstmSpec,
        weights: &Archive,
        forms: &Arc<Forms>,
        arithmetic: Arithmetic,
        caches: bool,
    ) -> Result<Self> {
        let mut layers = Vec::new();
        for layer in 0..spec.layers {
            let load = |direction| {
                Lstm::load(weights, layer, direction, [spec.inputs(layer), spec.units], spec.cell, arithmetic)
            };
            layers.push([load(Direction::Forward)?, load(Direction::Backward)?]);
        }
        let mut encoder = Self {
            arithmetic,
            spec: *spec,
            forms: forms.clone(),
            words: weights.byte_rows("words", forms.word_rows(), spec.embedding_size)?,
            affixes: weights.byte_rows("affixes", forms.affix_rows(), spec.embedding_size)?,
            layers,
            cache: Vec::new(),
        };
        if caches {
            encoder.cache = encoder.products_of_frequent_forms();
        }
        Ok(encoder)
    }

    /// The values of one form in the cache.
    fn cache_stride(&self) -> usize {
        2 * self.spec.gate_columns()
    }

    fn products_of_frequent_forms(&self) -> Vec<Fixed> {
        let (mut normal, mut products) = (String::new(), Products::default());
        let frequent = self.forms.frequent_forms.strings().iter();
        let ids: Vec<_> =
            frequent.map(|form| self.forms.ids(form, &mut normal)).chain([FormIds::ROOT]).collect();
        let mut cache = bytemuck::zeroed_vec(ids.len() * self.cache_stride());
        prefer_huge_pages(&mut cache);
        for (ids, target) in
            ids.chunks(CACHING_STEP).zip(cache.chunks_mut(CACHING_STEP * self.cache_stride()))
        {
            self.first_products(ids, &mut products, target);
        }
        cache
    }

    /// Writes `[form][direction][gate]`.
    fn first_products(&self, forms: &[FormIds], products: &mut Products, target: &mut [Fixed]) {
        let (Products { embedded, rounded, from_input }, backend) = (products, self.arithmetic.backend);
        embedded.reset(forms.len(), self.words.columns());
        vectorize!(backend, |_| for (row, ids) in forms.iter().enumerate() {
            self.words.add_row(ids.word as usize, embedded.row_mut(row));
            for affix in ids.affixes {
                self.affixes.add_row(affix as usize, embedded.row_mut(row));
            }
        });
        let (mut input, gates) = (Input::Floats(embedded), self.spec.gate_columns());
        if self.arithmetic.precision == Precision::Int8 {
            backend.round_rows(embedded, rounded);
            input = Input::Bytes(rounded);
        }
        for (direction, lstm) in self.layers[0].iter().enumerate() {
            lstm.input.forward(input, &mut Int8Rows::default(), from_input);
            let rows = target.chunks_exact_mut(self.cache_stride());
            backend.round_to_fixed(from_input, rows.map(|row| &mut row[direction * gates..]));
        }
    }

    /// Fills `places` and `uncached`. Look-ups have loops of their own, in which their cache misses overlap.
    fn look_up(&self, batch: &Batch, group: &Group, scratch: &mut Scratch) {
        let Scratch { normal, hashes, frequent, places, keys, uncached, .. } = scratch;
        let cached = self.cache.len() / self.cache_stride();
        hashes.clear();
        for words in &group.words {
            let own = words.clone().map(|word| hash(batch.get(Column::Form, word)));
            hashes.extend(own.inspect(|&hash| self.forms.frequent_forms.prefetch(hash)));
        }
        frequent.clear();
        frequent.extend(hashes.iter().map(|&hash| self.forms.frequent_forms.id_of_hash(hash)));

        // ROOT is the cache's last form or, without a cache, the first that is computed.
        uncached.clear();
        if cached == 0 {
            uncached.push(FormIds::ROOT);
        }
        places.clear();
        keys.clear();
        let mut frequent = frequent.iter();
        for words in &group.words {
            places.push(cached.saturating_sub(1));
            for (word, &place) in words.clone().zip(&mut frequent) {
                match place {
                    Some(place) if cached > 0 => places.push(place as usize),
                    _ => {
                        places.push(cached + uncached.len() + keys.len());
                        keys.push(self.forms.keys(batch.get(Column::Form, word), normal));
                    }
                }
            }
        }
        for &keys in keys.iter() {
            let ids = self.forms.find(keys);
            self.words.prefetch(ids.word as usize);
            for affix in ids.affixes {
                self.affixes.prefetch(affix as usize);
            }
            uncached.push(ids);
        }
    }

    pub(super) fn encode<'a>(&self, batch: &Batch, group: &Group, scratch: &'a mut Scratch) -> States<'a> {
        self.look_up(batch, group, scratch);
        let Scratch { places, uncached, computed, products, lstm: state, outputs, layer_sum, .. } = scratch;
        let (gates, stride) = (self.spec.gate_columns(), self.cache_stride());
        computed.resize(uncached.len() * stride, Fixed::default());
        self.first_products(uncached, products, computed);

        outputs.resize_with(self.layers.len(), Rows::default);
        for output in outputs.iter_mut() {
            match self.arithmetic.precision {
                Precision::Floats => output.floats().reshape(group.rows(), 2 * self.spec.units),
                Precision::Int8 => {
                    output.bytes().reshape(group.rows(), 2 * self.spec.units, Int8Rows::UNIT_SCALE)
                }
            }
        }
        let products_of = |&place: &usize| {
            // A branch on whether the form is cached would be mispredicted all the time.
            let (start, cached) = (place * stride, self.cache.len());
            let (table, skipped) =
                select_unpredictable(start < cached, (&self.cache, 0), (&*computed, cached));
            &table[start - skipped..][..stride]
        };
        let first_inputs: Vec<_> = places.iter().map(products_of).collect();
        for (direction, lstm) in self.layers[0].iter().enumerate() {
            let from_input = |row: usize| &first_inputs[row][direction * gates..];
            lstm.forward(&group.sentences, from_input, state, &mut outputs[0]);
        }
        for layer in 1..self.layers.len() {
            let (below, above) = outputs.split_at_mut(layer);
            for lstm in &self.layers[layer] {
                lstm.input.forward(
                    below[layer - 1].as_input(),
                    &mut products.rounded,
                    &mut products.from_input,
                );
                lstm.forward(&group.sentences, |row| products.from_input.row(row), state, &mut above[0]);
            }
        }
        self.sum_layers(outputs, layer_sum);
        States { for_arcs: outputs[self.layers.len() - 1].as_input(), for_tags: layer_sum.as_input() }
    }

    fn sum_layers(&self, outputs: &mut [Rows], sum: &mut Rows) {
        let backend = self.arithmetic.backend;
        match self.arithmetic.precision {
            Precision::Int8 => {
                let terms: Vec<_> = outputs.iter_mut().map(|output| &*output.bytes()).collect();
                backend.sum_unit_rows(&terms, sum.bytes());
            }
            Precision::Floats => {
                sum.floats().reset(outputs[0].floats().rows(), 2 * self.spec.units);
                for output in outputs {
                    backend.add(sum.floats().values_mut(), output.floats().values());
                }
            }
        }
    }
}
