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

pub(crate) use request::{Feature, Key};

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
    pub(crate) sentence: Searched<'a>,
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

    /// Whether the request, or one of `keys`, reads the feature of this `name` in FEATS or MISC.
    pub(crate) fn reads_feature(&self, name: &str, keys: &[Key]) -> bool {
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
        if outcome.is_break() {
            return Err(format!(
                "the search of {} was cut off, since it has too many possible matches; link the request's nodes by edges, or test their features",
                batch.name_of(given)
            ));
        }
        Ok(Matches { words, sentence })
    }

    /// The names of the pattern's named edges, each with the key of its label.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (&str, Key)> {
        let edges = self.request.pattern.named_edges.iter();
        edges.map(|&edge| (self.request.named_edges[edge].0.as_str(), Key::Label(edge)))
    }

    /// Reads `X.lemma` or `e.label`.
    pub(crate) fn key(&self, text: &str) -> Result<Key> {
        grammar::read_key(&self.request, text)
    }

    /// The value of `key` in one of the `matches`.
    pub(crate) fn value<'a>(&self, matches: &'a Matches, words: &[usize], key: &Key) -> Option<&'a str> {
        search::value_of(&self.request, &matches.sentence, words, key)
    }
}
