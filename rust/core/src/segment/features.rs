//! What the segmenter's perceptron sees at the start of an atom.

use foldhash::HashMap;

use super::atoms::Atom;
use crate::spelling::{hash, key, normalize, shape, suffix};

pub(super) const FEATURES: usize = 24;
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
pub(super) struct Features {
    seen: Vec<Seen>,
    normal: String,
}

impl Features {
    pub fn of(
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
