//! Gives words to a request's nodes by backtracking, within a budget.

use std::ops::ControlFlow;

use super::plan::{Plan, Source};
use super::request::{Clause, EdgeClause, Key, Request};
use super::searched::Searched;

/// Work is counted, not timed, so that a search gives the same matches on any machine.
const WORK: usize = 2_000_000;
const WORK_PER_WORD: usize = 1000;
/// This takes a fraction of a second, which is how long Ctrl-C may have to wait.
const MOST_WORK: usize = 20_000_000;

/// Why a search ends before it has tried everything.
pub(super) enum Stop {
    /// A filter needs only one match.
    Found,
    CutOff,
}

/// Called with each complete assignment.
pub(super) type OnMatch<'f, 'a> = &'f mut dyn FnMut(&mut Search<'a>) -> ControlFlow<Stop>;

pub(super) struct Search<'a> {
    request: &'a Request,
    sentence: &'a Searched<'a>,
    /// Per node, the id of its word.
    pub words: Vec<usize>,
    /// Per named edge, its place among the edges that enter its dependent.
    pub edges: Vec<usize>,
    /// The candidates of all open steps, as a stack.
    candidates: Vec<usize>,
    work_left: usize,
}

impl<'a> Search<'a> {
    pub fn new(request: &'a Request, sentence: &'a Searched<'a>) -> Self {
        let work_left = MOST_WORK.min(WORK + WORK_PER_WORD * sentence.tree.words());
        Self {
            request,
            sentence,
            words: vec![0; request.nodes.len()],
            edges: vec![0; request.named_edges.len()],
            candidates: Vec::new(),
            work_left,
        }
    }

    pub fn run(&mut self, plan: &Plan, on_match: OnMatch<'_, 'a>) -> ControlFlow<Stop> {
        let open = self.candidates.len();
        if self.all_hold(&plan.checks)? {
            let outcome = self.extend(plan, 0, on_match);
            self.candidates.truncate(open);
            outcome?;
        }
        ControlFlow::Continue(())
    }

    /// Whether the words so far can be extended to a match of `plan`.
    pub fn exists(&mut self, plan: &Plan) -> ControlFlow<Stop, bool> {
        match self.run(plan, &mut |_| ControlFlow::Break(Stop::Found)) {
            ControlFlow::Break(Stop::CutOff) => ControlFlow::Break(Stop::CutOff),
            outcome => ControlFlow::Continue(outcome.is_break()),
        }
    }

    /// Gives words to the nodes of the plan's steps, from this `depth` on.
    fn extend(&mut self, plan: &Plan, depth: usize, on_match: OnMatch<'_, 'a>) -> ControlFlow<Stop> {
        let Some(step) = plan.steps.get(depth) else { return self.choose_edges(plan, 0, on_match) };
        let start = self.candidates.len();
        self.push_candidates(step.source);
        self.spend(self.candidates.len() - start)?;
        for index in start..self.candidates.len() {
            let word = self.candidates[index];
            self.words[step.node] = word;
            if step.rivals.iter().all(|&rival| self.words[rival] != word) && self.all_hold(&step.checks)? {
                self.extend(plan, depth + 1, on_match)?;
            }
        }
        self.candidates.truncate(start);
        ControlFlow::Continue(())
    }

    /// Gives each named edge, from this `depth` on, each edge that fits it in turn.
    fn choose_edges(&mut self, plan: &Plan, depth: usize, on_match: OnMatch<'_, 'a>) -> ControlFlow<Stop> {
        let Some(&edge) = plan.named_edges.get(depth) else {
            return if self.all_hold(&plan.label_checks)? {
                on_match(self)
            } else {
                ControlFlow::Continue(())
            };
        };
        let wanted = &self.request.named_edges[edge].1;
        for (place, link) in self.sentence.incoming(self.words[wanted.dependent]).iter().enumerate() {
            self.spend(1)?;
            if link.head == self.words[wanted.head] && wanted.label.accepts(&link.label) {
                self.edges[edge] = place;
                self.choose_edges(plan, depth + 1, on_match)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// A word may come twice, as the head of two edges; the caller drops repeated matches.
    fn push_candidates(&mut self, source: Source) {
        let (sentence, last) = (self.sentence, self.sentence.tree.words());
        match source {
            Source::HeadsOf(node) => {
                self.candidates.extend(sentence.incoming(self.words[node]).iter().map(|link| link.head));
            }
            Source::DependentsOf(node) => self.candidates.extend(sentence.dependents(self.words[node])),
            Source::AncestorsOf(node) => self.candidates.extend(sentence.ancestors(self.words[node])),
            Source::Near { node, least, most } => {
                let place = self.words[node] as i64;
                let ids = place.saturating_add(least).max(0)..=place.saturating_add(most).min(last as i64);
                self.candidates.extend(ids.map(|id| id as usize));
            }
            Source::Anywhere => self.candidates.extend(0..=last),
        }
    }

    fn spend(&mut self, work: usize) -> ControlFlow<Stop> {
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left == 0 { ControlFlow::Break(Stop::CutOff) } else { ControlFlow::Continue(()) }
    }

    fn all_hold(&mut self, clauses: &[Clause]) -> ControlFlow<Stop, bool> {
        for clause in clauses {
            let mut work = 1;
            let holds = self.holds(clause, &mut work);
            self.spend(work)?;
            if !holds {
                return ControlFlow::Continue(false);
            }
        }
        ControlFlow::Continue(true)
    }

    /// Adds to `work` the words that it walks over.
    fn holds(&self, clause: &Clause, work: &mut usize) -> bool {
        let (sentence, words) = (self.sentence, &self.words);
        let value = |key: &Key| match *key {
            Key::Feature(node, ref feature) => sentence.value(words[node], feature),
            Key::Label(edge) => {
                let dependent = words[self.request.named_edges[edge].1.dependent];
                Some(&*sentence.incoming(dependent)[self.edges[edge]].label)
            }
        };
        match clause {
            Clause::Features { node, alternatives } => alternatives.iter().any(|tests| {
                tests.iter().all(|(feature, test)| test.passes(sentence.value(words[*node], feature)))
            }),
            Clause::Edge(edge) => has_edge(sentence, words, edge),
            Clause::NamedEdge(edge) => has_edge(sentence, words, &self.request.named_edges[*edge].1),
            Clause::Incoming { node, label } => {
                sentence.incoming(words[*node]).iter().any(|link| label.accepts(&link.label))
            }
            Clause::Outgoing { node, label } => sentence.dependents(words[*node]).any(|dependent| {
                *work += 1;
                let mut links = sentence.incoming(dependent).iter();
                links.any(|link| link.head == words[*node] && label.accepts(&link.label))
            }),
            Clause::Dominates { above, below } => sentence.ancestors(words[*below]).any(|ancestor| {
                *work += 1;
                ancestor == words[*above]
            }),
            Clause::Distance { from, to, is_absolute, least, most } => {
                let delta = words[*to] as i64 - words[*from] as i64;
                (*least..=*most).contains(&if *is_absolute { delta.abs() } else { delta })
            }
            Clause::Value { key, test } => test.passes(value(key)),
            Clause::Comparison { left, right, is_equal } => {
                value(left).zip(value(right)).is_some_and(|(left, right)| (left == right) == *is_equal)
            }
            Clause::Crossing(first, second) => {
                let [(a, b), (c, d)] = [first, second].map(|&edge| {
                    let EdgeClause { head, dependent, .. } = self.request.named_edges[edge].1;
                    (words[head].min(words[dependent]), words[head].max(words[dependent]))
                });
                (a < c && c < b && b < d) || (c < a && a < d && d < b)
            }
        }
    }
}

fn has_edge(sentence: &Searched, words: &[usize], edge: &EdgeClause) -> bool {
    let mut links = sentence.incoming(words[edge.dependent]).iter();
    links.any(|link| link.head == words[edge.head] && edge.label.accepts(&link.label))
}
