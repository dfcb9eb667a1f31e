//! Whether a clause is denied, and what keeps it from being a plain statement.

mod qualifiers;
mod reports;

use std::cell::OnceCell;
use std::ops::Index;

use deprs_document::language::WordClass::*;

use super::negation::{denies, is_negative_verb};
use super::tree::{Relation, Tree};
use qualifiers::{qualifying_word, time_to_come, unreal_verb};
use reports::{attribution, continues_report};

pub use qualifiers::qualifier_name;
pub(crate) use qualifiers::{alternative, is_question_mark, own_qualifier};
pub(crate) use reports::{quotation, tag};

#[derive(Clone, Copy, Default)]
pub(crate) struct Stance {
    pub negated: bool,
    /// A modal, a condition's "if", a question mark, or the word that reports or intends the clause.
    pub qualifier: Option<usize>,
    /// The word that gives the clause, and every clause below it, to someone else.
    reporter: Option<usize>,
}

impl Stance {
    /// This stance, without its denial.
    pub fn affirmed(self) -> Self {
        Self { negated: false, ..self }
    }

    /// The stance of what is taken for granted here. Only a report covers that.
    pub fn presupposed(self) -> Self {
        Self { negated: false, qualifier: self.reporter, reporter: self.reporter }
    }

    pub fn or_qualified(self, qualifier: Option<usize>) -> Self {
        Self { qualifier: self.qualifier.or(qualifier), ..self }
    }
}

/// Per id, the stance of the clause that it would head. Few are needed, so each is found when first asked for.
pub(crate) struct Stances<'a> {
    tree: &'a Tree<'a>,
    known: Vec<OnceCell<Stance>>,
}

impl<'a> Stances<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        let mut known = vec![OnceCell::new(); tree.words() + 1];
        known[0] = Stance::default().into();
        Self { tree, known }
    }

    /// Finds the stances from the highest unknown word above `id` down, since recursion could overflow the stack.
    fn find_above(&self, id: usize) {
        let above = std::iter::successors(self.tree.head(id), |&word| self.tree.head(word));
        let unknown: Vec<_> =
            above.take_while(|&word| self.known[word].get().is_none()).take(self.known.len()).collect();
        let is_on_cycle = unknown.len() == self.known.len();
        for &word in unknown.iter().rev() {
            self.known[word].get_or_init(|| if is_on_cycle { Stance::default() } else { self.find(word) });
        }
    }

    fn find(&self, id: usize) -> Stance {
        let (tree, head) = (self.tree, self.tree.head(id).unwrap_or(0));
        // A lone word has nothing that could deny or qualify it.
        if tree.dependents(id).is_empty() && !may_head_clause(tree.relation(id)) {
            return self[head].presupposed();
        }
        let given = inherited(tree, id, head, self);
        let reporter = attribution(tree, id).or(given.reporter);
        let is_denied = denies(tree, id);
        Stance {
            // "refused not to go" is to go, but "did not eat, nor drink" is not to drink.
            negated: if tree.relation(id) == Relation::Conj {
                given.negated || is_denied
            } else {
                given.negated != is_denied
            },
            qualifier: (qualifying_word(tree, id).or(given.qualifier))
                .or_else(|| unreal_verb(tree, id))
                .or(reporter),
            reporter,
        }
    }
}

impl Index<usize> for Stances<'_> {
    type Output = Stance;

    fn index(&self, id: usize) -> &Stance {
        if self.known[id].get().is_none() {
            self.find_above(id);
        }
        self.known[id].get_or_init(|| self.find(id))
    }
}

fn may_head_clause(relation: Relation) -> bool {
    use Relation::*;
    matches!(relation, Acl | Advcl | Ccomp | Conj | Csubj | Other | Parataxis | Xcomp)
}

/// `stances` has those of all the words above `id`.
fn inherited(tree: &Tree, id: usize, head: usize, stances: &Stances) -> Stance {
    let above = stances[head];
    // The verb that is tagged onto a clause is outside its own report.
    let reporter = above.reporter.filter(|&reporter| reporter != id);
    let stance = |negated, qualifier| Stance { negated, qualifier, reporter };
    let report = Stance { negated: false, qualifier: Some(head), reporter: Some(head) };
    match tree.relation(id) {
        Relation::Xcomp => stance(
            above.negated != denies_complement(tree, head, id),
            if tree.is(head, Implying) { above.qualifier } else { Some(head) },
        ),
        Relation::Ccomp => Stance { negated: rejects_clause(tree, head, above), ..report },
        Relation::Csubj => stance(false, Some(head)),
        Relation::Conj | Relation::Parataxis | Relation::Advcl if continues_report(tree, head, id) => report,
        Relation::Acl if tree.label(id) == "acl" && tree.has(id, Relation::Mark) => stance(false, Some(head)),
        // The car of "does not own a car that flies" or "is there a car that flies?" need not exist.
        Relation::Acl if is_indefinite_argument(tree, head) => {
            let verb = tree.head(head).unwrap_or(0);
            let denial = Some(verb).filter(|_| stances[verb].negated);
            stance(false, opener(tree, verb, stances[verb]).or(denial))
        }
        Relation::Advcl => {
            let mark = |class| tree.dependent_in(id, Relation::Mark, class);
            // "would leave, taking the car" is as open as its main clause.
            let shared = above.qualifier.filter(|_| !tree.has(id, Relation::Nsubj));
            let awaited = opener(tree, head, above).and_then(|_| time_to_come(tree, id));
            // "feels like it is broken"
            let seeming = Some(head).filter(|&verb| id == seeming_clause(tree, verb).unwrap_or(0));
            stance(mark(Without).is_some(), mark(Purpose).or(shared).or(awaited).or(seeming))
        }
        Relation::Conj => {
            let is_joined_by = |class| tree.dependent_in(id, Relation::Cc, class).is_some();
            // The "be" of "must rest and be fed" is still below "must".
            let has_own_verb = tree.has_any(id, &[Relation::Aux, Relation::Cop])
                && !tree.has_feature(tree.first_verb(id), "VerbForm=Inf");
            let is_own_clause = tree.has(id, Relation::Nsubj) || has_own_verb;
            let is_in_scope = !is_own_clause && (is_joined_by(Or) || !tree.has_feature(id, "VerbForm=Fin"));
            // A modal covers what shares it; "if" and "said" cover whole clauses too.
            let is_modal = above.qualifier.is_some_and(|word| tree.relation(word) == Relation::Aux);
            let is_denied = is_in_scope && (is_joined_by(Or) || shares_negation(tree, head, id));
            stance(
                above.negated && is_denied && !is_joined_by(But) && !is_negative_verb(tree, head),
                above.qualifier.filter(|&word| word != id && (is_in_scope || !is_modal)),
            )
        }
        _ => stance(false, None),
    }
}

/// The clause that stands where a linking verb would have an adjective.
fn seeming_clause(tree: &Tree, verb: usize) -> Option<usize> {
    let is_bare =
        tree.is(verb, Linking) && !tree.has(verb, Relation::Xcomp) && !tree.has(verb, Relation::Obj);
    let is_next = |&clause: &usize| tree.dependent_by(clause, Relation::Mark) == Some(verb + 1);
    tree.dependents_by(verb, Relation::Advcl).filter(|_| is_bare).find(is_next)
}

/// "I don't think it fits" and "I doubt it fits" both say that it does not.
fn rejects_clause(tree: &Tree, verb: usize, stance: Stance) -> bool {
    if stance.negated { passes_negation_down(tree, verb) } else { tree.is(verb, Disbelieving) }
}

/// "don't believe it fits" does, but "can't believe it fits" does not.
pub(crate) fn passes_negation_down(tree: &Tree, verb: usize) -> bool {
    let is_able = |&word: &usize| tree.is(word, Able);
    let governor = tree.head(verb).filter(|_| tree.relation(verb) == Relation::Xcomp);
    // Persian has "think" as a noun and a light verb.
    (tree.is(verb, Believing) || tree.dependent_in(verb, Relation::Compound, Believing).is_some())
        && !tree.dependents(verb).iter().chain(&governor).any(is_able)
}

/// A verb shares a negation only by sharing an auxiliary or a governing verb: "has not washed and dried it".
fn shares_negation(tree: &Tree, first: usize, conjunct: usize) -> bool {
    let is_governed = tree.has(first, Relation::Aux) || !denies(tree, first);
    let is_verb = tree.upos(conjunct) == "VERB" || tree.lists().adjectives_are_verbs;
    !is_verb || (is_governed && tree.feature(conjunct, "VerbForm").is_some())
}

/// The word that leaves open whether `verb` comes true: its qualifier or, in an order, the verb itself.
pub(crate) fn opener(tree: &Tree, verb: usize, stance: Stance) -> Option<usize> {
    stance.qualifier.or_else(|| tree.has_feature(verb, "Mood=Imp").then_some(verb))
}

/// An object, or the subject of "there is", with "a" or "any".
fn is_indefinite_argument(tree: &Tree, noun: usize) -> bool {
    let is_existential = |verb| tree.dependent_in(verb, Relation::Expl, Existential).is_some();
    let relation = tree.relation(noun);
    (relation == Relation::Obj
        || (relation == Relation::Nsubj && tree.head(noun).is_some_and(is_existential)))
        && tree.dependents_by(noun, Relation::Det).any(|word| {
            tree.has_feature(word, "Definite=Ind")
                || (tree.is(word, Quantifier) && tree.has_feature(word, "PronType=Ind"))
        })
}

/// "stopped smoking" does, but "stopped to smoke" does not.
fn denies_complement(tree: &Tree, verb: usize, complement: usize) -> bool {
    tree.is(verb, Denying) && !(tree.is(verb, Stopping) && tree.has(complement, Relation::Mark))
}
