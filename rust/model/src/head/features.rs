//! FEATS from a score for each value of each feature, such as `Case=Nom`. Having no value scores 0.
//!
//! Each feature takes its best value. The treebank's own bundles are preferred to a new mixture, unless
//! that is clearly better: features that are chosen alone can contradict each other.

use std::hint::select_unpredictable;
use std::ops::Range;

use foldhash::HashMap;

use crate::inventory::{FEATS, Inventory, feature_name};

/// A bundle that the treebank lacks must lead the best of its own by this much, in nats.
const NEW_BUNDLE_LEAD: f32 = 2.0;

/// In place of a column, for a feature that a word does not have.
const NO_VALUE: usize = usize::MAX;

/// A word's FEATS.
pub enum Bundle {
    /// A place in the inventory.
    Known(u32),
    New(String),
}

/// The features that go with one UPOS. Each value has a *column* among the scores.
pub(super) struct FeatureChoice {
    /// Per column, its place in the inventory's features. They are in the order of a FEATS cell.
    pub values: Vec<u32>,
    /// The columns of each feature.
    features: Vec<Range<usize>>,
    /// The treebank's bundles with their columns, and the same by the key of those columns.
    bundles: Vec<(u32, Vec<usize>)>,
    bundle_of_key: HashMap<u64, u32>,
}

/// The key of a bundle is the sum of those of its columns. That of [`NO_VALUE`] is 0.
#[inline]
fn key_of_column(column: usize) -> u64 {
    let product = (column.wrapping_add(1) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (product ^ product >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl FeatureChoice {
    pub fn new(inventory: &Inventory, bundles: &[u32]) -> Self {
        let names = inventory.features.strings();
        let of_bundle =
            |bundle: u32| inventory.features_of(&inventory.tags[FEATS].strings()[bundle as usize]);
        let name = |value: u32| feature_name(&names[value as usize]);
        let mut values: Vec<u32> = bundles.iter().flat_map(|&bundle| of_bundle(bundle)).collect();
        values.sort_by_cached_key(|&value| (name(value).to_lowercase(), name(value), value));
        values.dedup();
        let mut features: Vec<Range<usize>> = Vec::new();
        for same in values.chunk_by(|&a, &b| name(a) == name(b)) {
            let start = features.last().map_or(0, |last| last.end);
            features.push(start..start + same.len());
        }

        let with_columns = |&bundle: &u32| {
            let own: Vec<u32> = of_bundle(bundle).collect();
            (bundle, (0..values.len()).filter(|&column| own.contains(&values[column])).collect::<Vec<_>>())
        };
        let bundles: Vec<_> = bundles.iter().map(with_columns).collect();
        let key_of =
            |columns: &[usize]| columns.iter().copied().map(key_of_column).fold(0, u64::wrapping_add);
        // Of two spellings of one bundle the commoner, which comes first, wins.
        let bundle_of_key =
            bundles.iter().rev().map(|(bundle, columns)| (key_of(columns), *bundle)).collect();
        Self { values, features, bundles, bundle_of_key }
    }

    /// The best FEATS for a score per column. `chosen` is scratch.
    pub fn choose(&self, inventory: &Inventory, scores: &[f32], chosen: &mut Vec<usize>) -> Bundle {
        // No branch depends on the scores, which the CPU could not foresee.
        let best_of = |columns: &Range<usize>| {
            let scored = columns.clone().map(|column| (scores[column], column));
            scored.fold((0.0, NO_VALUE), |best, next| select_unpredictable(next.0 > best.0, next, best)).1
        };
        let keys = self.features.iter().map(|columns| key_of_column(best_of(columns)));
        if let Some(&bundle) = self.bundle_of_key.get(&keys.fold(0, u64::wrapping_add)) {
            return Bundle::Known(bundle);
        }
        chosen.clear();
        chosen.extend(self.features.iter().map(best_of).filter(|&column| column != NO_VALUE));
        let total = |columns: &[usize]| columns.iter().map(|&column| scores[column]).sum::<f32>();
        let known = self.bundles.iter().map(|(bundle, columns)| (*bundle, total(columns)));
        match known.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((bundle, score)) if score + NEW_BUNDLE_LEAD > total(chosen) => Bundle::Known(bundle),
            _ => {
                let names = inventory.features.strings();
                let parts: Vec<_> =
                    chosen.iter().map(|&column| &*names[self.values[column] as usize]).collect();
                Bundle::New(parts.join("|"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(scores: [f32; 4]) -> String {
        let strings = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect::<Vec<_>>().into();
        let mut inventory = Inventory::default();
        inventory.tags[FEATS] = strings(&["Case=Nom|Number=Sing", "Case=Acc|Number=Plur", ""]);
        inventory.features = strings(&["Number=Sing", "Case=Nom", "Number=Plur", "Case=Acc"]);
        let choice = FeatureChoice::new(&inventory, &[0, 1, 2]);
        assert_eq!(choice.values, [1, 3, 0, 2]);
        match choice.choose(&inventory, &scores, &mut Vec::new()) {
            Bundle::Known(bundle) => inventory.tags[FEATS].strings()[bundle as usize].clone(),
            Bundle::New(bundle) => bundle,
        }
    }

    #[test]
    fn a_new_bundle_needs_a_clear_lead() {
        // The columns are Nom, Acc, Sing and Plur.
        assert_eq!(choose([5.0, 1.0, 6.0, -1.0]), "Case=Nom|Number=Sing");
        assert_eq!(choose([9.0, 1.0, 1.0, 9.0]), "Case=Nom|Number=Plur");
        assert_eq!(choose([9.0, 1.0, 4.0, 5.0]), "Case=Nom|Number=Sing");
        assert_eq!(choose([-3.0, -4.0, -2.0, -9.0]), "");
    }
}
