//! What a noun beside another says of it: "Ida Berg, the mayor", "the novelist Ann Lee", "President Kim".

use std::borrow::Cow;

use deprs_document::language::WordClass;

use crate::phrases::{Phrase, Phrases, Reach};
use crate::tree::{Relation, Tree};

/// The thing, and what it is, if `id` is an apposition or a title.
pub(super) fn described(tree: &Tree, phrases: &Phrases, id: usize) -> Option<(Phrase, Phrase)> {
    let (thing, mut description) = side_by_side(tree, phrases, id)?;
    // Where the tree cuts a name, its first words would be in both.
    description.words.retain(|word| !thing.words.contains(word));
    let is_whole =
        description.words.contains(&description.root) && !phrases.has_relative_word(description.root);
    is_whole.then_some((thing, description))
}

fn side_by_side(tree: &Tree, phrases: &Phrases, id: usize) -> Option<(Phrase, Phrase)> {
    let first = tree.first_conjunct(id);
    let head = tree.head(first).filter(|&head| head != 0)?;
    let phrase = |root, beside| phrases.around(root, Reach::Nominal, beside);
    if tree.relation(id) == Relation::Flat && name_after(tree, phrases, head) == Some(id) {
        let description = phrases.between(phrase(head, id).words[0], phrases.first_word(id) - 1, head);
        return Some((name(tree, phrases, id), description));
    }
    if tree.relation(first) == Relation::Appos {
        // A colon after a bare noun opens a credit or a quotation: "Image: Ann Lee".
        let start = phrases.first_word(first);
        let is_bare = if tree.head(head) == Some(0) {
            !tree.has(head, Relation::Nsubj)
        } else {
            !tree.has(head, Relation::Det)
        };
        let is_label = is_bare && [start - 1, start].iter().any(|&word| tree.form(word) == ":");
        if is_label || phrases.is_bracketed(head) || is_in_ticker(tree, id) {
            return None;
        }
        // Brackets hold abbreviations and dates as often as descriptions, and a hyphen joins one word.
        let is_in_word = tree.form(id - 1) == "-" || (id < tree.words() && tree.form(id + 1) == "-");
        if is_in_word || (phrases.is_bracketed(first) && !tree.has(id, Relation::Det)) {
            return None;
        }
        if is_of_nearer_name(tree, first, head, start) {
            return None;
        }
        // In "Ann and Bo, partners in Acme", Bo is not partners.
        let is_of_several = tree.has_feature(id, "Number=Plur") && tree.entity_label(head) == Some("PER");
        if is_description(tree, id)
            && !is_of_several
            && (is_name(tree, head) || is_kind_of(tree, phrases, first, head))
        {
            return Some((phrase(head, first), phrase(id, head)));
        }
        // "the coast of Maine, United States" says where Maine is.
        let is_place = |word: usize| tree.entity_label(word) == Some("LOC");
        let is_address = is_place(id) && (start.saturating_sub(2)..start).any(is_place);
        let names_head = is_name(tree, id) && tree.upos(head) == "NOUN" && !is_address;
        let is_one_of_one =
            id == first && !tree.has(id, Relation::Conj) && !tree.has_feature(head, "Number=Plur");
        return (names_head && is_one_of_one).then(|| (phrase(id, head), phrase(head, first)));
    }
    if !is_title(tree, first, head) {
        return None;
    }
    let mut bearer = name(tree, phrases, head);
    bearer.words.retain(|&word| word > id);
    // A title inside the name says nothing of it.
    (!tree.continues_entity(id + 1)).then(|| (bearer, phrase(id, head)))
}

/// Whether an apposition, which begins at `start`, is as likely about the name just before it as about `head`:
/// "Ann, the head of Acme, a firm", "the mayor of Leeds, a city".
fn is_of_nearer_name(tree: &Tree, apposition: usize, head: usize, start: usize) -> bool {
    let Some(before) = (head + 1..start).rfind(|&id| tree.relation(id) != Relation::Punct) else {
        return false;
    };
    let is_second = tree.dependent_by(head, Relation::Appos) != Some(apposition);
    let name = (1..=before).rfind(|&id| !tree.continues_entity(id)).unwrap_or(before);
    let follows_preposition = (name.saturating_sub(2)..name).any(|id| tree.upos(id) == "ADP");
    matches!(tree.entity_label(before), Some("ORG" | "LOC"))
        && follows_preposition
        && !is_name(tree, apposition)
        && (is_second || !is_name(tree, head))
}

/// `phrase` without the description before its name, which has a triple of its own, and without a ticker:
/// "Daimler" for "truck maker Daimler".
pub(super) fn without_description<'a>(tree: &Tree, phrases: &Phrases, phrase: &'a Phrase) -> Cow<'a, Phrase> {
    let (mut named, root) = (Cow::Borrowed(phrase), phrase.root);
    if phrase.words.len() < 2 {
        return named;
    }
    let is_dropped = |&&id: &&usize| is_title(tree, id, root) && !tree.continues_entity(id + 1);
    let title = || is_bearer(tree, root).then(|| tree.dependents(root).iter().rfind(is_dropped))?;
    if let Some(name) = name_after(tree, phrases, root).filter(|name| phrase.words.contains(name)) {
        named.to_mut().root = name;
        named.to_mut().words.retain(|&id| id >= phrases.first_word(name));
    } else if let Some(&title) = title() {
        named.to_mut().words.retain(|&id| id > phrases.last_word(title).min(root - 1));
    }
    if tree.has_brackets() {
        let Phrase { words, root, .. } = named.to_mut();
        words.retain(|id| id == root || !is_in_ticker(tree, *id));
    }
    named
}

/// The name that follows the common noun `noun` without a comma.
fn name_after(tree: &Tree, phrases: &Phrases, noun: usize) -> Option<usize> {
    if !tree.has_any(noun, &[Relation::Appos, Relation::Flat]) {
        return None;
    }
    let is_described = |&id: &usize| {
        id > noun && matches!(tree.relation(id), Relation::Appos | Relation::Flat) && is_bearer(tree, id)
    };
    let is_plain_noun = tree.upos(noun) == "NOUN" && !matches!(tree.entity_label(noun), Some("PER" | "ORG"));
    let name = tree.dependents(noun).iter().copied().find(is_described).filter(|_| is_plain_noun)?;
    let start = phrases.first_word(name);
    let is_close = start > noun && !tree.continues_entity(start) && tree.upos(start - 1) != "PUNCT";
    (is_close
        && tree.upos(start) != "PUNCT"
        && !tree.has(name, Relation::Conj)
        && !tree.is(noun, WordClass::Honorific))
    .then_some(name)
}

/// The entity around `root`, or else the word with the parts of its name that follow it.
fn name(tree: &Tree, phrases: &Phrases, root: usize) -> Phrase {
    let first = (1..=root).rfind(|&id| !tree.continues_entity(id)).unwrap_or(root);
    let in_entity = (root + 1..).take_while(|&id| tree.continues_entity(id)).last();
    let last = in_entity.max(tree.dependents_by(root, Relation::Flat).next_back());
    phrases.between(first, last.unwrap_or(root).max(root), root)
}

/// A person or an organisation.
fn is_bearer(tree: &Tree, id: usize) -> bool {
    matches!(tree.entity_label(id), Some("PER" | "ORG"))
}

/// Whether `id` is in the brackets of "Apple (NASDAQ: AAPL)" or "Ford (F.N)", or is one of them.
pub(super) fn is_in_ticker(tree: &Tree, id: usize) -> bool {
    const MOST_TOKENS: usize = 7;
    if !tree.has_brackets() || tree.form(id).starts_with(char::is_lowercase) {
        return false;
    }
    let is_code = |word| !tree.form(word).contains(|c: char| c.is_alphabetic() && !c.is_ascii_uppercase());
    // An exchange may be written as a name: "(Nasdaq: AAPL)".
    let is_exchange = |word| word < tree.words() && tree.form(word + 1) == ":" && tree.form(word - 1) == "(";
    let fits = |&word: &usize| is_code(word) || is_exchange(word);
    let find = |words: &mut dyn Iterator<Item = usize>, brackets: [&str; 2]| {
        words.take(MOST_TOKENS).take_while(fits).find(|&word| brackets.contains(&tree.form(word)))
    };
    let Some(open) = find(&mut (2..=id).rev(), ["(", "（"]) else { return false };
    find(&mut (open..=tree.words()), [")", "）"]).is_some_and(|close| {
        id <= close && (open..close).any(|word| tree.form(word).contains(|c: char| c.is_ascii_uppercase()))
    })
}

fn is_name(tree: &Tree, id: usize) -> bool {
    tree.upos(id) == "PROPN"
}

/// A common noun, or a name that is used as one: "CEO of Acme", but not the "France" of "Paris, France".
fn is_description(tree: &Tree, id: usize) -> bool {
    let has_complement = tree.dependents_by(id, Relation::Nmod).any(|noun| tree.has(noun, Relation::Case));
    let is_noun =
        tree.upos(id) == "NOUN" || (is_name(tree, id) && has_complement && tree.entity_label(id).is_none());
    is_noun && !tree.has(id, Relation::Nummod) && !tree.has(id, Relation::Case)
}

/// "insulin, a hormone". Without the article, two common nouns side by side are often items of a list.
fn is_kind_of(tree: &Tree, phrases: &Phrases, apposition: usize, noun: usize) -> bool {
    tree.upos(noun) == "NOUN"
        && phrases.is_aside(apposition)
        && tree.dependent_in(apposition, Relation::Det, WordClass::Article).is_some()
}

fn is_title(tree: &Tree, id: usize, name: usize) -> bool {
    let is_marked = tree.label(id) == "nmod:desc";
    let is_named =
        || tree.has(name, Relation::Flat) || (is_bearer(tree, name) && tree.entity_label(id).is_none());
    let is_before_full_name =
        tree.relation(id) == Relation::Compound && tree.upos(id) == "NOUN" && is_named();
    // "Senators Lee and Kim" does not call Lee senators, and "Victims Sue Landlord" has no title at all.
    id < name
        && (is_marked || is_before_full_name)
        && is_name(tree, name)
        && !tree.has_feature(id, "Number=Plur")
        && tree.form(name - 1) != "-"
        && !tree.is(id, WordClass::Honorific)
}
