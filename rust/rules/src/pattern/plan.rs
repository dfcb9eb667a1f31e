//! The order in which an item's nodes get words, so that each follows from one that has a word.

use super::request::{Clause, EdgeClause, Item, Request};

#[derive(Debug)]
pub(super) struct Plan {
    /// The clauses about the pattern's nodes alone, in a filter.
    pub checks: Vec<Clause>,
    pub steps: Vec<Step>,
    /// Two words may be joined by several edges. Each named edge takes one, once all nodes have words.
    pub named_edges: Vec<usize>,
    /// The clauses that read a named edge's label, and so come last.
    pub label_checks: Vec<Clause>,
}

#[derive(Debug)]
pub(super) struct Step {
    pub node: usize,
    pub source: Source,
    /// The earlier nodes whose words it may not share.
    pub rivals: Vec<usize>,
    /// The clauses whose last node this is.
    pub checks: Vec<Clause>,
}

/// Where to look for a node's word. It only narrows the search: the checks decide.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    HeadsOf(usize),
    DependentsOf(usize),
    AncestorsOf(usize),
    /// From `least` to `most` words after this node's.
    Near {
        node: usize,
        least: i64,
        most: i64,
    },
    Anywhere,
}

impl Plan {
    /// `given` are the nodes that have words already.
    pub fn new(request: &Request, item: &Item, given: &[usize]) -> Self {
        let mut bound = given.to_vec();
        let (label_checks, others): (Vec<_>, Vec<_>) =
            item.clauses.iter().cloned().partition(Clause::reads_label);
        let mut waiting: Vec<_> = others.iter().map(|clause| (clause, request.nodes_of(clause))).collect();
        let mut take_ready = |bound: &[usize]| -> Vec<Clause> {
            let ready = waiting.extract_if(.., |(_, nodes)| nodes.iter().all(|node| bound.contains(node)));
            ready.map(|(clause, _)| clause.clone()).collect()
        };
        let mut plan = Self {
            checks: take_ready(&bound),
            steps: Vec::new(),
            named_edges: item.named_edges.clone(),
            label_checks,
        };
        while let Some((node, source)) = next_node(request, item, &bound) {
            let is_distinct = |node: usize| request.nodes[node].is_distinct;
            let rivals =
                bound.iter().copied().filter(|&other| is_distinct(node) && is_distinct(other)).collect();
            bound.push(node);
            plan.steps.push(Step { node, source, rivals, checks: take_ready(&bound) });
        }
        plan
    }
}

/// The node with the fewest likely words, and where they are.
fn next_node(request: &Request, item: &Item, bound: &[usize]) -> Option<(usize, Source)> {
    let led_to = item
        .clauses
        .iter()
        .flat_map(|clause| sources(request, clause))
        .filter(|(from, ..)| bound.contains(from));
    let choices = led_to.map(|(_, node, source)| (node, source));
    let choices = choices.chain(item.nodes.iter().map(|&node| (node, Source::Anywhere)));
    choices.filter(|(node, _)| !bound.contains(node)).min_by_key(|&(node, source)| {
        let breadth = match source {
            Source::Near { least, most, .. } if least == most => 0,
            Source::HeadsOf(_) => 0,
            Source::DependentsOf(_) => 1,
            Source::AncestorsOf(_) => 2,
            Source::Near { .. } => 3,
            Source::Anywhere => 4,
        };
        (breadth, !item.clauses.iter().any(|clause| tests_features(clause, node)))
    })
}

/// For each way along `clause`: the node that it starts from, the one that it finds, and how.
fn sources(request: &Request, clause: &Clause) -> Vec<(usize, usize, Source)> {
    let along = |edge: &EdgeClause| {
        vec![
            (edge.head, edge.dependent, Source::DependentsOf(edge.head)),
            (edge.dependent, edge.head, Source::HeadsOf(edge.dependent)),
        ]
    };
    match *clause {
        Clause::Edge(ref edge) => along(edge),
        Clause::NamedEdge(edge) => along(&request.named_edges[edge].1),
        Clause::Dominates { above, below } => vec![(below, above, Source::AncestorsOf(below))],
        Clause::Distance { from, to, is_absolute, least, most } => {
            let least = if is_absolute { -most } else { least };
            vec![
                (from, to, Source::Near { node: from, least, most }),
                (to, from, Source::Near { node: to, least: -most, most: -least }),
            ]
        }
        _ => Vec::new(),
    }
}

fn tests_features(clause: &Clause, wanted: usize) -> bool {
    matches!(clause, Clause::Features { node, alternatives } if *node == wanted && !alternatives[0].is_empty())
}
