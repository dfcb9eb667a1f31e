//! Conventions of writing that hold in most languages, and that no treebank has enough cases to teach.
//!
//! Each is checked against the treebank. One that it often contradicts is dropped, and where it
//! contradicts one for certain words, those are kept as exceptions.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Convention {
    /// "Mrs. Brown", "approx. 40"
    Abbreviation,
    /// "in the U.N. Two years later"
    EndAfterAbbreviation,
    /// "J. Patel"
    Initial,
    /// "Insp. Rourke", "sect. 14", for a word not known as an abbreviation.
    ClippedWord,
    /// "ii. Mark one answer"
    ListMarker,
    /// `"Is it on?" Priya asked.`
    SpeechTag,
    /// "a Wham! record"
    NameWithMark,
    /// "at noon.Then"
    MissingSpace,
    /// "。", "।"
    ScriptStop,
    /// No sentence starts with a closing bracket or a comma.
    Closer,
    /// An abbreviation inside a sentence keeps its stop.
    KeptStop,
    /// "U.S.A"
    InnerStop,
    /// "there'll" is one token.
    Apostrophe,
    /// "talkin'", "'cause"
    Elision,
    /// "mp3", "H2O"
    NameWithDigits,
    /// "23 kg" for "23kg"
    Unit,
    /// "2020-03-15"
    Date,
    /// "n = 30" for "n=30"
    Operator,
    /// "PS4 / Xbox" for "PS4/Xbox"
    Slash,
    /// "n/a", "w/"
    LettersWithSlash,
    /// No sentence starts inside "n = 30".
    Formula,
    /// "in 2019.[3] Later"
    Footnote,
    /// "the Bard (again!) in his"
    Aside,
    /// "you —" for "you—", "120 °" for "120°"
    Symbol,
    /// "example.de", "notes.md"
    DottedName,
    /// "I love it 😍 Best buy ever"
    Emoji,
    /// "See example.org" is one sentence.
    AddressAsObject,
    /// "p < .05" for "p<.05"
    LeadingPoint,
    /// "#travel", "@ann"
    Handle,
    /// "am 3. Mai"
    Ordinal,
    /// 「行こう。」と言った is one sentence.
    EmbeddedQuote,
    /// "本当 ？" for "本当？"
    WidePunctuation,
    /// "C++", "F#"
    NameWithSigns,
    /// "-0.45", "--verbose"
    LeadingDash,
    /// "12 F.3d 345"
    Citation,
    /// "1904 ." for "1904." at a sentence's end
    StopAfterNumber,
    /// "im Juni 1996. Heute"
    EndAfterNumber,
    /// "Are you there? We left. Nobody came."
    PlainStop,
}

impl Convention {
    /// The share of its cases that a treebank may contradict.
    fn tolerance(self) -> f32 {
        match self {
            // A treebank in that script has cases enough to teach where the stop ends nothing.
            Self::ScriptStop => 0.005,
            Self::PlainStop => 0.1,
            Self::Closer | Self::Apostrophe | Self::Abbreviation | Self::KeptStop => 0.15,
            _ => 0.4,
        }
    }
}

/// What a convention says of a place: whether something starts there.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub convention: Convention,
    pub starts: bool,
}

impl Convention {
    pub fn says(self, starts: bool) -> Option<Verdict> {
        Some(Verdict { convention: self, starts })
    }
}

/// How often the answer was no, and how often yes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally(u32, u32);

impl Tally {
    pub fn add(&mut self, answer: bool) {
        let count = if answer { &mut self.1 } else { &mut self.0 };
        *count = count.saturating_add(1);
    }

    pub fn is_mostly_yes(self) -> bool {
        self.1 > self.0
    }

    /// Whether it is worth keeping for a later treebank to add to.
    pub fn is_common(self) -> bool {
        self.0.max(self.1) >= 20
    }

    /// The answer, if there are many and nearly all are the same.
    #[inline]
    pub fn settled(self) -> Option<bool> {
        let (fewer, more) = (self.0.min(self.1), self.0.max(self.1));
        (more >= 300 && fewer <= more / 400).then_some(self.is_mostly_yes())
    }

    fn is_upheld(self, tolerance: f32) -> bool {
        self.0 < 5 || self.0 as f32 <= tolerance * (self.0 as f32 + self.1 as f32)
    }
}

/// What the treebanks have said of the conventions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Conventions {
    /// Whether they agreed.
    agreement: BTreeMap<Convention, Tally>,
    /// The hashes of the wordings where they mostly did not, sorted.
    exceptions: Vec<u64>,
}

impl Conventions {
    /// The answer that follows from `verdict` at a place with this wording, if its convention holds.
    pub fn answer(&self, verdict: Verdict, wording: u64) -> Option<bool> {
        let tally = match self.agreement.get(&verdict.convention) {
            // Any treebank of running text has cases of this one, so only a tally shows that it holds.
            None if verdict.convention == Convention::PlainStop => return None,
            tally => tally.copied().unwrap_or_default(),
        };
        let is_exception = self.exceptions.binary_search(&wording).is_ok();
        tally.is_upheld(verdict.convention.tolerance()).then_some(verdict.starts != is_exception)
    }

    /// Takes in a treebank's cases: a verdict, the wording of its place and the treebank's answer.
    pub fn learn(&mut self, cases: &[(Verdict, u64, bool)]) {
        let mut wordings: HashMap<u64, Tally> = HashMap::default();
        let mut agreement: BTreeMap<Convention, Tally> = BTreeMap::new();
        for &(verdict, wording, answer) in cases {
            agreement.entry(verdict.convention).or_default().add(verdict.starts == answer);
            wordings.entry(wording).or_default().add(verdict.starts != answer);
        }
        for (convention, new) in agreement {
            let old = self.agreement.entry(convention).or_default();
            // The same tally comes from the same treebank, whose few contradictions must not count twice.
            if (old.0, old.1) != (new.0, new.1) {
                *old = Tally(old.0.saturating_add(new.0), old.1.saturating_add(new.1));
            }
        }
        self.exceptions.retain(|wording| !wordings.contains_key(wording));
        self.exceptions
            .extend(wordings.iter().filter(|(_, tally)| tally.is_mostly_yes()).map(|(&wording, _)| wording));
        self.exceptions.sort_unstable();
    }
}
