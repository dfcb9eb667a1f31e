//! Treebanks annotate the same thing in several ways. This recasts a tree into the one way that triples and
//! opinions are read from. The sentence keeps its own tree.

use deprs_document::language::WordClass::*;

use super::amounts::is_restated;
use super::names::join_names;
use super::negation::is_negation;
use super::repairs::repair;
use super::tree::{Relation, Tree};

const SPACY_LABELS: [&str; 15] = [
    "acomp",
    "agent",
    "attr",
    "auxpass",
    "dative",
    "dobj",
    "npadvmod",
    "nsubjpass",
    "oprd",
    "pcomp",
    "pobj",
    "poss",
    "prep",
    "prt",
    "relcl",
];
const OTHER_SCHEME: &str = "this tree has spaCy's labels, such as dobj, but triples and opinions read those of \
                            Universal Dependencies; parse with the model default, fast or large";

/// It fails for a tree in spaCy's scheme, whose answers would be wrong.
pub(crate) fn recast(tree: &mut Tree) -> Result<(), &'static str> {
    use Relation::*;
    if tree.ids_with(&[Other]).iter().any(|&id| SPACY_LABELS.contains(&tree.label(id))) {
        return Err(OTHER_SCHEME);
    }
    join_names(tree);
    for id in
        tree.ids_with(&[Acl, Advcl, Advmod, Aux, Ccomp, Compound, Conj, Csubj, Nmod, Obj, Obl, Other, Xcomp])
    {
        let Some(head) = tree.head(id).filter(|&head| head != 0) else { continue };
        if let Some(label) = usual_label(tree, id, head) {
            tree.relabel(id, label);
        } else if let Some(label) = label_of_function_word(tree, id, head) {
            tree.promote(id, label, 1);
            if label == "case" {
                tree.relabel(id, "obl");
            }
        } else if is_quoting_verb(tree, id, head) {
            tree.promote(id, "ccomp", id);
        } else if let Some(verb) = verb_of_participle(tree, id, head) {
            tree.attach(id, verb, "advcl");
        } else if let Some((head, label)) = repair(tree, id, head) {
            tree.attach(id, head, label);
        }
    }
    Ok(())
}

/// The label that most treebanks would give `id`, where that is another than its own.
fn usual_label(tree: &Tree, id: usize, head: usize) -> Option<&'static str> {
    use Relation::*;
    let lists = tree.lists();
    // Korean's treebank tags a word by its last ending, so a noun may be an adverb and a verb a conjunction.
    let is_tagged = |tag| !lists.endings.is_empty() && tree.upos(id) == tag;
    let lacks_subject = |clause| !tree.has(clause, Nsubj);
    let is_copula = || {
        tree.is(id, Copula)
            && matches!(tree.upos(head), "ADJ" | "NOUN" | "PROPN")
            && !tree.is(head, Predicative)
            && !(lists.adjectives_are_verbs && tree.upos(head) == "ADJ")
            && !tree.has(head, Cop)
            && lacks_subject(id)
    };
    match tree.relation(id) {
        Other if tree.label(id) == "dislocated" => {
            let is_subject = lists.topics_are_subjects || tree.has_feature(id, "Case=Nom");
            (is_subject && id < head && lacks_subject(head) && !tree.is(id, Locative)).then_some("nsubj")
        }
        Aux | Advcl | Compound if id > head && is_copula() => Some("cop"),
        // Polish "nie był czysty", "was not clean".
        Acl if id < head && tree.upos(head) == "ADJ" && is_copula() => Some("cop"),
        // Chinese "听不懂", "does not understand".
        Xcomp if id == head + 2 && lists.adjectives_are_verbs && tree.is(id, Direction) => {
            is_negation(tree, id - 1).then_some("compound:vv")
        }
        // Korean "볼 수 있다", "can see".
        Obl | Advcl | Advmod if id == head + 1 && !lists.endings.is_empty() && tree.is(id, Modal) => {
            Some("aux")
        }
        Advcl if is_tagged("ADV") => Some("obl"),
        Ccomp if is_tagged("SCONJ") || is_tagged("CCONJ") => Some("advcl"),
        Xcomp if is_tagged("SCONJ") && !lacks_subject(id) => Some("advcl"),
        // What comes before an adjective and its copula is their subject.
        Obj if id < head && tree.upos(head) == "ADJ" && tree.dependent_by(head, Cop) > Some(head) => {
            lacks_subject(head).then_some("nsubj")
        }
        // Korean "의사가 아니다", "is not a doctor".
        Csubj if is_tagged("NOUN") => Some("obj"),
        // Japanese "高くなる", "becomes dear".
        Advcl if id < head && tree.is(head, Linking) && is_adjective_just_before(tree, id, head) => {
            Some("xcomp")
        }
        // Romanian "poate vedea", "can see".
        Ccomp | Csubj if tree.is(head, Modal) && lacks_subject(id) && !lacks_subject(head) => Some("xcomp"),
        Compound if id + 1 == head && tree.label(id) == "compound" && tree.upos(head) == "VERB" => {
            tree.is(head, LightVerb).then_some("compound:lvc")
        }
        Conj if is_restated(tree, id, head) => Some("appos"),
        _ => None,
    }
}

/// The label that `head` gets, if it is a function word that the treebank has put above the content word `id`.
fn label_of_function_word(tree: &Tree, id: usize, head: usize) -> Option<&'static str> {
    match tree.relation(id) {
        // Japanese "良くない", "is not good".
        Relation::Advcl | Relation::Compound
            if id < head && (tree.is(head, NegativeVerb) || tree.is(head, Copula)) =>
        {
            is_adjective_just_before(tree, id, head).then_some("aux")
        }
        // Turkish "kabul etti", "accepted", where the first word is the head.
        Relation::Compound if id == head + 1 && tree.upos(id) == "VERB" && tree.is(id, LightVerb) => {
            (tree.upos(head) != "PROPN" && !tree.has(head, Relation::Det)).then_some("compound:lvc")
        }
        // Chinese "在上海", "in Shanghai".
        Relation::Obj if tree.relation(head) == Relation::Advcl && tree.is(head, Locative) => Some("case"),
        _ => None,
    }
}

/// Only particles may come between the two.
fn is_adjective_just_before(tree: &Tree, id: usize, head: usize) -> bool {
    tree.lists().adjectives_are_verbs
        && tree.upos(id) == "ADJ"
        && (id + 1..head).all(|word| matches!(tree.relation(word), Relation::Case | Relation::Aux))
}

/// Korean "좋다고 생각한다", "thinks it is good", has the verb of thinking as a conjunct of what is thought.
fn is_quoting_verb(tree: &Tree, id: usize, head: usize) -> bool {
    tree.relation(id) == Relation::Conj
        && id > head
        && id <= head + 2
        && tree.is(head, Complementizer)
        && !tree.lists().endings.is_empty()
}

/// The "rose" of "rose 5%, beating forecasts". What follows the comma is said of the clause, not of its last noun.
fn verb_of_participle(tree: &Tree, id: usize, head: usize) -> Option<usize> {
    let follows_comma = matches!(tree.relation(id), Relation::Acl | Relation::Xcomp)
        && id > head
        && tree.form(id - 1) == ","
        && (tree.has_feature(id, "VerbForm=Ger")
            || (tree.has_feature(id, "VerbForm=Part") && tree.has_feature(id, "Tense=Pres")));
    match tree.relation(id) {
        _ if !follows_comma => None,
        Relation::Xcomp => Some(head),
        _ if matches!(tree.relation(head), Relation::Obj | Relation::Obl) => {
            tree.head(head).filter(|&verb| verb < head && tree.upos(verb) == "VERB")
        }
        _ => None,
    }
}
