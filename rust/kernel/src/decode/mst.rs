//! The best tree with one root and crossing arcs allowed (Chu and Liu, 1965; Edmonds, 1967).
//!
//! A node takes an arc from ROOT only when it has no other. That equals an infinite penalty on such
//! arcs, so the tree has as few of them as possible (Gabow and Tarjan, 1984). Quadratic time.

use super::{ArcScores, NoTree, Score, best};

const NONE: usize = usize::MAX;

/// The non-projective decoder.
#[derive(Default)]
pub struct ChuLiuEdmonds<T> {
    /// ROOT, the words, then contracted cycles in the order of their making.
    nodes: Vec<Node<T>>,
    /// `[node][head]`: the best arc from that word into the node, as (dependent, reduced score).
    incoming: Vec<(usize, T)>,
    /// For each position, the outermost node that holds it.
    outermost: Vec<usize>,
    path: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Node<T> {
    /// The cycle that this node was contracted into.
    cycle: usize,
    /// The chosen arc into the node; no head before the choice.
    head: usize,
    dependent: usize,
    score: T,
    /// Whether an arc chosen for an enclosing cycle enters here, replacing this node's own.
    replaced: bool,
}

impl<T: Score> ChuLiuEdmonds<T> {
    /// Writes the best tree to `heads`.
    #[inline(always)]
    pub fn decode(&mut self, scores: &ArcScores<T>, heads: &mut Vec<u32>) -> Result<(), NoTree> {
        let n = scores.words();
        if scores.greedy_tree(heads) || n == 0 {
            return Ok(());
        }
        self.contract(scores)?;
        heads.clear();
        heads.resize(n, 0);
        for node in (1..self.nodes.len()).rev() {
            let Node { head, dependent, replaced, .. } = self.nodes[node];
            if !replaced {
                heads[dependent - 1] = head as u32;
                let mut inner = dependent;
                while inner != node {
                    self.nodes[inner].replaced = true;
                    inner = self.nodes[inner].cycle;
                }
            }
        }
        if heads.iter().filter(|&&head| head == 0).count() == 1 { Ok(()) } else { Err(NoTree) }
    }

    fn contract(&mut self, scores: &ArcScores<T>) -> Result<(), NoTree> {
        let Self { nodes, incoming, outermost, path } = self;
        let size = scores.words() + 1;
        let fresh = Node { cycle: NONE, head: NONE, dependent: NONE, score: T::zero(), replaced: false };
        let no_arcs = std::iter::repeat_n((NONE, T::neg_infinity()), size);
        nodes.clear();
        nodes.resize(size, fresh);
        nodes[0].head = 0;
        outermost.clear();
        outermost.extend(0..size);
        incoming.clear();
        incoming.extend(no_arcs.clone());
        incoming
            .extend((1..size).flat_map(|word| scores.heads_of(word).iter().map(move |&score| (word, score))));

        for word in 1..size {
            // Follow best arcs backwards until they reach a settled node, contracting cycles.
            path.clear();
            let mut node = outermost[word];
            while nodes[node].head == NONE {
                let arcs = &incoming[node * size..][..size];
                let outside = (1..size).filter(|&head| outermost[head] != node);
                let (head, _) = best(outside.map(|head| (head, arcs[head].1)));
                let (dependent, score) = arcs[head];
                if score.is_nan() || score == T::neg_infinity() {
                    return Err(NoTree);
                }
                nodes[node] = Node { head, dependent, score, ..fresh };
                path.push(node);
                node = outermost[head];
                if let Some(start) = path.iter().position(|&earlier| earlier == node) {
                    node = nodes.len();
                    nodes.push(fresh);
                    incoming.extend(no_arcs.clone());
                    for member in path.drain(start..) {
                        nodes[member].cycle = node;
                        for head in 0..size {
                            let (dependent, score) = incoming[member * size + head];
                            let gain = score - nodes[member].score;
                            if gain > incoming[node * size + head].1 {
                                incoming[node * size + head] = (dependent, gain);
                            }
                        }
                    }
                    for holder in outermost.iter_mut().filter(|holder| nodes[**holder].cycle == node) {
                        *holder = node;
                    }
                }
            }
        }
        Ok(())
    }
}
