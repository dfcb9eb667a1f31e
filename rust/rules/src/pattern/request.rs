//! What a request says. Nodes and named edges go by their index in the request's lists.

use deprs_document::Column;
use regex::Regex;

#[derive(Debug, Default)]
pub(super) struct Request {
    /// The nodes of all items. Two filters' nodes of one name are two nodes.
    pub nodes: Vec<Node>,
    pub named_edges: Vec<(String, EdgeClause)>,
    /// The union of the `pattern` items. Its nodes and named edges come first in the lists.
    pub pattern: Item,
    pub filters: Vec<Filter>,
    /// The `optional` items. Their nodes and named edges come next in the lists.
    pub optionals: Vec<Item>,
}

#[derive(Debug)]
pub(super) struct Node {
    pub name: String,
    /// Whether it needs a word of its own, as all do whose name has no `$`.
    pub is_distinct: bool,
}

#[derive(Debug, Default)]
pub(super) struct Item {
    /// The nodes and named edges that it introduces.
    pub nodes: Vec<usize>,
    pub named_edges: Vec<usize>,
    pub clauses: Vec<Clause>,
}

/// A `with` or `without` item.
#[derive(Debug)]
pub(super) struct Filter {
    pub item: Item,
    pub is_wanted: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Clause {
    /// `X [...] | [...]`: all the tests of any one alternative hold.
    Features {
        node: usize,
        alternatives: Vec<Vec<(Feature, Test)>>,
    },
    Edge(EdgeClause),
    /// `e: X -> Y`, by its index among the named edges.
    NamedEdge(usize),
    /// `* -> X`
    Incoming {
        node: usize,
        label: Label,
    },
    /// `X -> *`
    Outgoing {
        node: usize,
        label: Label,
    },
    /// `X ->> Y`
    Dominates {
        above: usize,
        below: usize,
    },
    /// `X < Y`, `X << Y`, `delta` and `length`: the id of `to` less that of `from` lies in the range.
    Distance {
        from: usize,
        to: usize,
        is_absolute: bool,
        least: i64,
        most: i64,
    },
    /// `X.lemma = "be"`
    Value {
        key: Key,
        test: Test,
    },
    /// `X.lemma = Y.lemma`, or with `<>`. Both must be defined.
    Comparison {
        left: Key,
        right: Key,
        is_equal: bool,
    },
    /// `e1 >< e2`
    Crossing(usize, usize),
}

impl Clause {
    pub fn reads_label(&self) -> bool {
        match self {
            Self::Value { key, .. } => key.feature().is_none(),
            Self::Comparison { left, right, .. } => left.feature().is_none() || right.feature().is_none(),
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct EdgeClause {
    pub head: usize,
    pub dependent: usize,
    pub label: Label,
}

/// Something that has a value in a match.
#[derive(Clone, Debug)]
pub enum Key {
    /// `X.lemma`
    Feature(usize, Feature),
    /// `e.label`
    Label(usize),
}

#[derive(Clone, Debug)]
pub enum Feature {
    Column(Column),
    /// A key of FEATS or MISC.
    Named(String),
}

impl Key {
    pub fn feature(&self) -> Option<&Feature> {
        if let Self::Feature(_, feature) = self { Some(feature) } else { None }
    }
}

/// A test of a value that may be undefined. All but `Absent` need it defined.
#[derive(Clone, Debug)]
pub(super) enum Test {
    Present,
    Absent,
    Is(Choice),
    IsNot(Choice),
}

impl Test {
    pub fn passes(&self, value: Option<&str>) -> bool {
        match (self, value) {
            (Self::Absent, _) => value.is_none(),
            (_, None) => false,
            (Self::Present, _) => true,
            (Self::Is(choice), Some(value)) => choice.has(value),
            (Self::IsNot(choice), Some(value)) => !choice.has(value),
        }
    }
}

/// Alternatives, each for a whole value.
#[derive(Clone, Debug, Default)]
pub(super) struct Choice {
    pub strings: Vec<String>,
    pub expressions: Vec<Regex>,
}

impl Choice {
    fn has(&self, value: &str) -> bool {
        self.strings.iter().any(|string| string == value)
            || self.expressions.iter().any(|expression| expression.is_match(value))
    }
}

/// What the label of an enhanced edge starts with.
pub(super) const ENHANCED: &str = "E:";

/// Tests of an edge's label, which all hold.
#[derive(Clone, Debug, Default)]
pub(super) struct Label {
    pub tests: Vec<(LabelPart, Test)>,
    /// Whether it names `E:` or `enhanced`. Any other label is for basic edges alone.
    pub sees_enhanced: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum LabelPart {
    Whole,
    /// What stands before the first colon, without `E:`.
    Relation,
    /// All that follows that colon.
    Subtype,
    /// `yes` on enhanced edges, and otherwise undefined.
    Enhanced,
}

impl Label {
    pub fn accepts(&self, label: &str) -> bool {
        let enhanced = label.strip_prefix(ENHANCED);
        (self.sees_enhanced || enhanced.is_none())
            && self.tests.iter().all(|(part, test)| {
                test.passes(match *part {
                    LabelPart::Whole => Some(label),
                    LabelPart::Relation => enhanced.unwrap_or(label).split(':').next(),
                    LabelPart::Subtype => enhanced.unwrap_or(label).split_once(':').map(|(_, rest)| rest),
                    LabelPart::Enhanced => enhanced.map(|_| "yes"),
                })
            })
    }
}

impl Request {
    /// The nodes that must have words before `clause` can be checked.
    pub fn nodes_of(&self, clause: &Clause) -> Vec<usize> {
        let of_edge = |edge: usize| vec![self.named_edges[edge].1.head, self.named_edges[edge].1.dependent];
        let of_key = |key: &Key| match *key {
            Key::Feature(node, _) => vec![node],
            Key::Label(edge) => of_edge(edge),
        };
        match clause {
            Clause::Features { node, .. } | Clause::Incoming { node, .. } | Clause::Outgoing { node, .. } => {
                vec![*node]
            }
            Clause::Edge(edge) => vec![edge.head, edge.dependent],
            Clause::NamedEdge(edge) => of_edge(*edge),
            Clause::Dominates { above, below } => vec![*above, *below],
            Clause::Distance { from, to, .. } => vec![*from, *to],
            Clause::Value { key, .. } => of_key(key),
            Clause::Comparison { left, right, .. } => [of_key(left), of_key(right)].concat(),
            Clause::Crossing(first, second) => [of_edge(*first), of_edge(*second)].concat(),
        }
    }

    /// The items whose nodes and named edges are part of a match.
    pub fn shown_items(&self) -> impl Iterator<Item = &Item> {
        std::iter::once(&self.pattern).chain(&self.optionals)
    }

    fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.filters
            .iter()
            .map(|filter| &filter.item)
            .chain(self.shown_items())
            .flat_map(|item| &item.clauses)
    }

    /// All the features that it reads.
    pub fn features(&self) -> impl Iterator<Item = &Feature> {
        self.clauses().flat_map(|clause| match clause {
            Clause::Features { alternatives, .. } => {
                alternatives.iter().flatten().map(|(feature, _)| feature).collect()
            }
            Clause::Value { key, .. } => Vec::from_iter(key.feature()),
            Clause::Comparison { left, right, .. } => {
                left.feature().into_iter().chain(right.feature()).collect()
            }
            _ => Vec::new(),
        })
    }

    pub fn sees_enhanced(&self) -> bool {
        self.clauses().any(|clause| match clause {
            Clause::Edge(EdgeClause { label, .. })
            | Clause::Incoming { label, .. }
            | Clause::Outgoing { label, .. } => label.sees_enhanced,
            Clause::NamedEdge(edge) => self.named_edges[*edge].1.label.sees_enhanced,
            _ => false,
        })
    }
}
