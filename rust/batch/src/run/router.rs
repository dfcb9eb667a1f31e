//! Which language a text is in, and whether the run can do anything with that.

use deprs_document::{Batch, Language, Result, Sentence, WordLists};
use deprs_model::identify;
use deprs_model::identify::identify_sentence;
use deprs_model::segment::Segmenter;

use super::Models;

#[derive(Clone, Copy)]
pub(super) struct Router<'a> {
    pub models: &'a Models,
    /// The languages that the user has named.
    among: &'a [Language],
    /// The language of everything, if there is no identification.
    fixed: Option<Language>,
    /// The language of what is too short to tell, and has no document.
    pub usual: Language,
    needs_word_lists: bool,
}

impl<'a> Router<'a> {
    pub fn new(models: &'a Models, among: &'a [Language], needs_word_lists: bool) -> Self {
        // Rules must know the language, even if a model does not say what it has learned.
        let own = models.only_language().filter(|&own| own != Language::UNDETERMINED || !needs_word_lists);
        let fixed = match among {
            [] => own,
            [only] => Some(*only),
            _ => None,
        };
        let of_models = if models.covers(Language::ENGLISH) { None } else { models.languages().next() };
        let usual = among.first().copied().or(of_models).unwrap_or(Language::ENGLISH);
        Self { models, among, fixed, usual, needs_word_lists }
    }

    pub fn identifies(&self) -> bool {
        self.fixed.is_none()
    }

    /// The language of `text`, or `usual` if it is too short to tell.
    pub fn language_of(&self, text: &str, usual: Language) -> Language {
        self.fixed.unwrap_or_else(|| identify::identify(text, usual, self.among))
    }

    /// The same for given words. A language that the sentence states is trusted, unless the user has named others.
    pub fn language_of_sentence(&self, batch: &Batch, sentence: &Sentence) -> Language {
        let is_allowed = |language: &Language| self.among.is_empty() || self.among.contains(language);
        let usual = sentence.document_language.filter(is_allowed).unwrap_or(self.usual);
        let stated = sentence.language.filter(is_allowed).filter(|&stated| stated != Language::UNDETERMINED);
        stated.or(self.fixed).unwrap_or_else(|| identify_sentence(batch, sentence, usual, self.among))
    }

    /// Whether the run leaves a sentence in `language` alone. One that `has_tree` needs no model.
    pub fn is_unsupported(&self, language: Language, has_tree: bool) -> bool {
        !(has_tree || self.models.covers(language))
            || (self.needs_word_lists && !WordLists::can_tell_negation(language))
    }

    /// None if the run leaves text in `language` alone.
    pub fn segmenter(&self, language: Language) -> Result<Option<&'a Segmenter>> {
        if self.is_unsupported(language, false) {
            return Ok(None);
        }
        let (parser, language) = self.models.parser(language)?;
        parser.segmenter(language).map(Some)
    }
}
