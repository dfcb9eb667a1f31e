//! Requests in the language of Grew-match (<https://grew.fr/doc/request/>), and their matches.

mod grammar;
mod plan;
mod request;
mod scanner;
mod search;
mod searched;
mod values;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

pub use request::{Feature, Key};

use self::plan::Plan;
use self::request::{Item, Request};
use self::search::{Search, Stop};
use self::searched::Searched;
use deprs_document::Result;
use deprs_document::{Batch, Sentence};

/// A sentence may have this many matches, and one more for each word.
const MOST_MATCHES: usize = 10_000;

/// A request, ready to search with.
#[derive(Debug)]
pub struct Pattern {
    request: Request,
    plan: Plan,
    /// One for each of the request's filters.
    filter_plans: Vec<Plan>,
    /// One for each of its optional items.
    optional_plans: Vec<Plan>,
    sees_enhanced: bool,
}

/// One match. What belongs to an optional item that was not found is None.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    /// Per node, the id of its word, with the anchor at 0.
    pub words: Vec<Option<usize>>,
    /// Per named edge, its place among the edges that enter its dependent.
    edges: Vec<Option<usize>>,
}

/// The matches in one sentence.
pub struct Matches<'a> {
    /// The matches are sorted by their words.
    pub found: BTreeSet<Match>,
    pub sentence: Searched<'a>,
}

impl Pattern {
    /// Reads a request.
    ///
    /// # Errors
    /// An argument error that points at the place, if the request is malformed or not supported.
    pub fn new(request: &str) -> Result<Self> {
        let request = grammar::read_request(request)?;
        let plan = Plan::new(&request, &request.pattern, &[]);
        let filters = request.filters.iter();
        let filter_plans =
            filters.map(|filter| Plan::new(&request, &filter.item, &request.pattern.nodes)).collect();
        let optionals = request.optionals.iter();
        let optional_plans =
            optionals.map(|item| Plan::new(&request, item, &request.pattern.nodes)).collect();
        Ok(Self { sees_enhanced: request.sees_enhanced(), request, plan, filter_plans, optional_plans })
    }

    /// The names of the nodes in a match, in the order in which the request declares them.
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.request
            .shown_items()
            .flat_map(|item| &item.nodes)
            .map(|&node| self.request.nodes[node].name.as_str())
    }

    /// Whether the request, or one of `keys`, reads the feature of this `name` in FEATS or MISC.
    pub fn reads_feature(&self, name: &str, keys: &[Key]) -> bool {
        self.request
            .features()
            .chain(keys.iter().filter_map(Key::feature))
            .any(|feature| matches!(feature, Feature::Named(own) if own == name))
    }

    /// Searches one sentence.
    ///
    /// # Errors
    /// If the search runs out of its budget, since a part of the matches would pass for the whole.
    pub fn matches<'a>(&self, batch: &'a Batch, given: &Sentence) -> Result<Matches<'a>, String> {
        let sentence = Searched::new(batch, given, self.sees_enhanced);
        let mut found = BTreeSet::new();
        let outcome = Search::new(&self.request, &sentence).run(&self.plan, &mut |search| {
            for (filter, plan) in self.request.filters.iter().zip(&self.filter_plans) {
                if search.exists(plan)? != filter.is_wanted {
                    return ControlFlow::Continue(());
                }
            }
            let mut required = Match { words: Vec::new(), edges: Vec::new() };
            required.extend(&self.request.pattern, Some(search));
            self.add_optionals(search, required, 0, &mut |whole| {
                found.insert(whole);
                found.len() <= MOST_MATCHES + sentence.tree.words()
            })
        });
        if outcome.is_break() {
            return Err(format!(
                "the search of {} was cut off, since it has too many possible matches; link the request's nodes by edges, or test their features",
                batch.name_of(given)
            ));
        }
        Ok(Matches { found, sentence })
    }

    /// Extends `so_far` by each match of each optional item from `index` on, as a left join does.
    /// `take` gets the whole matches, and says whether there is room for more.
    fn add_optionals(
        &self,
        search: &mut Search,
        mut so_far: Match,
        index: usize,
        take: &mut dyn FnMut(Match) -> bool,
    ) -> ControlFlow<Stop> {
        let Some(item) = self.request.optionals.get(index) else {
            return if take(so_far) { ControlFlow::Continue(()) } else { ControlFlow::Break(Stop::CutOff) };
        };
        let mut is_found = false;
        search.run(&self.optional_plans[index], &mut |search| {
            is_found = true;
            let mut longer = so_far.clone();
            longer.extend(item, Some(search));
            self.add_optionals(search, longer, index + 1, take)
        })?;
        if is_found {
            return ControlFlow::Continue(());
        }
        so_far.extend(item, None);
        self.add_optionals(search, so_far, index + 1, take)
    }

    /// The names of the pattern's named edges, each with the key of its label.
    pub fn edges(&self) -> impl Iterator<Item = (&str, Key)> {
        let edges = self.request.shown_items().flat_map(|item| &item.named_edges);
        edges.map(|&edge| (self.request.named_edges[edge].0.as_str(), Key::Label(edge)))
    }

    /// Reads `X.lemma` or `e.label`.
    pub fn key(&self, text: &str) -> Result<Key> {
        grammar::read_key(&self.request, text)
    }

    /// The value of `key` in one of the `matches`.
    pub fn value<'a>(&self, matches: &'a Matches, found: &Match, key: &Key) -> Option<&'a str> {
        match *key {
            Key::Feature(node, ref feature) => matches.sentence.value(found.words[node]?, feature),
            Key::Label(edge) => {
                let dependent = found.words[self.request.named_edges[edge].1.dependent]?;
                Some(&matches.sentence.incoming(dependent)[found.edges[edge]?].label)
            }
        }
    }
}

impl Match {
    /// Adds the nodes and named edges of `item`, with what `search` has given them.
    fn extend(&mut self, item: &Item, search: Option<&Search>) {
        self.words.extend(item.nodes.iter().map(|&node| Some(search?.words[node])));
        self.edges.extend(item.named_edges.iter().map(|&edge| Some(search?.edges[edge])));
    }
}
