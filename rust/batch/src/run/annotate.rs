//! Sends each sentence of a batch to its language's model, and keeps DEPS true to the trees.

use std::collections::BTreeSet;
use std::ops::Range;

use deprs_document::view::{Need, View};
use deprs_document::{Batch, Check, Column, Language, Result, Sentence, Span};
use deprs_model::segment::TextOptions;
use deprs_model::{MAX_WORDS, ParseOptions};

use super::models::Models;
use super::router::Router;
use crate::entities::EntityRules;

/// Fills the columns of batches whose sentences may be in several languages.
#[derive(Clone, Copy)]
pub struct Annotator<'a> {
    pub(super) router: Router<'a>,
    options: &'a ParseOptions,
    /// What the view needs, beyond the options.
    entities: Need,
    entity_rules: &'a EntityRules,
}

/// The heads and labels of a batch, before it is parsed.
struct OldTrees(Vec<Option<u32>>, Vec<Span>);

impl<'a> Annotator<'a> {
    /// # Errors
    /// If a model that is loaded cannot do what is asked.
    pub fn new(
        models: &'a Models,
        options: &'a ParseOptions,
        entity_rules: &'a EntityRules,
        view: Option<&dyn View>,
    ) -> Result<Self> {
        models.loaded().try_for_each(|parser| parser.check(options))?;
        if view.is_some_and(View::reads_word_lists) {
            models.loaded().try_for_each(|parser| parser.check_scheme("triples and opinions"))?;
        }
        let router = Router::new(models, &options.language, view.is_some_and(View::reads_word_lists));
        Ok(Self { router, options, entity_rules, entities: view.map_or(Need::No, View::needs_entities) })
    }

    /// Whether there is more than one language to choose from.
    pub fn identifies(&self) -> bool {
        self.router.identifies()
    }

    /// The language of a `text` that stands alone, and whether a model covers it. One that is too short
    /// to tell is in the `likely` language, if that has a model and the options name none.
    pub fn language_of(&self, text: &str, likely: Option<Language>) -> (Language, bool) {
        let likely = likely
            .filter(|&likely| self.options.language.is_empty() && !self.router.is_unsupported(likely, false));
        let language = self.router.alone(text, likely.unwrap_or(self.router.usual)).choice.language;
        (language, !self.router.is_unsupported(language, false))
    }

    /// The sentences and words of `text`, with their offsets. There are none if no model covers `language`.
    ///
    /// # Errors
    /// If the language's model has no segmenter, or `check` fails.
    pub fn segment(&self, text: &str, language: Language, check: Check) -> Result<Batch> {
        let mut batch = Batch::default();
        if let Some(segmenter) = self.router.segmenter(language)? {
            segmenter.segment_text(text, &TextOptions::default(), &mut batch, check)?;
        }
        Ok(batch)
    }

    /// Settles the languages of sentences whose words are given, and whether their trees stay.
    pub fn route(&self, batch: &mut Batch, indices: Range<usize>) {
        self.router.route_words(batch, indices.clone());
        for sentence in &mut batch.sentences[indices] {
            let has_heads = batch.heads[sentence.words.clone()].iter().any(Option::is_some);
            sentence.is_given = !self.options.reparse && (has_heads || self.options.enhanced);
        }
    }

    /// The language of a sentence that the run leaves alone.
    pub fn unparsed_language(&self, sentence: &Sentence) -> Option<Language> {
        sentence.language.filter(|&language| {
            !sentence.words.is_empty() && self.router.is_unsupported(language, sentence.is_given)
        })
    }

    /// Fills a batch whose sentences have their languages. Returns what deserves a warning.
    ///
    /// # Errors
    /// If a model cannot be loaded or cannot do what is asked, or `check` fails.
    pub fn annotate(&self, batch: &mut Batch, check: Check) -> Result<Vec<String>> {
        let options = self.options;
        let has_deps = batch.columns[Column::Deps as usize].iter().any(|cell| !cell.range().is_empty());
        let old =
            has_deps.then(|| OldTrees(batch.heads.clone(), batch.columns[Column::Deprel as usize].clone()));
        let wants_entities = options.entities || options.unlisted_entities || self.entities != Need::No;
        let bare: Vec<_> = batch.sentences().iter().map(|sentence| sentence.entities.is_none()).collect();
        let mut report = deprs_model::Report::default();
        for language in self.languages(batch, |_, sentence| !sentence.is_given) {
            let (parser, known_as) = self.router.models.parser(language)?;
            let entities = options.entities
                || self.entities == Need::Yes
                || (self.entities == Need::IfAvailable && parser.has_entities());
            let chosen = |_, sentence: &Sentence| sentence.language == Some(language) && !sentence.is_given;
            report += &parser.annotate_where(
                batch,
                chosen,
                known_as,
                &ParseOptions { entities, ..options.clone() },
                check,
            )?;
        }
        if wants_entities {
            self.add_missing_entities(batch, &bare, check)?;
            self.apply_entity_rules(batch, &bare)?;
        }
        if !options.tags_only {
            self.blank_unparsed(batch);
            self.mend_deps(batch, old.as_ref());
        }
        Ok(warnings_of(&report))
    }

    /// The languages of the `chosen` sentences that a model is to work on.
    fn languages(&self, batch: &Batch, chosen: impl Fn(usize, &Sentence) -> bool) -> BTreeSet<Language> {
        let sentences = batch.sentences().iter().enumerate();
        sentences
            .filter(|&(index, sentence)| !sentence.words.is_empty() && chosen(index, sentence))
            .filter_map(|(_, sentence)| sentence.language)
            .filter(|&language| !self.router.is_unsupported(language, false))
            .collect()
    }

    /// Tags the given sentences that are `bare` of entities. Their trees stay. A view that can do without entities
    /// gets them only for stored words, so that those give the answers of their text.
    fn add_missing_entities(&self, batch: &mut Batch, bare: &[bool], check: Check) -> Result<()> {
        let is_needed = self.entities == Need::Yes || self.options.entities;
        let is_missing = |(sentence, &is_bare): (&Sentence, &bool)| {
            is_bare
                && sentence.is_given
                && (is_needed || (self.entities == Need::IfAvailable && sentence.is_stored))
        };
        let missing: Vec<_> = batch.sentences().iter().zip(bare).map(is_missing).collect();
        let options = ParseOptions { tags_only: true, entities: true, ..ParseOptions::default() };
        for language in self.languages(batch, |index, _| missing[index]) {
            let (parser, known_as) = self.router.models.parser(language)?;
            if is_needed || parser.has_entities() {
                let chosen =
                    |index: usize, sentence: &Sentence| missing[index] && sentence.language == Some(language);
                parser.annotate_where(batch, chosen, known_as, &options, check)?;
            }
        }
        // What no model covers has no answer, which is not the same as having no entities.
        for (sentence, is_missing) in batch.sentences.iter_mut().zip(missing) {
            let is_covered = sentence.language.is_some_and(|language| self.router.models.covers(language));
            sentence.is_given &= !(is_needed && is_missing) || is_covered;
        }
        Ok(())
    }

    /// Adds what shapes and the user's names tell. Tags that the input has given, unlike `bare` ones, get no shapes.
    fn apply_entity_rules(&self, batch: &mut Batch, bare: &[bool]) -> Result<()> {
        let is_listed = self.options.entities || self.entities != Need::No;
        let mut checked = None;
        for (index, &is_bare) in bare.iter().enumerate() {
            let sentence = &batch.sentences[index];
            let is_fresh = (is_bare || self.options.retag) && sentence.entities.is_some();
            let mut has_shapes = false;
            if let Some(language) = sentence.language.filter(|_| is_fresh) {
                if checked.is_none_or(|(known, _)| known != language) && self.router.models.covers(language) {
                    let (parser, _) = self.router.models.parser(language)?;
                    self.entity_rules.check_labels(parser.entity_labels())?;
                    // Scripts for spaCy expect only its own labels.
                    checked =
                        Some((language, parser.check_scheme("").is_ok() || self.entity_rules.has_labels()));
                }
                has_shapes = checked == Some((language, true));
            }
            if self.unparsed_language(sentence).is_none() {
                self.entity_rules.apply(batch, index, has_shapes, is_listed);
            }
        }
        Ok(())
    }

    /// The old tree of a sentence that is left unparsed would pass for a new one.
    fn blank_unparsed(&self, batch: &mut Batch) {
        let is_left: Vec<_> = batch
            .sentences()
            .iter()
            .map(|sentence| !sentence.is_given && self.unparsed_language(sentence).is_some())
            .collect();
        if is_left.contains(&true) {
            batch.drop_trees(|index| is_left[index]);
        }
    }

    /// Drops DEPS where it was asked to, and derives it where it is wanted or no longer fits its tree.
    fn mend_deps(&self, batch: &mut Batch, old: Option<&OldTrees>) {
        if self.options.enhanced {
            deprs_rules::enhance(batch, |_| true);
        } else if self.options.retag {
            batch.drop_enhanced_graph(|_| true);
        } else if let Some(old) = old {
            let is_stale: Vec<_> =
                batch.sentences().iter().map(|sentence| old.has_stale_deps(batch, sentence)).collect();
            deprs_rules::enhance(batch, |index| is_stale[index]);
        }
    }
}

impl OldTrees {
    /// Whether the sentence has DEPS, its tree has changed, and DEPS lacks an edge of the new one.
    fn has_stale_deps(&self, batch: &Batch, sentence: &Sentence) -> bool {
        let is_unchanged = |word: usize| {
            batch.head(word) == self.0[word]
                && batch.get(Column::Deprel, word) == &batch.text[self.1[word].range()]
        };
        let has_edge = |word| {
            let edge = format!("{}:{}", batch.head(word).unwrap_or(0), batch.get(Column::Deprel, word));
            let mut rests =
                batch.get(Column::Deps, word).split('|').filter_map(|given| given.strip_prefix(&edge));
            rests.any(|rest| rest.is_empty() || rest.starts_with(':'))
        };
        let words = || sentence.words.clone();
        words().any(|word| !batch.get(Column::Deps, word).is_empty())
            && !words().all(is_unchanged)
            && !words().all(has_edge)
    }
}

fn warnings_of(report: &deprs_model::Report) -> Vec<String> {
    let long = format!(
        "a sentence of more than {MAX_WORDS} words was approximated: it was parsed in pieces of up to 64 words, \
         whose roots were attached to the first piece's root"
    );
    let foreign = "most given tags in a sentence are foreign to the model, so it parsed with its own; --retag replaces them";
    let warnings = [(report.long_sentences, long), (report.foreign_tags, foreign.to_owned())];
    warnings.into_iter().filter(|(count, _)| *count > 0).map(|(_, warning)| warning).collect()
}
