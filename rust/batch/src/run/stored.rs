//! Turns a stored `words` column back into sentences.

use deprs_document::{Batch, Error, NER, NO_SPACE, Result, entries};

use crate::io::StoredWord;
use crate::views::words::{DOUBT, GUESS, LANGUAGE, TOKEN};

/// Slices a text by code points, quickly if the places never fall.
struct Cursor<'a> {
    rest: &'a str,
    place: i32,
}

impl<'a> Cursor<'a> {
    fn advance(&mut self, place: i32) -> Option<&'a str> {
        let count = usize::try_from(place - self.place).ok()?;
        let bytes = match self.rest.get(..count) {
            Some(start) if start.is_ascii() => count,
            _ => self.rest.char_indices().map(|(at, _)| at).chain([self.rest.len()]).nth(count)?,
        };
        let (passed, rest) = self.rest.split_at(bytes);
        (self.rest, self.place) = (rest, place);
        Some(passed)
    }

    fn slice(&mut self, start: i32, end: i32) -> Option<&'a str> {
        self.advance(start)?;
        self.advance(end)
    }
}

fn cell<'a>(cell: &'a crate::io::Cell) -> &'a str {
    cell.as_ref().map_or("", |text| &text.0)
}

fn place_of(word: &StoredWord) -> Option<(i32, i32)> {
    word.start.zip(word.end).filter(|&(start, end)| 0 <= start && start <= end)
}

/// The rest of the entry of a word's `misc` that starts with `key`.
fn note<'a>(word: &'a StoredWord, key: &str) -> Option<&'a str> {
    entries(cell(&word.misc)).find_map(|entry| entry.strip_prefix(key))
}

/// The number of words and the spelling of the multiword token that `word` starts.
fn token_at<'a>(word: &'a StoredWord) -> Option<(usize, &'a str)> {
    let (words, spelling) = note(word, TOKEN)?.split_once(':')?;
    Some((words.parse().ok().filter(|&words| words > 0)?, spelling))
}

/// The words of each token. Those that do not spell their token share its offsets.
fn tokens_of<'a, 'b>(mut words: &'a [StoredWord<'b>]) -> impl Iterator<Item = &'a [StoredWord<'b>]> {
    std::iter::from_fn(move || {
        let (first, place) = (words.first()?, place_of(words.first()?));
        let sharing = || words.iter().take_while(|word| place.is_some() && place_of(word) == place).count();
        words.split_off(..token_at(first).map_or_else(sharing, |(count, _)| count).clamp(1, words.len()))
    })
}

/// Whether a cell of text is a `words` column that some program has written out, as into CSV.
pub(super) fn is_spelled_words(text: &str) -> bool {
    let Some(first) = text.strip_prefix('[').and_then(|rest| rest.trim_start().split_once('}')) else {
        return false;
    };
    let has = |key: &str| {
        first
            .0
            .match_indices(key)
            .any(|(at, _)| first.0[at + key.len()..].starts_with(['"', '\'', '\\', '=', ':']))
    };
    first.0.starts_with('{') && has("form") && has("deprel")
}

/// The words in such a cell.
pub(super) fn read_spelled_words(text: &str) -> Result<Vec<StoredWord<'_>>> {
    serde_json::from_str(text).map_err(|_| {
        Error::input(
            "this is a list of words that was turned into text, but not into JSON; keep parses in Parquet or JSONL, \
             or parse the text's own column",
        )
    })
}

/// Adds the sentences of one row. Their texts are made of the forms, with a space wherever the offsets leave
/// a gap. Where the words lack `misc`, the row's own `text` tells a gap of markup from one of white space, and spells
/// a token such as "zum".
pub(super) fn push_sentences(words: &[StoredWord], text: Option<&str>, batch: &mut Batch) -> Result<()> {
    let mut cursor = Cursor { rest: text.unwrap_or_default(), place: 0 };
    let (mut comment, mut misc) = (String::new(), String::new());
    for sentence in words.chunk_by(|word, next| word.sentence == next.sentence) {
        comment.clear();
        comment.push_str("# text = ");
        let mut ranges = Vec::new();
        let mut tokens = tokens_of(sentence).peekable();
        while let Some(token) = tokens.next() {
            let place = place_of(&token[0]);
            let spelled = place.filter(|_| token.len() > 1).and_then(|(start, end)| cursor.slice(start, end));
            let spelled = spelled.filter(|spelled| !spelled.contains(char::is_whitespace));
            let noted = token_at(&token[0]).map(|(_, spelling)| spelling.replace("\\p", "|"));
            let spelled = noted.as_deref().or(spelled);
            let gap = place
                .zip(tokens.peek().and_then(|next| place_of(&next[0])))
                .map(|((_, end), (start, _))| (end, start));
            let touches = note(&token[token.len() - 1], NO_SPACE).is_some()
                || gap.is_some_and(|(end, start)| {
                    start == end
                        || (start > end + 2 && cursor.slice(end, start).is_some_and(is_inline_markup))
                });
            for (index, word) in token.iter().enumerate() {
                if spelled.is_none() {
                    comment.extend([if index > 0 { " " } else { "" }, cell(&word.form)]);
                }
                misc.clear();
                misc.push_str(if touches && spelled.is_none() && index + 1 == token.len() {
                    NO_SPACE
                } else {
                    ""
                });
                if word.ner.is_some() {
                    misc.extend([if misc.is_empty() { "" } else { "|" }, NER, cell(&word.ner)]);
                }
                push_word(word, &misc, sentence.len(), batch)?;
            }
            if let Some(spelled) = spelled {
                let (last, misc) = (batch.open_words(), if touches { NO_SPACE } else { "_" });
                let before = last - token.len();
                ranges
                    .push((before, format!("{}-{last}\t{spelled}\t_\t_\t_\t_\t_\t_\t_\t{misc}", before + 1)));
                comment.push_str(spelled);
            }
            comment.push_str(if touches { "" } else { " " });
        }
        batch.push_line(0, comment.trim_end())?;
        ranges.iter().try_for_each(|(before, line)| batch.push_line(*before, line))?;
        let (first, ended) = (&sentence[0], batch.end_sentence());
        (ended.from_text, ended.is_stored) = (true, true);
        ended.language = note(first, LANGUAGE).and_then(|code| code.parse().ok());
        (ended.is_guess, ended.is_doubtful) = (note(first, GUESS).is_some(), note(first, DOUBT).is_some());
    }
    Ok(())
}

fn is_inline_markup(gap: &str) -> bool {
    gap.starts_with('<') && gap.ends_with('>') && !gap.contains(char::is_whitespace) && !gap.contains("<br")
}

fn push_word(word: &StoredWord, misc: &str, sentence_words: usize, batch: &mut Batch) -> Result<()> {
    let [form, lemma, upos, xpos, feats, deprel, deps] =
        [&word.form, &word.lemma, &word.upos, &word.xpos, &word.feats, &word.deprel, &word.deps].map(cell);
    let head = word.head.map(|head| {
        let inside = u32::try_from(head).ok().filter(|&head| head as usize <= sentence_words);
        inside.ok_or_else(|| {
            Error::input(format!(
                "the head {head} is outside its sentence of {sentence_words} words; were words left out?"
            ))
        })
    });
    let head = head.transpose()?;
    if word.id.is_some_and(|id| id as usize != batch.open_words() + 1) {
        return Err(Error::input(
            "the ids of the words do not count from 1 in each sentence; were words left out?",
        ));
    }
    batch.pad_offsets();
    batch.push_word([form, lemma, upos, xpos, feats, "", deprel, deps, misc])?;
    *batch.heads.last_mut().expect("just pushed") = head;
    batch.offsets.extend(place_of(word).map(|(start, end)| [start as u32, end as u32]));
    Ok(())
}
