//! A [`Run`] whose steps are PyTorch's: the data and the first weights go out, and trained weights come back.

use deprs_document::{Error, Result};
use deprs_kernel::Matrix;
use deprs_model::model::Model;

use super::example::{Example, Numbering};
use super::learner::Learner;
use super::numbers::{Numbers, Outputs};
use super::run::Run;

impl Run {
    /// The gold sentences and then the silver ones. Those that label the same entities count as one corpus.
    ///
    /// # Errors
    /// If the silver data cannot be read.
    pub fn numbers(&mut self) -> Result<(Numbers, Outputs)> {
        let inventory = &self.vocabularies.inventory;
        let (mut numbers, mut outputs, mut corpora) =
            (Numbers::default(), Outputs::new(inventory), Vec::new());
        let mut push = |example: &Example| {
            let corpus = corpora.iter().position(|tags| *tags == example.outside_tags).unwrap_or_else(|| {
                let only_o = || (0..inventory.entity_tags().len()).map(|tag| tag == 0).collect();
                let outside_tags = example.outside_tags.as_deref().map_or_else(only_o, <[bool]>::to_vec);
                outputs.push(inventory, inventory, outside_tags, None);
                corpora.push(example.outside_tags.clone());
                corpora.len() - 1
            });
            numbers.push(example, corpus);
        };
        self.gold.iter().for_each(&mut push);
        if let Some(store) = &mut self.silver {
            let numbering = Numbering::new(inventory, &self.vocabularies.forms, &store.counts);
            for sentence in 0..store.census().sentences {
                push(&store.example(sentence, &numbering)?);
            }
        }
        Ok((numbers, outputs))
    }

    fn learner(&self) -> Result<&Learner> {
        self.trainer.learners.first().ok_or_else(|| Error::Argument("a tagger has no network".into()))
    }

    /// The network's weights by name. Beside them, `word_dropout` has each word's probability of becoming
    /// unknown, and `vectors` any pretrained vectors.
    ///
    /// # Errors
    /// If there is no network.
    pub fn matrices(&self) -> Result<Vec<(String, Matrix)>> {
        let (Learner { network, params, .. }, dropout) = (self.learner()?, &self.trainer.word_dropout);
        let pairs = network.layout.shapes.iter().zip(&params.weights);
        let mut all: Vec<_> = pairs.map(|(shape, own)| (shape.name.clone(), own.values.clone())).collect();
        all.push(("word_dropout".into(), Matrix::from_slice(1, dropout.len(), dropout)));
        all.extend(self.vocabularies.pretrained.iter().map(|own| ("vectors".into(), own.vectors.clone())));
        Ok(all)
    }

    /// The model with these `weights`.
    ///
    /// # Errors
    /// If they are not those of the network.
    pub fn model_with(&self, weights: &[(String, Matrix)]) -> Result<Model> {
        let Learner { network, params, .. } = self.learner()?;
        let mut in_order = Vec::new();
        for shape in &network.layout.shapes {
            let fits = |(name, own): &&(String, Matrix)| {
                (name, own.rows(), own.columns()) == (&shape.name, shape.rows, shape.columns)
            };
            let missing = || Error::Argument(format!("the weights have no {} that fits", shape.name));
            in_order.push(&weights.iter().find(fits).ok_or_else(missing)?.1);
        }
        Ok(Model { parser: network.export(params.backend, &in_order, &self.word_rows), ..self.fixed.clone() })
    }
}
