//! The parsers that a run may use, by language.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use deprs_document::{Language, Result};
use deprs_model::{JOB_TEXT_BYTES, Parser};

type Loader = Box<dyn Fn(Language) -> Result<Arc<Parser>> + Send + Sync>;

/// One model, or several that are each loaded when their language first comes.
pub struct Models {
    parsers: BTreeMap<Language, OnceLock<Arc<Parser>>>,
    loader: Option<Loader>,
    /// Held while a model loads, so that the other workers do not load it too.
    loading: Mutex<()>,
    job_text_bytes: usize,
}

impl Models {
    /// `parser`, for all its languages. If it has only one, it parses whatever it is given.
    pub fn of(parser: Arc<Parser>) -> Self {
        Self {
            parsers: parser.languages().map(|language| (language, parser.clone().into())).collect(),
            loader: None,
            loading: Mutex::default(),
            job_text_bytes: parser.job_text_bytes(),
        }
    }

    /// A model for each of `languages`, from `loader`, but for the one that is `loaded` already.
    pub fn lazy(languages: &[Language], loaded: Option<(Language, Arc<Parser>)>, loader: Loader) -> Self {
        let job_text_bytes = loaded.as_ref().map_or(JOB_TEXT_BYTES, |(_, parser)| parser.job_text_bytes());
        let mut parsers: BTreeMap<_, _> =
            languages.iter().map(|&language| (language, OnceLock::new())).collect();
        parsers.extend(loaded.map(|(language, parser)| (language, parser.into())));
        Self { parsers, loader: Some(loader), loading: Mutex::default(), job_text_bytes }
    }

    /// The languages that have a model, in the order of their codes.
    pub fn languages(&self) -> impl Iterator<Item = Language> {
        self.parsers.keys().copied()
    }

    /// The language of a lone model that parses whatever it is given.
    pub fn only_language(&self) -> Option<Language> {
        self.languages().next().filter(|_| self.parsers.len() == 1 && self.loader.is_none())
    }

    /// How much text a worker should take at a time.
    pub fn job_text_bytes(&self) -> usize {
        self.job_text_bytes
    }

    pub(super) fn covers(&self, language: Language) -> bool {
        self.only_language().is_some() || self.parsers.contains_key(&language)
    }

    /// The parser for a `language` that is covered, and the language that it knows that as.
    pub(super) fn parser(&self, language: Language) -> Result<(&Parser, Language)> {
        let language = self.only_language().unwrap_or(language);
        let slot = &self.parsers[&language];
        if let (None, Some(loader)) = (slot.get(), &self.loader) {
            let _turn = self.loading.lock().unwrap_or_else(PoisonError::into_inner);
            if slot.get().is_none() {
                let parser = loader(language)?;
                slot.get_or_init(|| parser);
            }
        }
        let parser = slot.get().expect("it was given, or has just been loaded");
        Ok((parser, parser.only_language().unwrap_or(language)))
    }

    /// The parsers that are loaded, some perhaps several times.
    pub(super) fn loaded(&self) -> impl Iterator<Item = &Parser> {
        self.parsers.values().filter_map(|slot| slot.get().map(|parser| &**parser))
    }
}
