//! Whether a clause is denied, and what keeps it from being a plain statement.

use deprs_document::language::WordClass::*;

use super::negation::{denies, inverted_auxiliary, is_negative_verb};
use super::surface::spaced;
use super::tree::{Relation, Tree};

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

/// Per id, the stance of the clause that it would head.
pub(crate) fn stances(tree: &Tree) -> Vec<Stance> {
    let mut stances = vec![Stance::default(); tree.words() + 1];
    for &id in tree.top_down() {
        // Most words have no dependents, and so nothing that could deny or qualify them.
        let head = tree.head(id).unwrap_or(0);
        if tree.dependents(id).is_empty() && !may_head_clause(tree.relation(id)) {
            stances[id] = stances[head].presupposed();
            continue;
        }
        let given = inherited(tree, id, head, &stances);
        let reporter = attribution(tree, id).or(given.reporter);
        let is_denied = denies(tree, id);
        stances[id] = Stance {
            // "refused not to go" is to go, but "did not eat, nor drink" is not to drink.
            negated: if tree.relation(id) == Relation::Conj {
                given.negated || is_denied
            } else {
                given.negated != is_denied
            },
            qualifier: qualifying_word(tree, id).or(given.qualifier).or(unreal_verb(tree, id)).or(reporter),
            reporter,
        };
    }
    stances
}

fn may_head_clause(relation: Relation) -> bool {
    use Relation::*;
    matches!(relation, Acl | Advcl | Ccomp | Conj | Csubj | Other | Parataxis | Xcomp)
}

/// `stances` has those of all the words above `id`.
fn inherited(tree: &Tree, id: usize, head: usize, stances: &[Stance]) -> Stance {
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
            let is_own_clause =
                [Relation::Nsubj, Relation::Aux, Relation::Cop].iter().any(|&r| tree.has(id, r));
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

/// An object, or the subject of "there is", with "a".
fn is_indefinite_argument(tree: &Tree, noun: usize) -> bool {
    let is_existential = |verb| tree.dependent_in(verb, Relation::Expl, Existential).is_some();
    let relation = tree.relation(noun);
    (relation == Relation::Obj
        || (relation == Relation::Nsubj && tree.head(noun).is_some_and(is_existential)))
        && tree.dependents_by(noun, Relation::Det).any(|article| tree.has_feature(article, "Definite=Ind"))
}

/// The "when" of "call me when it arrives". Under an open clause, the present tense tells of the future.
fn time_to_come(tree: &Tree, clause: usize) -> Option<usize> {
    let finite = tree.dependent_by(clause, Relation::Aux).or(tree.dependent_by(clause, Relation::Cop));
    let word = tree.dependent_in(clause, Relation::Mark, Temporal);
    (word.or_else(|| tree.dependent_in(clause, Relation::Advmod, Temporal)))
        .filter(|_| tree.has_feature(finite.unwrap_or(clause), "Tense=Pres"))
}

/// Whether `clause`, which hangs on `verb` itself, is part of what that reports.
///
/// Parsers often attach the second of two reported clauses too high, and a quotation as a loose clause.
fn continues_report(tree: &Tree, verb: usize, clause: usize) -> bool {
    let has_complementizer = tree.dependent_in(clause, Relation::Mark, Complementizer).is_some();
    let reported = tree.dependent_by(verb, Relation::Ccomp);
    let is_loose =
        tree.is(verb, Reporting) && tree.has(clause, Relation::Nsubj) && !tree.is(clause, Reporting);
    match tree.relation(clause) {
        Relation::Conj => reported.is_some_and(|first| first < clause) && (has_complementizer || is_loose),
        Relation::Parataxis => is_loose && !tree.has(verb, Relation::Obj),
        _ => has_complementizer && tree.is(verb, Reporting),
    }
}

/// The reported clause that hangs loosely on `verb`.
pub(crate) fn quotation(tree: &Tree, verb: usize) -> Option<usize> {
    tree.dependents_by(verb, Relation::Parataxis).find(|&clause| continues_report(tree, verb, clause))
}

/// "stopped smoking" does, but "stopped to smoke" does not.
fn denies_complement(tree: &Tree, verb: usize, complement: usize) -> bool {
    tree.is(verb, Denying) && !(tree.is(verb, Stopping) && tree.has(complement, Relation::Mark))
}

pub(crate) fn own_qualifier(tree: &Tree, id: usize) -> Option<usize> {
    qualifying_word(tree, id).or_else(|| unreal_verb(tree, id))
}

fn qualifying_word(tree: &Tree, id: usize) -> Option<usize> {
    let is_question = |&word: &usize| match tree.relation(word) {
        Relation::Punct => is_question_mark(tree, word),
        Relation::Mark | Relation::Discourse => word > id && is_question_mark(tree, word),
        _ => false,
    };
    let auxiliaries = || tree.dependents_by(id, Relation::Aux).chain(tree.dependents_by(id, Relation::Cop));
    (tree.dependents(id).iter().copied().find(is_question))
        .or_else(|| final_question_mark(tree, id))
        .or_else(|| condition(tree, id))
        .or_else(|| pretence(tree, id))
        .or_else(|| auxiliaries().find(|&aux| tree.label(aux) != "aux:pass" && tree.is(aux, Modal)))
        .or_else(|| tree.dependent_in(id, Relation::Advmod, Doubt))
        .or_else(|| other_modal(tree, id))
        .or_else(|| arrangement(tree, id))
        .or_else(|| tree.dependents_by(id, Relation::Advcl).find_map(|clause| condition(tree, clause)))
        .or_else(|| {
            tree.dependents_by(id, Relation::Advcl)
                .filter_map(|clause| whenever(tree, clause))
                .find(|&when| tree.is(when, Subordinator))
        })
        .or_else(|| whenever(tree, id))
}

/// The sign, or a particle that does its job.
pub(crate) fn is_question_mark(tree: &Tree, id: usize) -> bool {
    tree.form(id).contains(['?', '？', '؟']) || tree.is(id, Question)
}

/// The auxiliary or verb whose mood or tense does not state a fact.
fn unreal_verb(tree: &Tree, id: usize) -> Option<usize> {
    let is_unreal = |&word: &usize| {
        matches!(tree.feature(word, "Mood"), Some("Cnd" | "Sub" | "Pot" | "Nec" | "Des" | "Opt"))
            || tree.has_feature(word, "Tense=Fut")
    };
    let auxiliaries = tree.dependents_by(id, Relation::Aux).chain(tree.dependents_by(id, Relation::Cop));
    auxiliaries.chain([id]).find(is_unreal)
}

/// A modal that is no auxiliary: an adverb, a particle, a phrase, or an affix of the verb itself.
fn other_modal(tree: &Tree, id: usize) -> Option<usize> {
    let is_modal = |&word: &usize| {
        let is_particle = tree.relation(word) == Relation::Advmod || tree.label(word) == "compound:prt";
        (is_particle && tree.is(word, Modal))
            || tree.phrase_around(word, Modal).is_some_and(|ids| *ids.start() == word)
    };
    let is_affixed = || tree.is(id, ModalForm) && matches!(tree.upos(id), "VERB" | "ADJ");
    tree.dependents(id).iter().copied().find(is_modal).or_else(|| is_affixed().then_some(id))
}

/// The "if" of "if he had run", or the "had" of "had he run".
fn condition(tree: &Tree, clause: usize) -> Option<usize> {
    let is_bare = tree.relation(clause) == Relation::Advcl && !tree.has(clause, Relation::Mark);
    let is_function_word =
        |word| matches!(tree.relation(word), Relation::Mark | Relation::Aux | Relation::Advmod);
    let mut words = tree.dependents(clause).iter().copied();
    (words.find(|&word| is_function_word(word) && tree.is(word, Condition)))
        .or_else(|| is_bare.then(|| inverted_auxiliary(tree, clause)).flatten())
        .or_else(|| {
            let mut verbs = tree.dependents_by(clause, Relation::Aux).chain([clause]);
            verbs.find(|&verb| is_bare && tree.is(verb, ConditionalForm))
        })
}

/// The "when" of "it leaks when it rains". In the present tense it is as good as an "if".
fn whenever(tree: &Tree, clause: usize) -> Option<usize> {
    let is_adverbial = tree.relation(clause) == Relation::Advcl && tree.has(clause, Relation::Nsubj);
    is_adverbial.then(|| time_to_come(tree, clause))?
}

/// The mark that ends a sentence which opens with a question word, for its root. It may hang on a later clause.
fn final_question_mark(tree: &Tree, id: usize) -> Option<usize> {
    let last = tree.words();
    (tree.head(id) == Some(0) && is_question_mark(tree, last) && tree.has_feature(1, "PronType=Int"))
        .then_some(last)
}

/// The "to" of "is to be sold", which has not happened yet.
fn arrangement(tree: &Tree, id: usize) -> Option<usize> {
    let auxiliary = tree.dependent_by(id, Relation::Aux).filter(|&auxiliary| auxiliary < id)?;
    Some(auxiliary + 1).filter(|&next| {
        tree.relation(next) == Relation::Mark && tree.head(next) == Some(id) && tree.is(next, Purpose)
    })
}

/// The "though" of "as though he had run".
fn pretence(tree: &Tree, clause: usize) -> Option<usize> {
    let second = tree.dependent_by(clause, Relation::Mark)? + 1;
    tree.is(second, Pretence).then_some(second)
}

/// The word that gives a clause to someone else: "according to Ann", "..., Ann said".
fn attribution(tree: &Tree, clause: usize) -> Option<usize> {
    let is_source_noun = |&noun: &usize| tree.is(noun, Source) && tree.has(noun, Relation::Case);
    (tree.dependents_by(clause, Relation::Obl).chain(tree.dependents_by(clause, Relation::Parataxis)))
        .find_map(|source| {
            tree.dependent_in(source, Relation::Case, Source).or(Some(source).filter(is_source_noun))
        })
        .or_else(|| tag(tree, clause))
        .or_else(|| (tree.head(clause) == Some(0)).then(|| final_tag(tree, clause)).flatten())
}

/// The verb of saying that is tagged onto `clause`: "It leaks, he said".
pub(crate) fn tag(tree: &Tree, clause: usize) -> Option<usize> {
    tree.dependents_by(clause, Relation::Parataxis).find(|&verb| reports_nothing_below(tree, verb))
}

/// A verb of saying that ends the sentence, a few words after a comma, wherever the tree puts it.
fn final_tag(tree: &Tree, root: usize) -> Option<usize> {
    let last = tree.ids().rfind(|&id| tree.relation(id) != Relation::Punct)?;
    let follows_comma = || (root + 1..last).rev().take(8).any(|id| tree.form(id) == ",");
    let is_verb = matches!(tree.upos(last), "VERB" | "ADJ");
    (is_verb && reports_nothing_below(tree, last) && follows_comma()).then_some(last)
}

fn reports_nothing_below(tree: &Tree, verb: usize) -> bool {
    // In "..., said Ann" the speaker is often taken for an object.
    let has_object = tree.has(verb, Relation::Obj) && tree.has(verb, Relation::Nsubj);
    tree.is(verb, Reporting)
        && !has_object
        // "..., and a roof was added" says nothing.
        && tree.dependent_labelled(verb, "nsubj:pass").is_none_or(|subject| tree.upos(subject) == "PRON")
        && !tree.has(verb, Relation::Ccomp)
        && !tree.has(verb, Relation::Xcomp)
}

/// The "or" that makes `id` one of several possibilities.
pub(crate) fn alternative(tree: &Tree, id: usize) -> Option<usize> {
    let after = |first| {
        let last = tree.dependents_by(first, Relation::Conj).next_back()?;
        tree.dependent_in(last, Relation::Cc, Or).filter(|_| !tree.has(last, Relation::Nsubj))
    };
    // In "A and either B or C", B heads a list of its own, which C is the end of.
    let own_list = tree.head(id).filter(|_| tree.relation(id) == Relation::Conj);
    after(tree.first_conjunct(id)).or_else(|| after(id)).or_else(|| after(own_list?))
}

/// A qualifier's lemma, unless that would mislead: "according to", "not all", and "if" for "had he run".
pub fn qualifier_name(tree: &Tree, id: usize) -> String {
    let with = |next: usize| format!("{} {}", tree.form(id), tree.form(next));
    let infinitive_mark = || tree.dependent_by(tree.dependent_by(id, Relation::Xcomp)?, Relation::Mark);
    let clause = tree.head(id).unwrap_or(0);
    let is_unspoken_condition = [clause, id].iter().any(|&verb| condition(tree, verb) == Some(id))
        && !tree.is(id, Condition)
        && !tree.is(id, Modal);
    let name = if tree.is(id, Source) {
        tree.dependent_by(id, Relation::Fixed).map_or_else(|| tree.form(id).to_owned(), with)
    } else if let Some(mark) = infinitive_mark().filter(|_| tree.is(id, SemiModal)) {
        with(mark)
    } else if let Some(ids) = tree.phrase_around(id, Modal) {
        spaced(tree, ids, |word| tree.form(word).into())
    } else if tree.is(id, Pretence) {
        format!("{} {}", tree.form(id - 1), tree.form(id))
    } else if tree.is(id + 1, Quantifier) && (tree.is(id, Negation) || tree.is(id, Doubt)) {
        with(id + 1)
    } else if tree.upos(id) == "PUNCT" {
        tree.form(id).to_owned()
    } else if tree.is(id, ModalForm) || (tree.is(id, Modal) && !tree.lists().endings.is_empty()) {
        // The modal is in the ending, which the lemma lacks.
        tree.form(id).to_owned()
    } else if is_unspoken_condition {
        tree.lists().implied.condition.as_ref().map_or(tree.lemma(id), |word| &word.lemma).to_owned()
    } else {
        tree.stem(id).into_owned()
    };
    name.to_lowercase()
}
