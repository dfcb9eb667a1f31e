//! Training all parts of a segmenter.

use super::treebank_text::{self, Paragraph};
use crate::segment::boundaries::Boundaries;
use crate::segment::{FRESH_START_WORDS, Finder, Segmenter};
use crate::text_stages::Sources;
use crate::{Check, Result};

impl Segmenter {
    /// Learns from `sources`, going on from `start`.
    pub fn learn(sources: Sources, start: Option<&Self>, seed: u64, check: Check) -> Result<Self> {
        let mut paragraphs = treebank_text::paragraphs(sources.treebank);
        let mut learned = match start {
            Some(start)
                if matches!(start.finder, Finder::Format1(_))
                    && sources.treebank.words() >= FRESH_START_WORDS =>
            {
                Self { finder: Finder::Current(Boundaries::default()), ..start.clone() }
            }
            Some(start) => start.clone(),
            None => Self::default(),
        };
        let Self { finder, rules, clitics } = &mut learned;
        rules.spaces_in_tokens |= paragraphs.iter().any(Paragraph::has_spaces_in_tokens);
        let others: Vec<_> = sources.others.iter().flat_map(treebank_text::paragraphs).collect();
        let own = paragraphs.len();
        paragraphs.extend(others);
        let (leading, others) = paragraphs.split_at(own);
        match finder {
            Finder::Current(boundaries) => {
                // Treebanks of one language differ in their tokens. But where spaces show no words, more
                // text is worth more than one convention.
                let is_unspaced =
                    leading.iter().filter(|paragraph| paragraph.is_unspaced()).count() * 2 > own;
                let (taught, counted) =
                    if is_unspaced { (&paragraphs[..], &[][..]) } else { (leading, others) };
                boundaries.learn_words(taught, counted, sources, rules.spaces_in_tokens);
                boundaries.learn(taught, rules.spaces_in_tokens, seed, check)?;
                let tokens =
                    rules.expansions.learn(leading, others, |token| boundaries.sometimes_expands(token));
                rules.expansions.learn_clitics(&tokens);
                rules.expansions.learn_bare_contractions(&tokens, &boundaries.profiles);
                if !rules.expansions.ambiguous_clitics.is_empty() {
                    clitics.learn(
                        &tokens,
                        &rules.expansions.ambiguous_clitics,
                        &boundaries.profiles,
                        check,
                    )?;
                }
                rules.expansions.remember(&tokens, clitics, &boundaries.profiles);
            }
            Finder::Format1(boundaries) => {
                boundaries.learn(leading, seed, check)?;
                let tokens = rules.expansions.learn(leading, &[], |_| false);
                rules.expansions.learn_clitics(&tokens);
                rules.expansions.ambiguous_clitics.clear();
                rules.expansions.remember(&tokens, clitics, &Default::default());
            }
        }
        Ok(learned)
    }
}
