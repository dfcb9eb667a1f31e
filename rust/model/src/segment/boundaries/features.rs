//! What the segmenter's classifier sees. The place in question lies between atoms `c` and `d` of
//! the window `a b c d e f`.

use deprs_document::spelling::{hash, key, suffix};

use super::context::Context;
use super::seen::{Kind, Passage, Seen};
use crate::segment::sentences::rules::{OpenSentence, ends_with_stop};
use crate::segment::tokens::dictionary::Matches;

/// An atom, as numbers to combine.
struct View {
    gap: u64,
    word: u64,
    kind: u64,
    /// Its kind, and for words and numbers roughly its length.
    shape: u64,
    /// Its UPOS, or else its kind.
    class: u64,
    opening: u64,
    /// Its kind, and how it is usually written.
    casing: u64,
    frequency: u64,
}

impl View {
    #[inline(always)]
    fn of(seen: &Seen) -> Self {
        let (kind, profile) = (seen.code(), seen.profile);
        Self {
            gap: u64::from(seen.spaced),
            word: seen.word,
            kind,
            shape: key([kind, u64::from(seen.length.min(5))]),
            class: if profile.class.0 == 0 { kind << 8 } else { profile.class.0.into() },
            opening: kind << 8 | u64::from(profile.opening),
            casing: kind << 8 | u64::from(profile.lowercase_share + 4 * u8::from(profile.frequency > 0)),
            frequency: kind << 8 | u64::from(profile.frequency),
        }
    }
}

#[inline(always)]
fn window(passage: &Passage, at: isize) -> [View; 6] {
    let view = |offset: isize| View::of(&passage[at + offset]);
    [view(-3), view(-2), view(-1), view(0), view(1), view(2)]
}

/// On a log scale.
fn rough(count: isize) -> u64 {
    count.max(1).ilog2().min(5).into()
}

/// For whether a sentence starts at `at`. The most telling features come first, and the others are left out
/// if the answer `is_decided` by those.
pub fn of_sentence(
    context: &Context,
    sentence: &OpenSentence,
    at: isize,
    features: &mut Vec<u64>,
    is_decided: impl FnOnce(&[u64]) -> bool,
) {
    let passage = context.passage;
    let [a, b, c, d, e, f] = window(passage, at);
    let gap = d.gap;
    let (last_at, first_at) = (passage.before_closers(at), passage.skip_openers(at));
    let (last, first) = (View::of(&passage[last_at]), View::of(&passage[first_at]));
    let (has_verb, has_small) = (u64::from(sentence.has_verb), u64::from(sentence.has_small_word));
    let is_cased = u64::from(sentence.first_word != Some(Kind::Small));
    // A writer who ends other sentences with a stop will hardly leave it out here.
    let follows_stop =
        if sentence.start == 0 { 2 } else { u64::from(ends_with_stop(passage, sentence.start)) };
    let care = key([follows_stop, u64::from(ends_with_stop(passage, passage.end()))]);
    let is_stopped = u64::from(ends_with_stop(passage, at));
    features.extend([
        key([0, gap]),
        key([1, gap, c.word]),
        key([2, gap, d.word]),
        key([12, gap, last.kind, first.opening]),
        key([13, gap, c.class, c.kind, d.class, d.kind]),
        key([17, gap, a.kind, b.gap, b.kind, c.gap, c.kind, d.kind]),
        key([20, gap, c.kind, d.kind, has_verb, has_small]),
        key([25, gap, c.casing, d.casing, e.casing]),
        key([27, gap, d.opening, e.casing]),
        key([28, gap, c.kind, d.kind, is_cased]),
        key([38, gap, c.kind]),
        key([39, gap, care, is_stopped, first.kind]),
    ]);
    if is_decided(features) {
        return;
    }
    let stop = passage.stem_before(last_at).map_or(9, |stem| context.stop_after(&stem) as u64);
    let (length, left) = (rough(at - sentence.start), rough(passage.end() - at));
    let opener = View::of(&passage[sentence.start]);
    let depth = u64::from(sentence.depth.min(2));
    // How the next few atoms go on: to a verb, or to a stop.
    let ahead = |test: fn(&Seen) -> bool| {
        (at..at + 8).position(|next| test(&passage[next])).map_or(0, |n| 1 + rough(n as isize + 1))
    };
    let verb_ahead = ahead(|seen| seen.profile.class.is_verb());
    let small_ahead = ahead(|seen| seen.kind == Kind::Small);
    features.extend([
        key([3, gap, c.word, d.word]),
        key([4, gap, b.word, c.gap, c.word]),
        key([5, gap, d.word, e.gap, e.word]),
        key([6, gap, c.shape, d.shape]),
        key([7, gap, b.shape, c.gap, c.kind, d.kind]),
        key([8, gap, c.kind, d.kind, e.gap, e.shape]),
        key([9, gap, c.word, d.kind]),
        key([10, gap, c.kind, d.word, d.kind]),
        key([11, gap, last.kind, first.kind]),
        key([14, gap, b.class, c.class, d.kind]),
        key([15, gap, d.class, d.kind, e.class, e.kind]),
        key([16, gap, d.kind, d.class, e.class, f.class]),
        key([18, gap, c.kind, d.kind, e.gap, e.kind, f.gap, f.kind]),
        key([19, gap, length, c.kind, d.kind]),
        key([21, gap, b.word, c.kind, d.kind]),
        key([22, gap, d.kind, e.word]),
        key([23, gap, d.word, d.kind]),
        key([24, gap, stop, last.kind, first.kind]),
        key([26, gap, c.class, d.opening]),
        key([29, gap, last.kind, c.kind, depth]),
        key([30, gap, c.kind, d.kind, verb_ahead, has_verb]),
        key([31, gap, c.kind, d.kind, small_ahead, has_small]),
        key([32, gap, c.kind, d.kind, left]),
        key([33, gap, opener.word, length, c.kind]),
        key([34, gap, d.opening]),
        key([35, gap, c.class]),
        key([36, gap, c.kind, d.class, e.class]),
        key([37, gap, b.casing, c.casing, d.opening]),
        key([40, gap, care, c.kind, d.kind]),
    ]);
}

/// For whether a token starts at `at`. The open one began at `start`; `ends_sentence` says that a
/// sentence ends after the atom at `at`. `is_decided` is as for [`of_sentence`].
pub fn of_token(
    context: &Context,
    start: isize,
    at: isize,
    ends_sentence: bool,
    features: &mut Vec<u64>,
    is_decided: impl FnOnce(&[u64]) -> bool,
) {
    let passage = context.passage;
    let [a, b, c, d, e, f] = window(passage, at);
    let (gap, ends) = (d.gap, u64::from(ends_sentence));
    let token = passage.key_of(start.max(at - 12)..at);
    let (first, length) = (View::of(&passage[start]), (at - start).min(5) as u64);
    let stop = passage.stem_before(at).map_or(9, |stem| context.stop_after(&stem) as u64);
    features.extend([
        key([100, gap]),
        key([109, gap, c.word, d.kind]),
        key([111, gap, token, d.kind]),
        key([114, gap, first.kind, length, c.kind, d.kind]),
        key([116, gap, stop, d.kind, ends]),
        key([127, gap, b.kind, c.kind, d.kind, e.kind]),
        key([128, gap, c.kind, d.word, e.gap, e.kind]),
        key([129, gap, c.kind, d.kind]),
    ]);
    if is_decided(features) {
        return;
    }
    let ending = hash(suffix(context.form(at - 1), 1)) * u64::from(passage[at - 1].is_word());
    features.extend([
        key([101, gap, c.word]),
        key([102, gap, d.word]),
        key([103, gap, c.word, d.word]),
        key([104, gap, b.word, c.gap, c.word]),
        key([105, gap, d.word, e.gap, e.word]),
        key([106, gap, c.shape, d.shape]),
        key([107, gap, b.shape, c.gap, c.shape, d.kind]),
        key([108, gap, c.kind, d.shape, e.gap, e.shape]),
        key([110, gap, c.kind, d.word, d.kind]),
        key([112, gap, token, d.word]),
        key([113, gap, c.class, c.kind, d.class, d.kind]),
        key([115, gap, c.kind, d.kind, ends]),
        key([117, gap, a.kind, b.gap, b.kind, c.gap, c.kind, d.kind]),
        key([118, gap, c.kind, d.kind, e.gap, e.kind, f.gap, f.kind]),
        key([119, gap, c.frequency, d.frequency, e.gap, e.frequency]),
        key([120, gap, ending, d.kind, e.gap]),
        key([121, gap, b.word, c.kind, d.kind]),
        key([122, gap, c.kind, d.kind, e.word]),
        key([123, gap, c.word, d.word, e.word]),
        key([124, gap, b.word, c.word, d.word]),
        key([125, gap, length.min(2), c.word, d.kind]),
        key([126, gap, length.min(3), d.word, c.kind]),
    ]);
}

/// More for the same question, from the dictionary's words at each atom.
pub fn of_matches(passage: &Passage, matches: &[Matches], start: isize, at: isize, features: &mut Vec<u64>) {
    let Some(here) = matches.get(at as usize) else { return };
    let longest = |lengths: u16| u64::from(lengths.max(1).ilog2().min(5));
    let (ending, starting, across) = (longest(here.ending), longest(here.starting), longest(here.across));
    let [ending_class, starting_class, across_class] =
        [here.ending_class, here.starting_class, here.across_class].map(|class| u64::from(class.0));
    let (c, d) = (&passage[at - 1], &passage[at]);
    let kinds = key([c.code(), d.code(), u64::from(d.spaced)]);
    // Whether the open token is a word as it stands, and whether it starts a longer one.
    let length = (at - start).min(15);
    let from_start = matches[start as usize].starting >> length;
    let (is_word, grows) = (u64::from(from_start & 1), longest(from_start));
    let after_next = matches.get(at as usize + 1).map_or(0, |next| longest(next.starting));
    features.extend([
        key([200, ending, kinds]),
        key([201, starting, kinds]),
        key([202, across, kinds]),
        key([203, ending, starting, across]),
        key([204, ending.min(3), starting.min(3), across.min(3), kinds]),
        key([205, ending_class, starting_class, across.min(1)]),
        key([206, across_class, across, kinds]),
        key([207, is_word, grows, length.min(4) as u64, kinds]),
        key([208, is_word, grows.min(2), starting, kinds]),
        key([209, is_word, grows.min(1), d.word]),
        key([210, starting.min(3), across.min(1), c.word]),
        key([211, ending_class, ending.min(3), d.word]),
        key([212, starting_class, starting.min(3), c.word]),
        key([213, starting, after_next, grows, kinds]),
    ]);
}

/// For whether the token of the one atom at `at` is several words.
pub fn of_expansion(passage: &Passage, at: isize, features: &mut Vec<u64>) {
    let [_, b, c, d, e, f] = window(passage, at);
    features.extend([
        key([300, d.word]),
        key([301, d.word, d.kind]),
        key([302, d.word, c.word]),
        key([303, d.word, c.class]),
        key([304, d.word, e.word]),
        key([305, d.word, e.class]),
        key([306, d.word, e.class, f.class]),
        key([307, d.word, b.class, c.class]),
    ]);
}
