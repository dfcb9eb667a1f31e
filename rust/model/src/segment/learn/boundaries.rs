//! Training the model of where sentences and tokens start.

use deprs_document::{Check, Result, WordLists};
use foldhash::HashMap;

use super::counts::TextCounts;
use super::treebank_text::Paragraph;
use crate::lexicon::Lexicon;
use crate::perceptron::Decisions;
use crate::segment::boundaries::profile::{Class, Habit, Stop};
use crate::segment::boundaries::questions::{Findings, Question, Topic};
use crate::segment::boundaries::seen::{Kind, Passage};
use crate::segment::boundaries::{Boundaries, Text};
use crate::segment::tokens::atoms::Start;
use crate::segment::tokens::dictionary::FOLDS;
use crate::segment::tokens::{atoms, dictionary};
use crate::text_stages::Sources;
use crate::vocabulary::by_frequency;

/// Rarer words get no class, so that training meets words without one as parsing will.
const CLASS_COUNT: u32 = 3;

/// Reads a word of a list into `passage`.
fn read_word(word: &str, passage: &mut Passage) {
    let mut atoms = Vec::new();
    atoms::split(word, &mut atoms);
    passage.read(word, &atoms);
}

impl Boundaries {
    /// Takes in what the `taught` paragraphs, the text of the `counted` ones and the other sources tell of words.
    pub fn learn_words<'a>(
        &mut self,
        taught: &[&Paragraph],
        counted: impl Iterator<Item = &'a Paragraph>,
        sources: Sources,
        spaces_in_tokens: bool,
    ) {
        let mut counts = sources.counts.clone();
        for paragraph in counted {
            counts.add(&paragraph.text);
        }
        self.learn_profiles(taught, &counts);
        if let Some(lists) = WordLists::of(sources.language) {
            self.learn_abbreviations(lists);
        }
        self.learn_dictionary(taught, sources.lexicon, spaces_in_tokens);
    }

    /// Makes abbreviations of the listed words, unless the text has shown what kind they are.
    fn learn_abbreviations(&mut self, WordLists { abbreviations: lists, .. }: &WordLists) {
        let kinds = [
            (&lists.before_numbers, Stop::Numbering),
            (&lists.inner, Stop::Inner),
            (&lists.trailing, Stop::Trailing),
            (&lists.leading, Stop::Leading),
        ];
        let mut passage = Passage::default();
        for (word, stop) in
            kinds.into_iter().flat_map(|(words, stop)| words.iter().map(move |word| (word, stop)))
        {
            read_word(word, &mut passage);
            let key = passage.key_of(0..passage.end());
            let mut profile = self.profile(key);
            let known = &mut profile.stops[usize::from(passage[0].has_capital())];
            if !known.is_abbreviation() || stop == Stop::Leading {
                *known = stop;
                self.profiles.insert(key, profile.to_bits());
            }
        }
    }

    /// Goes on learning, from a treebank's `paragraphs`, whose words it has taken in. Only the first
    /// `with_sentences` of them teach where sentences start.
    pub fn learn(
        &mut self,
        paragraphs: &[&Paragraph],
        with_sentences: usize,
        spaces_in_tokens: bool,
        seed: u64,
        check: Check,
    ) -> Result<()> {
        let (mut tallies, mut cases) = (self.tallies.clone(), Vec::new());
        self.ask_treebank(paragraphs, with_sentences, spaces_in_tokens, check, |question, answer| {
            cases.extend(question.verdict.map(|verdict| (verdict, question.wording(), answer)));
            if !matches!(question.topic, Topic::Expansion) {
                tallies.settings.entry(question.setting()).or_default().add(answer);
            }
        })?;
        tallies.conventions.learn(&cases);
        tallies.settings.retain(|_, tally| tally.is_common());
        self.set_tallies(tallies);

        let (mut decisions, mut features) = (Decisions::default(), Vec::new());
        self.ask_treebank(paragraphs, with_sentences, spaces_in_tokens, check, |question, answer| {
            if !self.settled.contains_key(&question.setting()) {
                question.write_features(&mut features);
                decisions.push(&features, answer != matches!(question.topic, Topic::Token { .. }));
            }
        })?;
        self.classifier.learn(&decisions, seed, check)
    }

    /// At how many places in `paragraphs` it would cut tokens in another way.
    pub fn token_errors(
        &self,
        paragraphs: &[Paragraph],
        spaces_in_tokens: bool,
        check: Check,
    ) -> Result<usize> {
        let (paragraphs, mut errors, mut features) = (paragraphs.iter().collect::<Vec<_>>(), 0, Vec::new());
        self.ask_treebank(&paragraphs, 0, spaces_in_tokens, check, |question, answer| {
            errors += usize::from(self.answer(question, &mut features) != answer);
        })?;
        Ok(errors)
    }

    /// Walks through `paragraphs`, and shows `take` each question with its answer, typos aside.
    fn ask_treebank(
        &self,
        paragraphs: &[&Paragraph],
        with_sentences: usize,
        spaces_in_tokens: bool,
        check: Check,
        mut take: impl FnMut(&Question, bool),
    ) -> Result<()> {
        let (mut passage, mut matches, mut findings) = (Passage::default(), Vec::new(), Findings::default());
        for (index, paragraph) in paragraphs.iter().enumerate() {
            check()?;
            let text = Text { text: &paragraph.text, atoms: &paragraph.atoms, spaces_in_tokens };
            self.walk(text, Some(index % FOLDS), &mut passage, &mut matches).run(&mut findings, |question| {
                let label = paragraph.labels[question.at as usize];
                let answer = match question.topic {
                    Topic::Sentence(_) => label.start == Start::Sentence,
                    Topic::Token { .. } => label.start != Start::Nothing,
                    Topic::Expansion => label.expands,
                };
                let teaches = match question.topic {
                    Topic::Sentence(_) => index < with_sentences,
                    Topic::Token { .. } => !label.is_typo,
                    Topic::Expansion => true,
                };
                if teaches {
                    take(question, answer);
                }
                answer
            });
        }
        Ok(())
    }

    /// What is known of a word stays, since a few sentences would tell less of it; new text adds words
    /// and abbreviations.
    fn learn_profiles(&mut self, paragraphs: &[&Paragraph], counts: &TextCounts) {
        self.tallies.has_ordinal_stops |= counts.has_ordinal_stops();
        let knows_less = counts.has_large_corpus() && !self.tallies.has_large_corpus;
        self.tallies.has_large_corpus |= counts.has_large_corpus();
        for (word, counted) in counts.profiles() {
            let mut profile = self.profile(word);
            if profile.frequency == 0 || knows_less {
                profile.take_counts(counted);
            }
            for (known, new) in profile.stops.iter_mut().zip(counted.stops) {
                if new.is_abbreviation() && !known.is_abbreviation() && profile.frequency <= 1 {
                    *known = new;
                }
            }
            self.profiles.insert(word, profile.to_bits());
        }

        let (mut passage, mut tagged, mut whole_or_not) = (Passage::default(), Vec::new(), Vec::new());
        for paragraph in paragraphs {
            passage.read(&paragraph.text, &paragraph.atoms);
            for token in paragraph.tokens() {
                let (first, label) = (&passage[token.start], paragraph.labels[token.start as usize]);
                let is_inside = paragraph
                    .labels
                    .get(token.end as usize)
                    .is_some_and(|next| next.start != Start::Sentence);
                if token.len() == 1 && first.is_word() {
                    tagged.push((first.word, label.class));
                    whole_or_not.push((first.word, label.expands));
                } else if token.len() == 2
                    && is_inside
                    && !label.is_typo
                    && passage.stem_before(token.end - 1).is_some()
                {
                    let mut profile = self.profile(first.word);
                    let is_rare = profile.frequency <= 1 && first.length > 1;
                    let stop = &mut profile.stops[usize::from(first.has_capital())];
                    if is_rare
                        && !stop.is_abbreviation()
                        && counts.is_mostly_stopped(first.word, first.has_capital())
                    {
                        *stop = Stop::Inner;
                        self.profiles.insert(first.word, profile.to_bits());
                    }
                }
            }
        }
        for ((word, class), count) in by_frequency(tagged) {
            let mut profile = self.profile(word);
            if count >= CLASS_COUNT && class.0 != 0 && profile.class == Class::default() {
                profile.class = class;
                self.profiles.insert(word, profile.to_bits());
            }
        }
        let repeated = by_frequency(whole_or_not).into_iter().filter(|&(_, count)| count >= 2);
        for (word, readings) in by_frequency(repeated.map(|((word, _), _)| word)) {
            let mut profile = self.profile(word);
            if readings == 2 {
                profile.add(Habit::SometimesExpands, true);
                self.profiles.insert(word, profile.to_bits());
            }
        }
    }

    fn learn_dictionary(&mut self, paragraphs: &[&Paragraph], lexicon: &Lexicon, spaces_in_tokens: bool) {
        let mut passage = Passage::default();
        let mut words = Vec::new();
        for (index, paragraph) in paragraphs.iter().enumerate() {
            passage.read(&paragraph.text, &paragraph.atoms);
            for token in paragraph.tokens().filter(|token| token.len() as isize <= dictionary::LONGEST) {
                let is_hidden = |at: isize| {
                    matches!(passage[at].kind, Kind::Unspaced(_))
                        || (spaces_in_tokens && passage[at].is_word())
                };
                if token.clone().all(is_hidden) {
                    let class = paragraph.labels[token.start as usize].class;
                    words.push((passage.key_of(token), class, index % FOLDS));
                }
            }
        }
        // A few stray words of another script, or with a space inside, are not worth a search at every atom.
        let atoms: usize = paragraphs.iter().map(|paragraph| paragraph.atoms.len()).sum();
        if self.dictionary.0.is_empty() && 10 * words.len() < atoms {
            return;
        }
        let mut classes = HashMap::default();
        for ((word, class), _) in by_frequency(
            words.iter().map(|&(word, class, _)| (word, class)).filter(|(_, class)| class.0 != 0),
        ) {
            classes.entry(word).or_insert(class);
        }
        for (word, _, fold) in words {
            self.dictionary.add(word, classes.get(&word).copied().unwrap_or_default(), fold);
        }
        for (form, upos) in lexicon.forms() {
            read_word(form, &mut passage);
            if (2..=dictionary::LONGEST).contains(&passage.end()) {
                self.dictionary.add_listed(passage.key_of(0..passage.end()), Class::of(upos));
            }
        }
    }
}
