//! Finds what a treebank never does, where it had the chance often enough.
//!
//! A model that is continued keeps those of its constraints that the new treebank obeys.

use deprs_model::head::{Constraints, Reach, Table};
use deprs_model::inventory::{FEATS, Inventory, UPOS, XPOS};
use deprs_model::pack::Pack;
use foldhash::{HashMap, HashSet};

use super::example::{Example, Targets};

/// What has not happened to a label or tag in so many uses is taken to be forbidden.
const ENOUGH_USES: usize = 100;
/// So many words suffice to find constraints for a network that has learned from other data too.
const ENOUGH_WORDS: usize = 50_000;
/// The share of heads that may have two of a single relation: treebanks have slips.
const SLIPS: f64 = 0.001;
/// Words with a label are leaves if at most this share has dependents.
const LEAF_SHARE: f64 = 0.1;
/// Arcs are out of reach where, of the pairs of words that far apart, fewer than this share are arcs.
const UNLIKELY_ARC: f64 = 2e-4;
/// Arcs this short are always scored, since the tags may be wrong.
const NEAR: usize = 3;
/// Longer distances are counted as this one.
const FAR: usize = 64;
/// The Universal Dependencies relations that join words into one.
const JOINING: [&str; 2] = ["fixed", "goeswith"];

/// The shapes of tree that the examples have.
#[derive(Default)]
struct Observed {
    label_uses: HashMap<usize, usize>,
    upos_uses: HashMap<usize, usize>,
    /// Per label, the words that have dependents.
    parents: HashMap<usize, usize>,
    children: HashSet<(usize, usize)>,
    label_upos: HashSet<(usize, usize)>,
    /// (UPOS, XPOS) and (UPOS, FEATS)
    details: [HashSet<(usize, usize)>; 2],
    /// The labels of each head's dependents.
    families: Vec<Vec<usize>>,
}

pub(crate) fn learn(
    examples: &[Example],
    inventory: &Inventory,
    start: Option<&Pack>,
) -> Option<Constraints> {
    let is_large =
        examples.iter().flat_map(|example| &example.targets).filter(|word| word.head.is_some()).count()
            >= ENOUGH_WORDS;
    let old = start.and_then(|start| start.constraints.as_deref());
    if start.is_some() && old.is_none() && !is_large {
        return None;
    }
    let (labels, tags) = (inventory.labels.len(), inventory.tags[UPOS].len());
    let joins: Vec<bool> = inventory.labels.iter().map(|label| JOINING.contains(&label.as_str())).collect();
    let mut seen = Observed::default();
    for example in examples {
        seen.add(&example.targets, &joins);
    }

    let uses = |counts: &HashMap<usize, usize>, key| counts.get(&key).copied().unwrap_or(0);
    let forbidden_children = Table::from_fn(labels, labels, |label, child| {
        let count = uses(&seen.label_uses, label);
        let is_leaf = count >= ENOUGH_USES && uses(&seen.parents, label) as f64 <= LEAF_SHARE * count as f64;
        !seen.children.contains(&(label, child))
            && old.map_or(is_leaf, |old| old.forbidden_children.get(label, child))
    });
    let forbidden_upos = Table::from_fn(labels, tags, |label, upos| {
        let is_known = uses(&seen.label_uses, label).min(uses(&seen.upos_uses, upos)) > 0
            && uses(&seen.label_uses, label).max(uses(&seen.upos_uses, upos)) >= ENOUGH_USES;
        !seen.label_upos.contains(&(label, upos))
            && old.map_or(is_known, |old| old.forbidden_upos.get(label, upos))
    });
    let forbidden_details = [XPOS, FEATS].map(|column| {
        let (seen, old) = (&seen.details[column - 1], old.map(|old| &old.forbidden_details[column - 1]));
        let count = inventory.tags[column].len();
        let is_allowed = |upos, tag| {
            seen.contains(&(upos, tag)) || old.is_some_and(|old| old.has(upos, tag) && !old.get(upos, tag))
        };
        let has_any: Vec<bool> = (0..tags).map(|upos| (0..count).any(|tag| is_allowed(upos, tag))).collect();
        Table::from_fn(tags, count, |upos, tag| has_any[upos] && !is_allowed(upos, tag))
    });
    Some(Constraints {
        single_groups: single_groups(&seen.families, &inventory.labels, old),
        forbidden_children,
        forbidden_upos,
        joins,
        forbidden_details,
        reach: reach(examples, tags, old.filter(|_| !is_large).map(|old| &old.reach)),
    })
}

impl Observed {
    fn add(&mut self, sentence: &[Targets], joins: &[bool]) {
        let mut families = vec![Vec::new(); sentence.len() + 1];
        for word in sentence {
            if let (Some(head), Some(label)) = (word.head, word.label) {
                families[head as usize].push(label as usize);
            }
        }
        for (word, family) in sentence.iter().zip(&families[1..]) {
            let [upos, xpos, feats] = word.tags.map(|tag| tag.map(|tag| tag as usize));
            for (seen, detail) in self.details.iter_mut().zip([xpos, feats]) {
                seen.extend(upos.zip(detail));
            }
            let Some(label) = word.label.map(|label| label as usize) else { continue };
            *self.label_uses.entry(label).or_default() += 1;
            *self.parents.entry(label).or_default() += usize::from(!family.is_empty());
            self.children.extend(family.iter().map(|&child| (label, child)));
            if let Some(upos) = upos
                && !family.iter().any(|&child| joins[child])
            {
                *self.upos_uses.entry(upos).or_default() += 1;
                self.label_upos.insert((label, upos));
            }
        }
        self.families.extend(families.into_iter().skip(1).filter(|family| !family.is_empty()));
    }
}

/// A relation without its subtype. Nominal and clausal subjects are one kind.
fn kind_of(label: &str) -> &str {
    let relation = label.split(':').next().unwrap_or(label);
    if relation.ends_with("subj") { "subj" } else { relation }
}

/// Per kind of relation, the labels of which a head has at most one. A subtype that does stand beside
/// others of its kind, as `nsubj:outer` does, is left out of the group.
fn single_groups(families: &[Vec<usize>], labels: &[String], old: Option<&Constraints>) -> Vec<Option<u16>> {
    let mut groups = vec![None; labels.len()];
    for first in 1..labels.len() {
        let same_kind = |&label: &usize| kind_of(&labels[label]) == kind_of(&labels[first]);
        if (1..first).any(|label| same_kind(&label)) {
            continue;
        }
        let was_single =
            |&label: &usize| old.is_none_or(|old| matches!(old.single_groups.get(label), Some(Some(_))));
        let mut members: Vec<usize> = (first..labels.len()).filter(same_kind).filter(was_single).collect();
        while !members.is_empty() {
            // Per label: its uses, and those beside another member.
            let (mut uses, mut clashes) = (vec![0; labels.len()], vec![0; labels.len()]);
            for family in families {
                let present = family.iter().filter(|label| members.contains(label));
                let has_several = present.clone().count() > 1;
                for &label in present {
                    uses[label] += 1;
                    clashes[label] += usize::from(has_several);
                }
            }
            let total: usize = uses.iter().sum();
            if clashes.iter().sum::<usize>() as f64 <= 2.0 * SLIPS * total as f64 {
                if old.is_some() || total >= ENOUGH_USES {
                    for &label in &members {
                        groups[label] = Some(first as u16);
                    }
                }
                break;
            }
            let share = |label: usize| clashes[label] as f64 / uses[label].max(1) as f64;
            members.sort_by(|&a, &b| share(a).total_cmp(&share(b)));
            members.pop();
        }
    }
    groups
}

/// With `old`, it only grows to take in the arcs of `examples`.
fn reach(examples: &[Example], tags: usize, old: Option<&Reach>) -> Reach {
    let mut reach = Reach { tags, distances: vec![u16::MAX; 2 * tags * tags] };
    // Per place and distance: the pairs of words, and the arcs among them.
    let mut counts: HashMap<usize, [[u32; 2]; FAR + 1]> = HashMap::default();
    for Example { targets, .. } in examples {
        for (dependent, word) in (1..).zip(targets) {
            let (Some(dependent_tag), Some(true_head)) = (word.tags[UPOS], word.head) else { continue };
            for (head, other) in (1_usize..).zip(targets) {
                let Some(head_tag) = other.tags[UPOS].filter(|_| head != dependent) else { continue };
                let place = reach.place(head_tag as usize, dependent_tag as usize, head < dependent);
                let [pairs, arcs] =
                    &mut counts.entry(place).or_insert([[0; 2]; FAR + 1])[head.abs_diff(dependent).min(FAR)];
                *pairs += 1;
                *arcs += u32::from(head == true_head as usize);
            }
        }
    }
    let Some(old) = old else {
        for (&place, by_distance) in &counts {
            // One imagined arc keeps a pair that is seldom seen from being ruled out.
            let (mut pairs, mut arcs) = (0, 1);
            for distance in (NEAR + 1..=FAR).rev() {
                pairs += by_distance[distance][0];
                arcs += by_distance[distance][1];
                if f64::from(arcs) < UNLIKELY_ARC * f64::from(pairs) {
                    reach.distances[place] = distance as u16 - 1;
                }
            }
        }
        return reach;
    };
    for head_tag in 0..old.tags {
        for dependent_tag in 0..old.tags {
            for head_is_left in [false, true] {
                let place = reach.place(head_tag, dependent_tag, head_is_left);
                let longest =
                    counts.get(&place).and_then(|counts| counts.iter().rposition(|[_, arcs]| *arcs > 0));
                let needed =
                    longest.map_or(0, |distance| if distance == FAR { u16::MAX } else { distance as u16 });
                reach.distances[place] =
                    needed.max(old.distances[old.place(head_tag, dependent_tag, head_is_left)]);
            }
        }
    }
    reach
}
