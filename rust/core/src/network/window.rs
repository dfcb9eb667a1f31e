//! The paper's encoder (Table 1): words and tags within two places, and averages of phrases.
//!
//! The hidden layer's input is a sum of terms that each depend on one word or tag. So every distinct
//! word and tag is multiplied once by the weights of all the slots that it can fill, or found in a
//! cache of such products, and a position's tables are sums of pieces of those rows.
//!
//! In blocks of the hidden size, with `direction` 0 for a head on the right:
//! - tables: `[direction][head, modifier, sibling]`, then `[direction][infix, sibling infix]`
//! - products: `[offset -2..=2][direction][head, modifier, sibling]`, then `[direction][infix, sibling
//!   infix]`, then `[prefix, suffix][direction]`

use super::params::{Gradient, Kind, Layout, Linear, Param, Params};
use super::terms::Slots;
use super::words::{WordPass, WordTable};
use super::{Group, OUTSIDE, RESERVED, Row, Spec};
use crate::inventory::Inventory;
use crate::kernel::{Int8Rows, Matrix, Start, padded};
use crate::vocabulary::KeyIndex;

const OFFSETS: usize = 5;
/// The commonest words fill this; it covers about four in five words of English.
const CACHE_BYTES: usize = 32 << 20;
const WORDS: usize = 0;
const TAGS: usize = 1;

#[derive(Clone, Debug)]
pub(super) struct Window {
    tags: Param,
    /// For words, and for tags.
    projections: [Linear; 2],
    /// The products of the first words and tags.
    caches: [Matrix; 2],
    block: usize,
    roles: usize,
    infixes: usize,
}

/// The words or the tags of a group.
#[derive(Default)]
struct Products {
    /// Those that are not cached.
    distinct: KeyIndex,
    computed: Matrix,
    /// Per row of the group and then for OUTSIDE: a row of the cache, counting on into `computed`.
    places: Vec<usize>,
    d_computed: Matrix,
}

#[derive(Default)]
pub(super) struct WindowPass {
    products: [Products; 2],
    words: WordPass,
    tags: Matrix,
    d_embedded: Matrix,
    running: Vec<f32>,
    room: Int8Rows,
}

impl Window {
    pub fn new(
        layout: &mut Layout,
        spec: &Spec,
        inventory: &Inventory,
        phrases: bool,
        siblings: bool,
    ) -> Self {
        let (block, roles) = (padded(spec.hidden_size), 2 + usize::from(siblings));
        let infixes = if phrases { roles - 1 } else { 0 };
        let columns = 2 * block * (OFFSETS * roles + infixes + 2 * usize::from(phrases));
        let tag_rows = RESERVED as usize + inventory.tags[inventory.input_tags].len();
        Self {
            tags: layout.add("tags", tag_rows, spec.embedding_size, Kind::Table),
            projections: ["hidden.words", "hidden.tags"]
                .map(|name| layout.projection(name, spec.embedding_size, columns, true)),
            caches: Default::default(),
            block,
            roles,
            infixes,
        }
    }

    fn window_width(&self) -> usize {
        2 * self.roles * self.block
    }

    fn infix_width(&self) -> usize {
        2 * self.infixes * self.block
    }

    pub fn slots(&self) -> [Slots; 2] {
        [0, 1].map(|direction| {
            let role = |index| (index < self.roles).then_some((direction * self.roles + index) * self.block);
            let infix = |index| {
                (index < self.infixes)
                    .then_some(self.window_width() + (direction * self.infixes + index) * self.block)
            };
            let head = direction * self.roles * self.block;
            Slots {
                head,
                modifier: head + self.block,
                sibling: role(2),
                infix: infix(0),
                sibling_infix: infix(1),
            }
        })
    }

    /// For the prefix and then the suffix, per direction: where its product is, and which table it
    /// joins. A prefix ends at the arc's left end and a suffix starts at its right end, so each
    /// depends on one position.
    fn outer_phrases(&self) -> impl Iterator<Item = (bool, usize, [usize; 2])> {
        let [leftward, rightward] = self.slots();
        let start = OFFSETS * self.window_width() + self.infix_width();
        [
            (false, start, [leftward.modifier, rightward.head]),
            (true, start + 2 * self.block, [leftward.head, rightward.modifier]),
        ]
        .into_iter()
        .take(if self.infixes > 0 { 2 } else { 0 })
    }

    pub fn fill_caches(&mut self, params: &Params, words: &WordTable) {
        let (table, mut pass, room) = (&params[words.table], WordPass::default(), &mut Int8Rows::default());
        let fitting = CACHE_BYTES / (size_of::<f32>() * params[self.projections[WORDS].weights].stride());
        words.forward(params, (0..table.rows().min(fitting) as u32).map(|id| (id, id)), &mut pass);
        self.projections[WORDS].forward(params, &pass.embedded, room, &mut self.caches[WORDS]);
        self.projections[TAGS].forward(params, &params[self.tags], room, &mut self.caches[TAGS]);
    }

    fn project(&self, params: &Params, words: &WordTable, group: &Group, pass: &mut WindowPass) {
        let outside = Row { word: OUTSIDE, tag: OUTSIDE, ..Group::ROOT_ROW };
        for (kind, products) in pass.products.iter_mut().enumerate() {
            let cached = self.caches[kind].rows();
            products.distinct.clear();
            products.places.clear();
            products.places.extend(group.rows.iter().chain([&outside]).map(|row| {
                let (id, vector) = if kind == WORDS { (row.word, row.vector) } else { (row.tag, 0) };
                match (id as usize) < cached {
                    true => id as usize,
                    false => cached + products.distinct.add(u64::from(vector) << 32 | u64::from(id)) as usize,
                }
            }));
        }
        let [word_products, tag_products] = &mut pass.products;
        words.forward(
            params,
            word_products.distinct.keys().iter().map(|&key| (key as u32, (key >> 32) as u32)),
            &mut pass.words,
        );
        pass.tags.reshape(0, params[self.tags].columns());
        for &tag in tag_products.distinct.keys() {
            pass.tags.push_row().copy_from_slice(params[self.tags].row(tag as usize));
        }
        let room = &mut pass.room;
        self.projections[WORDS].forward(params, &pass.words.embedded, room, &mut word_products.computed);
        self.projections[TAGS].forward(params, &pass.tags, room, &mut tag_products.computed);
    }

    pub fn forward(
        &self,
        params: &Params,
        words: &WordTable,
        group: &Group,
        pass: &mut WindowPass,
        tables: &mut Matrix,
    ) {
        self.project(params, words, group, pass);
        let (backend, width, block) = (params.backend, self.window_width(), self.block);
        let product = |kind: usize, row: usize, column: usize| {
            let (Products { places, computed, .. }, cache) = (&pass.products[kind], &self.caches[kind]);
            &places[row]
                .checked_sub(cache.rows())
                .map_or_else(|| cache.row(places[row]), |place| computed.row(place))[column..]
        };
        tables.reshape(group.rows.len(), width + self.infix_width());
        for sentence in &group.sentences {
            for row in sentence.clone() {
                let (window, infixes) = tables.row_mut(row).split_at_mut(width);
                let term = |index: usize| {
                    product(index % 2, neighbour(group, sentence, row, index / 2), index / 2 * width)
                };
                backend.sum_rows(window, std::array::from_fn::<_, { 2 * OFFSETS }, _>(term));
                backend.sum_rows(infixes, [WORDS, TAGS].map(|kind| product(kind, row, OFFSETS * width)));
            }
            for (is_suffix, column, targets) in self.outer_phrases() {
                pass.running.clear();
                pass.running.resize(2 * block, 0.0);
                for seen in 0..sentence.len() - 1 {
                    let row = if is_suffix { sentence.end - 1 - seen } else { sentence.start + 1 + seen };
                    // `running` sums the `seen` words before this row; ROOT is in no phrase.
                    for (sum, target) in pass.running.chunks(block).zip(targets).filter(|_| seen > 0) {
                        backend.add_scaled(&mut tables.row_mut(row)[target..], 1.0 / seen as f32, sum);
                    }
                    for kind in [WORDS, TAGS] {
                        backend.add(&mut pass.running, &product(kind, row, column)[..2 * block]);
                    }
                }
            }
        }
    }

    pub fn backward(
        &self,
        params: &Params,
        words: &WordTable,
        group: &Group,
        pass: &mut WindowPass,
        d_tables: &Matrix,
        gradient: &mut Gradient,
    ) {
        let (backend, width, block) = (params.backend, self.window_width(), self.block);
        for products in &mut pass.products {
            products.d_computed.reset(products.computed.rows(), products.computed.columns());
        }
        let mut add = |row: usize, column: usize, values: &[f32]| {
            for Products { d_computed, places, .. } in &mut pass.products {
                backend.add(&mut d_computed.row_mut(places[row])[column..], values);
            }
        };
        for sentence in &group.sentences {
            for row in sentence.clone() {
                let (d_window, d_infixes) = d_tables.row(row).split_at(width);
                // Words outside every differing part have no gradient.
                if backend.squared_norm(d_window) != 0.0 {
                    (0..OFFSETS).for_each(|offset| {
                        add(neighbour(group, sentence, row, offset), offset * width, d_window)
                    });
                }
                add(row, OFFSETS * width, d_infixes);
            }
            for (is_suffix, column, targets) in self.outer_phrases() {
                pass.running.clear();
                pass.running.resize(2 * block, 0.0);
                for seen in (0..sentence.len() - 1).rev() {
                    let row = if is_suffix { sentence.end - 1 - seen } else { sentence.start + 1 + seen };
                    add(row, column, &pass.running);
                    for (sum, target) in pass.running.chunks_mut(block).zip(targets).filter(|_| seen > 0) {
                        backend.add_scaled(sum, 1.0 / seen as f32, &d_tables.row(row)[target..][..block]);
                    }
                }
            }
        }
        let [word_products, tag_products] = &pass.products;
        self.projections[WORDS].learn(params, &pass.words.embedded, &word_products.d_computed, gradient);
        self.projections[WORDS].backward(
            params,
            &word_products.d_computed,
            Start::Zero,
            &mut pass.d_embedded,
        );
        words.backward(params, &pass.words, &pass.d_embedded, gradient);
        self.projections[TAGS].learn(params, &pass.tags, &tag_products.d_computed, gradient);
        self.projections[TAGS].backward(params, &tag_products.d_computed, Start::Zero, &mut pass.d_embedded);
        for (row, &tag) in tag_products.distinct.keys().iter().enumerate() {
            gradient.add_row(self.tags, tag as u32, pass.d_embedded.row(row));
        }
    }
}

/// The row at `offset - 2` from `row`; past the group's last row for a place outside the sentence.
fn neighbour(group: &Group, sentence: &std::ops::Range<usize>, row: usize, offset: usize) -> usize {
    Some((row + offset).wrapping_sub(OFFSETS / 2))
        .filter(|row| sentence.contains(row))
        .unwrap_or(group.rows.len())
}
