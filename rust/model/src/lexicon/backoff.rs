//! A class for a word from its whole form or else its ending: FEATS for models without a network for
//! them, and the lemma rules of format 1.

use deprs_document::spelling::{hash, key, suffix};
use deprs_document::{Batch, Column, Error, Result};
use foldhash::HashMap;

use super::query::Query;
use crate::store::Archive;
use crate::vocabulary::{Vocabulary, by_frequency};

const LEVELS: usize = 14;
/// The levels whose key is a word's ending, not all of it.
const ENDINGS: std::ops::Range<usize> = 3..13;

/// Keys from the most specific to the most general, computed as they are needed.
fn keys(query: &Query) -> impl Iterator<Item = u64> {
    (0..LEVELS).map(|level| {
        let ending =
            |length, tags| key([level as u64, hash(suffix(&query.lower, length)), query.casing(), tags]);
        match level {
            0 => key([0, hash(&query.form), query.tags, query.feats]),
            1 => key([1, hash(&query.lower), query.tags]),
            2 => key([2, hash(&query.lower), query.upos]),
            3..=8 => ending(8 - level, query.tags),
            9..=12 => ending(12 - level, query.upos),
            // For a word whose tags are missing or foreign.
            _ => key([13, hash(&query.lower)]),
        }
    })
}

/// The commonest class under each key of the training words.
#[derive(Clone, Debug, Default)]
pub struct Backoff {
    classes: HashMap<u64, u32>,
}

impl Backoff {
    /// Adds the words for which `class_of` has a class. New keys replace old ones.
    fn learn(&mut self, batch: &Batch, class_of: impl Fn(usize) -> Option<u32>) {
        let (mut query, mut votes, mut seen) = (Query::default(), Vec::new(), foldhash::HashSet::default());
        for word in 0..batch.words() {
            query.set(batch, word, false);
            let Some(class) = class_of(word) else { continue };
            // Unseen words resemble rare ones, so for endings each distinct word votes once.
            let is_new = seen.insert((keys(&query).next(), class));
            let keys = keys(&query).enumerate().map(|(level, key)| (key, class, !ENDINGS.contains(&level)));
            votes.extend(keys.filter(|&(_, _, is_whole)| is_whole || is_new));
        }
        for ((key, class, is_whole), count) in by_frequency(votes).into_iter().rev() {
            if is_whole || count > 1 {
                self.classes.insert(key, class);
            }
        }
    }

    /// The classes of a word, most trusted first.
    pub fn classes<'a>(&'a self, query: &'a Query) -> impl Iterator<Item = u32> + 'a {
        keys(query).filter_map(|key| self.classes.get(&key).copied())
    }

    /// Gives each class its new number, and forgets those that have none.
    pub(super) fn renumber(&mut self, numbers: &[Option<u32>]) {
        self.classes.retain(|_, class| numbers[*class as usize].inspect(|&new| *class = new).is_some());
    }

    pub fn save(&self, name: &str, archive: &mut Archive) {
        let mut entries: Vec<_> = self.classes.iter().map(|(&key, &class)| (key, class)).collect();
        entries.sort_unstable();
        let (keys, classes): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        archive.put(&format!("{name}.keys"), &keys);
        archive.put(&format!("{name}.classes"), &classes);
    }

    pub fn load(name: &str, class_count: usize, archive: &Archive) -> Result<Option<Self>> {
        if !archive.has(&format!("{name}.keys")) {
            return Ok(None);
        }
        let (keys, classes) =
            (archive.get::<u64>(&format!("{name}.keys"))?, archive.get::<u32>(&format!("{name}.classes"))?);
        if keys.len() != classes.len() || classes.iter().any(|&class| class as usize >= class_count) {
            return Err(Error::damaged(format!("the parts of the {name} table do not fit together")));
        }
        Ok(Some(Self { classes: keys.into_iter().zip(classes).collect() }))
    }
}

/// A table from words to the FEATS in `bundles`, going on from `start`.
pub fn learn_feats(batch: &Batch, bundles: &Vocabulary, start: Option<&Backoff>) -> Backoff {
    let mut table = start.cloned().unwrap_or_default();
    table.learn(batch, |word| bundles.id(batch.get(Column::Feats, word)));
    table
}
