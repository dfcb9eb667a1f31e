//! Reads the words of a text, and adds up what they say of its script and its language.
//!
//! Names and quoted phrases may come from any language, so they are counted apart, and say little beside plain words.

use std::cell::RefCell;

use deprs_document::Language;
use deprs_document::spelling::hash;
use unicode_script::Script;

use super::ranking::Ranking;
use super::scores::{RecentTokens, ScoredWord};
use super::tables::{LANES, MOST_COLUMNS, TABLES, Table, UNIT};
use super::words::{Case, is_unspaced, words_of};

/// The most that a word counts against a language, and the most that all names together do beside plain words.
const FLOOR: i16 = 72;
const NAMES_FLOOR: i16 = 32;
/// The odds against a word with a capital being a name, and against a text's first word being one.
const NAME_ODDS: i16 = 8;
const FIRST_NAME_ODDS: i16 = 4;
/// With this lead of the expected language after so many plain words, the rest of a text is not read.
const DECISIVE: i16 = 36;
const FEWEST_DECISIVE_WORDS: usize = 3;
/// No more tokens than this are read, and no more words than this are scored.
const MOST_TOKENS: usize = 128;
const MOST_WORDS: usize = 48;
/// If the plain words of a text count this much against its best language, on average, the model may lack its own.
const POOR_FIT: i16 = 2 * UNIT;
const FEWEST_WORDS_FOR_FIT: usize = 6;
/// A small word of at most so many letters between two capitalised ones is part of a name, as "de" and "van" are.
const PARTICLE_LETTERS: u8 = 3;
/// A longer word in capitals is more likely shouted.
const ACRONYM_LETTERS: u8 = 4;
const MOST_PARTICLES: usize = 2;

/// A number for each column of a table.
#[derive(Clone, Copy)]
struct Scores([i16; MOST_COLUMNS]);

impl Default for Scores {
    fn default() -> Self {
        Self([0; MOST_COLUMNS])
    }
}

/// The language that a text is most likely in, as a column of a table.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    table: usize,
    column: usize,
}

impl Expected {
    /// None where a text's start says too little of the rest: in a script without spaces, and in Latin letters if
    /// the text `is_mixed`, since all scripts borrow those.
    pub fn of(language: Option<Language>, is_mixed: impl FnOnce() -> bool) -> Option<Self> {
        let language = language?;
        let place = |(table, own): (usize, &Table)| {
            Some(Self { table, column: own.languages.iter().position(|&other| other == language)? })
        };
        let expected = TABLES.iter().enumerate().find_map(place)?;
        let script = TABLES[expected.table].script;
        (!(is_unspaced(script) || (script == Script::Latin && is_mixed()))).then_some(expected)
    }
}

/// What the words of one script say.
#[derive(Default)]
struct Tally {
    /// For each language, how far it is behind each word's best one, summed over the plain words and over the others.
    plain: Scores,
    names: Scores,
    /// The same for the last words, which may yet turn out to be part of a name.
    held: Scores,
    plain_words: usize,
    name_words: usize,
    /// How much of the text is in this script.
    weight: usize,
}

#[derive(Default)]
struct Evidence {
    /// One for each table.
    tallies: Vec<Tally>,
    /// A hash of each word that has been scored.
    scored: Vec<u32>,
    /// The weight of the words in scripts that have no table.
    foreign_weight: usize,
    words: usize,
    /// The number of held words, which are in Latin letters.
    held_words: usize,
    follows_capital: bool,
    has_common_word: bool,
    is_quoted: bool,
    /// As a salutation does.
    ends_in_comma: bool,
    is_ascii: bool,
}

/// Whether `text` may have letters that are not Latin. Common punctuation and emoji are none.
pub(super) fn may_have_other_scripts(text: &str) -> bool {
    !text.is_ascii()
        && text.bytes().fold(false, |found, byte| found | (byte >= 0xce) & (byte != 0xe2) & (byte != 0xf0))
}

/// Ranks the languages `among` some, or all if that is empty, for the text of `tokens`. Once the `expected`
/// language leads clearly, the rest is not read. `whole_text` is for a second opinion.
pub(super) fn rank<'a>(
    tokens: impl Iterator<Item = &'a str>,
    expected: Option<Expected>,
    among: &[Language],
    whole_text: impl FnOnce() -> String,
) -> Ranking {
    thread_local!(static SCRATCH: RefCell<(Evidence, RecentTokens)> = RefCell::default());
    SCRATCH.with_borrow_mut(|(evidence, recent)| {
        evidence.clear();
        for token in tokens.take(MOST_TOKENS) {
            evidence.add_token(token, recent);
            if let Some(Expected { table, column }) = expected
                && let (tally, table) = (&evidence.tallies[table], &TABLES[table])
                && tally.is_decided_for(table, column)
            {
                return Ranking::of_one(table.languages[column], tally.plain_words);
            }
        }
        evidence.release_held(false);
        evidence.ranking(among, whole_text)
    })
}

/// What `whatlang` is sure of. It knows more languages, but is slower and errs more often on short texts.
fn second_opinion(text: &str) -> Option<Language> {
    whatlang::detect(text)
        .filter(whatlang::Info::is_reliable)?
        .lang()
        .code()
        .parse()
        .ok()
        .map(Language::canonical)
}

impl Evidence {
    fn clear(&mut self) {
        self.tallies.resize_with(TABLES.len(), Tally::default);
        for tally in &mut self.tallies {
            (tally.plain_words, tally.name_words, tally.weight) = (0, 0, 0);
        }
        (self.foreign_weight, self.words, self.held_words) = (0, 0, 0);
        (self.follows_capital, self.has_common_word, self.is_quoted) = (false, false, false);
        self.is_ascii = true;
        self.scored.clear();
    }

    fn add_token(&mut self, token: &str, recent: &mut RecentTokens) {
        let is_quote = |c| matches!(c, '"' | '“' | '”' | '„' | '«' | '»' | '‘' | '’' | '\'');
        let (opens, closes) = match token.as_bytes() {
            [first, .., last] if first.is_ascii_alphabetic() && last.is_ascii_alphabetic() => (false, false),
            // A quote that stands alone does what the one before it did not. An apostrophe opens nothing.
            _ if token.chars().all(is_quote) => {
                (!self.is_quoted && !matches!(token, "'" | "’"), self.is_quoted)
            }
            _ => {
                let rest = token.strip_prefix(is_quote);
                let is_clitic = token.starts_with(['\'', '’'])
                    && !rest.is_some_and(|rest| rest.starts_with(char::is_uppercase));
                (
                    rest.is_some() && !is_clitic,
                    token.trim_end_matches(['.', ',', '!', '?', ':', ';', ')']).ends_with(is_quote),
                )
            }
        };
        self.is_quoted |= opens;
        self.add_words(token, recent);
        self.is_quoted &= !closes;
        self.ends_in_comma = token.ends_with(',');
        if token.ends_with([',', '.', '!', '?', ':', ';']) {
            self.release_held(false);
            self.follows_capital = false;
        }
    }

    fn add_words(&mut self, token: &str, recent: &mut RecentTokens) {
        let key = hash(token);
        if let Some(word) = recent.get(key) {
            return self.add_word(word);
        }
        let (words_before, mut last) = (self.words, None);
        words_of(token, |word| {
            let counts = self.scored.len() < MOST_WORDS;
            let word = ScoredWord::of(&word, counts);
            self.add_word(&word);
            last = counts.then_some(word);
        });
        if let Some(word) = last.filter(|_| self.words == words_before + 1) {
            recent.put(key, word);
        }
    }

    fn add_word(&mut self, word: &ScoredWord) {
        let is_first = self.words == 0;
        let has_capital = word.case == Case::Capitalised;
        let is_name = self.is_quoted
            || (has_capital && !is_first)
            || (word.case == Case::Capitals && word.letters <= ACRONYM_LETTERS);
        self.words += 1;
        self.is_ascii &= word.is_ascii;
        // All languages borrow words in Latin letters, so those say less of a text's script than others do.
        let weight = match (word.script == Script::Latin, is_name || has_capital) {
            _ if is_unspaced(word.script) => {
                if word.script == Script::Han {
                    5
                } else {
                    3
                }
            }
            (true, true) => 2,
            (true, false) => 8,
            _ if word.letters == 1 => 3,
            (false, _) if is_name && !matches!(word.case, Case::Capitals) => 4,
            (false, _) => 12,
        };
        let Some(index) = word.table.map(usize::from) else {
            self.foreign_weight += weight;
            return;
        };
        let may_be_particle =
            self.follows_capital && word.letters <= PARTICLE_LETTERS && self.held_words < MOST_PARTICLES;
        let is_held = !is_name && may_be_particle && word.script == Script::Latin;
        if !is_held {
            self.release_held(has_capital);
        }
        self.follows_capital = (has_capital && !is_first) || is_held;
        self.has_common_word |= word.case != Case::Capitalised && !is_held;
        let tally = &mut self.tallies[index];
        if tally.weight == 0 {
            (tally.plain, tally.names, tally.held) = Default::default();
        }
        tally.weight += weight;
        // A word says no more for being repeated.
        if self.scored.len() == MOST_WORDS || self.scored.contains(&word.id) {
            return;
        }
        self.scored.push(word.id);
        let (scores, count) = match (is_name, is_held) {
            (true, _) => (&mut tally.names, &mut tally.name_words),
            (_, true) => (&mut tally.held, &mut self.held_words),
            _ => (&mut tally.plain, &mut tally.plain_words),
        };
        *count += 1;
        // No language fits a word with a capital much worse than names do.
        let odds = if is_first { FIRST_NAME_ODDS } else { NAME_ODDS };
        scores.add(&word.logits, word.as_name.map_or(i16::MIN, |logit| logit - odds));
    }

    /// Counts the held words as part of a name, or as plain words.
    fn release_held(&mut self, is_name: bool) {
        let (tally, words) = (&mut self.tallies[0], std::mem::take(&mut self.held_words));
        if words > 0 {
            let (scores, count) = if is_name {
                (&mut tally.names, &mut tally.name_words)
            } else {
                (&mut tally.plain, &mut tally.plain_words)
            };
            *count += words;
            scores
                .0
                .iter_mut()
                .zip(&mut tally.held.0)
                .for_each(|(score, held)| *score += std::mem::take(held));
        }
    }

    fn ranking(&self, among: &[Language], whole_text: impl FnOnce() -> String) -> Ranking {
        let is_allowed = |language: &Language| among.is_empty() || among.contains(language);
        let used = TABLES.iter().zip(&self.tallies).filter(|(_, tally)| tally.weight > 0);
        let allowed = used.filter(|(table, _)| table.languages.iter().any(is_allowed));
        let best = allowed.rev().max_by_key(|(_, tally)| tally.weight);
        if among.is_empty() && self.foreign_weight > best.map_or(3, |(_, tally)| tally.weight) {
            let language = second_opinion(&whole_text()).unwrap_or(Language::UNDETERMINED);
            return Ranking::of_one(language, self.foreign_weight / 12);
        }
        // A lone letter is a symbol.
        let Some((table, tally)) =
            best.filter(|(table, tally)| tally.weight > 3 || table.script == Script::Latin)
        else {
            return Ranking::default();
        };
        let [plain, names] = [&tally.plain, &tally.names].map(|scores| &scores.0[..table.languages.len()]);
        let best_of_plain = plain.iter().copied().max().unwrap_or(0);
        let slack = best_of_plain + POOR_FIT * tally.plain_words as i16;
        if among.is_empty() && tally.plain_words >= FEWEST_WORDS_FOR_FIT && slack < 0 {
            let is_new = |other: &Language| TABLES.iter().all(|table| !table.languages.contains(other));
            if let Some(other) = second_opinion(&whole_text()).filter(is_new) {
                return Ranking::of_one(other, tally.plain_words);
            }
        }
        let best_of_names = names.iter().copied().max().unwrap_or(0);
        let names_floor = if tally.plain_words >= 2 { NAMES_FLOOR } else { i16::MAX };
        let score = |column: usize| {
            let of_names = ((names[column] - best_of_names) / 2).max(-names_floor);
            plain[column] + of_names + table.head_starts[column]
        };
        let scores = table.languages.iter().enumerate().filter(|(_, language)| is_allowed(language));
        // In a script without spaces, a word has about two characters, or in Thai four.
        let letters_per_word = match table.script {
            Script::Han => 2,
            script => {
                if is_unspaced(script) {
                    4
                } else {
                    1
                }
            }
        };
        let mut ranking = Ranking::of_scores(scores.map(|(column, &language)| (language, score(column))));
        ranking.plain_words = tally.plain_words / letters_per_word;
        if table.script == Script::Latin {
            ranking.may_be_name = !self.has_common_word && (tally.name_words > 0 || self.ends_in_comma);
            ranking.is_ascii = self.is_ascii;
            ranking.has_other_script = self.tallies[1..].iter().any(|other| other.weight > 3);
        }
        ranking.is_common = ranking.best().is_some_and(|best| table.is_common(best));
        ranking.unknown_behind = slack.max(0);
        ranking
    }
}

impl Tally {
    fn is_decided_for(&self, table: &Table, column: usize) -> bool {
        if self.plain_words < FEWEST_DECISIVE_WORDS {
            return false;
        }
        let bar = self.plain.0[column] + table.head_starts[column] - DECISIVE;
        let scores = self.plain.0.iter().zip(&table.head_starts);
        scores.map(|(score, head_start)| u16::from(score + head_start > bar)).sum::<u16>() == 1
    }
}

impl Scores {
    /// Adds how far each language is behind a word's best. A column that is no language's falls furthest behind.
    /// Inlined, it is not vectorised.
    #[inline(never)]
    fn add(&mut self, logits: &[i16; MOST_COLUMNS], least: i16) {
        let mut tops = [least; LANES];
        for block in logits.as_chunks::<LANES>().0 {
            tops = std::array::from_fn(|lane| tops[lane].max(block[lane]));
        }
        let best = tops.into_iter().fold(least, i16::max);
        let floor = least.saturating_sub(best).max(-FLOOR);
        for (score, logit) in self.0.iter_mut().zip(logits) {
            *score += (logit - best).max(floor);
        }
    }
}
