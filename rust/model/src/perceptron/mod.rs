//! The structured perceptron (Collins, 2002), the tagger built on it, and a yes-or-no classifier.
//!
//! One set of features can feed several *chains*, such as UPOS and XPOS. Each chain has its own tags
//! and transitions and is decoded alone. A feature's weights are sparse over all chains' tags.

mod key_table;
mod learner;
mod logistic;
pub mod tagger;

pub use key_table::KeyTable;
pub use learner::Learner;
pub use learner::{Examples, Schedule};
pub use logistic::{Choices, Classifier, Decisions};

use std::sync::OnceLock;

use deprs_document::{Error, Result};
use deprs_kernel::decode::{Viterbi, bounds};
use foldhash::HashMap;

use crate::store::Archive;

/// The most tags in one chain: transitions and decoding are quadratic in it.
pub const MAX_TAGS: usize = 8192;

/// Tags and transitions: `[previous][next]`, with a last row for START.
#[derive(Clone, Debug)]
struct Chain {
    /// Where its tags start among those of all chains.
    first: usize,
    tags: usize,
    transitions: Vec<f32>,
    /// Of the transitions, found on first use. Whoever changes those clears this.
    bounds: OnceLock<Vec<(f32, f32)>>,
}

fn chains(sizes: &[usize]) -> Vec<Chain> {
    let (mut chains, mut first) = (Vec::new(), 0);
    for &tags in sizes {
        chains.push(Chain {
            first,
            tags,
            transitions: vec![0.0; (tags + 1) * tags],
            bounds: OnceLock::new(),
        });
        first += tags;
    }
    chains
}

/// Adds one feature's weights to `scores`. A row that lists every tag lists them in order, and is
/// added as a vector: frequent features are stored so.
#[inline(always)]
fn add_row(scores: &mut [f32], tags: &[u16], weights: &[f32]) {
    if weights.len() == scores.len() {
        for (score, weight) in scores.iter_mut().zip(weights) {
            *score += weight;
        }
    } else {
        for (&tag, weight) in tags.iter().zip(weights) {
            scores[usize::from(tag)] += weight;
        }
    }
}

/// Whether a row with weights for `listed` of `all` tags is better stored in full.
fn is_dense(listed: usize, all: usize) -> bool {
    5 * listed > all
}

/// The scores of one sequence, and scratch to decode them.
#[derive(Default)]
pub struct Lattice {
    /// `[position][tag]`, over all chains' tags.
    emissions: Vec<f32>,
    tags: usize,
    viterbi: Viterbi<f32>,
    path: Vec<u32>,
    found: Vec<(u32, u32)>,
}

impl Lattice {
    fn reset(&mut self, chains: &[Chain]) {
        self.tags = chains.iter().map(|chain| chain.tags).sum();
        self.emissions.clear();
    }

    fn push(&mut self) -> &mut [f32] {
        let start = self.emissions.len();
        self.emissions.resize(start + self.tags, 0.0);
        &mut self.emissions[start..]
    }

    /// The best path; empty for a chain without tags.
    fn decode(&mut self, chain: &Chain) -> &[u32] {
        self.path.clear();
        if chain.tags > 0 {
            let rows = self.emissions.chunks_exact(self.tags).map(|row| &row[chain.first..][..chain.tags]);
            let bounds = chain.bounds.get_or_init(|| bounds(chain.tags, &chain.transitions));
            self.viterbi.decode_within(bounds, rows, &chain.transitions, &mut self.path);
        }
        &self.path
    }
}

/// Trained weights.
#[derive(Clone, Debug)]
pub struct Perceptron {
    chains: Vec<Chain>,
    /// A feature's key, and the start and end of its weights.
    features: HashMap<u64, (u32, u32)>,
    tags: Vec<u16>,
    weights: Vec<f32>,
}

impl Perceptron {
    /// Starts a sequence in `lattice`.
    pub fn begin(&self, lattice: &mut Lattice) {
        lattice.reset(&self.chains);
    }

    /// Adds a position with these features, and returns its scores for the caller to constrain.
    #[inline]
    pub fn observe<'a>(&self, features: &[u64], lattice: &'a mut Lattice) -> &'a mut [f32] {
        // All look-ups come first, so that their cache misses overlap.
        let mut found = std::mem::take(&mut lattice.found);
        found.clear();
        found.extend(features.iter().filter_map(|key| self.features.get(key)));
        let scores = lattice.push();
        for &(start, end) in &found {
            let row = start as usize..end as usize;
            add_row(scores, &self.tags[row.clone()], &self.weights[row]);
        }
        lattice.found = found;
        let start = lattice.emissions.len() - lattice.tags;
        &mut lattice.emissions[start..]
    }

    /// The best tags of one chain for the observed positions.
    pub fn decode<'a>(&self, chain: usize, lattice: &'a mut Lattice) -> &'a [u32] {
        lattice.decode(&self.chains[chain])
    }

    /// Each feature's key and the place of its weights, in the order of those places.
    fn rows(&self) -> Vec<(u64, std::ops::Range<usize>)> {
        let mut rows: Vec<_> =
            self.features.iter().map(|(&key, &(start, end))| (key, start as usize..end as usize)).collect();
        rows.sort_unstable_by_key(|(key, row)| (row.start, *key));
        rows
    }

    pub fn save(&self, name: &str, archive: &mut Archive) {
        let rows = self.rows();
        let cells = || rows.iter().flat_map(|(_, row)| row.clone());
        let transitions = self.chains.iter().flat_map(|chain| chain.transitions.iter().copied());
        archive.put(&format!("{name}.keys"), &rows.iter().map(|row| row.0).collect::<Vec<_>>());
        archive
            .put(&format!("{name}.counts"), &rows.iter().map(|row| row.1.len() as u16).collect::<Vec<_>>());
        archive.put(&format!("{name}.tags"), &cells().map(|cell| self.tags[cell]).collect::<Vec<_>>());
        archive.put(&format!("{name}.weights"), &cells().map(|cell| self.weights[cell]).collect::<Vec<_>>());
        archive.put(&format!("{name}.transitions"), &transitions.collect::<Vec<_>>());
    }

    /// The perceptron saved as `name`, if there is one. `sizes` are its chains' numbers of tags.
    pub fn load(name: &str, sizes: &[usize], archive: &Archive) -> Result<Option<Self>> {
        if !archive.has(&format!("{name}.keys")) {
            return Ok(None);
        }
        let keys: Vec<u64> = archive.get(&format!("{name}.keys"))?;
        let counts: Vec<u16> = archive.get(&format!("{name}.counts"))?;
        let tags: Vec<u16> = archive.get(&format!("{name}.tags"))?;
        let weights: Vec<f32> = archive.get(&format!("{name}.weights"))?;
        let transitions: Vec<f32> = archive.get(&format!("{name}.transitions"))?;
        let all_tags: usize = sizes.iter().sum();
        let fits = keys.len() == counts.len()
            && tags.len() == weights.len()
            && counts.iter().map(|&count| usize::from(count)).sum::<usize>() == tags.len()
            && tags.iter().all(|&tag| usize::from(tag) < all_tags)
            && transitions.len() == sizes.iter().map(|tags| (tags + 1) * tags).sum::<usize>();
        if !fits {
            return Err(Error::damaged(format!("the parts of the {name} do not fit together")));
        }
        let mut chains = chains(sizes);
        for (cell, value) in chains.iter_mut().flat_map(|chain| &mut chain.transitions).zip(transitions) {
            *cell = value;
        }
        let mut features = HashMap::with_capacity_and_hasher(keys.len(), Default::default());
        let mut start = 0;
        for (key, count) in keys.into_iter().zip(counts) {
            features.insert(key, (start, start + u32::from(count)));
            start += u32::from(count);
        }
        Ok(Some(Self { chains, features, tags, weights }))
    }
}
