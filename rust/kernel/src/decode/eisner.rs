//! The best projective tree with one root (Eisner, 2000).

use super::{ArcScores, LANES, NoTree, Score, arcs_cross, best, larger};

/// Tables come in pairs: the span's head is its first word, or its last.
const FIRST: usize = 0;
const LAST: usize = 1;

/// The first-order projective decoder.
#[derive(Default)]
pub struct Eisner<T> {
    /// `[head's side][width · stride + start]`, words counted from 0. Storing by width makes the
    /// inner loop a vector over starts.
    complete: [Vec<T>; 2],
    incomplete: [Vec<T>; 2],
    pending: Vec<Span>,
    /// Whether the latest tree gives each word its best head.
    pub is_greedy: bool,
}

struct Span {
    complete: bool,
    side: usize,
    start: usize,
    width: usize,
}

#[inline(always)]
fn lanes_at<T: Score>(table: &[T], place: usize) -> [T; LANES] {
    let place = place as u32 as usize;
    table[place..place + LANES].try_into().expect("so many lanes")
}

/// Raises each lane of `top` to `left + right`.
#[inline(always)]
fn raise<T: Score>(top: &mut [T; LANES], left: [T; LANES], right: [T; LANES]) {
    for lane in 0..LANES {
        top[lane] = larger(left[lane] + right[lane], top[lane]);
    }
}

impl<T: Score> Eisner<T> {
    /// Writes the best tree to `heads`.
    #[inline(always)]
    pub fn decode(&mut self, scores: &ArcScores<T>, heads: &mut Vec<u32>) -> Result<(), NoTree> {
        let n = scores.words();
        let is_tree = scores.greedy_tree(heads);
        self.is_greedy = n == 0 || is_tree && !arcs_cross(n, |word| Some(heads[word - 1] as usize));
        if self.is_greedy {
            return Ok(());
        }
        let stride = n + LANES;
        self.fill(scores, stride);
        let [right_of, left_of] = &self.complete;
        let (root, score) = best((0..n).map(|word| {
            let sides = left_of[word * stride] + right_of[(n - 1 - word) * stride + word];
            (word, scores.get(0, word + 1) + sides)
        }));
        if score == T::neg_infinity() {
            return Err(NoTree);
        }
        heads.clear();
        heads.resize(n, 0);
        self.pending.push(Span { complete: true, side: LAST, start: 0, width: root });
        self.pending.push(Span { complete: true, side: FIRST, start: root, width: n - 1 - root });
        self.trace_back(stride, heads);
        Ok(())
    }

    #[inline(always)]
    fn fill(&mut self, scores: &ArcScores<T>, stride: usize) {
        let n = scores.words();
        let Self { complete, incomplete, .. } = self;
        for table in complete.iter_mut().chain(incomplete.iter_mut()) {
            // Wider spans are written before they are read. Only lanes past the last word see what was left.
            table.resize(table.len().max(n * stride), T::zero());
            table[..stride].fill(T::zero());
        }
        // With one length for all tables, one check of bounds does for several.
        let ([complete_first, complete_last], [incomplete_first, incomplete_last]) = (complete, incomplete);
        let (complete_first, complete_last) =
            (&mut complete_first[..n * stride], &mut complete_last[..n * stride]);
        let (incomplete_first, incomplete_last) =
            (&mut incomplete_first[..n * stride], &mut incomplete_last[..n * stride]);
        for width in 1..n {
            for start in (0..n - width).step_by(LANES) {
                // I[s, t] = arc + max over r of C[s → r] + C[r + 1 ← t]
                // C[s → t] = max over r of I[s → r] + C[r → t]
                // C[s ← t] = max over r of C[s ← r] + I[r ← t]
                // One loop takes the three. The left part grows as the right one shrinks and starts later.
                let here = width * stride + start;
                let mut inner = lanes_at(complete_first, here - stride);
                let [mut to_right, mut to_left] = [[T::neg_infinity(); LANES]; 2];
                for k in 1..width {
                    let (left, right) = (k * stride + start, here - k * (stride - 1));
                    raise(
                        &mut inner,
                        lanes_at(complete_first, left - stride),
                        lanes_at(complete_last, right),
                    );
                    raise(&mut to_right, lanes_at(incomplete_first, left), lanes_at(complete_first, right));
                    raise(&mut to_left, lanes_at(complete_last, left), lanes_at(incomplete_last, right));
                }
                let [mut right_arcs, mut left_arcs] = [[T::neg_infinity(); LANES]; 2];
                for lane in 0..LANES {
                    // The lanes past the last word repeat its span.
                    let first = (start + lane + 1).min(n - width);
                    (right_arcs[lane], left_arcs[lane]) =
                        (scores.get(first, first + width), scores.get(first + width, first));
                }
                for (incomplete, complete, arcs, mut top) in [
                    (&mut *incomplete_first, &mut *complete_first, right_arcs, to_right),
                    (&mut *incomplete_last, &mut *complete_last, left_arcs, to_left),
                ] {
                    let mut with_arc = [T::neg_infinity(); LANES];
                    raise(&mut with_arc, inner, arcs);
                    raise(&mut top, inner, arcs);
                    incomplete[here..here + LANES].copy_from_slice(&with_arc);
                    complete[here..here + LANES].copy_from_slice(&top);
                }
            }
        }
    }

    /// Finds each chosen span's split again, which is cheaper than storing all of them.
    fn trace_back(&mut self, stride: usize, heads: &mut [u32]) {
        while let Some(Span { complete, side, start, width }) = self.pending.pop() {
            if width == 0 {
                continue;
            }
            let end = start + width;
            let span = |complete, side, start, end: usize| Span { complete, side, start, width: end - start };
            let halves = |k: usize| match (complete, side) {
                (false, _) => [span(true, FIRST, start, start + k), span(true, LAST, start + k + 1, end)],
                (true, FIRST) => {
                    [span(false, FIRST, start, start + k + 1), span(true, FIRST, start + k + 1, end)]
                }
                (true, _) => [span(true, LAST, start, start + k), span(false, LAST, start + k, end)],
            };
            let score = |span: &Span| {
                let tables = if span.complete { &self.complete } else { &self.incomplete };
                tables[span.side][span.width * stride + span.start]
            };
            let (split, _) = best((0..width).map(|k| {
                let [left, right] = halves(k);
                (k, score(&left) + score(&right))
            }));
            if !complete {
                let (head, dependent) = if side == FIRST { (start, end) } else { (end, start) };
                heads[dependent] = head as u32 + 1;
            }
            self.pending.extend(halves(split));
        }
    }
}
