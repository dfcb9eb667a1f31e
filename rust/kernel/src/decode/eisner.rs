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
}

struct Span {
    complete: bool,
    side: usize,
    start: usize,
    width: usize,
}

/// For each lane, the maximum over k < count of `left[k · stride] + right[right_at - k · (stride - 1)]`:
/// the left part grows as the right one shrinks and starts later.
#[inline(always)]
fn best_splits<T: Score>(
    left: &[T],
    right: &[T],
    right_at: usize,
    count: usize,
    stride: usize,
) -> [T; LANES] {
    let mut top = [T::neg_infinity(); LANES];
    for k in 0..count {
        let (left, right) = (&left[k * stride..][..LANES], &right[right_at - k * (stride - 1)..][..LANES]);
        for lane in 0..LANES {
            top[lane] = larger(left[lane] + right[lane], top[lane]);
        }
    }
    top
}

impl<T: Score> Eisner<T> {
    /// Writes the best tree to `heads`.
    #[inline(always)]
    pub fn decode(&mut self, scores: &ArcScores<T>, heads: &mut Vec<u32>) -> Result<(), NoTree> {
        let n = scores.words();
        let is_tree = scores.greedy_tree(heads);
        if n == 0 || is_tree && !arcs_cross(n, |word| Some(heads[word - 1] as usize)) {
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
        for width in 1..n {
            for start in (0..n - width).step_by(LANES) {
                let (here, narrower) = (width * stride + start, (width - 1) * stride + start + 1);
                // I[s, t] = arc + max over r of C[s → r] + C[r + 1 ← t]
                let inner = best_splits(&complete[FIRST][start..], &complete[LAST], narrower, width, stride);
                for (lane, &inner) in inner.iter().enumerate().take(n - width - start) {
                    let (first, last) = (start + lane + 1, start + lane + width + 1);
                    incomplete[FIRST][here + lane] = inner + scores.get(first, last);
                    incomplete[LAST][here + lane] = inner + scores.get(last, first);
                }
                // C[s → t] = max over r of I[s → r] + C[r → t]
                let arcs = &incomplete[FIRST][stride + start..];
                let top = best_splits(arcs, &complete[FIRST], narrower, width, stride);
                complete[FIRST][here..][..LANES].copy_from_slice(&top);
                // C[s ← t] = max over r of C[s ← r] + I[r ← t]
                let top = best_splits(&complete[LAST][start..], &incomplete[LAST], here, width, stride);
                complete[LAST][here..][..LANES].copy_from_slice(&top);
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
