//! What a model knows of a word: a few facts from its treebank and from raw text, packed in 32 bits.

use deprs_document::spelling::hash;

/// What a full stop after a word means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stop {
    /// The word is no abbreviation.
    #[default]
    Plain,
    /// It is rare and looks clipped, so its context must tell.
    Ambiguous,
    /// It is an abbreviation before a number, as "No." is.
    Numbering,
    /// An abbreviation that ends no sentence: "Mrs.", "e.g.".
    Leading,
    /// One that may: "U.S.", "St.".
    Inner,
    /// One that often does: "etc.", "p.m.".
    Trailing,
}

impl Stop {
    const ALL: [Self; 6] =
        [Self::Plain, Self::Ambiguous, Self::Numbering, Self::Leading, Self::Inner, Self::Trailing];

    pub fn is_abbreviation(self) -> bool {
        matches!(self, Self::Leading | Self::Inner | Self::Trailing)
    }
}

/// A yes-or-no fact about a word.
#[derive(Clone, Copy)]
pub enum Habit {
    /// In small letters, it follows numbers as a unit does.
    SmallUnit,
    CapitalUnit,
    /// It reports speech: "asked".
    Reports,
    /// An apostrophe stands for its end: "talkin'".
    ElidesEnd,
    /// Or for its start: "'cause".
    ElidesStart,
    /// It is several words in some places and one in others: "lets".
    SometimesExpands,
}

/// A word's commonest UPOS, as a number below 32. Zero is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Class(pub u8);

impl Class {
    /// Verbs, then the other closed classes, then the rest.
    const UPOS: [&str; 17] = [
        "VERB", "AUX", "PRON", "DET", "ADP", "CCONJ", "SCONJ", "PART", "ADV", "ADJ", "NOUN", "PROPN", "NUM",
        "INTJ", "PUNCT", "SYM", "X",
    ];

    pub fn of(tag: &str) -> Self {
        match Self::UPOS.iter().position(|&upos| upos == tag) {
            Some(index) => Self(index as u8 + 1),
            None if tag.is_empty() => Self(0),
            None => Self(18 + (hash(tag) % 14) as u8),
        }
    }

    pub fn is_verb(self) -> bool {
        matches!(self.0, 1 | 2)
    }

    pub fn is_conjunction(self) -> bool {
        self.0 == 6
    }

    pub fn is_pronoun(self) -> bool {
        self.0 == 3
    }

    pub fn is_determiner(self) -> bool {
        self.0 == 4
    }

    pub fn is_closed(self) -> bool {
        matches!(self.0, 2..=8)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub class: Class,
    /// How surely its capital marks a sentence's start, from 1 (a name) to 6 ("The"). Zero is unknown.
    pub opening: u8,
    /// How often it is written small inside a sentence, from 0 (never) to 3 (nearly always).
    pub lowercase_share: u8,
    /// The word's frequency class runs from 0, for unknown, to 3.
    pub frequency: u8,
    /// When it is written small, and with a capital.
    pub stops: [Stop; 2],
    habits: u8,
}

impl Profile {
    pub const UNKNOWN: Self = Self {
        class: Class(0),
        opening: 0,
        lowercase_share: 0,
        frequency: 0,
        stops: [Stop::Plain; 2],
        habits: 0,
    };

    pub fn has(self, habit: Habit) -> bool {
        self.habits & (1 << habit as u8) != 0
    }

    pub fn add(&mut self, habit: Habit, holds: bool) {
        self.habits |= u8::from(holds) << habit as u8;
    }

    /// Takes all that `counted` says of how text uses the word.
    pub fn take_counts(&mut self, counted: Self) {
        *self = Self { class: self.class, habits: self.habits | counted.habits, ..counted };
    }

    /// Whether a capital on this word most likely starts a sentence.
    pub fn opens_sentences(self) -> bool {
        self.opening >= 4
    }

    pub fn to_bits(self) -> u32 {
        u32::from(self.class.0)
            | u32::from(self.opening) << 5
            | u32::from(self.lowercase_share) << 8
            | u32::from(self.frequency) << 10
            | (self.stops[0] as u32) << 12
            | (self.stops[1] as u32) << 15
            | u32::from(self.habits) << 18
    }

    #[inline]
    pub fn from_bits(bits: u32) -> Self {
        let field = |start: u32, width: u32| (bits >> start & ((1 << width) - 1)) as u8;
        let stop = |start| Stop::ALL.get(usize::from(field(start, 3))).copied().unwrap_or_default();
        Self {
            class: Class(field(0, 5)),
            opening: field(5, 3),
            lowercase_share: field(8, 2),
            frequency: field(10, 2),
            stops: [stop(12), stop(15)],
            habits: field(18, 8),
        }
    }
}
