//! The segmenters and lemmatisers of the bundled languages, on everyday text. No network takes part.

use deprs_document::{Batch, Column, NEVER};
use deprs_kernel::Shared;
use deprs_model::segment::TextOptions;
use deprs_model::store::Archive;
use deprs_model::text_stages::TextStages;

fn pack(code: &str) -> TextStages {
    let path = format!("{}/../../python/deprs/languages/{code}/text.pack", env!("CARGO_MANIFEST_DIR"));
    let archive = Archive::open(&Shared::copy_of(&std::fs::read(path).unwrap())).unwrap();
    TextStages::load(&archive.decompressed().unwrap()).unwrap()
}

/// The words with spaces between them, and " | " between sentences.
fn segmented(code: &str, text: &str) -> String {
    let mut batch = Batch::default();
    pack(code).segmenter.unwrap().segment_text(text, &TextOptions::default(), &mut batch, NEVER).unwrap();
    let words = |sentence: &deprs_document::Sentence| {
        sentence.words.clone().map(|word| batch.get(Column::Form, word)).collect::<Vec<_>>().join(" ")
    };
    batch.sentences().iter().map(words).collect::<Vec<_>>().join(" | ")
}

fn lemma(code: &str, form: &str, upos: &str, feats: &str) -> String {
    let mut batch = Batch::default();
    batch.push_word([form, "", upos, "", feats, "", "", "", ""]).unwrap();
    let words = batch.end_sentence().words.clone();
    pack(code).lemmatizer.unwrap().fill(&mut batch, &[words], true);
    batch.get(Column::Lemma, 0).to_owned()
}

#[test]
fn an_elision_is_a_word_with_either_apostrophe() {
    assert_eq!(segmented("it", "Ho perso l'ombrello e un’amica."), "Ho perso l' ombrello e un’ amica .");
    assert_eq!(segmented("fr", "J’aime l'odeur qu'il a."), "J’ aime l' odeur qu' il a .");
}

#[test]
fn clitics_leave_an_imperative_and_stay_in_a_noun() {
    assert_eq!(segmented("es", "Tráemelo con un caramelo."), "Trae me lo con un caramelo .");
    assert_eq!(segmented("it", "Portamelo sul tavolo."), "Porta me lo su il tavolo .");
}

#[test]
fn an_inverted_subject_is_a_word() {
    assert_eq!(segmented("fr", "Pourquoi pleure-t-elle ?"), "Pourquoi pleure -t-elle ?");
}

#[test]
fn a_stop_after_a_german_number_ends_a_sentence_unless_it_makes_an_ordinal() {
    assert_eq!(segmented("de", "Wir ziehen am 7. Juli um.").matches('|').count(), 0);
    assert_eq!(segmented("de", "Ich wohne in Zimmer 41. Das Bad ist klein.").matches('|').count(), 1);
}

#[test]
fn a_gender_mark_stays_in_its_word() {
    assert_eq!(segmented("de", "Die Gärtner:innen und Köch*innen."), "Die Gärtner:innen und Köch*innen .");
}

#[test]
fn an_address_ends_where_chinese_or_japanese_goes_on() {
    assert!(segmented("zh", "详情请看https://example.org/a了解。").contains(" https://example.org/a "));
    assert!(segmented("ja", "連絡はann@example.orgまで。").contains(" ann@example.org "));
}

#[test]
fn traditional_characters_are_cut_as_simplified_ones_and_stay_as_typed() {
    let lengths = |words: &str| words.split(' ').map(|word| word.chars().count()).collect::<Vec<_>>();
    let traditional = segmented("zh", "這個問題對學生來說很難。");
    assert_eq!(traditional.replace(' ', ""), "這個問題對學生來說很難。");
    assert_eq!(lengths(&traditional), lengths(&segmented("zh", "这个问题对学生来说很难。")));
}

#[test]
fn arabic_and_hebrew_clitics_are_words() {
    assert!(segmented("ar", "ذهب الولد والبنت إلى المدرسة.").contains(" و البنت "));
    assert!(segmented("he", "הילד הלך לבית הספר.").starts_with("ה ילד "));
}

#[test]
fn first_and_second_persons_have_their_infinitive() {
    let first = "Mood=Ind|Number=Sing|Person=1|Tense=Pres|VerbForm=Fin";
    let second = "Mood=Ind|Number=Sing|Person=2|Tense=Pres|VerbForm=Fin";
    for (code, form, feats, expected) in [
        ("es", "duermo", first, "dormir"),
        ("it", "scelgo", first, "scegliere"),
        ("pt", "durmo", first, "dormir"),
        ("fr", "bois", second, "boire"),
        ("de", "schläfst", second, "schlafen"),
        ("de", "wartest", second, "warten"),
        ("pt", "prefiro", first, "preferir"),
        ("ru", "пишешь", second, "писать"),
        ("pl", "piszesz", second, "pisać"),
    ] {
        assert_eq!(lemma(code, form, "VERB", feats), expected);
    }
}

#[test]
fn a_dictionary_word_is_its_own_lemma() {
    assert_eq!(lemma("es", "bueno", "ADJ", "Gender=Masc|Number=Sing"), "bueno");
    assert_eq!(lemma("es", "galería", "NOUN", "Gender=Fem|Number=Sing"), "galería");
    assert_eq!(lemma("es", "bombas", "NOUN", "Gender=Fem|Number=Plur"), "bomba");
    assert_eq!(lemma("pt", "pianista", "NOUN", "Number=Sing"), "pianista");
    assert_eq!(lemma("pt", "sapatos", "NOUN", "Gender=Masc|Number=Plur"), "sapato");
}

#[test]
fn a_plain_stop_ends_a_sentence_however_rare_it_is_in_the_treebank() {
    assert_eq!(segmented("ru", "Где мои ключи? Я их потеряла."), "Где мои ключи ? | Я их потеряла .");
    assert_eq!(segmented("ar", "دفعت خمسين دولارا. لم يعجبني الفندق.").matches('|').count(), 1);
}
