//! A sentence as requests see it: words with features, an anchor at 0, and labelled edges.

use std::borrow::Cow;

use deprs_document::{Batch, Column, Sentence, entries};

use super::request::{ENHANCED, Feature};
use crate::enhanced::Graph;
use crate::tree::Tree;

/// The form of the node above the root, as in Grew.
const ANCHOR: &str = "__0__";

pub(super) struct Link<'a> {
    pub head: usize,
    pub dependent: usize,
    /// An enhanced edge's starts with `E:`.
    pub label: Cow<'a, str>,
}

pub struct Searched<'a> {
    pub tree: Tree<'a>,
    /// By dependent, each word's basic edge first.
    links: Vec<Link<'a>>,
    /// The distinct (head, dependent) pairs that only enhanced edges join, in order.
    enhanced_pairs: Vec<(usize, usize)>,
}

impl<'a> Searched<'a> {
    pub(super) fn new(batch: &'a Batch, sentence: &Sentence, with_enhanced: bool) -> Self {
        let tree = Tree::of(batch, sentence);
        let basic = |dependent| {
            Some(Link { head: tree.head(dependent)?, dependent, label: tree.label(dependent).into() })
        };
        let mut links = Vec::with_capacity(tree.words());
        links.extend(tree.ids().filter_map(basic));
        let mut enhanced_pairs = Vec::new();
        if with_enhanced {
            push_enhanced(&tree, &mut links);
            links.sort_by_key(|link| link.dependent);
            let others = links.iter().filter(|link| tree.head(link.dependent) != Some(link.head));
            enhanced_pairs.extend(others.map(|link| (link.head, link.dependent)));
            enhanced_pairs.sort_unstable();
            enhanced_pairs.dedup();
        }
        Self { tree, links, enhanced_pairs }
    }

    pub(super) fn incoming(&self, id: usize) -> &[Link<'a>] {
        let rest = &self.links[self.links.partition_point(|link| link.dependent < id)..];
        &rest[..rest.iter().take_while(|link| link.dependent == id).count()]
    }

    pub(super) fn dependents(&self, id: usize) -> impl Iterator<Item = usize> {
        let rest = &self.enhanced_pairs[self.enhanced_pairs.partition_point(|&(head, _)| head < id)..];
        let others = rest.iter().take_while(move |&&(head, _)| head == id).map(|&(_, dependent)| dependent);
        self.tree.dependents(id).iter().copied().chain(others)
    }

    /// In the basic tree. On a cycle they repeat, up to the number of words.
    pub(super) fn ancestors(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.tree.head(id), |&above| self.tree.head(above)).take(self.tree.words())
    }

    pub fn value(&self, id: usize, feature: &Feature) -> Option<&'a str> {
        match feature {
            Feature::Column(Column::Form) if id == 0 => Some(ANCHOR),
            Feature::Column(column) => Some(self.tree.get(*column, id)).filter(|cell| !cell.is_empty()),
            Feature::Named(name) => [Column::Feats, Column::Misc]
                .into_iter()
                .flat_map(|column| entries(self.tree.get(column, id)))
                .find_map(|pair| pair.strip_prefix(name.as_str())?.strip_prefix('=')),
        }
    }
}

/// Adds the edges in DEPS, less those of empty nodes. Where the sentence has none, the rules give them.
fn push_enhanced<'a>(tree: &Tree<'a>, links: &mut Vec<Link<'a>>) {
    if tree.ids().all(|id| tree.get(Column::Deps, id).is_empty()) {
        let graph = Graph::of(tree);
        for edge in graph.edges() {
            let mut label = ENHANCED.to_owned();
            edge.write_label(tree, &mut label);
            links.push(Link { head: edge.head, dependent: edge.dependent, label: label.into() });
        }
        return;
    }
    for dependent in tree.ids() {
        for (head, label) in
            entries(tree.get(Column::Deps, dependent)).filter_map(|edge| edge.split_once(':'))
        {
            if let Some(head) = head.parse().ok().filter(|&head| head <= tree.words()) {
                links.push(Link { head, dependent, label: format!("{ENHANCED}{label}").into() });
            }
        }
    }
}
