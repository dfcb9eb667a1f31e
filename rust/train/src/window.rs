//! The paper's encoder in training. Each distinct word and tag of a shard is projected once.

use std::sync::Arc;

use deprs_kernel::{Backend, Matrix};
use deprs_model::encoder::window::{OFFSETS, TAGS, TENSORS, WORDS, neighbour};
use deprs_model::encoder::{Forms, OUTSIDE, UNKNOWN, WindowSpec};
use deprs_model::layer::Precision;
use deprs_model::vocabulary::KeyIndex;

use super::params::{Kind, Layer, Layout, Param, Pass};
use super::step::Shard;
use super::vocabularies::Pretrained;
use super::words::{Words, WordsTape};

pub(crate) struct Window {
    spec: WindowSpec,
    pub words: Words,
    tags: Param,
    /// The words have one projection, and the tags another.
    projections: [Layer; 2],
}

#[derive(Default)]
pub(crate) struct WindowTape {
    products: [Products; 2],
    words: WordsTape,
    embedded_tags: Matrix,
    d_embedded: Matrix,
    phrase_sum: Vec<f32>,
}

/// The words or the tags of a shard.
#[derive(Default)]
struct Products {
    /// A word's key has its vector's row in the upper half.
    distinct: KeyIndex,
    /// Per row of the group and then for OUTSIDE, its place among the distinct.
    places: Vec<usize>,
    values: Matrix,
    gradient: Matrix,
}

impl Products {
    fn list(&mut self, keys: impl Iterator<Item = u64>) {
        self.distinct.clear();
        self.places.clear();
        for key in keys {
            self.places.push(self.distinct.add(key) as usize);
        }
    }
}

impl Window {
    pub fn new(
        layout: &mut Layout,
        spec: WindowSpec,
        forms: &Forms,
        tag_rows: usize,
        pretrained: Option<&Arc<Pretrained>>,
    ) -> Self {
        let size = spec.embedding_size;
        Self {
            spec,
            words: Words::new(layout, size, forms, pretrained),
            tags: layout.add(TENSORS[TAGS][0], tag_rows, size, Kind::Embeddings),
            projections: TENSORS
                .map(|[_, name]| layout.projection(name, size, spec.products_width(), Precision::Int8)),
        }
    }

    pub fn forward(&self, pass: &mut Pass, shard: &Shard, tape: &mut WindowTape, terms: &mut Matrix) {
        let [words, tags] = &mut tape.products;
        let pairs =
            shard.inputs.iter().map(|inputs| (inputs.word, inputs.vector)).chain([(OUTSIDE, UNKNOWN)]);
        words.list(pairs.map(|(word, vector)| u64::from(vector) << 32 | u64::from(word)));
        tags.list(shard.inputs.iter().map(|inputs| inputs.tag).chain([OUTSIDE]).map(u64::from));

        self.words.forward(
            pass,
            words.distinct.keys().iter().map(|&key| (key as u32, (key >> 32) as u32)),
            &mut tape.words,
        );
        tape.embedded_tags.reshape(0, self.spec.embedding_size);
        for &tag in tags.distinct.keys() {
            tape.embedded_tags.push_row().copy_from_slice(pass.params[self.tags].row(tag as usize));
        }
        pass.forward(self.projections[WORDS], &tape.words.embedded, &mut words.values);
        pass.forward(self.projections[TAGS], &tape.embedded_tags, &mut tags.values);

        let product =
            |kind: usize, row: usize| tape.products[kind].values.row(tape.products[kind].places[row]);
        self.spec.sum_products(pass.backend(), &shard.group, product, &mut tape.phrase_sum, terms);
    }

    pub fn backward(&self, pass: &mut Pass, shard: &Shard, tape: &mut WindowTape, d_terms: &Matrix) {
        self.spread_over_products(pass.backend(), shard, tape, d_terms);
        let [words, tags] = &tape.products;
        pass.learn(self.projections[WORDS], &tape.words.embedded, &words.gradient);
        pass.backward(self.projections[WORDS], &words.gradient, &mut tape.d_embedded);
        self.words.backward(pass, &tape.words, &tape.d_embedded);

        pass.learn(self.projections[TAGS], &tape.embedded_tags, &tags.gradient);
        pass.backward(self.projections[TAGS], &tags.gradient, &mut tape.d_embedded);
        for (row, &tag) in tags.distinct.keys().iter().enumerate() {
            pass.add_to_embedding(self.tags, tag as u32, tape.d_embedded.row(row));
        }
    }

    /// The backward pass of [`WindowSpec::sum_products`].
    fn spread_over_products(&self, backend: Backend, shard: &Shard, tape: &mut WindowTape, d_terms: &Matrix) {
        let (WindowTape { products, phrase_sum, .. }, width, block) =
            (tape, self.spec.roles_width(), self.spec.block());
        for Products { values, gradient, .. } in products.iter_mut() {
            gradient.reset(values.rows(), values.columns());
        }
        let mut add = |row: usize, column: usize, values: &[f32]| {
            for Products { gradient, places, .. } in products.iter_mut() {
                backend.add(&mut gradient.row_mut(places[row])[column..], values);
            }
        };
        for sentence in &shard.group.sentences {
            for row in sentence.clone() {
                let (d_roles, d_infixes) = d_terms.row(row).split_at(width);
                // Words outside every differing part have no gradient.
                if backend.squared_norm(d_roles) != 0.0 {
                    for offset in 0..OFFSETS {
                        add(neighbour(&shard.group, sentence, row, offset), offset * width, d_roles);
                    }
                }
                add(row, OFFSETS * width, d_infixes);
            }
            for phrase in self.spec.outer_phrases() {
                phrase_sum.clear();
                phrase_sum.resize(2 * block, 0.0);
                for outside in (1..sentence.len() - 1).rev() {
                    let d_row = d_terms.row(phrase.row(sentence, outside));
                    for (sum, target) in phrase_sum.chunks_mut(block).zip(phrase.targets) {
                        backend.add_scaled(sum, 1.0 / outside as f32, &d_row[target..][..block]);
                    }
                    add(phrase.row(sentence, outside - 1), phrase.column, phrase_sum);
                }
            }
        }
    }
}
