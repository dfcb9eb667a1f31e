//! Text that another program, such as spaCy, has cut into tokens.
//!
//! A model has learned its treebank's words. So a token that holds several of those, as "zum" and
//! "US-Präsident" do, is parsed as its words, and then takes the place of the one nearest to the root. A word
//! that was cut at its signs, as in "Jean", "-", "Pierre", is parsed whole, and one piece stands for it.

mod projection;

pub use projection::Annotation;

use std::ops::Range;

use deprs_document::{Batch, Column, Language, Result};

/// One of the other program's tokens.
pub struct Token<'a> {
    pub text: &'a str,
    /// In code points of the whole text.
    pub offsets: [u32; 2],
    pub is_space: bool,
    /// What the other program has said, if anything.
    pub starts_sentence: Option<bool>,
}

/// Foreign tokens, with the batch of their words.
#[derive(Default)]
pub struct Alignment<'a> {
    pub batch: Batch,
    /// The tokens of each of the batch's sentences.
    sentences: Vec<&'a [Token<'a>]>,
    /// Per token, what it is to the batch.
    links: Vec<Link>,
    /// Per word, the code points within its token that it, or its contraction, is spelled with. A word in pieces
    /// has none.
    spellings: Vec<Option<[u32; 2]>>,
}

enum Link {
    Space,
    /// It is these words, or stands for this one.
    Words(Range<usize>),
    /// It is a piece of a word, for which the token so many places on stands.
    Piece(isize),
}

/// One of the segmenter's tokens.
struct OwnToken {
    offsets: [u32; 2],
    words: Range<usize>,
}

/// Where each token of a batch from the segmenter stands, in code points. A contraction is one token.
pub fn token_offsets(segmented: &Batch) -> Vec<[u32; 2]> {
    own_tokens(segmented).into_iter().map(|token| token.offsets).collect()
}

fn own_tokens(segmented: &Batch) -> Vec<OwnToken> {
    let mut tokens = Vec::with_capacity(segmented.words());
    for sentence in segmented.sentences() {
        let mut contractions = segmented.multiword_tokens(sentence).peekable();
        let mut first = sentence.words.start;
        while first < sentence.words.end {
            let id = first - sentence.words.start + 1;
            let last = contractions
                .next_if(|token| *token.ids.start() == id)
                .map_or(first, |token| sentence.words.start + token.ids.end() - 1);
            let offsets = [segmented.offsets[first][0], segmented.offsets[last][1]];
            tokens.push(OwnToken { offsets, words: first..last + 1 });
            first = last + 1;
        }
    }
    tokens
}

/// Those of `own` that make up `token` exactly, or none. All up to its end are taken off.
fn take_parts<'a>(own: &mut &'a [OwnToken], token: &Token) -> &'a [OwnToken] {
    let [start, end] = token.offsets;
    let before = own.iter().take_while(|part| part.offsets[0] < start).count();
    let inside = own[before..].iter().take_while(|part| part.offsets[1] <= end).count();
    let parts;
    (parts, *own) = own[before..].split_at(inside);
    let fits = parts.first().is_some_and(|first| first.offsets[0] == start)
        && parts.last().is_some_and(|last| last.offsets[1] == end);
    if fits { parts } else { &[] }
}

/// How many of the first `tokens` are pieces of the next of `own`, cut only beside signs. Without any, 1.
fn count_pieces(own: &[OwnToken], tokens: &[Token]) -> usize {
    let [start, end] = tokens[0].offsets;
    let next = own.iter().find(|word| word.offsets[0] >= start);
    let Some(word) =
        next.filter(|word| word.offsets[0] == start && word.offsets[1] > end && word.words.len() == 1)
    else {
        return 1;
    };
    let is_cut_at_sign = |pair: &[Token]| {
        pair[0].offsets[1] == pair[1].offsets[0]
            && !pair[1].is_space
            && !(pair[0].text.ends_with(char::is_alphanumeric)
                && pair[1].text.starts_with(char::is_alphanumeric))
    };
    let joined =
        tokens.windows(2).take_while(|pair| is_cut_at_sign(pair) && pair[1].offsets[1] <= word.offsets[1]);
    let count = 1 + joined.count();
    if tokens[count - 1].offsets[1] == word.offsets[1] { count } else { 1 }
}

/// The sentences of `tokens`. The segmenter decides where the other program has not.
fn sentences_of<'a>(tokens: &'a [Token<'a>], segmented: &Batch) -> Vec<&'a [Token<'a>]> {
    let mut starts = segmented.sentences().iter().map(|own| segmented.offsets[own.words.start][0]).peekable();
    let (mut sentences, mut first, mut has_word) = (Vec::new(), 0, false);
    for (index, token) in tokens.iter().enumerate() {
        while starts.next_if(|&start| start < token.offsets[0]).is_some() {}
        if has_word && token.starts_sentence.unwrap_or(starts.peek() == Some(&token.offsets[0])) {
            sentences.push(&tokens[first..index]);
            (first, has_word) = (index, false);
        }
        has_word |= !token.is_space;
    }
    sentences.push(&tokens[first..]);
    sentences
}

impl<'a> Alignment<'a> {
    /// Adds the `tokens` of one text, which the segmenter has read as `segmented`. Unless it `recuts` them,
    /// each token is a word.
    ///
    /// # Errors
    /// If the batch is full.
    pub fn push(
        &mut self,
        tokens: &'a [Token<'a>],
        segmented: &Batch,
        recuts: bool,
        language: Language,
    ) -> Result<()> {
        let own = if recuts { own_tokens(segmented) } else { Vec::new() };
        let mut own = &own[..];
        for sentence in sentences_of(tokens, segmented) {
            let mut rest = sentence;
            while let Some(token) = rest.first() {
                let (first, count) = (self.batch.words(), count_pieces(own, rest));
                let parts = take_parts(&mut own, token);
                if token.is_space {
                    self.links.push(Link::Space);
                } else if count > 1 {
                    self.push_pieces(&rest[..count])?;
                } else {
                    self.push_words(token, parts, segmented)?;
                    self.links.push(Link::Words(first..self.batch.words()));
                }
                rest = &rest[if token.is_space { 1 } else { count }..];
            }
            self.batch.end_sentence().language = Some(language);
            self.sentences.push(sentence);
        }
        Ok(())
    }

    /// The first piece with a letter or a digit stands for the word.
    fn push_pieces(&mut self, pieces: &[Token]) -> Result<()> {
        let word = self.batch.words();
        let lead = pieces.iter().position(|piece| piece.text.contains(char::is_alphanumeric)).unwrap_or(0);
        self.links.extend((0..pieces.len()).map(|index| match lead as isize - index as isize {
            0 => Link::Words(word..word + 1),
            distance => Link::Piece(distance),
        }));
        let form: String = pieces.iter().map(|piece| piece.text).collect();
        self.push_word(&form, [pieces[0].offsets[0], pieces[pieces.len() - 1].offsets[1]], None)
    }

    fn push_words(&mut self, token: &Token, parts: &[OwnToken], segmented: &Batch) -> Result<()> {
        if parts.is_empty() {
            let breaks = ['\t', '\n', '\r'];
            let spaced = token.text.contains(breaks).then(|| token.text.replace(breaks, " "));
            return self.push_word(spaced.as_deref().unwrap_or(token.text), token.offsets, Some(token));
        }
        for part in parts {
            for word in part.words.clone() {
                self.push_word(segmented.get(Column::Form, word), part.offsets, Some(token))?;
            }
        }
        Ok(())
    }

    /// `token` is the one that holds all of the word.
    fn push_word(&mut self, form: &str, offsets: [u32; 2], token: Option<&Token>) -> Result<()> {
        self.spellings.push(token.map(|token| offsets.map(|offset| offset - token.offsets[0])));
        self.batch.offsets.push(offsets);
        self.batch.push_word([form, "", "", "", "", "", "", "", ""])
    }
}
