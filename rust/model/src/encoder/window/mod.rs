//! The paper's encoder (Table 1): words and tags within two places, and averages of phrases.
//!
//! The hidden layer's input is a sum of terms that each depend on one word or tag. So every distinct
//! word and tag is multiplied once by the weights of all the slots that it can fill, or found in a
//! cache of such products, and a position's terms are sums of pieces of those products.

mod layout;

pub use layout::{OFFSETS, Slots, TAGS, WORDS, WindowSpec, neighbour};

use deprs_document::Result;
use deprs_kernel::{Backend, Int8Rows, Matrix};

use super::forms::OUTSIDE;
use super::group::Group;
use crate::layer::{Arithmetic, Input, Linear};
use crate::store::{Archive, ByteRows};
use crate::vocabulary::KeyIndex;

/// The commonest words fill this; it covers about four in five words of English.
const CACHE_BYTES: usize = 32 << 20;
/// The tensors of each kind of input: its embeddings, and their projection.
pub const TENSORS: [[&str; 2]; 2] = [["words", "hidden.words"], ["tags", "hidden.tags"]];

pub struct Window {
    spec: WindowSpec,
    backend: Backend,
    /// The words have one source, and the tags another.
    sources: [Source; 2],
}

struct Source {
    embeddings: ByteRows,
    projection: Linear,
    /// The products of the first embeddings.
    cache: Matrix,
}

#[derive(Default)]
pub struct WindowScratch {
    products: [Products; 2],
    phrase_sum: Vec<f32>,
}

/// The words or the tags of a group.
#[derive(Default)]
struct Products {
    uncached: KeyIndex,
    embedded: Matrix,
    rounded: Int8Rows,
    computed: Matrix,
    /// Per row of the group and then for OUTSIDE: a row of the cache, counting on into `computed`.
    places: Vec<usize>,
}

impl Source {
    /// Computes the products of `ids` that the cache lacks.
    fn project(&self, ids: impl Iterator<Item = u32>, products: &mut Products) {
        let Products { uncached, embedded, rounded, computed, places } = products;
        let cached = self.cache.rows();
        uncached.clear();
        places.clear();
        for id in ids {
            places.push(if (id as usize) < cached {
                id as usize
            } else {
                cached + uncached.add(id.into()) as usize
            });
        }
        embedded.reset(uncached.keys().len(), self.embeddings.columns());
        for (row, &id) in uncached.keys().iter().enumerate() {
            self.embeddings.add_row(id as usize, embedded.row_mut(row));
        }
        self.projection.forward(Input::Floats(embedded), rounded, computed);
    }
}

impl Window {
    /// `rows` are the numbers of word and tag embeddings.
    pub fn load(
        spec: WindowSpec,
        weights: &Archive,
        rows: [usize; 2],
        arithmetic: Arithmetic,
        caches: bool,
    ) -> Result<Self> {
        let load = |kind: usize| -> Result<Source> {
            let ([embeddings, projection], shape) =
                (TENSORS[kind], [spec.embedding_size, spec.products_width()]);
            let mut source = Source {
                embeddings: weights.byte_rows(embeddings, rows[kind], spec.embedding_size)?,
                projection: Linear::projection(weights, projection, shape, arithmetic)?,
                cache: Matrix::default(),
            };
            if caches {
                let fitting = CACHE_BYTES / (size_of::<f32>() * spec.products_width());
                let mut products = Products::default();
                source.project(0..rows[kind].min(fitting) as u32, &mut products);
                source.cache = products.computed;
            }
            Ok(source)
        };
        Ok(Self { spec, backend: arithmetic.backend, sources: [load(WORDS)?, load(TAGS)?] })
    }

    /// Takes each row's word and tag, as rows of their embeddings, and fills `terms`.
    pub fn encode(&self, group: &Group, ids: &[[u32; 2]], scratch: &mut WindowScratch, terms: &mut Matrix) {
        for kind in [WORDS, TAGS] {
            let ids = ids.iter().map(|ids| ids[kind]).chain([OUTSIDE]);
            self.sources[kind].project(ids, &mut scratch.products[kind]);
        }
        let product = |kind: usize, row: usize| {
            let (products, cache) = (&scratch.products[kind], &self.sources[kind].cache);
            match products.places[row].checked_sub(cache.rows()) {
                None => cache.row(products.places[row]),
                Some(place) => products.computed.row(place),
            }
        };
        self.spec.sum_products(self.backend, group, product, &mut scratch.phrase_sum, terms);
    }
}
