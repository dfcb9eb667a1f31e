//! Scores an analysis against gold, by the metrics of the CoNLL 2018 shared task (Zeman et al.).
//!
//! Both sides stream. Wherever both end a sentence at the same place in the text, what came before is
//! aligned, counted and forgotten.

mod alignment;
mod side;
mod tally;

pub use tally::{Count, Tally};

use crate::{Batch, Error, Result};
use side::Side;

/// A message shows so many characters of each side.
const SHOWN: usize = 20;

/// Gives the next sentences of one side, or None at its end.
pub type Batches<'a> = &'a mut dyn FnMut() -> Result<Option<Batch>>;

/// One side's sentences, one at a time.
struct Reader<'a> {
    batches: Batches<'a>,
    batch: Batch,
    next_sentence: usize,
}

impl Reader<'_> {
    /// Adds the next sentence with words to `side`, and says whether there was one.
    fn read_into(&mut self, side: &mut Side) -> Result<bool> {
        loop {
            if let Some(sentence) = self.batch.sentences().get(self.next_sentence) {
                self.next_sentence += 1;
                if !sentence.words.is_empty() {
                    side.add(&self.batch, sentence);
                    return Ok(true);
                }
            } else if let Some(batch) = (self.batches)()? {
                (self.batch, self.next_sentence) = (batch, 0);
            } else {
                return Ok(false);
            }
        }
    }
}

/// The counts behind every metric. `no_punct` leaves out the words that are punctuation in the gold.
///
/// # Errors
/// If the two texts differ in more than spaces. Without gold sentences, nothing is counted.
pub fn evaluate<'a>(gold: Batches<'a>, system: Batches<'a>, no_punct: bool) -> Result<Tally> {
    let mut readers =
        [gold, system].map(|batches| Reader { batches, batch: Batch::default(), next_sentence: 0 });
    let mut tally = Tally::default();
    loop {
        let mut sides = [Side::default(), Side::default()];
        if !readers[0].read_into(&mut sides[0])? && tally.sentences.gold == 0 {
            return Ok(tally);
        }
        readers[1].read_into(&mut sides[1])?;
        if sides.iter().all(|side| side.words.is_empty()) {
            return Ok(tally);
        }
        let mut compared = 0;
        loop {
            let [gold, system] = sides.each_ref().map(|side| side.text.as_bytes());
            compared += gold[compared..].iter().zip(&system[compared..]).take_while(|(a, b)| a == b).count();
            if compared == gold.len() && compared == system.len() {
                break;
            }
            let behind = usize::from(system.len() < gold.len());
            if compared < sides[behind].text.len() || !readers[behind].read_into(&mut sides[behind])? {
                return Err(difference(&mut readers, &mut sides, compared, tally.sentences.gold)?);
            }
        }
        tally.add(&sides[0], &sides[1], no_punct);
    }
}

fn difference(
    readers: &mut [Reader; 2],
    sides: &mut [Side; 2],
    mut at: usize,
    before: usize,
) -> Result<Error> {
    while !sides[0].text.is_char_boundary(at) {
        at -= 1;
    }
    let mut shown = [String::new(), String::new()];
    for ((reader, side), shown) in readers.iter_mut().zip(sides.iter_mut()).zip(&mut shown) {
        while side.text[at..].chars().count() < SHOWN && reader.read_into(side)? {}
        *shown = side.text[at..].chars().take(SHOWN).collect();
    }
    let number = before + 1 + sides[0].sentences.iter().filter(|extent| extent.end <= at).count();
    let [gold, system] = shown;
    Ok(Error::input(format!(
        "the texts differ in gold sentence {number}: the gold has '{gold}' and the system '{system}'"
    )))
}
