//! Sentence boundaries alone, for callers that bring their own tokens.

use crate::segment::{Place, TextOptions};
use crate::{Batch, Check, Parser, Result};

/// Where the sentences of `text` start, in code points and in order.
///
/// # Errors
/// If the model has no segmenter, or `check` fails.
pub fn sentence_starts(parser: &Parser, text: &str, check: Check) -> Result<Vec<u32>> {
    let (mut batch, mut place) = (Batch::default(), Place::START);
    parser.segmenter()?.segment_text(text, &TextOptions::default(), &mut place, &mut batch, check)?;
    let first_words = batch.sentences().iter().filter_map(|sentence| batch.offsets(sentence.words.start));
    Ok(first_words.map(|[start, _]| start).collect())
}
