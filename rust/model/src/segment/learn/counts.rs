//! How raw text uses each word, and the profiles that follow from that.
//!
//! Abbreviations are found as by Kiss and Strunk (2006): they are short, and a full stop follows them
//! where no sentence ends.

use deprs_document::spelling::{has_inner_capital, hash, lacks_vowels, normalize};
use foldhash::HashMap;

use crate::segment::boundaries::profile::{Habit, Profile, Stop};
use crate::segment::boundaries::seen::{Kind, Passage};
use crate::segment::tokens::atoms;
use crate::segment::tokens::atoms::Atom;

/// The most letters in an abbreviation.
const ABBREVIATION_LENGTH: usize = 7;
/// A shorter line may have been wrapped, so its end proves nothing.
const UNWRAPPED_BYTES: usize = 100;
/// With fewer words counted, a word that was never seen need not be rare.
const LARGE_CORPUS: u64 = 1_000_000;

/// The counts of a word in one casing.
#[derive(Clone, Copy, Default)]
struct Usage {
    all: u32,
    /// Before a full stop. The next four are parts of this.
    stopped: u32,
    /// A small letter, a comma or the like came next.
    continued: u32,
    numbered: u32,
    capitalized: u32,
    ended_paragraph: u32,
    /// After a number and a space, and on a number.
    after_number: u32,
    on_number: u32,
}

#[derive(Clone, Default)]
struct Counts {
    /// Its normal form; empty for letters with stops between them.
    spelling: Box<str>,
    /// Written small, and with a capital.
    usages: [Usage; 2],
    /// With a capital where a sentence surely starts, and where none does.
    opening: u32,
    inside: u32,
    /// With a capital after its first letter.
    inner_capitals: u32,
    /// Beside the speaker, after a quotation that surely goes on.
    reporting: u32,
    /// With an apostrophe that is no quote after it, and before it.
    elided_end: u32,
    elided_start: u32,
    /// With an apostrophe and then a word after it: without a space between those, and with one.
    before_apostrophe: [u32; 2],
}

impl Counts {
    fn all(&self) -> u32 {
        self.usages[0].all.saturating_add(self.usages[1].all)
    }

    fn word_count(&self) -> WordCount<'_> {
        let (casing, count) = if self.inner_capitals > self.all() / 2 {
            (Casing::InnerCapitals, self.all())
        } else if self.inside / 4 > self.usages[0].all {
            (Casing::Capitalized, self.all())
        } else {
            (Casing::Small, self.usages[0].all)
        };
        WordCount { word: &self.spelling, casing, count }
    }

    /// Of its capitals, the share that start a sentence. A word that is common in small letters would
    /// start some, even if it was never seen to.
    fn opening_share(&self) -> f32 {
        let opening = self.opening as f32 + 0.01 * self.usages[0].all as f32;
        (opening + 0.2) / (opening + self.inside as f32 + 1.0)
    }
}

/// How a word is usually written inside a sentence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Casing {
    Small,
    Capitalized,
    /// "NASA", "iPhone"
    InnerCapitals,
}

/// What raw text tells the lemmatiser of a word.
pub struct WordCount<'a> {
    /// The word is in its normal form.
    pub word: &'a str,
    pub casing: Casing,
    /// Of a word in small letters, only those places count.
    pub count: u32,
}

/// The words of raw text, counted.
#[derive(Clone, Default)]
pub struct TextCounts {
    words: HashMap<u64, Counts>,
    /// For a short word, whether it had a capital, and the capitalised word after its stop.
    followers: HashMap<(u64, bool, u64), u32>,
    /// The word after each stop that may be an ordinal's: its hash if it has a capital, and else 0.
    after_ordinals: HashMap<u64, u32>,
    total: u64,
}

impl TextCounts {
    /// Counts whole lines of text.
    pub fn add(&mut self, text: &str) {
        let (mut atoms, mut passage) = (Vec::new(), Passage::default());
        for line in text.lines() {
            atoms::split(line, &mut atoms);
            passage.read(line, &atoms);
            self.add_line(line, &atoms, &passage);
        }
    }

    /// The number of words counted.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// The counted words come in no fixed order.
    pub fn words(&self) -> impl Iterator<Item = WordCount<'_>> {
        self.words.values().filter(|counts| !counts.spelling.is_empty()).map(Counts::word_count)
    }

    fn frequencies(&self) -> impl Iterator<Item = (&str, u32)> {
        let words = self.words.values().filter(|counts| !counts.spelling.is_empty());
        words.map(|counts| (&*counts.spelling, counts.all()))
    }

    pub fn has_large_corpus(&self) -> bool {
        self.total >= LARGE_CORPUS
    }

    /// Whether a stop after a small number mostly comes before a word that starts no sentence.
    pub fn has_ordinal_stops(&self) -> bool {
        let goes_on = |word: &u64| self.words.get(word).is_none_or(|next| next.opening_share() < 0.25);
        let ordinals: u32 =
            self.after_ordinals.iter().filter(|(word, _)| goes_on(word)).map(|(_, count)| count).sum();
        ordinals >= 3 && 3 * ordinals >= 2 * self.after_ordinals.values().sum::<u32>()
    }

    fn add_line(&mut self, line: &str, atoms: &[Atom], passage: &Passage) {
        let mut in_quote = false;
        let closes_quote = |&at: &isize| passage[at].is('\'') && passage.is_closer(at);
        let last_closing_quote = (0..passage.end()).rfind(closes_quote).unwrap_or(-1);
        for at in 0..passage.end() {
            let (before, seen) = (&passage[at - 1], &passage[at]);
            if seen.is('\'') {
                in_quote = passage.is_opening_quote(at) || (in_quote && !passage.is_closer(at));
            } else if passage.may_end_ordinal(at) {
                let next = &passage[at + 1];
                *self.after_ordinals.entry(if next.has_capital() { next.word } else { 0 }).or_default() += 1;
            } else if seen.is('.') && !passage.is_inner_stop(at) {
                self.add_stop(passage, at, line.len() >= UNWRAPPED_BYTES);
            }
            let is_part = passage.is_inner_stop(at - 1) || passage.is_inner_stop(at + 1);
            let is_clitic = !seen.spaced && before.is_attached('\'') && passage[at - 2].is_word();
            if !seen.is_word() || is_part || is_clitic {
                continue;
            }
            self.total += 1;
            let counts = self.words.entry(seen.word).or_insert_with(|| {
                let mut spelling = String::new();
                normalize(&line[atoms[at as usize].range.clone()], &mut spelling);
                Counts { spelling: spelling.into(), ..Counts::default() }
            });
            counts.inner_capitals += u32::from(has_inner_capital(&line[atoms[at as usize].range.clone()]));
            if passage[at + 1].is_attached('\'') && passage[at + 2].is_word() {
                counts.before_apostrophe[usize::from(passage[at + 2].spaced)] += 1;
            }
            let usage = &mut counts.usages[usize::from(seen.has_capital())];
            usage.all = usage.all.saturating_add(1);
            if before.kind == Kind::Number {
                usage.after_number += u32::from(seen.spaced);
                usage.on_number += u32::from(!seen.spaced);
            }
            if seen.has_capital() {
                counts.opening += u32::from(surely_starts_sentence(passage, at));
                counts.inside += u32::from(seen.spaced && (before.kind == Kind::Small || before.is(',')));
            } else {
                counts.reporting += u32::from(stands_in_speech_tag(passage, at));
                counts.elided_end +=
                    u32::from(passage[at + 1].is('\'') && passage.is_closer(at + 1) && !in_quote);
                counts.elided_start +=
                    u32::from(before.is('\'') && passage.is_opening_quote(at - 1) && last_closing_quote < at);
            }
        }
    }

    fn add_stop(&mut self, passage: &Passage, at: isize, is_paragraph: bool) {
        let Some(stem) = passage.stem_before(at) else { return };
        let (first, after) = (&passage[stem.atoms.start], &passage[at + 1]);
        // Neither an ellipsis nor a file name.
        if after.is_attached('.') || (after.is_word() && !after.spaced) {
            return;
        }
        let Some(counts) = (if stem.is_dotted() {
            Some(self.words.entry(stem.key).or_default())
        } else {
            self.words.get_mut(&stem.key)
        }) else {
            return;
        };
        let usage = &mut counts.usages[usize::from(first.has_capital())];
        let next = &passage[passage.skip_openers(at + 1)];
        usage.all += u32::from(stem.is_dotted());
        usage.stopped += 1;
        usage.continued += u32::from(next.kind == Kind::Small || after.is_any(&[',', ';', ':']));
        usage.numbered += u32::from(next.kind == Kind::Number);
        usage.ended_paragraph += u32::from(is_paragraph && after.kind == Kind::Outside);
        if next.has_capital() {
            usage.capitalized += 1;
            if usize::from(first.length) <= ABBREVIATION_LENGTH {
                *self.followers.entry((stem.key, first.has_capital(), next.word)).or_default() += 1;
            }
        }
    }

    /// The profile of each word that was seen often enough, by its hash, in the order of the hashes.
    pub fn profiles(&self) -> Vec<(u64, Profile)> {
        let mut before_openers: HashMap<(u64, bool), u32> = HashMap::default();
        for (&(word, has_capital, next), &count) in &self.followers {
            if self.words.get(&next).is_some_and(|next| next.opening_share() >= 0.5) {
                *before_openers.entry((word, has_capital)).or_default() += count;
            }
        }
        let longer_words = self.commonest_by_prefix();
        let per_million = (self.total as f32 / 1e6).max(0.5);
        let mut profiles = Vec::new();
        for (&word, counts) in &self.words {
            let is_short = counts.spelling.chars().count() <= ABBREVIATION_LENGTH;
            let frequency = counts.all() as f32 / per_million;
            let stops = [false, true].map(|has_capital| {
                let before_openers = before_openers.get(&(word, has_capital)).copied().unwrap_or(0);
                let is_clipped = longer_words.get(&word).is_some_and(|&longer| longer > counts.all());
                let usage = &counts.usages[usize::from(has_capital)];
                if !is_short {
                    Stop::Plain
                } else if is_abbreviation(usage, counts, has_capital, before_openers) {
                    kind_of_abbreviation(usage, before_openers)
                } else if usage.numbered >= 3 && 3 * usage.numbered >= usage.stopped {
                    Stop::Numbering
                } else if frequency < 10.0 && may_be_abbreviation(usage, counts, has_capital, is_clipped) {
                    Stop::Ambiguous
                } else {
                    Stop::Plain
                }
            });
            let is_telling = stops.iter().any(|stop| stop.is_abbreviation());
            if is_telling || (counts.all() >= 3 && (counts.spelling.len() <= 6 || frequency >= 0.5)) {
                profiles.push((word, profile(counts, frequency, stops)));
            }
        }
        profiles.sort_unstable_by_key(|&(word, _)| word);
        profiles
    }

    /// Whether `token` is an elided word, such as "dell'", after which the text next to never has a space.
    pub fn leans_on_next_word(&self, token: &str) -> bool {
        let Some(word) = token.strip_suffix(['\'', '’']) else { return false };
        let mut normal = String::new();
        normalize(word, &mut normal);
        let [joined, spaced] = self.words.get(&hash(&normal)).map_or([0; 2], |own| own.before_apostrophe);
        joined >= 3 && joined >= 4 * spaced
    }

    /// Whether the word with this hash has a stop after it at least as often as not.
    pub fn is_mostly_stopped(&self, word: u64, has_capital: bool) -> bool {
        let usage = self.words.get(&word).map(|counts| counts.usages[usize::from(has_capital)]);
        usage.is_some_and(|usage| 2 * usage.stopped >= usage.all)
    }

    /// For the hash of a word's first letters, the count of the commonest word that goes on for three more.
    fn commonest_by_prefix(&self) -> HashMap<u64, u32> {
        let mut commonest: HashMap<u64, u32> = HashMap::default();
        for (spelling, count) in self.frequencies().filter(|&(_, count)| count >= 10) {
            let ends = spelling.char_indices().map(|(end, _)| end);
            let longest = spelling.chars().count().saturating_sub(3).min(ABBREVIATION_LENGTH);
            for end in ends.take(longest + 1).skip(2) {
                let most = commonest.entry(hash(&spelling[..end])).or_default();
                *most = count.max(*most);
            }
        }
        commonest
    }
}

fn surely_starts_sentence(passage: &Passage, at: isize) -> bool {
    let first = at - isize::from(passage.is_opening_quote(at - 1));
    let last = passage.before_closers(first);
    let ends_long_word = passage[last - 1].kind == Kind::Small && passage[last - 1].length >= 4;
    first == 0 || (passage[first].spaced && passage[last].is_any(&['.', '?', '!']) && ends_long_word)
}

/// Whether the word at `at` is the verb in `," Ann said.`, `?" he said.` or `!" said Ann.`
fn stands_in_speech_tag(passage: &Passage, at: isize) -> bool {
    let ends_quote = |quote: isize| {
        passage[quote].is_any(&['"', '\''])
            && passage.is_closer(quote)
            && passage[quote - 1].is_any(&[',', '?', '!'])
    };
    let speaker = &passage[at - 1];
    let is_inverted = ends_quote(at - 1) && passage[at + 1].has_capital();
    let goes_on = passage[at - 3].is(',') || speaker.kind == Kind::Small;
    let is_speaker = speaker.has_capital() || speaker.length <= 3;
    let ends_tag = passage[at + 1].is_any(&['.', ',']);
    is_inverted || (ends_quote(at - 2) && speaker.is_word() && is_speaker && goes_on && ends_tag)
}

/// `before_openers` counts its stops before a word that starts sentences.
fn is_abbreviation(usage: &Usage, counts: &Counts, has_capital: bool, before_openers: u32) -> bool {
    let length = counts.spelling.chars().count();
    if length == 0 {
        return usage.stopped >= 2;
    }
    // A lone capital is an initial or not by its context.
    if length == 1 && has_capital {
        return false;
    }
    let stopped = usage.stopped as f32;
    let stopped_share = stopped / usage.all.max(1) as f32;
    let goes_on = (usage.continued + usage.numbered) as f32;
    let before_names = (usage.capitalized - before_openers) as f32;
    let is_in_sentences = goes_on >= 2.0 && goes_on >= 0.25 * stopped && stopped_share >= 0.25;
    let is_title = before_names >= 3.0
        && before_names + goes_on >= 0.75 * stopped
        && stopped_share >= 0.3
        && (length <= 5 || before_names >= 10.0);
    let is_seldom_bare = stopped >= 8.0 && stopped_share >= 0.85 && length <= 4;
    is_in_sentences || is_title || is_seldom_bare
}

fn kind_of_abbreviation(usage: &Usage, before_openers: u32) -> Stop {
    let (stopped, capitalized) = (usage.stopped as f32, usage.capitalized as f32);
    let (before_openers, ended) = (before_openers as f32, usage.ended_paragraph as f32);
    let is_title = capitalized >= 0.6 * stopped && before_openers + ended <= 2.0 + 0.03 * stopped;
    let never_ends = stopped >= 200.0 && ended <= 0.002 * stopped;
    if is_title || never_ends {
        Stop::Leading
    } else if before_openers + ended >= 0.4 * (capitalized + ended) && before_openers + ended >= 0.1 * stopped
    {
        Stop::Trailing
    } else {
        Stop::Inner
    }
}

fn may_be_abbreviation(usage: &Usage, counts: &Counts, has_capital: bool, is_clipped: bool) -> bool {
    let length = counts.spelling.chars().count();
    let lacks_vowels = lacks_vowels(&counts.spelling);
    let looks_short = is_clipped || lacks_vowels || (counts.all() < 10 && length <= 4);
    // A name is seen with its capital, and without a stop.
    let is_name = has_capital && usage.all >= 4 && 5 * usage.stopped < usage.all && !lacks_vowels;
    let is_common_word = counts.usages[0].all > 100;
    length >= 2 && looks_short && !(is_name && (is_common_word || usage.all > counts.usages[0].all))
}

fn profile(counts: &Counts, frequency: f32, stops: [Stop; 2]) -> Profile {
    let level = |value: f32, bounds: &[f32]| bounds.iter().filter(|&&bound| value >= bound).count() as u8;
    let [small, capital] = &counts.usages;
    let mut profile = Profile::UNKNOWN;
    profile.opening = 1 + level(counts.opening_share(), &[0.08, 0.25, 0.5, 0.8, 0.95]);
    profile.lowercase_share =
        level(small.all as f32 / (small.all + counts.inside).max(1) as f32, &[0.1, 0.7, 0.97]);
    profile.frequency = 1 + level(frequency, &[10.0, 300.0]);
    profile.stops = stops;
    for (habit, usage) in [(Habit::SmallUnit, small), (Habit::CapitalUnit, capital)] {
        let spaced = usage.after_number;
        profile.add(
            habit,
            spaced >= 2 && 5 * spaced >= usage.on_number && 8 * (spaced + usage.on_number) >= usage.all,
        );
    }
    profile.add(Habit::Reports, counts.reporting >= 1 && 150 * counts.reporting >= small.all);
    profile.add(Habit::ElidesEnd, counts.elided_end >= 2 && 5 * counts.elided_end >= small.all);
    profile.add(Habit::ElidesStart, counts.elided_start >= 3 && 500 * counts.elided_start >= small.all);
    profile
}
