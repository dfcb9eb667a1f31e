//! Clitics that only sometimes split off, such as Hebrew's prefixes and the "lo" of Spanish "darlo".
//! A classifier chooses among them, mostly by whether what remains is a word.

use deprs_document::spelling::{hash, key, prefix, suffix};
use deprs_document::{Check, Result};
use foldhash::{HashMap, HashSet};

use super::expansion::{Clitic, Expansion};
use crate::perceptron::{Choices, Classifier, KeyTable};
use crate::segment::boundaries::profile::Profile;
use crate::store::Archive;

const LEAD: f32 = 0.5;

#[derive(Clone, Debug, Default)]
pub struct CliticChooser {
    /// The treebank's words, each with the number of distinct tokens that it is part of, up to 3.
    stems: KeyTable,
    classifier: Classifier,
}

/// What is known of a string as a word. In training, `own` tokens of the treebank do not count.
fn knowledge(stems: &KeyTable, profiles: &KeyTable, word: &str, own: bool) -> u64 {
    let tokens = stems.get(hash(word)).unwrap_or(0).saturating_sub(own.into()).min(2);
    let frequency = profiles.get(hash(word)).map_or(0, |bits| Profile::from_bits(bits).frequency);
    u64::from(tokens) * 4 + u64::from(frequency)
}

impl CliticChooser {
    /// The features of splitting `clitic` off `token`, whose true `words` are given in training.
    fn features(&self, token: &str, clitic: &Clitic, profiles: &KeyTable, words: &[String]) -> [u64; 12] {
        let stem = clitic.stem_of(token);
        let is_own = |word: &str| words.iter().any(|own| own == word);
        let [of_stem, of_token] =
            [stem, token].map(|word| knowledge(&self.stems, profiles, word, is_own(word)));
        let (id, length) = (clitic.key(), stem.chars().count().min(7) as u64);
        [
            key([0, id]),
            key([1, of_stem, of_token]),
            key([2, id, of_stem]),
            key([3, id, of_token]),
            key([4, id, length]),
            key([5, id, hash(prefix(stem, 1))]),
            key([6, id, hash(suffix(stem, 1))]),
            key([7, id, hash(clitic.near_edge(stem, 2))]),
            key([8, hash(clitic.near_edge(stem, 2)), length]),
            key([9, hash(clitic.near_edge(stem, 3))]),
            key([10, hash(suffix(stem, 2)), of_stem.min(1)]),
            key([11, profiles.get(hash(stem)).map_or(0, |bits| Profile::from_bits(bits).class.0.into())]),
        ]
    }

    /// The best of `clitics` to split off `token`, unless it is better left whole, which scores 0.
    /// A wrong split spoils more of a tree than a missing one.
    pub fn choose<'a>(&self, token: &str, clitics: &'a [Clitic], profiles: &KeyTable) -> Option<&'a Clitic> {
        let fitting = clitics.iter().filter(|clitic| clitic.fits(token));
        let scored = fitting
            .map(|clitic| (clitic, self.classifier.score(&self.features(token, clitic, profiles, &[]))));
        scored.filter(|&(_, score)| score > LEAD).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(clitic, _)| clitic)
    }

    /// Learns from a treebank's distinct `tokens`, which are in a fixed order.
    pub fn learn(
        &mut self,
        tokens: &[(&String, &Expansion)],
        clitics: &[Clitic],
        profiles: &KeyTable,
        check: Check,
    ) -> Result<()> {
        let words_of = |&(token, expansion): &(&String, &Expansion)| match &expansion.words[..] {
            [] => vec![token.clone()],
            words => words.to_vec(),
        };
        let mut counts: HashMap<String, u32> = HashMap::default();
        for word in tokens.iter().flat_map(|token| words_of(token).into_iter().collect::<HashSet<_>>()) {
            *counts.entry(word).or_default() += 1;
        }
        for (word, count) in counts {
            self.stems.insert(hash(&word), count.min(3).max(self.stems.get(hash(&word)).unwrap_or(0)));
        }
        let mut choices = Choices::default();
        for entry @ &(token, expansion) in tokens {
            let fitting: Vec<_> = clitics.iter().filter(|clitic| clitic.fits(token)).collect();
            let right = Clitic::all_of(token, expansion);
            let answer = fitting.iter().position(|clitic| right.contains(clitic));
            if !fitting.is_empty() && (answer.is_some() || expansion.words.is_empty()) {
                let words = words_of(entry);
                let options =
                    fitting.iter().map(|clitic| self.features(token, clitic, profiles, &words).to_vec());
                choices.push([Vec::new()].into_iter().chain(options), answer.map_or(0, |place| place + 1));
            }
        }
        self.classifier.learn_choices(&choices, check)
    }

    pub fn save(&self, archive: &mut Archive) {
        self.stems.save("segmenter.stems", archive);
        self.classifier.save("segmenter.clitics", archive);
    }

    pub fn load(archive: &Archive) -> Result<Self> {
        let stems = KeyTable::load("segmenter.stems", archive)?;
        Ok(Self { stems, classifier: Classifier::load("segmenter.clitics", archive)? })
    }
}
