//! What a noun beside another says of it: "Ida Berg, the mayor", "the novelist Ann Lee", "President Kim".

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
        // A colon after a sentence's only noun opens a credit or a quotation: "Image: Ann Lee".
        let start = phrases.first_word(first);
        let is_label = tree.head(head) == Some(0)
            && !tree.has(head, Relation::Nsubj)
            && [start - 1, start].iter().any(|&word| tree.form(word) == ":");
        if is_label || phrases.is_bracketed(head) || is_in_ticker(tree, id) {
            return None;
        }
        // Brackets hold abbreviations and dates as often as descriptions, and a hyphen joins one word.
        let is_in_word = tree.form(id - 1) == "-" || (id < tree.words() && tree.form(id + 1) == "-");
        if is_in_word || (phrases.is_bracketed(first) && !tree.has(id, Relation::Det)) {
            return None;
        }
        if is_description(tree, id) && (is_name(tree, head) || is_kind_of(tree, phrases, first, head)) {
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

/// `phrase` without the description before its name, which has a triple of its own, and without a ticker:
/// "Daimler" for "truck maker Daimler".
pub(super) fn without_description(tree: &Tree, phrases: &Phrases, phrase: &Phrase) -> Phrase {
    let (mut named, root) = (phrase.clone(), phrase.root);
    if phrase.words.len() < 2 {
        return named;
    }
    let is_dropped = |&&id: &&usize| is_title(tree, id, root) && !tree.continues_entity(id + 1);
    if let Some(name) = name_after(tree, phrases, root).filter(|name| phrase.words.contains(name)) {
        named.root = name;
        named.words.retain(|&id| id >= phrases.first_word(name));
    } else if let Some(&title) =
        tree.dependents(root).iter().rfind(is_dropped).filter(|_| is_bearer(tree, root))
    {
        named.words.retain(|&id| id > phrases.last_word(title).min(root - 1));
    }
    named.words.retain(|&id| id == named.root || !is_in_ticker(tree, id));
    named
}

/// The name that follows the common noun `noun` without a comma.
fn name_after(tree: &Tree, phrases: &Phrases, noun: usize) -> Option<usize> {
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
    if tree.form(id).starts_with(char::is_lowercase) {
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
        && is_name(tree, name)
        && !tree.has_feature(id, "Number=Plur")
        && tree.form(name - 1) != "-"
        && (is_marked || is_before_full_name)
        && !tree.is(id, WordClass::Honorific)
}
