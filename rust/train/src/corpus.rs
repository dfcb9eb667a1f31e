//! The corpora of a run, and the pack that each language gets from its own.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use deprs_document::{Batch, Language, Result};
use deprs_model::encoder::Forms;
use deprs_model::inventory::{Inventory, UPOS};
use deprs_model::model::Model;
use deprs_model::pack::{Pack, StoredPack};
use serde::Deserialize;

use super::constraints;
use super::counts::Counts;
use super::example::{Census, Example, Numbering};
use super::vocabularies::{FeatsOutputs, extend_inventory};

/// A treebank, or sentences that have only entities. A language's first corpus *leads* its conventions.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Corpus {
    pub(crate) language: Language,
    /// The name of its treebank vector. Sentences that have only entities have none.
    pub(crate) treebank: Option<String>,
    /// Its sentences in the batch of all the training data.
    pub(crate) sentences: Range<usize>,
    #[serde(skip)]
    pub(crate) counts: OnceLock<Counts>,
}

/// The training data.
#[derive(Clone, Copy)]
pub struct Corpora<'a> {
    /// All sentences.
    pub batch: &'a Batch,
    /// They cover the batch, in its order.
    pub corpora: &'a [Corpus],
}

impl Corpora<'_> {
    fn counts<'a>(&self, corpus: &'a Corpus) -> &'a Counts {
        corpus.counts.get_or_init(|| {
            let mut counts = Counts::default();
            for sentence in &self.batch.sentences()[corpus.sentences.clone()] {
                counts.add_words(self.batch, sentence.words.clone());
            }
            counts
        })
    }

    /// The sentences of `corpus` to train on.
    pub(crate) fn examples(
        &self,
        corpus: &Corpus,
        inventory: &Inventory,
        forms: &Forms,
        census: &mut Census,
    ) -> Result<Vec<Example>> {
        let admitted = census.admit(self.batch, corpus.sentences.clone())?;
        let numbering = Numbering::new(inventory, forms, self.counts(corpus));
        Ok(admitted.into_iter().map(|words| numbering.example_in(self.batch, words)).collect())
    }

    /// Per entity tag of `all`, whether the `O` of `corpus` may stand for it.
    pub(crate) fn outside_tags(&self, corpus: &Corpus, all: &Inventory) -> Vec<bool> {
        self.counts(corpus).outside_tags(all)
    }

    fn of_language(&self, language: Language) -> impl Iterator<Item = &Corpus> {
        self.corpora.iter().filter(move |corpus| corpus.language == language)
    }

    /// The tags and labels of `corpus`, after those of `start`. A small treebank lacks some UPOS and
    /// relations by chance, so those come from the other corpora of its language.
    pub(crate) fn inventory(
        &self,
        corpus: &Corpus,
        all: &Inventory,
        start: Option<&Pack>,
    ) -> Result<Inventory> {
        let mut counts = self.counts(corpus).clone();
        for other in self.of_language(corpus.language).map(|other| self.counts(other)) {
            counts.borrow_missing(other, UPOS);
        }
        let mut inventory = start.map(|start| (*start.inventory).clone()).unwrap_or_default();
        // The network has no output for a bundle that it has dropped as rare.
        counts.keep_tags_of(all);
        let outputs = if all.features.is_empty() { FeatsOutputs::None } else { FeatsOutputs::Features };
        extend_inventory(&mut inventory, &counts, outputs)?;
        (inventory.entities, inventory.treebanks) = Default::default();
        Ok(inventory)
    }

    /// A pack for each language, without text stages. `all` is the network's inventory.
    ///
    /// The packs of a starting model stay. Only that of a model of one language gives way to a new language.
    pub(crate) fn packs(
        &self,
        all: &Arc<Inventory>,
        start: Option<&Model>,
    ) -> Result<BTreeMap<Language, StoredPack>> {
        let mut packs =
            start.filter(|start| start.packs.len() > 1).map(|start| start.packs.clone()).unwrap_or_default();
        let treebanks = self.corpora.iter().filter(|corpus| self.counts(corpus).has_syntax()).count();
        let is_alone = treebanks <= 1 && packs.is_empty();
        for (index, lead) in self.corpora.iter().enumerate() {
            if self.corpora[..index].iter().any(|earlier| earlier.language == lead.language) {
                continue;
            }
            let old = start.map(|start| start.starting_pack(lead.language)).transpose()?.flatten();
            let inventory =
                if is_alone { all.clone() } else { self.inventory(lead, all, old.as_ref())?.into() };
            let mut examples = Vec::new();
            for corpus in self.of_language(lead.language) {
                examples.extend(self.examples(
                    corpus,
                    &inventory,
                    &Forms::default(),
                    &mut Census::default(),
                )?);
            }
            let constraints = constraints::learn(&examples, &inventory, old.as_ref()).map(Arc::new);
            let decoding = old.map(|old| old.decoding).unwrap_or_default();
            packs.insert(
                lead.language,
                Pack { inventory, constraints, decoding, text: Arc::default() }.stored(),
            );
        }
        Ok(packs)
    }
}
