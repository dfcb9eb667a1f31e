//! Lines up the words of two analyses of one text, whose tokens and sentences may differ.

use std::ops::Range;

use super::side::Word;

/// For each system word, the index of its gold twin. Plain words pair up by extent, and those around
/// multiword tokens by form.
pub(super) fn gold_twins(gold: &[Word], system: &[Word]) -> Vec<Option<usize>> {
    let mut twins = vec![None; system.len()];
    let (mut g, mut s) = (0, 0);
    while g < gold.len() && s < system.len() {
        if gold[g].in_multiword || system[s].in_multiword {
            let [gold_run, system_run] = multiword_region([gold, system], [g, s]);
            let forms =
                |words: &[Word]| words.iter().map(|word| word.form.to_lowercase()).collect::<Vec<_>>();
            for (i, j) in
                common_subsequence(&forms(&gold[gold_run.clone()]), &forms(&system[system_run.clone()]))
            {
                twins[system_run.start + j] = Some(gold_run.start + i);
            }
            (g, s) = (gold_run.end, system_run.end);
        } else if gold[g].extent == system[s].extent {
            twins[s] = Some(g);
            (g, s) = (g + 1, s + 1);
        } else if gold[g].extent.start <= system[s].extent.start {
            g += 1;
        } else {
            s += 1;
        }
    }
    twins
}

/// Both sides' words in the shortest stretch of text that cuts no multiword token.
fn multiword_region(sides: [&[Word]; 2], mut places: [usize; 2]) -> [Range<usize>; 2] {
    let opener = usize::from(!sides[0][places[0]].in_multiword);
    let (token, other) = (&sides[opener][places[opener]], &sides[1 - opener][places[1 - opener]]);
    if !other.in_multiword && other.extent.start < token.extent.start {
        places[1 - opener] += 1;
    }
    let (firsts, mut end) = (places, token.extent.end);
    loop {
        let upcoming = || (0..2).filter_map(|side| Some((side, sides[side].get(places[side])?)));
        // A token of nothing but spaces has no extent, and must still be passed.
        let is_inside =
            |word: &Word| word.extent.end <= end || (word.in_multiword && word.extent.start < end);
        let first = upcoming().min_by_key(|(_, word)| word.extent.start);
        let Some((side, word)) = first.filter(|_| upcoming().any(|(_, word)| is_inside(word))) else {
            return [firsts[0]..places[0], firsts[1]..places[1]];
        };
        if word.in_multiword {
            end = end.max(word.extent.end);
        }
        places[side] += 1;
    }
}

/// The indices on the left and right of a longest common subsequence.
fn common_subsequence(left: &[String], right: &[String]) -> Vec<(usize, usize)> {
    if left == right {
        return (0..left.len()).map(|i| (i, i)).collect();
    }
    // longest[i][j] is the length for left[i..] and right[j..].
    let mut longest = vec![vec![0_u32; right.len() + 1]; left.len() + 1];
    for i in (0..left.len()).rev() {
        for j in (0..right.len()).rev() {
            let matched = if left[i] == right[j] { longest[i + 1][j + 1] + 1 } else { 0 };
            longest[i][j] = matched.max(longest[i + 1][j]).max(longest[i][j + 1]);
        }
    }
    let mut matches = Vec::new();
    let (mut i, mut j) = (0, 0);
    while i < left.len() && j < right.len() {
        if left[i] == right[j] {
            matches.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if longest[i + 1][j] == longest[i][j] {
            i += 1;
        } else {
            j += 1;
        }
    }
    matches
}
