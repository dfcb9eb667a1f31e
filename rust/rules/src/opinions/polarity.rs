//! Whether a judgement is denied or withheld. Where a sentence can be read both ways, it gives no opinion.

use deprs_document::language::WordClass::{self, *};

use super::judgements::{Judgement, Kind};
use super::wording::{adverbs_of, is_lessening};
use crate::negation::{
    denies, has_negative_determiner, is_denied_by_dependent, is_negation, is_negative, is_negative_verb,
};
use crate::stance::{Stance, is_question_mark, opener, passes_negation_down};
use crate::tree::{Relation, Tree};

/// How many words a rule climbs from a judgement towards the root.
const MOST_STEPS: usize = 3;

/// None if the judgement is no opinion after all, or might be the reverse of the text.
pub(super) fn stance_of(tree: &Tree, stances: &[Stance], judgement: Judgement) -> Option<Stance> {
    let Judgement { thing, word, kind } = judgement;
    let mut stance = match (kind, thing) {
        (Kind::Fragment, _) => fragment_stance(tree, word),
        (Kind::Attribute, Some(noun)) => attributive_stance(tree, stances, noun, word)?,
        _ => predicate_stance(tree, stances, judgement)?,
    };
    let is_contrary = tree.phrase_around(word - 1, Contrary).is_some_and(|ids| *ids.end() < word);
    stance.negated ^= is_contrary;
    if !stance.negated && has_negation_beside(tree, word) {
        // The tree has given that negation to another word. Only word order can say that it is wrong.
        stance.negated = tree.lists().negation_follows.then_some(true)?;
    }
    if let Some(adverb) = Some(word - 1).filter(|&id| is_lessening(tree, id)) {
        // Spanish "no está nada limpio" has one denial in two words.
        stance.negated = !stance.negated || tree.is(adverb, NegativePronoun) || is_negation(tree, adverb);
        stance.qualifier = stance.qualifier.filter(|&id| id != adverb);
    }
    // "Isn't it lovely?" means that it is, and "Isn't it ready?" that it may not be.
    let is_open = stance.negated && stance.qualifier.is_some_and(|id| is_question_mark(tree, id));
    (!is_open && (kind != Kind::Operation || stance.negated)).then_some(stance)
}

/// Whether a negation stands where one that denies `word` would. That of "never more pleased" denies nothing.
fn has_negation_beside(tree: &Tree, word: usize) -> bool {
    let beside = if tree.lists().negation_follows {
        (word + 1..=tree.words()).find(|&id| tree.relation(id) != Relation::Case)
    } else {
        Some(adverbs_of(tree, word).first().map_or(word, |&first| first.min(word)) - 1)
    };
    let is_denial = |id| id != 0 && (is_negation(tree, id) || is_negative_verb(tree, id));
    beside.is_some_and(is_denial) && !is_unsurpassed(tree, word, word)
}

fn fragment_stance(tree: &Tree, word: usize) -> Stance {
    let is_denial =
        |id| is_negation(tree, id) || is_negative_verb(tree, id) || tree.is(id, NegativeDeterminer);
    let mut stance = Stance::default();
    stance.negated = tree.ids().any(|id| id != word && is_denial(id));
    stance.or_qualified(tree.ids().find(|&id| is_question_mark(tree, id) || tree.is(id, Modal)))
}

fn predicate_stance(tree: &Tree, stances: &[Stance], judgement: Judgement) -> Option<Stance> {
    let Judgement { thing, word, kind } = judgement;
    let mut stance = stances[word];
    // Chinese "不好" says "bad" by itself. A verb is given without its negation instead.
    if kind == Kind::Predicate && is_negative_verb(tree, word) && !is_denied_by_dependent(tree, word) {
        stance.negated = !stance.negated;
    }
    let first = tree.first_conjunct(word);
    // "not clean and noisy" does not deny the noise, but "not clean and tidy" denies both.
    if kind == Kind::Predicate && first != word && stance.negated && !denies(tree, word) {
        let is_joined_by_or = tree.dependents_by(first, Relation::Conj).any(|id| has_in(tree, id, Or));
        if !is_joined_by_or {
            stance = (!adverbs_of(tree, word).is_empty()).then(|| stance.affirmed())?;
        }
    }
    let governor = tree.head(first).filter(|_| tree.relation(first) == Relation::Xcomp);
    // None of "looks clean", "found it clean" and "stopped working" withholds the judgement.
    if let Some(verb) = governor.filter(|&verb| stance.qualifier == Some(verb)) {
        let is_bare_adjective = kind == Kind::Predicate && !tree.has(first, Relation::Cop);
        if tree.is(verb, Linking) || tree.is(verb, Denying) || (is_bare_adjective && !tree.is(verb, Wishing))
        {
            stance.qualifier = stances[verb].qualifier;
        }
    }
    let subject = tree.dependent_by(word, Relation::Nsubj);
    let is_of_nothing = thing.into_iter().chain(subject).any(|noun| is_negative(tree, noun));
    // "Nothing is worse than ads" is about the ads.
    if is_of_nothing && is_comparative(tree, word) {
        return None;
    }
    stance.negated |= is_of_nothing || has_negative_determiner(tree, word);
    if stance.negated && is_unsurpassed(tree, word, word) {
        return superlative(tree, word, stances[word]);
    }
    // "can recommend" and "won't charge" are as plain as "recommend" and "doesn't charge".
    let is_idle_modal = |id: usize| match kind {
        _ if tree.feature(id, "Mood").is_some_and(|mood| mood != "Ind") => false,
        Kind::Liking => tree.is(id, Able),
        Kind::Performance | Kind::Operation => stance.negated && (tree.is(id, Able) || tree.is(id, Refusing)),
        _ => false,
    };
    if stance.qualifier.is_some_and(is_idle_modal) {
        stance.qualifier = stance.presupposed().qualifier;
    }
    below_denied_verb(tree, stances, word, word, stance)
}

/// The stance of an adjective before its noun.
///
/// "not a good hotel" and "has no good view" deny it. "I did not like the noisy room" takes it for granted.
fn attributive_stance(tree: &Tree, stances: &[Stance], noun: usize, adjective: usize) -> Option<Stance> {
    let first = tree.first_conjunct(noun);
    let is_predicate = tree.has(first, Relation::Cop) || tree.has(first, Relation::Nsubj);
    let is_argument = matches!(tree.relation(first), Relation::Obj | Relation::Iobj | Relation::Nsubj);
    let is_modifier = matches!(tree.relation(first), Relation::Obl | Relation::Nmod);
    let verb = tree.head(first).filter(|_| !is_predicate && (is_argument || is_modifier));
    let clause = verb.unwrap_or(noun);
    let is_denied = stances[clause].negated || has_negative_determiner(tree, noun);
    if is_denied && is_unsurpassed(tree, adjective, clause) {
        return superlative(tree, adjective, stances[noun]);
    }
    let mut stance = match verb {
        None => below_denied_verb(tree, stances, adjective, noun, stances[noun])?,
        Some(_) if is_definite(tree, noun) => stances[noun].presupposed(),
        Some(verb) => match governing(tree, first, Wishing) {
            Some(wish) if !stances[wish].negated => stances[noun].presupposed().or_qualified(Some(wish)),
            // "did not expect such a nice room"
            Some(_) => is_exclaimed(tree, adjective).then(|| stances[noun].presupposed())?,
            None if is_argument => argument_stance(tree, stances, first, verb, adjective)?,
            None => stances[noun].presupposed(),
        },
    };
    let lacks = has_in(tree, first, Without)
        || governing(tree, first, Lacking).is_some_and(|id| !stances[id].negated);
    stance.negated |= lacks || is_negative(tree, noun) || is_denied_by_dependent(tree, noun);
    // "There is no better hotel" praises one, but does not name it.
    if stance.negated && is_comparative(tree, adjective) && !is_definite(tree, noun) {
        return None;
    }
    // "not a cheap but a good hotel"
    if tree.dependent_in(adjective, Relation::Cc, But).is_some() {
        stance = stance.affirmed();
    }
    stance.negated |= is_denied_by_dependent(tree, adjective);
    Some(stance)
}

/// The stance of an adjective on `noun`, which is an indefinite subject or object of `verb`.
fn argument_stance(
    tree: &Tree,
    stances: &[Stance],
    noun: usize,
    verb: usize,
    adjective: usize,
) -> Option<Stance> {
    let stance = stances[verb].or_qualified(opener(tree, verb, stances[verb]));
    let stance = below_denied_verb(tree, stances, adjective, verb, stance)?;
    let is_had = tree.is(verb, Having) || tree.is(verb, Predicative) || has_in(tree, verb, Existential);
    // "Good hotels have no bugs" has a subject that is there.
    let is_subject = tree.relation(noun) == Relation::Nsubj;
    if !stance.negated || (is_had && !(is_subject && tree.has(verb, Relation::Obj))) {
        // "There is no such sad film" is about one that is.
        return (!stance.negated || !is_exclaimed(tree, adjective)).then_some(stance);
    }
    // "Rude staff did not help" and "I don't like noisy rooms" deny only their verbs.
    (is_subject || tree.is(verb, Liking)).then(|| stance.affirmed())
}

/// The `stance` of `word` in `clause`, if that may be the complement of a denied verb.
///
/// "I don't think it is good" denies it, "I didn't know it was so good" affirms it, and "I didn't say it was
/// good" leaves it open.
fn below_denied_verb(
    tree: &Tree,
    stances: &[Stance],
    word: usize,
    clause: usize,
    stance: Stance,
) -> Option<Stance> {
    let mut inner = tree.first_conjunct(clause);
    for _ in 0..MOST_STEPS {
        let relation = tree.relation(inner);
        let is_complement = matches!(relation, Relation::Ccomp | Relation::Xcomp);
        let Some(verb) = tree.head(inner).filter(|_| is_complement) else { break };
        let is_attitude = relation == Relation::Ccomp || tree.is(verb, Wishing) || tree.is(verb, Liking);
        if is_attitude && stances[verb].negated {
            let mut own = stance;
            own.negated = is_denied_by_dependent(tree, clause);
            let is_raised = passes_negation_down(tree, verb).then_some(stance);
            return if is_exclaimed(tree, word) { Some(own) } else { is_raised };
        }
        inner = tree.first_conjunct(verb);
    }
    Some(stance)
}

/// Whether the negation of `clause` makes a superlative of `word`: "has never been better", "never saw such a
/// dirty room", "couldn't be happier", "can't recommend it enough".
fn is_unsurpassed(tree: &Tree, word: usize, clause: usize) -> bool {
    let first = tree.first_conjunct(clause);
    let governor = tree.head(first).filter(|_| tree.relation(first) == Relation::Xcomp);
    let verbs = || [clause, first].into_iter().chain(governor);
    let has = |class| verbs().any(|verb| tree.is(verb, class) || has_in(tree, verb, class));
    let has_enough = || tree.is(word, Liking) && (word..=tree.words()).take(6).any(|id| tree.is(id, Enough));
    if has(Able) && (is_comparative(tree, word) || has_enough()) {
        return true;
    }
    has(Never) && !has(Becoming) && (is_comparative(tree, word) || is_exclaimed(tree, word))
}

/// The stance of an unsurpassed `word`. "was never as good as" and "never better than" may well be blame.
fn superlative(tree: &Tree, word: usize, stance: Stance) -> Option<Stance> {
    (!tree.is(word + 1, Than) && !tree.is(word + 2, Than)).then(|| stance.presupposed())
}

fn is_comparative(tree: &Tree, word: usize) -> bool {
    tree.has_feature(word, "Degree=Cmp")
        || tree.is(word, Comparing)
        // The "more" of "never crashes any more" compares nothing.
        || (tree.is(word - 1, Comparing) && tree.upos(word) != "VERB")
        || (tree.is(word - 1, Comparing) && tree.is(word, Feeling))
}

/// "so good", "such a good hotel".
fn is_exclaimed(tree: &Tree, word: usize) -> bool {
    let noun = tree.head(word).filter(|_| tree.relation(word) == Relation::Amod);
    has_in(tree, word, Exclaiming) || noun.is_some_and(|noun| has_in(tree, noun, Exclaiming))
}

fn is_definite(tree: &Tree, noun: usize) -> bool {
    let points = |id| tree.has_feature(id, "Definite=Def") || tree.has_feature(id, "PronType=Dem");
    tree.dependents(noun).iter().any(|&id| {
        (tree.relation(id) == Relation::Det
            && points(id)
            && (tree.is(id, Article) || !tree.is(id, Exclaiming)))
            || tree.label(id).ends_with(":poss")
    })
}

/// The word in `class` that `noun` hangs on, or hangs on through other nouns: "expected a room with a view".
fn governing(tree: &Tree, noun: usize, class: WordClass) -> Option<usize> {
    let mut below = noun;
    for _ in 0..MOST_STEPS {
        let head = tree.head(below).filter(|&head| head != 0)?;
        // In "A good hotel needs a pool" it is the pool that is wished for.
        let is_agent = tree.label(below) == "nsubj" && (tree.has(head, Relation::Obj) || class == Wishing);
        let with_preposition = tree.phrase_around(head, class).is_some();
        if (tree.is(head, class) || with_preposition) && !is_agent {
            return Some(head);
        }
        if tree.relation(below) != Relation::Nmod || is_definite(tree, head) {
            return None;
        }
        below = tree.first_conjunct(head);
    }
    None
}

/// Whether any dependent of `id` is in `class`.
fn has_in(tree: &Tree, id: usize, class: WordClass) -> bool {
    tree.dependents(id).iter().any(|&word| tree.is(word, class))
}
