//! Every decoder against enumeration.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use deprs_kernel::decode::{
    ArcScores, ChuLiuEdmonds, Eisner, LikelySpans, NoTree, SiblingEisner, SiblingScores, Viterbi, all_arcs,
};
use proptest::prelude::*;

use crate::seeded;

const LONGEST: usize = 6;
const SIZE: usize = LONGEST + 1;

fn sequences(length: usize, symbols: usize) -> impl Iterator<Item = Vec<u32>> {
    let digit = move |code: usize, place: usize| (code / symbols.pow(place as u32) % symbols) as u32;
    (0..symbols.pow(length as u32)).map(move |code| (0..length).map(|place| digit(code, place)).collect())
}

fn descends_from(heads: &[u32], mut word: usize, ancestor: usize) -> bool {
    for _ in 0..=heads.len() {
        if word == ancestor || word == 0 {
            return word == ancestor;
        }
        word = heads[word - 1] as usize;
    }
    false
}

fn is_tree(heads: &[u32]) -> bool {
    heads.iter().filter(|&&head| head == 0).count() == 1
        && (1..=heads.len()).all(|word| descends_from(heads, word, 0))
}

fn arcs(heads: &[u32]) -> impl Iterator<Item = (usize, usize)> {
    heads.iter().map(|&head| head as usize).zip(1..)
}

fn is_projective(heads: &[u32]) -> bool {
    arcs(heads).all(|(h, m)| (h.min(m) + 1..h.max(m)).all(|between| descends_from(heads, between, h)))
}

/// By length, every tree with one root.
static TREES: LazyLock<Vec<Vec<Vec<u32>>>> = LazyLock::new(|| {
    (0..SIZE).map(|n| sequences(n, n + 1).filter(|heads| is_tree(heads)).collect()).collect()
});

/// Small whole numbers, so that sums are exact and ties are common, and some forbidden parts.
fn scores(count: usize) -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(prop_oneof![5 => (-9..9).prop_map(f64::from), 1 => Just(f64::NEG_INFINITY)], count)
}

fn assert_best(
    words: usize,
    projective: bool,
    found: Result<Vec<u32>, NoTree>,
    score: impl Fn(&[u32]) -> f64,
) {
    let allowed = |heads: &[u32]| !projective || is_projective(heads);
    let trees = TREES[words].iter().filter(|heads| allowed(heads));
    let best = trees.map(|heads| score(heads)).fold(f64::NEG_INFINITY, f64::max);
    match found {
        Ok(heads) => {
            assert!(is_tree(&heads) && allowed(&heads) && best.is_finite(), "{heads:?}");
            assert_eq!(score(&heads), best);
        }
        Err(NoTree) => assert_eq!(best, f64::NEG_INFINITY),
    }
}

#[test]
fn enumeration_finds_the_known_numbers_of_trees() {
    assert_eq!(TREES[5].len(), 625);
    assert_eq!(TREES[5].iter().filter(|heads| is_projective(heads)).count(), 143);
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn eisner_and_mst_find_the_best_tree(words in 1..SIZE, values in scores(SIZE * SIZE)) {
        let table = ArcScores::from_fn(words, |head, dependent| values[head * SIZE + dependent]);
        let score = |heads: &[u32]| arcs(heads).map(|(head, dependent)| table.get(head, dependent)).sum();
        let mut heads = Vec::new();
        assert_best(words, true, Eisner::default().decode(&table, &mut heads).map(|()| heads.clone()), score);
        assert_best(words, false, ChuLiuEdmonds::default().decode(&table, &mut heads).map(|()| heads), score);
    }

    #[test]
    fn sibling_eisner_finds_the_best_tree(words in 1..SIZE, values in scores(SIZE * SIZE * SIZE)) {
        let part = |head: usize, sibling: usize, dependent: usize| values[(head * SIZE + sibling) * SIZE + dependent];
        let score = |heads: &[u32]| {
            let parts = arcs(heads).map(|(h, m)| {
                let inner = (h.min(m) + 1..h.max(m)).filter(|&word| heads[word - 1] as usize == h);
                part(h, inner.min_by_key(|word| word.abs_diff(m)).unwrap_or(h), m)
            });
            parts.sum()
        };
        let mut heads = Vec::new();
        let found = SiblingEisner::default().decode(&sibling_table(words, part), &mut heads);
        assert_best(words, true, found.map(|()| heads), score);
    }

    /// Past the reach of enumeration and the width of a vector, the decoders judge each other.
    #[test]
    fn decoders_agree_on_long_sentences(words in 7..40usize, seed: u64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let table = ArcScores::from_fn(words, |_, _| rng.f64());
        let score = |heads: &[u32]| arcs(heads).map(|(head, dependent)| table.get(head, dependent)).sum::<f64>();
        let (mut first, mut second, mut any) = (Vec::new(), Vec::new(), Vec::new());
        Eisner::default().decode(&table, &mut first).unwrap();
        SiblingEisner::default().decode(&sibling_table(words, |h, _, m| table.get(h, m)), &mut second).unwrap();
        ChuLiuEdmonds::default().decode(&table, &mut any).unwrap();
        assert!(is_tree(&first) && is_projective(&first) && is_tree(&any));
        assert_eq!(first, second);
        assert!(score(&any) >= score(&first));
    }

    #[test]
    fn viterbi_finds_the_best_sequence(
        length in 1..6usize, tags in 1..5usize, emissions in scores(20), transitions in scores(20)
    ) {
        let score = |path: &[u32]| {
            let before = [tags].into_iter().chain(path.iter().map(|&tag| tag as usize));
            let steps = path.iter().map(|&tag| tag as usize).zip(before).enumerate();
            steps.map(|(at, (tag, before))| emissions[at * tags + tag] + transitions[before * tags + tag]).sum()
        };
        let (mut path, rows) = (Vec::new(), emissions.chunks(tags).take(length));
        let found = Viterbi::default().decode(tags, rows, &transitions[..(tags + 1) * tags], &mut path);
        let best = sequences(length, tags).map(|path| score(&path)).fold(f64::NEG_INFINITY, f64::max);
        assert_eq!((found, score(&path)), (best, best));
    }

    #[test]
    fn likely_spans_are_those_of_most_sequences(length in 1..6usize, seed: u64) {
        const TAGS: usize = 5;
        let mut rng = fastrand::Rng::with_seed(seed);
        let weights: Vec<f32> = (0..length * TAGS).map(|_| 0.001 + rng.f32().powi(6)).collect();
        let (mut total, mut by_span) = (0.0, BTreeMap::new());
        for path in sequences(length, TAGS) {
            let Some(spans) = spans_of(&path) else { continue };
            let each = path.iter().enumerate().map(|(at, &tag)| f64::from(weights[at * TAGS + tag as usize]));
            let weight: f64 = each.product();
            total += weight;
            for span in spans {
                *by_span.entry(span).or_insert(0.0) += weight;
            }
        }
        by_span.retain(|_, weight| *weight > 0.6 * total);
        let mut path = Vec::new();
        LikelySpans::default().decode(length, |at| &weights[at * TAGS..][..TAGS], 0.6, &mut path);
        assert_eq!(spans_of(&path), Some(by_span.into_keys().collect()));
    }
}

/// Each entity's first word, last word and `B` tag, if IOB2 allows `path`.
fn spans_of(path: &[u32]) -> Option<Vec<(usize, usize, u32)>> {
    let mut spans = Vec::new();
    for (at, &tag) in path.iter().enumerate() {
        if tag % 2 == 1 {
            spans.push((at, at, tag));
        } else if tag != 0 {
            spans.last_mut().filter(|(_, last, begin)| last + 1 == at && begin + 1 == tag)?.1 = at;
        }
    }
    Some(spans)
}

fn sibling_table(words: usize, part: impl Fn(usize, usize, usize) -> f64) -> SiblingScores<f64> {
    let mut table = SiblingScores::default();
    table.reset(words);
    for (head, dependent) in all_arcs(words) {
        for sibling in SiblingScores::<f64>::siblings(head, dependent) {
            table.push(head, sibling, dependent, part(head, sibling, dependent));
        }
    }
    table
}
