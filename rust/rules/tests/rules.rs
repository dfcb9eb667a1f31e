//! The rules on trees that are written out, with the word lists of the bundled languages.

use std::path::Path;
use std::sync::Once;

use deprs_document::language::register_rules;
use deprs_document::{Batch, Column, Language};
use deprs_rules::{Pattern, Phrase, Tree, enhance, noun_phrases, opinions, triples};

/// Each word of `tree` is `form/lemma/UPOS/head/deprel`, and may have FEATS as a sixth part.
fn parsed(code: &str, tree: &str) -> Batch {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../python/deprs/languages");
        let file = |code| (Language::of(code), folder.join(code).join("rules.toml"));
        register_rules(["en", "de", "fr", "pl"].map(file));
    });
    let mut batch = Batch::default();
    for word in tree.split_whitespace() {
        let parts: Vec<_> = word.split('/').chain([""]).collect();
        batch.push_word([parts[0], parts[1], parts[2], "", parts[5], parts[3], parts[4], "", ""]).unwrap();
    }
    batch.end_sentence().language = Some(Language::of(code));
    batch
}

fn spelled(batch: &Batch, phrase: &Phrase) -> String {
    let said = phrase.words.iter().map(|id| batch.get(Column::Form, id - 1));
    said.chain(phrase.implied.map(|word| &*word.form)).collect::<Vec<_>>().join(" ")
}

/// Each triple's parts, and then "not" if it is negated and the word that qualifies it.
fn facts(code: &str, tree: &str) -> Vec<String> {
    let batch = parsed(code, tree);
    let found = triples(&batch, &batch.sentences()[0]).unwrap();
    let describe = |triple: deprs_rules::Triple| {
        let phrases = [Some(&triple.subject), Some(&triple.predicate), triple.object.as_ref()];
        let mut parts: Vec<_> = phrases.into_iter().flatten().map(|part| spelled(&batch, part)).collect();
        parts.extend(triple.negated.then(|| "not".to_owned()));
        parts.extend(triple.qualifier.map(|id| batch.get(Column::Form, id - 1).to_owned()));
        parts.join(" | ")
    };
    found.into_iter().map(describe).collect()
}

fn enhanced(code: &str, tree: &str) -> Vec<String> {
    let mut batch = parsed(code, tree);
    enhance(&mut batch, |_| true);
    (0..batch.words()).map(|word| batch.get(Column::Deps, word).to_owned()).collect()
}

const SELLS: &str = "Ann/Ann/PROPN/2/nsubj bakes/bake/VERB/0/root and/and/CCONJ/4/cc sells/sell/VERB/2/conj \
                     bread/bread/NOUN/4/obj";

#[test]
fn conjuncts_share_their_subject() {
    assert_eq!(facts("en", SELLS).last().unwrap(), "Ann | sells | bread");
    assert_eq!(enhanced("en", SELLS), ["2:nsubj|4:nsubj", "0:root", "4:cc", "2:conj:and", "4:obj"]);
}

#[test]
fn a_passive_has_its_agent_as_the_subject() {
    let tree = "It/it/PRON/3/nsubj:pass was/be/AUX/3/aux:pass built/build/VERB/0/root by/by/ADP/5/case \
                Ann/Ann/PROPN/3/obl:agent";
    let [fact] = &facts("en", tree)[..] else { panic!("one triple") };
    assert!(fact.starts_with("Ann | ") && fact.ends_with(" | It"), "{fact}");
}

#[test]
fn each_language_negates_by_its_own_words() {
    let german = "Ann/Ann/PROPN/2/nsubj kauft/kaufen/VERB/0/root kein/kein/DET/4/det Brot/Brot/NOUN/2/obj";
    let english =
        "Ann/Ann/PROPN/3/nsubj never/never/ADV/3/advmod buys/buy/VERB/0/root bread/bread/NOUN/3/obj";
    assert!(facts("de", german)[0].ends_with("| not"));
    assert!(facts("en", english)[0].ends_with("| not"));
    assert!(!facts("fr", english)[0].ends_with("| not"));
}

#[test]
fn a_modal_qualifies_a_fact() {
    let tree = "Ann/Ann/PROPN/3/nsubj may/may/AUX/3/aux sell/sell/VERB/0/root bread/bread/NOUN/3/obj";
    assert_eq!(facts("en", tree), ["Ann | may sell | bread | may"]);
}

#[test]
fn a_marker_joins_a_label_only_where_the_language_allows_it() {
    let tree = |marker| format!("sat/sit/VERB/0/root {marker}/{marker}/ADP/3/case mats/mat/NOUN/1/obl");
    assert_eq!(enhanced("en", &tree("on"))[2], "1:obl:on");
    assert_eq!(enhanced("en", &tree("onn"))[2], "1:obl");
    assert_eq!(enhanced("hr", &tree("na"))[2], "1:obl");
}

#[test]
fn an_opinion_has_its_compounds_and_its_degree() {
    let tree = "The/the/DET/3/det battery/battery/NOUN/3/compound life/life/NOUN/6/nsubj is/be/AUX/6/cop \
                too/too/ADV/6/advmod short/short/ADJ/0/root";
    let batch = parsed("en", tree);
    let [opinion] = &opinions(&batch, &batch.sentences()[0]).unwrap()[..] else { panic!("one opinion") };
    assert_eq!(spelled(&batch, &opinion.aspect), "battery life");
    assert_eq!(spelled(&batch, &opinion.opinion), "too short");
}

#[test]
fn noun_phrases_end_before_a_preposition() {
    let tree = "The/the/DET/3/det old/old/ADJ/3/amod owner/owner/NOUN/7/nsubj of/of/ADP/6/case \
                the/the/DET/6/det shop/shop/NOUN/3/nmod left/leave/VERB/0/root";
    let batch = parsed("en", tree);
    let phrases = noun_phrases(&Tree::of(&batch, &batch.sentences()[0]));
    let phrases: Vec<_> = phrases.iter().map(|phrase| spelled(&batch, phrase)).collect();
    assert_eq!(phrases, ["The old owner", "the shop"]);
}

#[test]
fn a_pattern_finds_the_words_that_fit_it() {
    let batch = parsed("en", SELLS);
    let count =
        |request| Pattern::new(request).unwrap().matches(&batch, &batch.sentences()[0]).unwrap().found.len();
    assert_eq!(count("pattern { V [upos=VERB] }"), 2);
    assert_eq!(count("pattern { V [upos=VERB] } without { V -[obj]-> O }"), 1);
    assert!(Pattern::new("pattern { V [upos=VERB }").is_err());
}
