//! Raw text to sentences, tokens and words.
//!
//! Text is stripped of its markup and cut into passages, and these into atoms by fixed rules. The
//! model says of each atom whether it starts a sentence, starts a token or continues one. Learned
//! rules then expand tokens into words.

mod boundaries;
mod learn;
mod markup;
mod options;
mod prose;
mod sentences;
mod tokens;

pub use learn::counts::TextCounts;
pub use learn::counts::{Casing, WordCount};
pub use learn::treebank_text::is_typo;
pub use options::{Abbreviations, Markup, Newline, TextOptions};
pub use prose::Prose;
pub use sentences::writer::{Place, push_given_tokens, push_unparsed};

use std::cell::RefCell;
use std::sync::LazyLock;

use boundaries::format1::{self, Format1Boundaries, Limits};
use boundaries::profile::Profile;
use boundaries::questions::Findings;
use boundaries::{Boundaries, Text};
use deprs_document::Batch;
use deprs_document::spelling::{hash, normalize};
use deprs_document::variants::Variants;
use deprs_document::{Check, Result};
use sentences::passage::starts_paragraph;
use sentences::run_ons::cut_run_ons;
use sentences::tickers::join_tickers;
use sentences::writer::SentenceWriter;
use serde::{Deserialize, Serialize};
use tokens::atoms::{self, Atom, Start};
use tokens::clitics::CliticChooser;
use tokens::enclitics::Enclitics;
use tokens::endings::SignEndings;
use tokens::expansion::{Expander, Expansions};

use crate::perceptron::KeyTable;
use crate::store::Archive;

/// A treebank of this many words teaches more than a stage of format 1 knows, so training replaces that.
pub const FRESH_START_WORDS: usize = 50_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Rules {
    expansions: Expansions,
    /// Whether the treebank has tokens with spaces inside.
    spaces_in_tokens: bool,
    #[serde(default)]
    endings: SignEndings,
    #[serde(default)]
    variants: Option<Variants>,
}

#[derive(Clone, Debug)]
enum Finder {
    Current(Boundaries),
    Format1(Format1Boundaries),
}

impl Default for Finder {
    fn default() -> Self {
        Self::Current(Boundaries::default())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Segmenter {
    finder: Finder,
    rules: Rules,
    clitics: CliticChooser,
    enclitics: Enclitics,
}

#[derive(Default)]
struct Scratch {
    atoms: Vec<Atom>,
    current: boundaries::Scratch,
    format1: format1::Scratch,
    findings: Findings,
    /// Per atom, whether it is known to be one word where it is a token.
    is_whole: Vec<bool>,
    writer: SentenceWriter,
}

impl Segmenter {
    pub fn variants(&self) -> Option<Variants> {
        self.rules.variants
    }

    fn expander(&self) -> Expander<'_> {
        static NO_PROFILES: LazyLock<KeyTable> = LazyLock::new(KeyTable::default);
        let profiles = match &self.finder {
            Finder::Current(boundaries) => &boundaries.profiles,
            Finder::Format1(_) => &NO_PROFILES,
        };
        Expander {
            rules: &self.rules.expansions,
            chooser: &self.clitics,
            enclitics: &self.enclitics,
            profiles,
            variants: self.rules.variants,
        }
    }

    /// Adds the sentences of a whole `text` to `batch`. Offsets count from its start.
    pub fn segment_text(
        &self,
        text: &str,
        options: &TextOptions,
        batch: &mut Batch,
        check: Check,
    ) -> Result<()> {
        let (prose, first_word, mut place) = (Prose::new(text, options), batch.words(), Place::START);
        for passage in prose.passages() {
            check()?;
            self.push_passage(passage, options, &mut place, batch);
        }
        prose.restore_offsets(batch, first_word);
        Ok(())
    }

    /// Adds the sentences of one of [`Prose::passages`] to `batch`.
    pub fn push_passage(&self, passage: &str, options: &TextOptions, place: &mut Place, batch: &mut Batch) {
        place.new_paragraph |= starts_paragraph(passage);
        // Concatenated files have byte-order marks in the middle. A space keeps the offsets.
        if passage.contains('\u{feff}') {
            self.segment_passage(&passage.replace("\n\u{feff}", "\n "), false, options, place, batch);
        } else {
            self.segment_passage(passage, false, options, place, batch);
        }
    }

    /// Adds `line` to `batch` as one sentence, if it has any words.
    pub fn push_line(&self, line: &str, options: &TextOptions, place: &mut Place, batch: &mut Batch) {
        self.segment_passage(line, true, options, place, batch);
    }

    /// Adds the sentences of a passage to `batch`; with `one_sentence`, at most one.
    fn segment_passage(
        &self,
        text: &str,
        one_sentence: bool,
        options: &TextOptions,
        place: &mut Place,
        batch: &mut Batch,
    ) {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        let expander = self.expander();
        SCRATCH.with_borrow_mut(|scratch| {
            match self.rules.variants.and_then(|variants| variants.standard_text(text)) {
                None => self.find_starts(text, one_sentence, scratch),
                Some((standard, places)) => {
                    self.find_starts(&standard, one_sentence, scratch);
                    for atom in &mut scratch.atoms {
                        atom.range = places[atom.range.start]..places[atom.range.end];
                    }
                }
            }
            let Scratch { atoms, current, findings, is_whole, writer, .. } = scratch;
            options.abbreviations.keep_whole(text, atoms, &mut findings.starts);
            if !one_sentence {
                join_tickers(text, atoms, &mut findings.starts);
                cut_run_ons(text, atoms, &mut findings.starts, |token| self.profile_of(token));
            }
            // These look-ups have a loop of their own, in which their cache misses overlap.
            is_whole.clear();
            if matches!(self.finder, Finder::Current(_)) {
                is_whole.extend(
                    current.words().map(|word| word.is_some_and(|hash| expander.is_known_whole(hash))),
                );
            }
            is_whole.resize(atoms.len(), false);
            writer.begin(text, batch);
            let mut first = 0;
            for next in 1..=atoms.len() {
                let start = findings.starts.get(next);
                if start == Some(&Start::Nothing) {
                    continue;
                }
                let bytes = atoms[first].range.start..atoms[next - 1].range.end;
                if next == first + 1 && is_whole[first] {
                    writer.push_whole_token(text, bytes, place, batch);
                } else {
                    let expansions = findings.unexpanded.binary_search(&first).is_err().then_some(expander);
                    writer.push_token(text, bytes, expansions, place, batch);
                }
                if start.is_none() || (start == Some(&Start::Sentence) && !one_sentence) {
                    writer.end_sentence(text, batch);
                }
                first = next;
            }
            writer.finish(text, place);
        });
    }

    fn profile_of(&self, token: &str) -> Profile {
        let Finder::Current(boundaries) = &self.finder else { return Profile::UNKNOWN };
        let mut normal = String::new();
        normalize(token, &mut normal);
        boundaries.profile(hash(&normal))
    }

    /// Fills the scratch's atoms and findings.
    fn find_starts(&self, text: &str, one_sentence: bool, scratch: &mut Scratch) {
        let Scratch { atoms, current, format1, findings, .. } = scratch;
        let spaces_in_tokens = self.rules.spaces_in_tokens;
        match &self.finder {
            Finder::Current(boundaries) => {
                atoms::split(text, atoms);
                boundaries.find(Text { text, atoms, spaces_in_tokens }, current, findings);
                self.rules.endings.apply(text, atoms, &mut findings.starts);
            }
            Finder::Format1(boundaries) => {
                atoms::split_as_written(text, atoms);
                findings.unexpanded.clear();
                boundaries.find(
                    text,
                    atoms,
                    Limits { one_sentence, spaces_in_tokens },
                    format1,
                    &mut findings.starts,
                );
            }
        }
    }

    pub fn save(&self, archive: &mut Archive) {
        archive.put_json("segmenter.rules", &self.rules);
        self.clitics.save(archive);
        self.enclitics.save(archive);
        match &self.finder {
            Finder::Current(boundaries) => boundaries.save(archive),
            Finder::Format1(boundaries) => boundaries.save(archive),
        }
    }

    pub fn load(archive: &Archive) -> Result<Option<Self>> {
        let finder = match Boundaries::load(archive)? {
            Some(boundaries) => Some(Finder::Current(boundaries)),
            None => Format1Boundaries::load(archive)?.map(Finder::Format1),
        };
        finder
            .map(|finder| {
                Ok(Self {
                    finder,
                    rules: archive.json("segmenter.rules")?,
                    clitics: CliticChooser::load(archive)?,
                    enclitics: Enclitics::load(archive)?,
                })
            })
            .transpose()
    }
}
