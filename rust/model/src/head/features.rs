//! FEATS from a score for each value of each feature, such as `Case=Nom`. Having no value scores 0.
//!
//! Each feature takes its best value. The treebank's own bundles are preferred to a new mixture, unless
//! that is clearly better: features that are chosen alone can contradict each other.

use deprs_document::spelling::key;
use foldhash::HashMap;

use crate::inventory::{FEATS, Inventory, feature_name};

/// A bundle that the treebank lacks must lead the best of its own by this much, in nats.
const NEW_BUNDLE_LEAD: f32 = 2.0;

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
    /// Per column, the first column of the same feature.
    firsts: Vec<usize>,
    /// A hash for each column. The key of some columns is the sum of theirs.
    column_keys: Vec<u64>,
    /// The treebank's bundles with their columns, and the same by the key of those columns.
    bundles: Vec<(u32, Vec<usize>)>,
    bundle_of_key: HashMap<u64, u32>,
}

fn key_of(columns: &[usize], column_keys: &[u64]) -> u64 {
    columns.iter().fold(0, |sum, &column| sum.wrapping_add(column_keys[column]))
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
        let first_of = |&value: &u32| values.iter().position(|&other| name(other) == name(value));
        let firsts: Vec<_> = values.iter().filter_map(first_of).collect();

        let with_columns = |&bundle: &u32| {
            let own: Vec<u32> = of_bundle(bundle).collect();
            (bundle, (0..values.len()).filter(|&column| own.contains(&values[column])).collect::<Vec<_>>())
        };
        let bundles: Vec<_> = bundles.iter().map(with_columns).collect();
        let column_keys: Vec<_> = (0..values.len() as u64).map(|column| key([column, column])).collect();
        // No choice has two values of one feature. Of two spellings of one bundle the commoner, which comes
        // first, wins.
        let possible =
            bundles.iter().filter(|(_, own)| own.windows(2).all(|pair| firsts[pair[0]] != firsts[pair[1]]));
        let bundle_of_key =
            possible.rev().map(|(bundle, own)| (key_of(own, &column_keys), *bundle)).collect();
        Self { values, firsts, column_keys, bundles, bundle_of_key }
    }

    /// The best FEATS for a score per column. `chosen` is scratch.
    pub fn choose(&self, inventory: &Inventory, scores: &[f32], chosen: &mut Vec<usize>) -> Bundle {
        // Mostly the values above 0 are a known bundle, which a loop without branches tells.
        let above_zero =
            scores.iter().zip(&self.column_keys).map(|(&score, &key)| key * u64::from(score > 0.0));
        if let Some(&bundle) = self.bundle_of_key.get(&above_zero.fold(0, u64::wrapping_add)) {
            return Bundle::Known(bundle);
        }
        chosen.clear();
        for (column, &score) in scores.iter().enumerate().filter(|&(_, &score)| score > 0.0) {
            match chosen.last_mut() {
                Some(rival) if self.firsts[*rival] == self.firsts[column] => {
                    if score > scores[*rival] {
                        *rival = column;
                    }
                }
                _ => chosen.push(column),
            }
        }
        if let Some(&bundle) = self.bundle_of_key.get(&key_of(chosen, &self.column_keys)) {
            return Bundle::Known(bundle);
        }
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
