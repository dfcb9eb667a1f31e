//! Whether a judgement is denied or withheld. Where a sentence can be read both ways, it gives no opinion.

use deprs_document::language::WordClass::{self, *};

use super::judgements::{Judgement, Kind};
use super::wording::{adverbs_of, is_lessening};
use crate::negation::{
    denies, has_negative_determiner, is_denied_by_dependent, is_negation, is_negative, is_negative_verb,
};
use crate::stance::{Stance, Stances, is_question_mark, opener, passes_negation_down};
use crate::tree::{Relation, Tree};

/// How many words a rule climbs from a judgement towards the root.
const MOST_STEPS: usize = 3;
/// How many words before a judgement a wish may stand that the tree does not join to it.
const FARTHEST_WISH: usize = 5;

/// None if the judgement is no opinion after all, or might be the reverse of the text.
pub(super) fn stance_of(tree: &Tree, stances: &Stances, judgement: Judgement) -> Option<Stance> {
    let Judgement { thing, word, kind } = judgement;
    let mut stance = match (kind, thing) {
        (Kind::Fragment, _) => fragment_stance(tree, word),
        (Kind::Attribute, Some(noun)) => attributive_stance(tree, stances, noun, word)?,
        _ => predicate_stance(tree, stances, judgement)?,
    };
    let is_adjective = matches!(kind, Kind::Attribute | Kind::Predicate);
    if is_adjective && stance.negated && is_denied_out_of_place(tree, judgement) {
        return None;
    }
    let is_contrary = tree.phrase_around(word - 1, Contrary).is_some_and(|ids| *ids.end() < word);
    stance.negated ^= is_contrary;
    if !stance.negated
        && let Some(negation) = negation_beside(tree, word)
    {
        // The tree has given that negation to another word. Only word order can say that it is wrong.
        let is_next = (word + 1..negation).all(|id| tree.relation(id) == Relation::Case);
        stance.negated = (word < negation && is_next).then_some(true)?;
    }
    // Thai "ดีไหม", "is it good?"
    stance = stance.or_qualified(Some(word + 1).filter(|&next| tree.is(next, Question)));
    stance = stance.or_qualified(wish_before(tree, word).filter(|_| kind == Kind::Predicate));
    if let Some(adverb) = Some(first_adverb(tree, word) - 1).filter(|&id| is_lessening(tree, id)) {
        // Spanish "no está nada limpio" has one denial in two words.
        stance.negated = !stance.negated || tree.is(adverb, NegativePronoun) || is_negation(tree, adverb);
        stance.qualifier = stance.qualifier.filter(|&id| id != adverb);
    }
    // "Isn't it lovely?" means that it is, and "Isn't it ready?" that it may not be.
    let is_asked = stance.qualifier.into_iter().chain([tree.words()]).any(|id| is_question_mark(tree, id));
    let is_open = if stance.negated { is_asked } else { lacks_its_negation(tree, word) };
    (!is_open && (kind != Kind::Operation || stance.negated)).then_some(stance)
}

/// The first of the adverbs before `word`, or else `word` itself.
fn first_adverb(tree: &Tree, word: usize) -> usize {
    adverbs_of(tree, word).first().map_or(word, |&first| first.min(word))
}

/// The "kira" of Indonesian "saya kira makanannya enak", "I thought the food was good", wherever the tree puts it.
fn wish_before(tree: &Tree, word: usize) -> Option<usize> {
    let is_in_clause = |&id: &usize| !matches!(tree.relation(id), Relation::Punct | Relation::Cc);
    let is_loosely_parsed = tree.lists().adjectives_are_verbs && !tree.lists().negation_follows;
    let mut before = (1..word).rev().take_while(is_in_clause).take(FARTHEST_WISH);
    before.find(|&id| is_loosely_parsed && tree.is(id, Wishing))
}

fn is_denial(tree: &Tree, id: usize) -> bool {
    id != 0 && (is_negation(tree, id) || is_negative_verb(tree, id))
}

/// The negation that stands where one that denies `word` would. That of "never more pleased" denies nothing.
fn negation_beside(tree: &Tree, word: usize) -> Option<usize> {
    let nearest = if tree.lists().negation_follows {
        // Japanese "強いわけではない", "it is not that it is strong".
        let is_ending = |id| {
            matches!(tree.relation(id), Relation::Case | Relation::Aux | Relation::Cop | Relation::Fixed)
                || tree.is(id, Placeholder)
        };
        (word + 1..=tree.words()).find(|&id| is_denial(tree, id) || !is_ending(id))
    } else {
        let first = first_adverb(tree, word);
        let is_small = |id| matches!(tree.upos(id), "ADV" | "AUX" | "DET") || tree.is(id, Linking);
        (1..first).rfind(|&id| is_denial(tree, id) || !is_small(id))
    };
    nearest.filter(|&id| is_denial(tree, id) && !is_unsurpassed(tree, word, word))
}

/// Whether an adjective's negation is not where its language puts one: before it in Indonesian, and after it
/// or its noun in Korean. The tree has then joined two clauses wrongly.
fn is_denied_out_of_place(tree: &Tree, judgement: Judgement) -> bool {
    let Judgement { thing, word, kind } = judgement;
    let may_deny = |id| {
        is_denial(tree, id)
            || [NegativeDeterminer, NegativePronoun, Without, Lacking, Disbelieving]
                .iter()
                .any(|&class| tree.is(id, class))
    };
    if !tree.lists().adjectives_are_verbs {
        return false;
    }
    if !tree.lists().negation_follows {
        return !(1..=word).any(may_deny);
    }
    let is_in_phrase = |id| !matches!(tree.upos(id), "PRON" | "DET" | "VERB" | "PUNCT");
    let is_far_from_noun =
        kind == Kind::Attribute && thing.is_some_and(|noun| !(word + 1..noun).all(is_in_phrase));
    is_far_from_noun || !(word - 1..=tree.words()).any(may_deny)
}

/// Whether `word` has an adverb that needs a negation, as in Japanese "あまり良く", and is not negative itself.
fn lacks_its_negation(tree: &Tree, word: usize) -> bool {
    (has_in(tree, word, Concord) || tree.is(word - 1, Concord)) && !is_negative_verb(tree, word)
}

fn fragment_stance(tree: &Tree, word: usize) -> Stance {
    let mut stance = Stance::default();
    stance.negated =
        tree.ids().any(|id| id != word && (is_denial(tree, id) || tree.is(id, NegativeDeterminer)));
    stance.or_qualified(tree.ids().find(|&id| is_question_mark(tree, id) || tree.is(id, Modal)))
}

fn predicate_stance(tree: &Tree, stances: &Stances, judgement: Judgement) -> Option<Stance> {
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
fn attributive_stance(tree: &Tree, stances: &Stances, noun: usize, adjective: usize) -> Option<Stance> {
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
        // "They claim to have the best tea" takes nothing for granted.
        Some(_) if is_definite(tree, noun) && !tree.has_feature(adjective, "Degree=Sup") => {
            stances[noun].presupposed()
        }
        Some(verb) => match governing(tree, first, Wishing) {
            Some(wish) if !stances[wish].negated => stances[noun].presupposed().or_qualified(Some(wish)),
            // "did not expect such a nice room"
            Some(_) => is_exclaimed(tree, adjective).then(|| stances[noun].presupposed())?,
            None if is_argument => argument_stance(tree, stances, first, verb, adjective)?,
            // "does not look like a good hotel"
            None if stances[verb].negated && tree.is(verb, Linking) => return None,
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
    stances: &Stances,
    noun: usize,
    verb: usize,
    adjective: usize,
) -> Option<Stance> {
    let stance = stances[verb].or_qualified(opener(tree, verb, stances[verb]));
    let stance = below_denied_verb(tree, stances, adjective, verb, stance)?;
    let is_had = tree.is(verb, Having) || tree.is(verb, Predicative) || has_in(tree, verb, Existential);
    // "I have had better tea" blames a tea that it does not name.
    if is_had && stance.qualifier.is_none() && is_comparative(tree, adjective) {
        return None;
    }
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
    stances: &Stances,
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
