//! The seams of compounds, for treebanks that mark them in lemmas, as the Dutch ones do in "wereld_titel".

use deprs_document::spelling::{hash, key, lower_case, prefix, suffix};
use deprs_document::{Check, Result};

use super::known_words::KnownWords;
use crate::perceptron::{Choices, Classifier};

const SEAM: char = '_';
/// The most letters that link two parts, as the "s" of "bedrijfsleven" does.
const LONGEST_LINK: usize = 2;
/// The share of a treebank's distinct lemmas that must have a seam, for that to be its convention.
const LEAST_SHARE: f32 = 0.02;

#[derive(Clone, Debug, Default)]
pub(super) struct Compounds(pub Classifier);

pub(super) fn are_marked<'a>(pairs: impl ExactSizeIterator<Item = (&'a str, &'a str)>) -> bool {
    let all = pairs.len() as f32;
    pairs.filter(|(form, lemma)| without_seams(form, lemma).is_some()).count() as f32 >= LEAST_SHARE * all
}

/// The lemma as one word, with the linking letters that `form` has. None if it has no seam of that kind.
pub(super) fn without_seams(form: &str, lemma: &str) -> Option<String> {
    let (first, last) = lemma.rsplit_once(SEAM).filter(|_| !form.contains(SEAM))?;
    let (first, form) = (first.replace(SEAM, ""), lower_case(form));
    let rest = form.strip_prefix(&lower_case(&first))?;
    // A verb's participle has letters there too, but they belong to its inflection.
    let links = ["", "s", "en", "e", "-"].into_iter();
    let link = links
        .into_iter()
        .find(|link| rest.strip_prefix(link).is_some_and(|rest| rest.starts_with(prefix(last, 2))));
    Some(format!("{first}{}{last}", link.unwrap_or_default())).filter(|_| !last.is_empty())
}

/// Each way to cut `lemma` in two, with its features.
fn cuts<'a>(
    lemma: &'a str,
    upos: u64,
    known: &'a KnownWords,
) -> impl Iterator<Item = (String, Vec<u64>)> + 'a {
    let bounds: Vec<usize> = lemma.char_indices().map(|(place, _)| place).collect();
    let level = |word: &str| (known.get(&lower_case(word)).log_count() / 2.0).ceil() as u64;
    let (letters, whole) = (bounds.len(), level(lemma));
    let places = (2..letters.saturating_sub(2).min(30))
        .flat_map(|end| (0..=LONGEST_LINK).map(move |link| (end, end + link)));
    places.filter(move |&(_, start)| start + 3 <= letters).filter_map(move |(end, start)| {
        let (first, link, last) =
            (&lemma[..bounds[end]], &lemma[bounds[end]..bounds[start]], &lemma[bounds[start]..]);
        let of_last = Some(level(last)).filter(|&level| level > 0)?;
        let (of_first, lengths) = (level(first), [end.min(6) as u64, (letters - start).min(7) as u64]);
        let features = vec![
            key([0, upos, hash(link)]),
            key([1, upos, hash(first)]),
            key([2, upos, hash(last)]),
            key([3, of_first.min(4), lengths[0]]),
            key([4, of_last.min(4), lengths[1]]),
            key([5, upos, whole, of_first.min(of_last)]),
            key([6, upos, lengths[0], lengths[1]]),
            key([7, hash(suffix(first, 2)), hash(link)]),
            key([
                8,
                upos,
                u64::from(known.get(last).is_lemma_of(upos)),
                u64::from(known.get(first).is_lemma()),
            ]),
        ];
        Some((format!("{first}{SEAM}{last}"), features))
    })
}

impl Compounds {
    /// Each example is a lemma without seams, the treebank's lemma, and the hash of a UPOS.
    pub fn learn(
        &mut self,
        examples: &[(String, &str, u64)],
        known: &KnownWords,
        check: Check,
    ) -> Result<()> {
        let mut choices = Choices::default();
        for (plain, lemma, upos) in examples {
            let (marked, features): (Vec<_>, Vec<_>) = cuts(plain, *upos, known).unzip();
            let answer = marked.iter().position(|marked| marked == lemma).map(|place| place + 1);
            if let Some(answer) = answer.or((plain == lemma).then_some(0)).filter(|_| !marked.is_empty()) {
                choices.push([Vec::new()].into_iter().chain(features), answer);
            }
        }
        self.0.learn_choices(&choices, check)
    }

    /// `lemma` with its seam, if it is better cut than whole, which scores 0.
    pub fn marked(&self, lemma: &str, upos: u64, known: &KnownWords) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let scored = cuts(lemma, upos, known).map(|(marked, features)| (self.0.score(&features), marked));
        scored.filter(|&(score, _)| score > 0.0).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, marked)| marked)
    }
}
