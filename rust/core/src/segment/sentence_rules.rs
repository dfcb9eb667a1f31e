//! What the conventions say of where sentences start.

use super::atoms::Atom;
use super::conventions::{Convention, Verdict};
use super::profile::{Habit, Profile, Stop};
use super::seen::{Kind, Passage, Seen, Stem};
use crate::perceptron::KeyTable;

/// Stops that have no other use in their scripts.
const SCRIPT_STOPS: [char; 12] = ['。', '！', '？', '｡', '．', '।', '॥', '؟', '۔', '։', '።', '။'];
const STOPS: [char; 4] = ['.', '!', '?', '…'];

/// A passage, with all that the rules may consult.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub text: &'a str,
    pub atoms: &'a [Atom],
    pub passage: &'a Passage,
    pub profiles: &'a KeyTable,
    /// Whether so much text was counted that a word without a profile is a rare one.
    pub is_well_read: bool,
}

impl Context<'_> {
    /// The atom's characters; none outside the passage.
    pub fn form(&self, at: isize) -> &str {
        self.atoms.get(at as usize).map_or("", |atom| &self.text[atom.range.clone()])
    }

    /// What a stop after `stem` means.
    pub fn stop_after(&self, stem: &Stem) -> Stop {
        let first = &self.passage[stem.atoms.start];
        let casing = usize::from(first.has_capital());
        if stem.is_dotted() {
            let [small, capital] =
                self.profiles.get(stem.key).map_or(Profile::UNKNOWN, Profile::from_bits).stops;
            let stops = if first.has_capital() { [capital, small] } else { [small, capital] };
            return stops.into_iter().find(|stop| stop.is_abbreviation()).unwrap_or(Stop::Inner);
        }
        let (own, other) = (first.profile.stops[casing], first.profile.stops[1 - casing]);
        match own {
            Stop::Plain if first.profile.frequency == 0 && self.is_well_read && first.length <= 5 => {
                Stop::Doubtful
            }
            // "Approx." at a sentence's start, and "mrs." in haste.
            Stop::Doubtful if other.is_abbreviation() => other,
            // "and co."
            Stop::Plain
                if other.is_abbreviation()
                    && casing == 0
                    && first.profile.frequency < 3
                    && !first.profile.class.is_verb() =>
            {
                Stop::Doubtful
            }
            _ => own,
        }
    }
}

/// A list's marker, such as "2.", "(b)" or "iv.)".
#[derive(Clone, Copy)]
struct Marker {
    end: isize,
    number: u32,
    /// A hash of its signs.
    style: u64,
}

fn marker_at(context: &Context, at: isize) -> Option<Marker> {
    let passage = context.passage;
    let label = at + isize::from(passage[at].is('('));
    let mut end = label + 1;
    end += isize::from(passage[end].is_attached('.'));
    end += isize::from(passage[end].is_attached(')'));
    if end == label + 1 || !passage[end].spaced || end >= passage.end() || passage[label].length > 5 {
        return None;
    }
    let form = context.form(label);
    let number = match passage[label].kind {
        Kind::Number => form.rsplit('.').next()?.parse().ok().filter(|&number| number < 100)?,
        Kind::Small | Kind::Capitals => roman_number(form).or_else(|| letter_number(form))?,
        _ => return None,
    };
    Some(Marker { end, number, style: passage.key_of(label + 1..end) ^ passage[label].code() })
}

fn roman_number(form: &str) -> Option<u32> {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let units = form.trim_start_matches(['x', 'X']);
    let ones = UNITS.iter().position(|spelling| spelling.eq_ignore_ascii_case(units))?;
    Some((10 * (form.len() - units.len()) + ones) as u32)
}

fn letter_number(form: &str) -> Option<u32> {
    let &[letter] = form.as_bytes() else { return None };
    Some(u32::from(letter.to_ascii_lowercase()) - u32::from(b'a') + 1)
}

/// The sentence that has begun, up to the place in question.
#[derive(Clone, Copy)]
pub(super) struct OpenSentence {
    pub start: isize,
    marker: Option<Marker>,
    /// The kind of its first word after any marker.
    pub first_word: Option<Kind>,
    pub has_verb: bool,
    pub has_small_word: bool,
    /// Open brackets and double quotes.
    pub depth: u32,
}

impl OpenSentence {
    pub fn new(context: &Context, start: isize) -> Self {
        let marker = marker_at(context, start);
        Self { start, marker, first_word: None, has_verb: false, has_small_word: false, depth: 0 }
    }

    /// Takes in the atom at `at`.
    #[inline]
    pub fn push(&mut self, passage: &Passage, at: isize) {
        let seen = &passage[at];
        if seen.is_word() && !self.is_in_marker(at) {
            self.first_word.get_or_insert(seen.kind);
            self.has_verb |= seen.profile.class.is_verb() || is_unlisted_verb(seen);
            self.has_small_word |= seen.kind == Kind::Small;
        } else if seen.is_any(&['(', '[', '（', '「', '『', '«'])
            || (seen.is('"') && passage.is_opening_quote(at))
        {
            self.depth += 1;
        } else if seen.is_any(&[')', ']', '）', '」', '』', '»', '"']) {
            self.depth = self.depth.saturating_sub(1);
        }
    }

    pub fn is_in_marker(&self, at: isize) -> bool {
        self.marker.is_some_and(|marker| at < marker.end)
    }

    /// Whether its writer starts sentences with capitals, so that a small letter starts none.
    fn is_cased(&self) -> bool {
        self.first_word != Some(Kind::Small)
    }
}

/// A small word that the treebank does not have may well be a verb.
fn is_unlisted_verb(seen: &Seen) -> bool {
    seen.kind == Kind::Small && seen.profile.class.0 == 0 && seen.length > 3
}

/// Whether a sentence starts at atom `at`, if a convention says.
#[inline]
pub(super) fn verdict(context: &Context, sentence: &OpenSentence, at: isize) -> Option<Verdict> {
    let passage = context.passage;
    if let Some(marker) = sentence.marker {
        let is_initial =
            passage[sentence.start].has_capital() && at == marker.end && passage[at].has_capital();
        if at <= marker.end {
            return if is_initial { Convention::Initial } else { Convention::ListMarker }.says(false);
        }
        let follows = |next: Marker| {
            next.number == marker.number + 1 && next.style == marker.style && passage[next.end].has_capital()
        };
        if passage[at].spaced && !passage[at].has_capital() && marker_at(context, at).is_some_and(follows) {
            return Convention::ListMarker.says(true);
        }
    }
    if !matches!(passage[at - 1].kind, Kind::Sign(_)) {
        return None;
    }
    let last = passage.before_closers(at);
    if !(passage[last].is_any(&STOPS) || passage[last].is_any(&SCRIPT_STOPS)) {
        return None;
    }
    let by_abbreviation = passage.stem_before(last).and_then(|stem| after_stem(context, sentence, &stem, at));
    by_abbreviation.or_else(|| after_stop(context, sentence, last, at))
}

/// The place `at` follows the stop of `stem`, and perhaps closers.
fn after_stem(context: &Context, sentence: &OpenSentence, stem: &Stem, at: isize) -> Option<Verdict> {
    let passage = context.passage;
    let (stop_at, word, before) =
        (stem.atoms.end, &passage[stem.atoms.start], &passage[stem.atoms.start - 1]);
    if passage.is_inner_stop(stop_at) {
        return Convention::InnerStop.says(false);
    }
    let next_at = passage.skip_openers(at);
    let next = &passage[next_at];
    let is_glued = !word.spaced && (before.is_attached('\'') || before.kind == Kind::Number);
    if passage[stop_at + 1].is_attached('.') || (is_glued && !stem.is_dotted()) {
        return None;
    }
    let stop = context.stop_after(stem);
    let is_initial = |at: isize| passage[at].kind == Kind::Capitals && passage[at].length == 1;
    let next_stem = passage.stem_before(next_at + 1).filter(|_| next.has_capital());
    let starts_name = next_stem.is_some() && is_initial(next_at);
    let next_is_title = next_stem.is_some_and(|stem| context.stop_after(&stem) == Stop::Leading);
    let next_opens = next.has_capital()
        && !starts_name
        && (next.profile.opens_sentences() || (next.profile.class.is_closed() && next.profile.opening >= 2));
    let is_closed_in = at > stop_at + 1;

    if !passage[at].spaced && next.is_word() {
        // "Dr.Rao", but not "vs.txt".
        let is_name = stop == Stop::Leading || (is_initial(stem.atoms.start) && word.spaced);
        return (is_name && next.has_capital()).then_some(Convention::Abbreviation)?.says(false);
    }
    if stop.is_abbreviation() {
        if !next.has_capital() {
            let may_start_small = stop == Stop::Trailing && passage[at].spaced && !sentence.is_cased();
            return (!may_start_small).then_some(Convention::Abbreviation)?.says(false);
        }
        if stop == Stop::Leading && !is_closed_in {
            return Convention::Abbreviation.says(false);
        }
        let next_may_open = next_is_title || (next.kind == Kind::Capitalized && next.profile.opening != 1);
        let is_trailing = word.kind == Kind::Small && (stop == Stop::Trailing || stem.is_dotted());
        let ends = sentence.has_verb && (next_opens || (is_trailing && next_may_open));
        let is_sure = ends || !next_opens;
        return match (is_sure, ends) {
            (true, true) => Convention::EndAfterAbbreviation.says(true),
            (true, false) => Convention::Abbreviation.says(false),
            (false, _) => None,
        };
    }
    if is_closed_in {
        return None;
    }
    if is_initial(stem.atoms.start) && (word.spaced || before.is_any(&['(', '"', '.', '-'])) {
        // "So did I. Tom left."
        let is_pronoun =
            word.profile.class.is_closed() && word.profile.opening == 2 && before.kind == Kind::Small;
        let goes_on = !(next_opens || is_pronoun || next_is_title || passage.is_closer(at));
        return goes_on.then_some(Convention::Initial)?.says(false);
    }
    let is_short = stop == Stop::Doubtful || (word.length == 1 && word.kind == Kind::Small);
    let goes_on = match next.kind {
        Kind::Number if stop == Stop::Numbering => return Convention::Abbreviation.says(false),
        Kind::Number => {
            is_short && marker_at(context, at).is_none_or(|marker| !passage[marker.end].has_capital())
        }
        Kind::Small => stop == Stop::Doubtful && sentence.is_cased() && marker_at(context, at).is_none(),
        Kind::Sign(',' | ';' | ':') => is_short,
        // A title stands before a name, and not after one.
        Kind::Capitalized | Kind::Capitals => {
            let follows_name = before.has_capital() && !before.profile.opens_sentences();
            is_short && word.kind == Kind::Capitalized && !next_opens && !follows_name
        }
        _ => false,
    };
    goes_on.then_some(Convention::ClippedWord)?.says(false)
}

/// The place `at` follows the stop at `last`, which is no abbreviation's, and perhaps closers.
fn after_stop(context: &Context, sentence: &OpenSentence, last: isize, at: isize) -> Option<Verdict> {
    let passage = context.passage;
    let (word, stop, next) = (&passage[last - 1], &passage[last], &passage[at]);
    let trails = next.is_any(&STOPS) || next.is_any(&SCRIPT_STOPS) || next.is_any(&[',', ';', '、']);
    if passage.is_closer(at) || (trails && !next.spaced) {
        return Convention::Closer.says(false);
    }
    if stop.is_any(&SCRIPT_STOPS) {
        let is_decimal_point = stop.is('．') && !next.spaced && word.kind == Kind::Number;
        return (!is_decimal_point).then_some(Convention::ScriptStop)?.says(true);
    }
    let is_quoted = (last + 1..at).any(|closer| passage[closer].is_any(&['"', '\'', '»', '«']));
    if !next.spaced {
        return (!is_quoted && lacks_space(passage, last, at))
            .then_some(Convention::MissingSpace)?
            .says(true);
    }
    if marker_at(context, at).is_some_and(|marker| passage[marker.end].has_capital())
        && !passage[last - 1].is('.')
    {
        return Convention::ListMarker.says(true);
    }
    if is_quoted
        && ((next.kind == Kind::Small && sentence.is_cased())
            || (!stop.is('.') && starts_speech_tag(passage, at)))
    {
        return Convention::SpeechTag.says(false);
    }
    let is_inner_name = word.kind == Kind::Capitalized && sentence.has_small_word
        || (word.kind == Kind::Capitalized && sentence.has_verb && last - 1 > sentence.start);
    let goes_on = stop.is_any(&['!', '?']) && !stop.spaced && next.kind == Kind::Small && sentence.is_cased();
    (is_inner_name && goes_on).then_some(Convention::NameWithMark)?.says(false)
}

/// Whether two words of prose meet at the stop at `last`, unlike the parts of a file name or of code.
fn lacks_space(passage: &Passage, last: isize, at: isize) -> bool {
    let (word, next, after) = (&passage[last - 1], &passage[at], &passage[at + 1]);
    let is_prose = word.kind == Kind::Small || word.kind == Kind::Capitalized || word.kind == Kind::Number;
    let starts_run = word.spaced || passage[last - 2].is_any(&['\'', '-', '$']);
    let is_initial = next.length == 1 && after.is_attached('.');
    let is_word = next.kind == Kind::Capitalized || (next.length == 1 && next.profile.class.is_closed());
    let is_known = next.profile.frequency > 0 || word.profile.frequency > 1;
    let ends_run =
        after.spaced || (after.is_any(&['.', ',', '!', '?']) && passage[at + 2].spaced) || after.is('\'');
    let is_sure = word.kind == Kind::Small || next.profile.opens_sentences() || !after.spaced;
    is_prose
        && starts_run
        && word.length > 1
        && next.has_capital()
        && (is_word || is_initial)
        && is_known
        && ends_run
        && is_sure
}

/// Whether a name and then a verb of speech start at `at`. A capital on "He" or "The" starts a sentence.
fn starts_speech_tag(passage: &Passage, at: isize) -> bool {
    let first = &passage[at];
    if !first.has_capital() || (first.profile.class.is_closed() && first.profile.smallness >= 2) {
        return false;
    }
    let is_name = |at: isize| {
        let is_title_stop = passage[at].is_attached('.') && passage[at - 1].length <= 4;
        passage[at].has_capital()
            || is_title_stop
            || (!passage[at].spaced && passage[at].is_any(&['-', '\'']))
    };
    let verb = (at + 1..at + 6).find(|&next| !is_name(next)).unwrap_or(at);
    // An adverb may come first.
    let reports = |at: isize| passage[at].kind == Kind::Small && passage[at].profile.has(Habit::Reports);
    reports(verb)
        || (passage[verb].kind == Kind::Small && !passage[verb].profile.class.is_verb() && reports(verb + 1))
}
