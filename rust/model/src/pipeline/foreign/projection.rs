//! From the parse of the words back to the foreign tokens.

use std::borrow::Cow;
use std::iter::successors;
use std::ops::Range;

use deprs_document::spelling::prefix;
use deprs_document::{Column, Sentence};

use super::{Alignment, Link, Token};
use crate::inventory::feature_name;

/// What the parse says of one foreign token.
pub struct Annotation<'a> {
    /// How many tokens later its head stands. A root has 0.
    pub head: isize,
    /// Its DEPREL, UPOS, XPOS, FEATS and LEMMA. White space has no word, and so none of them.
    pub cells: Option<[Cow<'a, str>; 5]>,
    /// The label of its entity, and whether the token is that entity's first.
    pub entity: Option<(&'a str, bool)>,
    pub starts_sentence: bool,
}

impl<'a> Alignment<'a> {
    /// Calls `visit` on every token in turn, once the batch is parsed.
    ///
    /// # Errors
    /// The first of `visit`.
    pub fn project<'b, E>(
        &'b self,
        mut visit: impl FnMut(&'b Token<'a>, Annotation<'b>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut rest, mut leading, mut owners) = (&self.links[..], Vec::new(), Vec::new());
        for (&tokens, sentence) in self.sentences.iter().zip(self.batch.sentences()) {
            let links;
            (links, rest) = rest.split_at(tokens.len());
            leading.clear();
            owners.clear();
            for (index, link) in links.iter().enumerate() {
                let words = if let Link::Words(words) = link { words.clone() } else { 0..0 };
                leading.push(self.leading_word(sentence, &words));
                owners.extend(words.map(|_| index));
            }
            let entities = self.entities(sentence, links, &leading, &owners);
            // As in spaCy's models, white space hangs on the word before it, or else on the first.
            let mut latest = owners.first().copied().unwrap_or(0);
            for (index, (token, link)) in tokens.iter().zip(links).enumerate() {
                let (head, cells) = match (link, leading[index]) {
                    (Link::Words(words), Some(word)) => {
                        latest = index;
                        let head =
                            self.head_of(sentence, word).map(|head| owners[head - sentence.words.start]);
                        (head.unwrap_or(index), Some(self.cells(token, words, word)))
                    }
                    (&Link::Piece(distance), _) => {
                        let lead = index.wrapping_add_signed(distance);
                        (lead, leading[lead].map(|word| self.cells_of_piece(token, word)))
                    }
                    _ => (latest, None),
                };
                let entity = entities.iter().find(|(own, _)| own.contains(&index));
                let annotation = Annotation {
                    head: head as isize - index as isize,
                    cells,
                    entity: entity.map(|(own, label)| (*label, own.start == index)),
                    starts_sentence: index == 0,
                };
                visit(token, annotation)?;
            }
        }
        Ok(())
    }

    fn head_of(&self, sentence: &Sentence, word: usize) -> Option<usize> {
        self.batch.head(word)?.checked_sub(1).map(|head| sentence.words.start + head as usize)
    }

    /// The word that stands for a token. Since it is the nearest to the root, the tokens form a tree too.
    fn leading_word(&self, sentence: &Sentence, words: &Range<usize>) -> Option<usize> {
        if words.len() == 1 {
            return Some(words.start);
        }
        words.clone().min_by_key(|&word| successors(Some(word), |&own| self.head_of(sentence, own)).count())
    }

    /// Each entity's label, and the tokens whose leading words it has. So "au Havre" is a place without "au".
    fn entities(
        &self,
        sentence: &Sentence,
        links: &[Link],
        leading: &[Option<usize>],
        owners: &[usize],
    ) -> Vec<(Range<usize>, &str)> {
        let on_tokens = self.batch.entities(sentence).filter_map(|entity| {
            let mut tokens = entity.words.filter_map(|word| {
                let token = owners[word - sentence.words.start];
                (leading[token] == Some(word)).then_some(token)
            });
            let first = tokens.next()?;
            let last = tokens.next_back().unwrap_or(first);
            let before =
                links[..first].iter().rev().take_while(|link| matches!(link, Link::Piece(1..))).count();
            let after = links[last + 1..].iter().take_while(|link| matches!(link, Link::Piece(..0))).count();
            Some((first - before..last + 1 + after, entity.label))
        });
        on_tokens.collect()
    }

    fn cells<'b>(&'b self, token: &Token<'b>, words: &Range<usize>, leading: usize) -> [Cow<'b, str>; 5] {
        let get = |column| Cow::Borrowed(self.batch.get(column, leading));
        let (upos, mut feats, mut lemma) = (get(Column::Upos), get(Column::Feats), get(Column::Lemma));
        match self.spellings[leading] {
            None => lemma = token.text.into(),
            Some([start, end]) if words.len() > 1 => {
                // The rest of a compound stays as it is spelled: "US-Präsidenten" gives "US-Präsident".
                let [before, through] = [start, end].map(|place| prefix(token.text, place as usize));
                lemma = [before, &lemma, &token.text[through.len()..]].concat().into();
                if upos == "ADP" {
                    feats = self.joined_feats(words).into();
                }
            }
            Some(_) => {}
        }
        [get(Column::Deprel), upos, get(Column::Xpos), feats, lemma]
    }

    /// For a piece of `word` that does not stand for it.
    fn cells_of_piece<'b>(&'b self, piece: &Token<'b>, word: usize) -> [Cow<'b, str>; 5] {
        let [upos, xpos] = [Column::Upos, Column::Xpos].map(|column| self.batch.get(column, word));
        let (deprel, upos) = match upos {
            _ if !piece.text.contains(char::is_alphanumeric) => ("punct", "PUNCT"),
            "PROPN" => ("flat", upos),
            _ => ("goeswith", upos),
        };
        [deprel, upos, xpos, "", piece.text].map(Cow::Borrowed)
    }

    /// A preposition has the features of the article that it is fused with.
    fn joined_feats(&self, words: &Range<usize>) -> String {
        let cells = words.clone().map(|word| self.batch.get(Column::Feats, word));
        let mut features: Vec<_> = cells.flat_map(|cell| cell.split_terminator('|')).collect();
        features.sort_by_key(|&feature| feature_name(feature));
        features.dedup_by_key(|feature| feature_name(feature));
        features.join("|")
    }
}
