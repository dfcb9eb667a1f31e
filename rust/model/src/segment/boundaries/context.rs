//! What the rules and the features may consult.

use deprs_document::spelling::{hash, normalize};

use super::profile::{Habit, Profile, Stop};
use super::seen::{Kind, Passage, Stem};
use crate::perceptron::KeyTable;
use crate::segment::tokens::atoms::Atom;

/// A passage, with all that the rules may consult.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub text: &'a str,
    pub atoms: &'a [Atom],
    pub passage: &'a Passage,
    pub profiles: &'a KeyTable,
    /// Whether so much text was counted that a word without a profile is a rare one.
    pub has_large_corpus: bool,
    /// Whether the language writes ordinals with a full stop.
    pub has_ordinal_stops: bool,
}

impl Context<'_> {
    /// The atom's characters; none outside the passage.
    pub fn form(&self, at: isize) -> &str {
        self.atoms.get(at as usize).map_or("", |atom| &self.text[atom.range.clone()])
    }

    /// Whether the atom is a rare word that one more letter, at its end, makes a common one: "darlin".
    pub fn lacks_last_letter(&self, at: isize) -> bool {
        let (seen, mut longer) = (&self.passage[at], String::new());
        if seen.profile.frequency > 1 || seen.length < 4 || self.form(at).ends_with(['s', 'S']) {
            return false;
        }
        normalize(self.form(at), &mut longer);
        // If it may be a word or a name itself, as "bathe" and "Fran" are, the other must be commoner.
        let least_frequency = if seen.has_capital() { 3 } else { seen.profile.frequency + 1 };
        // An "s" would make a plural of any rare word.
        ('a'..='z').filter(|&letter| letter != 's').any(|letter| {
            let known = self.profiles.get(hash(&format!("{longer}{letter}")));
            known.is_some_and(|bits| Profile::from_bits(bits).frequency >= least_frequency)
        })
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
            Stop::Plain if first.profile.frequency == 0 && self.has_large_corpus && first.length <= 5 => {
                Stop::Ambiguous
            }
            // Russian "см." is "see", but after a number it is centimetres.
            Stop::Leading
                if first.profile.has(Habit::SmallUnit)
                    && self.passage[stem.atoms.start - 1].kind == Kind::Number =>
            {
                Stop::Trailing
            }
            // "Approx." at a sentence's start, and "mrs." in haste.
            Stop::Ambiguous if other.is_abbreviation() => other,
            // "at no. 10", but not "said no. 10"
            Stop::Plain
                if other == Stop::Numbering
                    && !self.passage[stem.atoms.start - 1].profile.class.is_verb() =>
            {
                other
            }
            // "and co."
            Stop::Plain
                if other.is_abbreviation()
                    && casing == 0
                    && first.profile.frequency < 3
                    && !first.profile.class.is_verb() =>
            {
                Stop::Ambiguous
            }
            _ => own,
        }
    }
}
