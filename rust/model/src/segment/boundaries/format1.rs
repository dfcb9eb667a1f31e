//! The segmenter of format-1 models: a perceptron that says of each atom what it starts.

use deprs_document::spelling::{hash, key, normalize, shape, suffix};
use deprs_document::{Check, Result};
use foldhash::HashMap;

use crate::perceptron::{Examples, Lattice, Perceptron, Schedule};
use crate::segment::learn::treebank_text::Paragraph;
use crate::segment::tokens::atoms::{Atom, Start};
use crate::store::Archive;

/// The perceptron's tags, in their order.
const TAGS: [Start; 3] = [Start::Token, Start::Sentence, Start::Nothing];
const EPOCHS: usize = 10;
const MARGIN: f32 = 20.0;
/// Weights this small change next to nothing.
const NEGLIGIBLE: f32 = 0.5;
/// Atoms per training sequence.
const SEQUENCE: usize = 48;
const FEATURES: usize = 24;
const WINDOW: usize = 3;

/// Hashes of one atom. Zeros stand for a place outside the passage.
#[derive(Clone, Copy, Default)]
struct Seen {
    /// 1 if it touches the atom before, 2 after a space.
    gap: u64,
    word: u64,
    shape: u64,
    /// Capitals, digits or the sign itself: coarser than `shape`.
    kind: u64,
    ending: u64,
    class: u64,
    /// All atoms from the last space up to this one.
    run: u64,
    /// How far back the last sentence-final sign or the passage's start is, on a log scale.
    since_stop: u64,
}

#[derive(Default)]
struct Features {
    seen: Vec<Seen>,
    normal: String,
}

impl Features {
    fn of(
        &mut self,
        text: &str,
        atoms: &[Atom],
        classes: &HashMap<u64, u64>,
    ) -> impl Iterator<Item = [u64; FEATURES]> {
        self.seen.clear();
        self.seen.extend([Seen::default(); WINDOW]);
        let (mut run, mut since_stop) = (0, 0u64);
        for atom in atoms {
            let form = if atom.stands_alone { "://" } else { &text[atom.range.clone()] };
            normalize(form, &mut self.normal);
            let (word, shape) = (hash(&self.normal), shape(form));
            let kind = match form.chars().next().unwrap_or(' ') {
                first if first.is_uppercase() => 1,
                first if first.is_alphabetic() => 2,
                first if first.is_numeric() => 3,
                _ => word,
            };
            let ending = hash(suffix(&self.normal, 2));
            run = if atom.after_space { word } else { key([run, word]) };
            self.seen.push(Seen {
                gap: 1 + u64::from(atom.after_space),
                word,
                shape,
                kind,
                ending,
                class: classes.get(&word).copied().unwrap_or(kind),
                run,
                since_stop: u64::from((since_stop + 1).ilog2().min(4)),
            });
            since_stop =
                if matches!(form, "." | "!" | "?" | "。") { since_stop.min(1) } else { since_stop + 1 };
        }
        self.seen.extend([Seen::default(); WINDOW - 1]);
        self.seen.windows(2 * WINDOW).map(|window| {
            // The boundary lies between c and d.
            let [a, b, c, d, e, f] = window else { unreachable!("a window of six") };
            let gap = d.gap;
            [
                key([0, gap]),
                key([1, gap, c.word]),
                key([2, gap, d.word]),
                key([3, gap, c.word, d.word]),
                key([4, gap, b.word, c.gap, c.word]),
                key([5, gap, d.word, e.gap, e.word]),
                key([6, gap, c.shape, d.shape]),
                key([7, gap, b.shape, c.gap, c.shape, d.kind]),
                key([8, gap, c.kind, d.shape, e.gap, e.shape]),
                key([9, gap, c.word, d.kind]),
                key([10, gap, c.kind, d.word, d.kind]),
                key([11, gap, c.run, d.kind, e.gap]),
                key([12, gap, d.run, e.gap, e.kind]),
                key([13, gap, c.class, c.kind, d.class, d.kind]),
                key([14, gap, b.class, c.class, d.kind]),
                key([15, gap, d.class, d.kind, e.class, e.kind]),
                key([16, gap, d.kind, d.class, e.class, f.class]),
                key([17, gap, a.kind, b.gap, b.kind, c.gap, c.kind, d.kind]),
                key([18, gap, c.kind, d.kind, e.gap, e.kind, f.gap, f.kind]),
                key([19, gap, c.since_stop, c.kind, d.kind]),
                key([20, gap, c.ending, d.kind, e.gap]),
                key([21, gap, b.word, c.kind, d.kind]),
                key([22, gap, d.kind, e.word]),
                key([23, gap, c.word, d.word, e.word]),
            ]
        })
    }
}

#[derive(Default)]
pub struct Scratch {
    features: Features,
    lattice: Lattice,
}

#[derive(Clone, Debug)]
pub struct Format1Boundaries {
    perceptron: Perceptron,
    /// For the hash of a frequent word, that of its commonest tag.
    classes: HashMap<u64, u64>,
}

/// What the decoding may choose.
#[derive(Clone, Copy)]
pub struct Limits {
    pub one_sentence: bool,
    pub spaces_in_tokens: bool,
}

impl Format1Boundaries {
    /// Replaces `starts` by what each atom starts.
    pub fn find(
        &self,
        text: &str,
        atoms: &[Atom],
        limits: Limits,
        scratch: &mut Scratch,
        starts: &mut Vec<Start>,
    ) {
        let [token, sentence, nothing] = TAGS.map(|tag| tag as usize);
        let Scratch { features, lattice } = scratch;
        self.perceptron.begin(lattice);
        for (index, features) in features.of(text, atoms, &self.classes).enumerate() {
            let scores = self.perceptron.observe(&features, lattice);
            let may_join = index > 0
                && !(atoms[index].stands_alone || atoms[index - 1].stands_alone)
                && (limits.spaces_in_tokens || !atoms[index].after_space);
            if !may_join {
                scores[nothing] = f32::NEG_INFINITY;
            }
            if index == 0 {
                scores[token] = f32::NEG_INFINITY;
            } else if limits.one_sentence {
                scores[token] = scores[token].max(scores[sentence]);
                scores[sentence] = f32::NEG_INFINITY;
            }
        }
        starts.clear();
        starts.extend(self.perceptron.decode(0, lattice).iter().map(|&tag| TAGS[tag as usize]));
    }

    /// Goes on learning from `paragraphs`.
    pub fn learn(&mut self, paragraphs: &[Paragraph], seed: u64, check: Check) -> Result<()> {
        let mut examples = Examples::new(&[TAGS.len()], FEATURES, Some(&self.perceptron));
        let mut features = Features::default();
        for Paragraph { text, atoms, labels, .. } in paragraphs {
            for (index, (features, label)) in features.of(text, atoms, &self.classes).zip(labels).enumerate()
            {
                examples.push(&features, &[Some(label.start as u32)]);
                if (index + 1) % SEQUENCE == 0 || index + 1 == labels.len() {
                    examples.end_sequence();
                }
            }
        }
        let all: Vec<_> = (0..examples.sequences()).collect();
        self.perceptron =
            examples.train(&all, Schedule { epochs: EPOCHS, margin: MARGIN, seed }, NEGLIGIBLE, check)?;
        Ok(())
    }

    pub fn save(&self, archive: &mut Archive) {
        let mut classes: Vec<[u64; 2]> = self.classes.iter().map(|(&word, &class)| [word, class]).collect();
        classes.sort_unstable();
        archive.put("segmenter.classes", classes.as_flattened());
        self.perceptron.save("segmenter", archive);
    }

    pub fn load(archive: &Archive) -> Result<Option<Self>> {
        let Some(perceptron) = Perceptron::load("segmenter", &[TAGS.len()], archive)? else {
            return Ok(None);
        };
        let classes =
            archive.get::<u64>("segmenter.classes")?.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        Ok(Some(Self { perceptron, classes }))
    }
}
