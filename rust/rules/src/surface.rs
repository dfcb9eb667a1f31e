//! How a sentence's words stand in its text: the spaces between them, and their offsets.

use std::borrow::Cow;
use std::ops::Range;

use deprs_document::spelling::is_written_without_spaces;
use deprs_document::view::{Located, Value};
use deprs_document::{Column, MultiwordToken, NO_SPACE, entries};

use super::phrases::Phrase;
use super::tree::Tree;

pub struct Surface<'a> {
    /// Per id, with nothing at 0.
    forms: Vec<&'a str>,
    located: Located<'a>,
    /// Per id, whether the next word follows without a space.
    touches_next: Vec<bool>,
    /// Per id, in code points of the row's text.
    offsets: Vec<Option<[i32; 2]>>,
    whole: Cow<'a, str>,
    /// The tokens that their words do not spell, such as "du".
    contractions: Vec<MultiwordToken<'a>>,
}

impl<'a> Surface<'a> {
    pub fn new(located: Located<'a>) -> Self {
        let Located { batch, sentence, .. } = located;
        let (words, cell) = (sentence.words.len(), |column, id: usize| {
            if id == 0 { "" } else { batch.get(column, sentence.words.start + id - 1) }
        });
        let forms: Vec<_> = (0..=words).map(|id| cell(Column::Form, id)).collect();
        let given = located.sentence.words.clone().map(|word| located.offsets(word));
        let offsets: Vec<_> = std::iter::once(None).chain(given).collect();
        let touches = |id: usize| {
            let next = offsets.get(id + 1).copied().flatten();
            offsets[id].zip(next).is_some_and(|([_, end], [start, _])| end == start)
                || has_no_space(cell(Column::Misc, id))
        };
        let mut surface = Self {
            touches_next: (0..=words).map(touches).collect(),
            located,
            forms,
            offsets,
            whole: "".into(),
            contractions: Vec::new(),
        };
        // The words of "didn't" spell their token, and those of "du" share its place.
        let mut unspelled = Vec::new();
        for token in batch.multiword_tokens(sentence).filter(|token| *token.ids.end() <= words) {
            let (first, last) = (*token.ids.start(), *token.ids.end());
            surface.touches_next[last] |= has_no_space(token.misc);
            if surface.forms[first..=last].iter().try_fold(token.form, |rest, form| rest.strip_prefix(form))
                == Some("")
            {
                surface.touches_next[first..last].fill(true);
            } else {
                unspelled.push(token);
            }
        }
        if let (None, Some(text)) = (surface.offsets[1], located.batch.text_of(located.sentence)) {
            surface.offsets = aligned(&surface.forms, &unspelled, text).unwrap_or(surface.offsets);
        }
        surface.contractions = unspelled;
        surface.whole =
            batch.comment(sentence, "text").map_or_else(|| surface.text(1..=words).into(), Cow::from);
        surface
    }

    fn is_adposition(&self, id: usize) -> bool {
        let Located { batch, sentence, .. } = self.located;
        batch.get(Column::Upos, sentence.words.start + id - 1) == "ADP"
    }

    /// The sentence's text, with each run of white space as one space.
    pub fn sentence_text(&self) -> &str {
        &self.whole
    }

    /// Adds a word to a `text` whose last word was `before`, with a space unless they touch.
    pub fn push_word(&self, text: &mut String, before: Option<usize>, id: usize) {
        if before.is_some_and(|before| before + 1 != id || !self.touches_next[before]) {
            text.push(' ');
        }
        text.push_str(self.forms[id]);
    }

    /// The words as the sentence has them. A contraction stays whole if all its words are among them.
    pub fn text(&self, ids: impl IntoIterator<Item = usize>) -> String {
        let mut text = String::new();
        self.push_words(&mut text, ids);
        text
    }

    fn push_words(&self, text: &mut String, ids: impl IntoIterator<Item = usize>) {
        let mut before = None;
        // The place in `text` of a contraction's first word, while its others follow.
        let mut open: Option<(usize, &MultiwordToken)> = None;
        for id in ids {
            self.push_word(text, before, id);
            let start = text.len() - self.forms[id].len();
            // "In 2017 she left" gives "left in": the capital belongs to the start of the sentence.
            if before.is_some_and(|before| id < before) && self.is_adposition(id) {
                text.replace_range(start.., &self.forms[id].to_lowercase());
            }
            open = match self.contractions.iter().find(|token| *token.ids.start() == id) {
                Some(token) => Some((start, token)),
                None => open.filter(|_| before == Some(id - 1)),
            };
            if let Some((start, token)) = open.take_if(|(_, token)| *token.ids.end() == id) {
                text.replace_range(start.., token.form);
            }
            before = Some(id);
        }
    }

    /// The text of a phrase, with its unsaid word.
    pub fn phrase_text(&self, phrase: &Phrase) -> String {
        let mut text = String::new();
        self.push_phrase(&mut text, phrase);
        text
    }

    /// Adds the text of a phrase to `text`, and gives its place there.
    pub fn push_phrase(&self, text: &mut String, phrase: &Phrase) -> Range<usize> {
        let start = text.len();
        if let Some(respelled) = &phrase.respelled {
            text.push_str(respelled);
        } else {
            self.push_words(text, phrase.words.iter().copied());
            if let Some(word) = phrase.implied {
                text.extend([if text.len() == start { "" } else { " " }, &word.form]);
            }
        }
        start..text.len()
    }

    /// The start of the earliest of `ids` and the end of the latest; nulls if they have none.
    pub fn extent(&self, ids: impl IntoIterator<Item = usize>) -> [Value<'static>; 2] {
        let offsets = ids.into_iter().filter_map(|id| self.offsets[id]);
        let extent = offsets
            .reduce(|[start, end], [other_start, other_end]| [start.min(other_start), end.max(other_end)]);
        extent.map_or([Value::Null; 2], |extent| extent.map(Value::Integer))
    }
}

/// The words as `spelling` gives them, with a space between two unless the text or the script has none.
pub(crate) fn spaced<'a>(
    tree: &Tree,
    ids: impl IntoIterator<Item = usize>,
    spelling: impl Fn(usize) -> Cow<'a, str>,
) -> String {
    let (mut text, mut before) = (String::new(), None);
    for id in ids {
        let word = spelling(id);
        let is_unspaced =
            text.ends_with(is_written_without_spaces) && word.starts_with(is_written_without_spaces);
        let touches = |before| before + 1 == id && has_no_space(tree.get(Column::Misc, before));
        if !is_unspaced && before.is_some_and(|before| !touches(before)) {
            text.push(' ');
        }
        text.push_str(&word);
        before = Some(id);
    }
    text
}

pub(crate) fn has_no_space(misc: &str) -> bool {
    misc.len() >= NO_SPACE.len() && entries(misc).any(|entry| entry == NO_SPACE)
}

/// Each id's place in a treebank's `# text`, if the forms spell it.
fn aligned(forms: &[&str], unspelled: &[MultiwordToken], text: &str) -> Option<Vec<Option<[i32; 2]>>> {
    let mut unspelled = unspelled.iter().peekable();
    let (mut offsets, mut rest, mut end) = (vec![None], text, 0);
    while let Some(&form) = forms.get(offsets.len()) {
        let token = unspelled.next_if(|token| *token.ids.start() == offsets.len());
        let (form, last) = token.map_or((form, offsets.len()), |token| (token.form, *token.ids.end()));
        let start = end + rest.chars().take_while(|c| c.is_whitespace()).count() as i32;
        rest = rest.trim_start().strip_prefix(form)?;
        end = start + form.chars().count() as i32;
        offsets.resize(last + 1, Some([start, end]));
    }
    Some(offsets)
}
