//! Lets the arcs of a projective tree cross where their scores clearly want it: "Who did you talk to?"

use super::{ArcScores, Score, best};

/// Gives each word its best head, if that beats its present one by `margin` and the result is a tree.
///
/// The root stays the root. It is nearly as good as Chu-Liu-Edmonds for a language with few crossing arcs,
/// and less often misled by a slightly better score.
pub fn move_to_better_heads<T: Score>(arcs: &ArcScores<T>, heads: &mut [u32], margin: T) {
    for dependent in 1..=heads.len() {
        let (scores, present) = (arcs.heads_of(dependent), heads[dependent - 1] as usize);
        let needed = scores[present] + margin;
        if present == 0 || arcs.best_score(dependent) <= needed {
            continue;
        }
        let is_below = |word: usize| {
            let above = |&word: &usize| Some(heads[word - 1] as usize).filter(|&head| head != 0);
            std::iter::successors(Some(word), above).any(|ancestor| ancestor == dependent)
        };
        let better = scores.iter().copied().enumerate().skip(1).filter(|&(_, score)| score > needed);
        if let (head @ 1.., _) = best(better.filter(|&(head, _)| !is_below(head))) {
            heads[dependent - 1] = head as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tree of "Who did you talk to" after `wish`, an arc and its score. The other arcs of the tree score 0.
    fn after(wish: (usize, usize, f32)) -> [u32; 5] {
        let mut heads = [4, 4, 4, 0, 4];
        let mut arcs =
            ArcScores::from_fn(5, |head, word| if heads[word - 1] == head as u32 { 0.0 } else { -9.0 });
        arcs.set(wish.0, wish.1, wish.2);
        move_to_better_heads(&arcs, &mut heads, 1.5);
        heads
    }

    #[test]
    fn only_a_clear_gain_that_leaves_a_tree_moves_a_word() {
        assert_eq!(after((1, 5, 2.0)), [4, 4, 4, 0, 1]);
        for refused in [(1, 5, 1.0), (0, 5, 9.0), (1, 4, 9.0)] {
            assert_eq!(after(refused), [4, 4, 4, 0, 4]);
        }
    }
}
