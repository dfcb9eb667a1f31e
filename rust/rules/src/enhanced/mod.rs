//! Enhanced dependencies, by rules over the basic tree. No empty nodes are made.
//!
//! The rules follow <https://universaldependencies.org/u/overview/enhanced-syntax.html>, and the
//! English Web Treebank where that leaves a choice.

mod edge;
mod markers;
mod relatives;
mod sharing;

pub(super) use edge::Edge;

use deprs_document::{Batch, Column, Span};

use super::tree::Tree;

/// Rewrites DEPS from the basic trees of the sentences whose index is `chosen`, and drops their empty nodes.
/// A word without a head gets no edge.
pub fn enhance(batch: &mut Batch, chosen: impl Fn(usize) -> bool) {
    batch.drop_enhanced_graph(&chosen);
    let mut cells = String::with_capacity(12 * batch.words());
    let mut ranges = Vec::with_capacity(batch.words());
    let (mut tree, mut graph) = (Tree::new(batch), Graph::default());
    for (_, sentence) in batch.sentences().iter().enumerate().filter(|&(index, _)| chosen(index)) {
        tree.load(sentence);
        graph.build(&tree, tree.ids());
        let mut edges = graph.edges().iter().peekable();
        for id in tree.ids() {
            let start = cells.len();
            while let Some(edge) = edges.next_if(|edge| edge.dependent == id) {
                if cells.len() > start {
                    cells.push('|');
                }
                cells.extend([itoa::Buffer::new().format(edge.head), ":"]);
                edge.write_label(&tree, &mut cells);
            }
            ranges.push((sentence.words.start + id - 1, start..cells.len()));
        }
    }
    let origin = batch.store(&cells).range().start;
    for (word, range) in ranges {
        batch.columns[Column::Deps as usize][word] = Span::new(origin + range.start..origin + range.end);
    }
}

/// The enhanced graph of one sentence at a time.
#[derive(Default)]
pub(super) struct Graph<'a> {
    edges: Vec<Edge<'a>>,
    /// Per id, its subject, whether its own or one that it is given.
    subjects: Vec<Option<usize>>,
}

impl<'a> Graph<'a> {
    pub fn of(tree: &Tree<'a>) -> Self {
        Self::of_words(tree, tree.ids())
    }

    /// The part of the graph that comes of the arcs into `ids`, with all shared subjects.
    pub fn of_words(tree: &Tree<'a>, ids: impl IntoIterator<Item = usize>) -> Self {
        let mut graph = Self::default();
        graph.build(tree, ids);
        graph
    }

    fn build(&mut self, tree: &Tree<'a>, ids: impl IntoIterator<Item = usize>) {
        let ids = ids.into_iter();
        self.edges.clear();
        self.edges.reserve(ids.size_hint().0 + 4);
        for id in ids {
            if let Some(head) = tree.head(id) {
                let label = Some(tree.label(id)).filter(|label| !label.is_empty());
                let label = label.unwrap_or(if head == 0 { "root" } else { "dep" });
                let (marker, relation) = (markers::of(tree, id, head).unwrap_or(0), tree.relation(id));
                self.edges.push(Edge { head, dependent: id, label, marker, relation });
            }
        }
        sharing::share_subjects(tree, &mut self.subjects, &mut self.edges);
        sharing::share_objects(tree, &mut self.edges);
        sharing::share_heads(tree, &mut self.edges);
        relatives::resolve(tree, &mut self.edges);
        self.edges.retain(|edge| edge.head != edge.dependent);
        // The sort is stable, so of two edges between the same words the earlier rule's stays.
        self.edges.sort_by_key(|edge| (edge.dependent, edge.head));
        self.edges.dedup_by_key(|edge| (edge.dependent, edge.head));
    }

    /// In the order of DEPS: by dependent, then by head.
    pub fn edges(&self) -> &[Edge<'a>] {
        &self.edges
    }

    pub fn incoming(&self, id: usize) -> &[Edge<'a>] {
        let rest = &self.edges[self.edges.partition_point(|edge| edge.dependent < id)..];
        &rest[..rest.partition_point(|edge| edge.dependent == id)]
    }
}
