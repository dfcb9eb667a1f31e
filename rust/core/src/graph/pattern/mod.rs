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

pub(super) use request::{Feature, Key};

use self::plan::Plan;
use self::request::Request;
use self::search::{Search, Stop};
use self::searched::Searched;
use crate::Result;
use crate::document::{Batch, Sentence};

/// A sentence may have this many matches, and one more for each word.
const MOST_MATCHES: usize = 10_000;

/// A request, ready to search with.
#[derive(Debug)]
pub struct Pattern {
    request: Request,
    plan: Plan,
    /// One for each of the request's filters.
    filter_plans: Vec<Plan>,
    sees_enhanced: bool,
}

/// The matches in one sentence.
pub struct Matches<'a> {
    /// Per match and node, the id of its word, with the anchor at 0. They are in order.
    pub words: BTreeSet<Vec<usize>>,
    /// Whether the search ran out of its budget, so that there may be more.
    pub is_cut_off: bool,
    pub(super) sentence: Searched<'a>,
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
        Ok(Self { sees_enhanced: request.sees_enhanced(), request, plan, filter_plans })
    }

    /// The names of the nodes in a match, in the order in which the request declares them.
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.request.pattern.nodes.iter().map(|&node| self.request.nodes[node].name.as_str())
    }

    /// Searches one sentence.
    pub fn matches<'a>(&self, batch: &'a Batch, sentence: &Sentence) -> Matches<'a> {
        let sentence = Searched::new(batch, sentence, self.sees_enhanced);
        let mut words = BTreeSet::new();
        let outcome = Search::new(&self.request, &sentence).run(&self.plan, &mut |search| {
            for (filter, plan) in self.request.filters.iter().zip(&self.filter_plans) {
                if search.exists(plan)? != filter.is_wanted {
                    return ControlFlow::Continue(());
                }
            }
            if words.len() == MOST_MATCHES + sentence.tree.words() {
                return ControlFlow::Break(Stop::CutOff);
            }
            words.insert(search.words[..self.request.pattern.nodes.len()].to_vec());
            ControlFlow::Continue(())
        });
        Matches { words, is_cut_off: outcome.is_break(), sentence }
    }

    /// The names of the pattern's named edges, each with the key of its label.
    pub(super) fn edges(&self) -> impl Iterator<Item = (&str, Key)> {
        let edges = self.request.pattern.named_edges.iter();
        edges.map(|&edge| (self.request.named_edges[edge].0.as_str(), Key::Label(edge)))
    }

    /// Reads `X.lemma` or `e.label`.
    pub(super) fn key(&self, text: &str) -> Result<Key> {
        grammar::read_key(&self.request, text)
    }

    /// The value of `key` in one of the `matches`.
    pub(super) fn value<'a>(&self, matches: &'a Matches, words: &[usize], key: &Key) -> Option<&'a str> {
        search::value_of(&self.request, &matches.sentence, words, key)
    }
}
