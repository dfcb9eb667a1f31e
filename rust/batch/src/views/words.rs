//! The usual view: a row per word.

use deprs_document::view::{Field, Kind, Located, Rows, Value, View};
use deprs_document::{Column, NO_SPACE, entries};

/// The entries of a stored word's `misc`. A sentence's first word has those about its language.
pub(crate) const LANGUAGE: &str = "Lang=";
pub(crate) const GUESS: &str = "LangGuess=Yes";
pub(crate) const DOUBT: &str = "LangDoubt=Yes";
/// On the first word of a token such as "del": the number of its words, a colon and its spelling.
pub(crate) const TOKEN: &str = "Token=";

pub(crate) struct Words {
    /// Beside a table's columns `id` is `word_id`, since so many tables have an `id` already.
    pub is_exploded: bool,
    pub confidence: bool,
    pub enhanced: bool,
    pub entities: bool,
}

impl View for Words {
    fn fields(&self) -> Vec<Field> {
        let mut fields = vec![
            Field::new("sentence", Kind::Integer),
            Field::new(if self.is_exploded { "word_id" } else { "id" }, Kind::Integer),
        ];
        fields.extend(["form", "lemma", "upos", "xpos", "feats"].map(|name| Field::new(name, Kind::Text)));
        fields.extend([Field::new("head", Kind::Integer), Field::new("deprel", Kind::Text)]);
        fields.extend(["start", "end"].map(|name| Field::new(name, Kind::Integer)));
        fields.extend(self.confidence.then(|| Field::new("head_prob", Kind::Float)));
        fields.extend(self.enhanced.then(|| Field::new("deps", Kind::Text)));
        fields.extend(self.entities.then(|| Field::new("ner", Kind::Text)));
        fields.extend((!self.is_exploded).then(|| Field::new("misc", Kind::Text)));
        fields
    }

    fn rows(&self, located: Located, rows: &mut dyn Rows) -> Result<(), String> {
        let batch = located.batch;
        let notes = if self.is_exploded { Vec::new() } else { notes_of(located) };
        let (mut values, mut notes) = (Vec::with_capacity(15), notes.iter().peekable());
        for (word, id) in located.sentence.words.clone().zip(1..) {
            let cell = |column| match batch.get(column, word) {
                "" => Value::Null,
                text => Value::Text(text),
            };
            let head = batch.head(word).and_then(|head| i32::try_from(head).ok());
            values.clear();
            values.extend([Value::Integer(located.number), Value::Integer(id)]);
            values.extend([Column::Form, Column::Lemma, Column::Upos, Column::Xpos, Column::Feats].map(cell));
            values.extend([head.map_or(Value::Null, Value::Integer), cell(Column::Deprel)]);
            values.extend(
                located.offsets(word).map_or([Value::Null; 2], |offsets| offsets.map(Value::Integer)),
            );
            if self.confidence {
                values.push(batch.head_prob(word).map_or(Value::Null, Value::Float));
            }
            if self.enhanced {
                values.push(cell(Column::Deps));
            }
            if self.entities {
                values.push(super::text(batch.entity_tag(word)));
            }
            if !self.is_exploded {
                values
                    .push(super::text(notes.next_if(|(own, _)| *own == word).map(|(_, note)| note.as_str())));
            }
            rows.push(&values);
        }
        Ok(())
    }
}

/// What the other fields do not tell of a sentence, by the index of its word and in order.
fn notes_of(Located { batch, sentence, .. }: Located) -> Vec<(usize, String)> {
    let (first, end) = (sentence.words.start, sentence.words.end);
    let language = sentence.language.map(|language| format!("{LANGUAGE}{language}"));
    let doubts = [(GUESS, sentence.is_guess), (DOUBT, sentence.is_doubtful)];
    let doubts = doubts.into_iter().filter(|&(_, holds)| holds).map(|(entry, _)| entry.to_owned());
    let mut notes: Vec<_> = language.into_iter().chain(doubts).map(|entry| (first, entry)).collect();
    // Markup may stand between words that touch, and a treebank's words have no offsets.
    let hides_touch = |word: usize, misc: &str| {
        let touches = || {
            batch
                .offsets(word)
                .zip(batch.offsets(word + 1))
                .is_some_and(|([_, end], [start, _])| end == start)
        };
        misc.len() >= NO_SPACE.len()
            && word + 1 < end
            && !touches()
            && entries(misc).any(|entry| entry == NO_SPACE)
    };
    let touching = (first..end).filter(|&word| hides_touch(word, batch.get(Column::Misc, word)));
    notes.extend(touching.map(|word| (word, NO_SPACE.to_owned())));
    for token in batch.multiword_tokens(sentence).filter(|token| (1..=end - first).contains(token.ids.end()))
    {
        let (start, last) = (first + token.ids.start() - 1, first + token.ids.end() - 1);
        let is_spelled =
            (start..=last).map(|word| batch.get(Column::Form, word)).collect::<String>() == token.form;
        if !is_spelled || batch.offsets(start).is_none() {
            notes.push((start, format!("{TOKEN}{}:{}", token.ids.count(), token.form.replace('|', "\\p"))));
        }
        notes.extend(hides_touch(last, token.misc).then(|| (last, NO_SPACE.to_owned())));
    }
    notes.sort_by_key(|&(word, _)| word);
    notes.dedup_by(|(word, entry), (kept_word, kept)| {
        if word == kept_word {
            kept.extend(["|", entry]);
        }
        word == kept_word
    });
    notes
}
