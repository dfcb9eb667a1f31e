//! What one word of a tree is: its lemma, its classes and its features.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use deprs_document::language::{Classes, Listing, WordClass};
use deprs_document::{Column, WordLists, entries};

use super::{Relation, Tree};

impl<'a> Tree<'a> {
    /// The lemma, or the form where there is none.
    pub fn lemma(&self, id: usize) -> &'a str {
        match self.get(Column::Lemma, id) {
            "" => self.form(id),
            lemma => lemma,
        }
    }

    /// The lemma, less the endings and joints that it shows: "깨끗하" for Korean "깨끗+하+다", and "akkukesto"
    /// for Finnish "akku#kesto".
    pub fn stem(&self, id: usize) -> Cow<'a, str> {
        let (lemma, endings) = (self.lemma(id), &self.lists.endings);
        if !lemma.bytes().any(|byte| matches!(byte, b'+' | b'#')) {
            return lemma.into();
        }
        match lemma.split_once('+').filter(|(first, _)| !endings.is_empty() && !first.is_empty()) {
            Some((first, rest)) => {
                let derived = rest.split('+').take_while(|morpheme| !endings.contains(morpheme));
                std::iter::once(first).chain(derived).collect()
            }
            None if lemma.contains('#') && !self.form(id).contains('#') => lemma.replace('#', "").into(),
            None => lemma.into(),
        }
    }

    /// The word lists of the sentence's language.
    pub fn lists(&self) -> &'static WordLists {
        self.lists
    }

    /// Whether the word's lemma or form is in `class`. An id outside the sentence is in none.
    #[inline]
    pub fn is(&self, id: usize, class: WordClass) -> bool {
        let classes = &self.lists.classes;
        classes.has_any(class)
            && (self.listing(id).alone.contains(&class)
                || (classes.has_shapes(class) && self.has_shape(id, class)))
    }

    #[inline]
    fn listing(&self, id: usize) -> Listing {
        self.nodes.get(id).map(|node| *node.listing.get_or_init(|| self.look_up(id))).unwrap_or_default()
    }

    fn look_up(&self, id: usize) -> Listing {
        let (classes, form) = (&self.lists.classes, self.form(id));
        if self.lemma(id) == form && self.lists.endings.is_empty() {
            return classes.listing(form);
        }
        let stem = self.stem(id);
        let of_stem = classes.listing(&stem);
        if form.eq_ignore_ascii_case(&stem) {
            return of_stem;
        }
        let of_form = classes.listing(form);
        Listing {
            alone: of_stem.alone.union(of_form.alone),
            in_phrase: of_stem.in_phrase.union(of_form.in_phrase),
        }
    }

    fn has_shape(&self, id: usize, class: WordClass) -> bool {
        let (classes, form) = (&self.lists.classes, self.form(id));
        // A form's exception holds against its stem's shape, but not the other way round.
        self.ids().contains(&id)
            && (classes.has_shape([form], class) || classes.has_shape([form, &self.stem(id)], class))
    }

    /// The words of a phrase of `class` that `id` is part of.
    #[inline]
    pub fn phrase_around(&self, id: usize, class: WordClass) -> Option<RangeInclusive<usize>> {
        let phrases = self.lists.classes.phrases(class);
        let may_be_part = |id| self.listing(id).in_phrase.contains(&class);
        if phrases.is_empty() || !may_be_part(id) || !(may_be_part(id - 1) || may_be_part(id + 1)) {
            return None;
        }
        self.find_phrase(id, phrases)
    }

    fn find_phrase(&self, id: usize, phrases: &[Vec<String>]) -> Option<RangeInclusive<usize>> {
        let spellings = |id| [self.form(id), self.lemma(id)].map(Classes::spelled);
        let is_among = |spellings: &[Cow<str>; 2], word: &str| spellings.iter().any(|own| own == word);
        let own = spellings(id);
        phrases.iter().find_map(|phrase| {
            let places = (0..phrase.len().min(id)).filter(|&place| is_among(&own, &phrase[place]));
            places.map(|place| id - place..=id - place + phrase.len() - 1).find(|ids| {
                *ids.end() <= self.words()
                    && ids.clone().zip(phrase).all(|(id, word)| is_among(&spellings(id), word))
            })
        })
    }

    /// The first dependent with this relation that is in `class`.
    #[inline(always)]
    pub fn dependent_in(&self, id: usize, relation: Relation, class: WordClass) -> Option<usize> {
        self.dependents_by(id, relation).find(|&dependent| self.is(dependent, class))
    }

    /// Whether FEATS has `pair`, such as `Voice=Pass`.
    #[inline]
    pub fn has_feature(&self, id: usize, pair: &str) -> bool {
        self.features_from(id, pair).any(|rest| rest.is_empty() || rest.starts_with('|'))
    }

    /// The value of the feature `name` in FEATS.
    #[inline]
    pub fn feature(&self, id: usize, name: &str) -> Option<&'a str> {
        entries(self.features_from(id, name).find_map(|rest| rest.strip_prefix('='))?).next()
    }

    /// The rest of FEATS after each place where an entry begins with `start`. It is faster than splitting.
    #[inline]
    fn features_from(&self, id: usize, start: &str) -> impl Iterator<Item = &'a str> {
        let feats = self.get(Column::Feats, id);
        let (bytes, initial) = (feats.as_bytes(), start.as_bytes().first());
        (0..bytes.len())
            .filter(move |&at| Some(&bytes[at]) == initial && (at == 0 || bytes[at - 1] == b'|'))
            .filter_map(move |at| feats[at..].strip_prefix(start))
    }
}
