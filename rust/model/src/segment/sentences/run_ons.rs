//! Text without stops, such as a transcript of speech, is cut into sentences of a usable length.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use crate::segment::boundaries::profile::Profile;
use crate::segment::tokens::atoms::{Atom, Start};

/// A sentence of more tokens than this is cut, unless at least one in so many is a sign of punctuation.
const MOST_BARE_TOKENS: usize = 60;
const TOKENS_PER_SIGN: usize = 25;
/// A sentence of more than this is always cut, since it could not be parsed whole.
const MOST_TOKENS: usize = 220;
/// The lengths of the parts in the two cases.
const BARE_LENGTHS: RangeInclusive<usize> = 10..=36;
const PUNCTUATED_LENGTHS: RangeInclusive<usize> = 30..=120;

/// Adds starts of sentences to those that are too long. `profile` tells what the model knows of a token.
pub fn cut_run_ons(text: &str, atoms: &[Atom], starts: &mut [Start], profile: impl Fn(&str) -> Profile) {
    let mut first = 0;
    while first + MOST_BARE_TOKENS < atoms.len() {
        let end = (first + 1..atoms.len()).find(|&at| starts[at] == Start::Sentence).unwrap_or(atoms.len());
        if end - first > MOST_BARE_TOKENS {
            let firsts: Vec<_> =
                (first..end).filter(|&at| at == first || starts[at] != Start::Nothing).collect();
            let ends = firsts.iter().skip(1).copied().chain([end]);
            let spell =
                |(&first, end): (&usize, usize)| &text[atoms[first].range.start..atoms[end - 1].range.end];
            let tokens: Vec<_> = firsts.iter().zip(ends).map(spell).collect();
            for token in cuts(&tokens, &profile) {
                starts[firsts[token]] = Start::Sentence;
            }
        }
        first = end;
    }
}

fn is_pause(token: &str) -> bool {
    token.ends_with([',', ';', ':', '.', '–', '—', '，', '、', '；', '،'])
        && !token.contains(char::is_alphanumeric)
}

/// The tokens of one sentence before which it is cut.
fn cuts(tokens: &[&str], profile: impl Fn(&str) -> Profile) -> Vec<usize> {
    let is_bare = tokens.iter().filter(|token| is_pause(token)).count() * TOKENS_PER_SIGN < tokens.len();
    if tokens.len() <= if is_bare { MOST_BARE_TOKENS } else { MOST_TOKENS } {
        return Vec::new();
    }
    let lengths = if is_bare { BARE_LENGTHS } else { PUNCTUATED_LENGTHS };
    let profiles: Vec<_> = tokens.iter().map(|token| profile(token)).collect();
    // A clause tends to start at a word that opens sentences, and not to end in a function word or before its verb.
    let fitness = |at: usize| {
        let [before, own, next] = [at - 1, at, at + 1].map(|at| profiles[at].class);
        let has_subject = (own.is_pronoun() && next.is_verb())
            || (own.is_closed() && next.is_pronoun() && profiles[at + 2].class.is_verb());
        let is_sign = !tokens[at].starts_with(char::is_alphanumeric);
        i32::from(profiles[at].opening) + 4 * i32::from(has_subject) + 2 * i32::from(own.is_conjunction())
            - 5 * i32::from(before.is_closed())
            - 3 * i32::from(before.is_verb())
            + 12 * i32::from(is_pause(tokens[at - 1]))
            - 30 * i32::from(is_sign)
    };
    let (mut cuts, mut done) = (Vec::new(), 0);
    while tokens.len() - done > *lengths.end() {
        let last = (done + lengths.end()).min(tokens.len() - lengths.start());
        done = (done + lengths.start()..=last).max_by_key(|&at| (fitness(at), Reverse(at))).unwrap_or(last);
        cuts.push(done);
    }
    cuts
}
