//! What the conventions say of where sentences start.

use deprs_document::spelling::{hash, lacks_vowels};

use super::list_marker::{Marker, marker_at};
use crate::segment::boundaries::context::Context;
use crate::segment::boundaries::conventions::{Convention, Verdict};
use crate::segment::boundaries::profile::{Habit, Stop};
use crate::segment::boundaries::seen::{Kind, Passage, Seen, Stem};
use crate::segment::tokens::rules::is_citation_stop;

/// Stops that have no other use in their scripts.
const SCRIPT_STOPS: [char; 12] = ['。', '！', '？', '｡', '．', '।', '॥', '؟', '۔', '։', '።', '။'];
const STOPS: [char; 4] = ['.', '!', '?', '…'];
/// The first kana of the particles that follow a quotation. No sentence starts with most of them.
const PARTICLES: [&str; 10] = ["と", "っ", "を", "が", "は", "の", "に", "で", "も", "や"];
/// How many atoms ahead the end of such a quotation is looked for.
const QUOTE_REACH: isize = 120;
const BULLETS: [char; 5] = ['•', '◦', '▪', '‣', '●'];

/// The sentence that has begun, up to the place in question.
#[derive(Clone, Copy)]
pub struct OpenSentence {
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

/// Whether the place `at` lies between two words or commas, and no letter's case hints at a new sentence there.
#[inline]
pub fn is_between_plain_words(passage: &Passage, sentence: &OpenSentence, at: isize) -> bool {
    let (left, right) = (&passage[at - 1], &passage[at]);
    let may_open = || right.profile.opening >= 2 || right.profile.lowercase_share >= 2;
    let goes_on = matches!(right.kind, Kind::Small | Kind::Caseless | Kind::Sign(','))
        || (left.is_word() && right.has_capital() && !may_open());
    goes_on && (left.is_alphanumeric() || left.is(',')) && sentence.is_cased() && sentence.marker.is_none()
}

/// Whether a sentence starts at atom `at`, if a convention says.
#[inline]
pub fn verdict(context: &Context, sentence: &OpenSentence, at: isize) -> Option<Verdict> {
    let passage = context.passage;
    if let Some(marker) = sentence.marker {
        let is_initial =
            passage[sentence.start].has_capital() && at == marker.end && passage[at].has_capital();
        if at <= marker.end {
            return if is_initial { Convention::Initial } else { Convention::ListMarker }.says(false);
        }
        let follows = |next: Marker| marker.leads_to(next) && passage[next.end].has_capital();
        if passage[at].spaced && !passage[at].has_capital() && marker_at(context, at).is_some_and(follows) {
            return Convention::ListMarker.says(true);
        }
    }
    if passage[at].kind == Kind::Address {
        let class = passage[at - 1].profile.class;
        if class.is_verb() || (class.is_closed() && !class.is_pronoun()) {
            return Convention::AddressAsObject.says(false);
        }
    }
    let follows_sign = matches!(passage[at - 1].kind, Kind::Sign(_));
    if !(follows_sign || matches!(passage[at].kind, Kind::Sign(_))) {
        return None;
    }
    if let Some(verdict) = beside_sign(passage, sentence, at) {
        return Some(verdict);
    }
    if !(follows_sign && ends_with_stop(passage, at)) {
        return None;
    }
    if is_in_embedded_quote(passage, sentence, at) {
        return Convention::EmbeddedQuote.says(false);
    }
    if is_citation_stop(passage, at - 1) {
        return Convention::Citation.says(false);
    }
    if context.has_ordinal_stops && passage.may_end_ordinal(at - 1) {
        let (before, next) = (passage[at - 3].profile.class, &passage[at]);
        let opens =
            next.has_capital() && (next.profile.class.is_closed() || next.profile.lowercase_share >= 2);
        if !opens && (before.is_closed() || !next.profile.opens_sentences()) {
            return Convention::Ordinal.says(false);
        }
    }
    // A word that is usually small has its capital from a sentence's start.
    let (number, next) = (&passage[at - 2], &passage[at]);
    let is_after_number = number.kind == Kind::Number && passage[at - 1].is_attached('.') && next.spaced;
    let opens = next.has_capital() && (number.length >= 4 || next.profile.lowercase_share >= 2);
    if context.has_ordinal_stops
        && is_after_number
        && opens
        && sentence.has_small_word
        && !follows_article(passage, at - 2)
    {
        return Convention::EndAfterNumber.says(true);
    }
    let last = last_of_sentence(passage, at);
    let by_abbreviation = passage.stem_before(last).and_then(|stem| after_stem(context, sentence, &stem, at));
    by_abbreviation.or_else(|| after_stop(context, sentence, last, at))
}

/// Whether a determiner comes before the number at `at`, which is then an ordinal: "der 3. Offene Brief".
fn follows_article(passage: &Passage, at: isize) -> bool {
    passage[at - 1].profile.class.is_determiner()
}

/// Whether the place `at` lies in or just behind a Japanese quotation that a particle goes on from.
fn is_in_embedded_quote(passage: &Passage, sentence: &OpenSentence, at: isize) -> bool {
    let closes = |at: isize| passage[at].is_any(&['」', '』', '）']);
    let is_particle =
        |at: isize| !passage[at].spaced && PARTICLES.iter().any(|kana| passage[at].word == hash(kana));
    let next_bracket =
        || (at..at + QUOTE_REACH).find(|&next| closes(next) || passage[next].is_any(&['「', '『', '（']));
    matches!(passage[at].kind, Kind::Unspaced(_) | Kind::Sign(_))
        && ((closes(at - 1) && is_particle(at))
            || (sentence.depth > 0 && next_bracket().is_some_and(|end| closes(end) && is_particle(end + 1))))
}

/// The last atom before `at` that is no closer and no part of a footnote.
fn last_of_sentence(passage: &Passage, at: isize) -> isize {
    passage.before_closers(passage.before_footnotes(at))
}

/// Whether a stop, and then perhaps closers and footnotes, come before `at`.
pub fn ends_with_stop(passage: &Passage, at: isize) -> bool {
    let last = &passage[last_of_sentence(passage, at)];
    last.is_any(&STOPS) || last.is_any(&SCRIPT_STOPS)
}

/// What a sign on either side of the place `at` says, whether or not a stop comes before.
fn beside_sign(passage: &Passage, sentence: &OpenSentence, at: isize) -> Option<Verdict> {
    let (left, right) = (&passage[at - 1], &passage[at]);
    if right.is_any(&BULLETS) && right.spaced && passage[sentence.start].kind == right.kind {
        return Convention::ListMarker.says(true);
    }
    if left.is_any(&BULLETS) {
        return Convention::ListMarker.says(false);
    }
    // Emoji end the sentence that they comment on, unless they mark the items of a list.
    if !passage[sentence.start].is_emoji() {
        if right.is_emoji() {
            return Convention::Emoji.says(false);
        }
        if left.is_emoji() && right.has_capital() {
            let words_end = (at - 8..at).rfind(|&last| !passage[last].is_emoji()).unwrap_or(at) + 1;
            let opens = right.profile.lowercase_share >= 2 || right.profile.class.is_pronoun();
            if ends_with_stop(passage, words_end) || (opens && words_end > sentence.start + 1) {
                return Convention::Emoji.says(true);
            }
        }
    }
    if passage.footnote_end(at).is_some() {
        return Convention::Footnote.says(false);
    }
    if is_operator(passage, at - 1) || is_operator(passage, at) {
        return Convention::Formula.says(false);
    }
    // A closing quote may stand apart, but it is no sentence.
    if at + 2 >= passage.end() && (at..passage.end()).all(|rest| passage[rest].is_any(&['"', '\'', '»', ')']))
    {
        return Convention::Closer.says(false);
    }
    let is_aside = left.is(')') && !passage[sentence.start].is('(') && sentence.is_cased();
    (is_aside && right.kind == Kind::Small).then_some(Convention::Aside)?.says(false)
}

/// Whether the atom at `at` stands between two terms, as in "n = 3". Signs that also draw lines or
/// mark lists count only beside numbers.
fn is_operator(passage: &Passage, at: isize) -> bool {
    let (before, sign, after) = (&passage[at - 1], &passage[at], &passage[at + 1]);
    let is_sure = sign.is_any(&['=', '±', '×', '÷', '≈', '≤', '≥', '&'])
        || (after.kind == Kind::Number && sign.is_any(&['<', '>', '+']) && after.spaced == sign.spaced)
        || (after.kind == Kind::Number && before.kind == Kind::Number && sign.is('*'));
    is_sure && before.is_alphanumeric() && after.is_alphanumeric()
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
    // Without capitals, counts cannot tell an abbreviation from a word that often ends a sentence.
    if word.kind == Kind::Caseless && word.length >= 4 && !stem.is_dotted() {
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
    let follows_name = before.has_capital() && !before.profile.opens_sentences();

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
        // "on Baker St. The shop": after a name it is no title.
        let ends_name = word.has_capital() && follows_name && next_opens && next.profile.class.is_closed();
        if stop == Stop::Leading && !is_closed_in && !ends_name {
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
    let is_short = stop == Stop::Ambiguous || (word.length == 1 && word.kind == Kind::Small);
    let goes_on = match next.kind {
        Kind::Number if stop == Stop::Numbering => return Convention::Abbreviation.says(false),
        Kind::Number => {
            // "art. 12, para. 3": few sentences start with a number and a comma or a bracket.
            let is_reference =
                word.length <= 4 && next.length <= 3 && passage[next_at + 1].is_any(&[',', ';', ')']);
            (is_short || (is_reference && word.spaced && !word.profile.class.is_closed()))
                && marker_at(context, at).is_none_or(|marker| !passage[marker.end].has_capital())
        }
        Kind::Small => stop == Stop::Ambiguous && sentence.is_cased() && marker_at(context, at).is_none(),
        Kind::Sign(',' | ';' | ':') => is_short,
        // A title stands before a name, and not after one.
        Kind::Capitalized | Kind::Capitals => {
            // "Cllr. Price": many names are common words too.
            let is_clipped = lacks_vowels(context.form(stem.atoms.start)) && !next.profile.class.is_closed();
            is_short && word.kind == Kind::Capitalized && (!next_opens || is_clipped) && !follows_name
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
    if next.spaced && passage.before_footnotes(at) < at {
        return Convention::Footnote.says(passage[passage.skip_openers(at)].kind != Kind::Small);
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
    if sentence.depth == 0 && !is_quoted && is_plain_stop(passage, last, at) {
        return Convention::PlainStop.says(true);
    }
    // A first word has its capital in any case, so it must be known as a name or be rare.
    let is_name = if last - 1 == sentence.start {
        context.has_large_corpus
            && (word.profile.frequency <= 1 || word.profile.opening == 1)
            && next.profile.class.0 != 0
            && !next.profile.class.is_pronoun()
    } else {
        sentence.has_small_word || sentence.has_verb
    };
    let goes_on = stop.is_any(&['!', '?']) && !stop.spaced && next.kind == Kind::Small && sentence.is_cased();
    (word.kind == Kind::Capitalized && is_name && goes_on).then_some(Convention::NameWithMark)?.says(false)
}

/// Whether the stop at `last` stands as most do: on an ordinary word, before a space and a sentence's first word.
fn is_plain_stop(passage: &Passage, last: isize, at: isize) -> bool {
    let (word, stop, next) = (&passage[last - 1], &passage[last], &passage[at]);
    // A short word before a full stop may be an abbreviation that nobody has listed.
    let ends = stop.is_any(&['?', '!']) || (stop.is('.') && word.length >= 5);
    let is_ordinary = matches!(word.kind, Kind::Small | Kind::Caseless);
    ends && is_ordinary
        && !stop.spaced
        && at == last + 1
        && (next.has_capital() || next.kind == Kind::Caseless)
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
    if !first.has_capital() || (first.profile.class.is_closed() && first.profile.lowercase_share >= 2) {
        return false;
    }
    let is_name = |at: isize| {
        let is_title_stop = passage[at].is_attached('.') && passage[at - 1].length <= 4;
        passage[at].has_capital()
            || is_title_stop
            || (passage[at].profile.class.is_conjunction() && passage[at + 1].has_capital())
            || (!passage[at].spaced && passage[at].is_any(&['-', '\'']))
    };
    let verb = (at + 1..at + 6).find(|&next| !is_name(next)).unwrap_or(at);
    // An adverb may come first.
    let reports = |at: isize| passage[at].kind == Kind::Small && passage[at].profile.has(Habit::Reports);
    reports(verb)
        || (passage[verb].kind == Kind::Small && !passage[verb].profile.class.is_verb() && reports(verb + 1))
}
