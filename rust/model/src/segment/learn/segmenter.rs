//! Training all parts of a segmenter.

use deprs_document::variants::Variants;
use deprs_document::{Check, Result, WordLists};
use foldhash::HashMap;

use super::treebank_text::{self, Paragraph};
use crate::segment::boundaries::Boundaries;
use crate::segment::tokens::enclitics::Enclitics;
use crate::segment::tokens::expansion::Tokens;
use crate::segment::{FRESH_START_WORDS, Finder, Segmenter};
use crate::text_stages::Sources;
use crate::vocabulary::by_frequency;

/// A treebank shares the lead's tokens if it cuts at most this share of them in another way.
const MOST_DISAGREEMENT: f32 = 0.012;
/// A treebank in which fewer tokens expand than half of the lead's, less this share, keeps clitics on their words.
const LEAST_EXPANDING_SHARE: f32 = 0.001;

impl Segmenter {
    /// Learns from `sources`, going on from `start`. They are in the standard spelling of `variants`.
    pub fn learn(
        sources: Sources,
        variants: Option<Variants>,
        start: Option<&Self>,
        seed: u64,
        check: Check,
    ) -> Result<Self> {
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
        let lead = treebank_text::paragraphs(sources.treebank, sources.counts);
        let others: Vec<_> =
            sources.others.iter().map(|other| treebank_text::paragraphs(other, sources.counts)).collect();
        let Self { finder, rules, enclitics, .. } = &mut learned;
        rules.variants = variants;
        rules.spaces_in_tokens |= lead.iter().any(Paragraph::has_spaces_in_tokens);
        if let Some(lists) = WordLists::of(sources.language) {
            rules.endings.add(&lists.tokens);
            if enclitics.is_empty() {
                *enclitics = Enclitics::learn(sources, lists);
            }
        }
        let tokens = match finder {
            Finder::Current(boundaries) => {
                let spaces = rules.spaces_in_tokens;
                let others: Vec<&[Paragraph]> = others.iter().map(Vec::as_slice).collect();
                let [taught, counted] =
                    learn_boundaries(boundaries, &lead, &others, sources, spaces, seed, check)?;
                let tokens =
                    rules.expansions.learn(&taught, &counted, |token| boundaries.sometimes_expands(token));
                learned.learn_clitics(&tokens, check)?;
                tokens
            }
            Finder::Format1(boundaries) => {
                boundaries.learn(&lead, seed, check)?;
                let tokens = rules.expansions.learn(&[&lead], &[], |_| false);
                rules.expansions.learn_clitics(&tokens);
                rules.expansions.ambiguous_clitics.clear();
                tokens
            }
        };
        let misread = learned.expander().misread(&tokens);
        learned.rules.expansions.remember(misread);
        Ok(learned)
    }

    fn learn_clitics(&mut self, tokens: &Tokens, check: Check) -> Result<()> {
        let Self { finder: Finder::Current(boundaries), rules, clitics, enclitics } = self else {
            return Ok(());
        };
        rules.expansions.learn_clitics(tokens);
        if !enclitics.is_empty() {
            rules.expansions.forget_plain_endings();
        }
        rules.expansions.learn_bare_contractions(tokens, &boundaries.profiles);
        if rules.expansions.ambiguous_clitics.is_empty() {
            return Ok(());
        }
        clitics.learn(tokens, &rules.expansions.ambiguous_clitics, &boundaries.profiles, check)
    }
}

/// Teaches `boundaries` the `lead`, and the tokens of those `others` that share its tokens. Returns the
/// treebanks that were taught, and the rest.
fn learn_boundaries<'a>(
    boundaries: &mut Boundaries,
    lead: &'a [Paragraph],
    others: &[&'a [Paragraph]],
    sources: Sources,
    spaces_in_tokens: bool,
    seed: u64,
    check: Check,
) -> Result<[Vec<&'a [Paragraph]>; 2]> {
    let teach = |boundaries: &mut Boundaries, sentences: &[&[Paragraph]], tokens: &[&[Paragraph]]| {
        let taught: Vec<&Paragraph> = sentences.iter().chain(tokens).copied().flatten().collect();
        let everything = lead.iter().chain(others.iter().copied().flatten());
        boundaries.learn_words(&taught, everything, sources, spaces_in_tokens);
        boundaries.learn(&taught, sentences.iter().map(|own| own.len()).sum(), spaces_in_tokens, seed, check)
    };
    // Where spaces show no words, more text is worth more than one convention.
    if lead.iter().filter(|paragraph| paragraph.is_unspaced()).count() * 2 > lead.len() {
        teach(boundaries, &[&[lead], others].concat(), &[])?;
        return Ok([vec![lead], others.to_vec()]);
    }
    let start = boundaries.clone();
    teach(boundaries, &[lead], &[])?;
    let (mut taught, mut rest) = (vec![lead], Vec::new());
    for &other in others {
        let differences =
            boundaries.token_errors(other, spaces_in_tokens, check)? + other_expansions(lead, other);
        let tokens: usize = other.iter().map(|paragraph| paragraph.tokens().count()).sum();
        let shares_tokens = differences as f32 <= MOST_DISAGREEMENT * tokens as f32
            && expanding_share(other) + LEAST_EXPANDING_SHARE >= expanding_share(lead) / 2.0;
        if shares_tokens { &mut taught } else { &mut rest }.push(other);
    }
    if taught.len() > 1 {
        *boundaries = start;
        // Speech and posts have their own habits of ending a sentence, so those come from the lead alone.
        teach(boundaries, &[lead], &taught[1..])?;
    }
    Ok([taught, rest])
}

fn expanding_share(treebank: &[Paragraph]) -> f32 {
    let examples = || treebank.iter().flat_map(|paragraph| &paragraph.expansions);
    examples().filter(|example| !example.expansion.words.is_empty()).count() as f32
        / examples().count().max(1) as f32
}

/// How many tokens of `other` expand in a way that the same token never does in `lead`.
fn other_expansions(lead: &[Paragraph], other: &[Paragraph]) -> usize {
    let mut known: HashMap<&str, Vec<_>> = HashMap::default();
    let examples = lead.iter().flat_map(|paragraph| &paragraph.expansions);
    for ((token, words), _) in
        by_frequency(examples.map(|example| (&example.token, &example.expansion.words)))
    {
        known.entry(token).or_default().push(words);
    }
    let examples = other.iter().flat_map(|paragraph| &paragraph.expansions);
    examples
        .filter(|own| known.get(&*own.token).is_some_and(|ways| !ways.contains(&&own.expansion.words)))
        .count()
}
