//! Where the window encoder's terms lie, and how products of words and tags are summed into them.
//!
//! In blocks of the padded hidden size, with `direction` 0 for a head on the right:
//! - terms: `[direction][head, dependent, sibling]`, then `[direction][infix, sibling infix]`
//! - products: `[offset -2..=2][direction][head, dependent, sibling]`, then `[direction][infix, sibling
//!   infix]`, then `[prefix, suffix][direction]`

use std::ops::Range;

use deprs_document::{Error, Result};
use deprs_kernel::{Activation, Backend, Matrix, padded};
use serde::{Deserialize, Serialize};

use crate::encoder::group::Group;
use crate::layer::check_sizes;

/// The places in a window.
pub const OFFSETS: usize = 5;
/// The two kinds of input.
pub const WORDS: usize = 0;
pub const TAGS: usize = 1;

/// The sizes of one of the paper's networks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WindowSpec {
    /// Add the averages of prefix, infix and suffix.
    pub phrases: bool,
    /// Score (head, sibling, dependent) instead of arcs.
    pub siblings: bool,
    pub embedding_size: usize,
    /// Per direction.
    pub hidden_size: usize,
    pub activation: Activation,
    /// The share of hidden units that training dropped, by which their outputs are scaled down.
    pub hidden_dropout: f32,
}

/// The columns of one direction's terms.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    pub head: usize,
    pub dependent: usize,
    pub infix: Option<usize>,
    pub sibling: Option<usize>,
    pub sibling_infix: Option<usize>,
}

/// The words before an arc's left end, or after its right end. Each depends on one position, so its
/// average joins that position's term.
#[derive(Clone, Copy)]
pub struct OuterPhrase {
    is_suffix: bool,
    /// Where both directions' products start.
    pub column: usize,
    /// Per direction, the term that it joins.
    pub targets: [usize; 2],
}

impl OuterPhrase {
    /// The row of `sentence` that has `outside` words in this phrase. ROOT is in none.
    pub fn row(&self, sentence: &Range<usize>, outside: usize) -> usize {
        if self.is_suffix { sentence.end - 1 - outside } else { sentence.start + 1 + outside }
    }
}

/// The row at `offset - 2` from `row`; past the group's last row for a place outside the sentence.
pub fn neighbour(group: &Group, sentence: &Range<usize>, row: usize, offset: usize) -> usize {
    match (row + offset).checked_sub(OFFSETS / 2) {
        Some(neighbour) if sentence.contains(&neighbour) => neighbour,
        _ => group.rows(),
    }
}

impl WindowSpec {
    pub fn check(&self) -> Result<()> {
        check_sizes(&[self.embedding_size, self.hidden_size])?;
        if !(0.0..1.0).contains(&self.hidden_dropout) {
            return Err(Error::Argument("dropout must be at least 0 and below 1".into()));
        }
        Ok(())
    }

    pub fn block(&self) -> usize {
        padded(self.hidden_size)
    }

    fn roles(&self) -> usize {
        if self.siblings { 3 } else { 2 }
    }

    fn infixes(&self) -> usize {
        if self.phrases { self.roles() - 1 } else { 0 }
    }

    /// The columns of the terms of all roles, which are also those of one offset's products.
    pub fn roles_width(&self) -> usize {
        2 * self.roles() * self.block()
    }

    fn infixes_width(&self) -> usize {
        2 * self.infixes() * self.block()
    }

    pub fn products_width(&self) -> usize {
        let outer_width = if self.phrases { 4 * self.block() } else { 0 };
        OFFSETS * self.roles_width() + self.infixes_width() + outer_width
    }

    pub fn slots(&self) -> [Slots; 2] {
        [0, 1].map(|direction| {
            let head = direction * self.roles() * self.block();
            let infix = self.roles_width() + direction * self.infixes() * self.block();
            Slots {
                head,
                dependent: head + self.block(),
                sibling: self.siblings.then_some(head + 2 * self.block()),
                infix: self.phrases.then_some(infix),
                sibling_infix: (self.phrases && self.siblings).then_some(infix + self.block()),
            }
        })
    }

    pub fn outer_phrases(&self) -> impl Iterator<Item = OuterPhrase> {
        let [leftward, rightward] = self.slots();
        let column = OFFSETS * self.roles_width() + self.infixes_width();
        let prefix = OuterPhrase { is_suffix: false, column, targets: [leftward.dependent, rightward.head] };
        let suffix = OuterPhrase {
            is_suffix: true,
            column: column + 2 * self.block(),
            targets: [leftward.head, rightward.dependent],
        };
        self.phrases.then_some([prefix, suffix]).into_iter().flatten()
    }

    /// Fills `terms`. `product(kind, row)` gives the product of a row's word or tag, and for the row past
    /// the group's last, that of a place outside the sentence. `phrase_sum` is scratch.
    pub fn sum_products<'a>(
        &self,
        backend: Backend,
        group: &Group,
        product: impl Fn(usize, usize) -> &'a [f32],
        phrase_sum: &mut Vec<f32>,
        terms: &mut Matrix,
    ) {
        let (width, block) = (self.roles_width(), self.block());
        terms.reshape(group.rows(), width + self.infixes_width());
        for sentence in &group.sentences {
            for row in sentence.clone() {
                let mut window: [&[f32]; 2 * OFFSETS] = Default::default();
                for offset in 0..OFFSETS {
                    let neighbour = neighbour(group, sentence, row, offset);
                    for kind in [WORDS, TAGS] {
                        window[2 * offset + kind] = &product(kind, neighbour)[offset * width..];
                    }
                }
                let (roles, infixes) = terms.row_mut(row).split_at_mut(width);
                backend.sum_rows(roles, window);
                backend.sum_rows(infixes, [WORDS, TAGS].map(|kind| &product(kind, row)[OFFSETS * width..]));
            }
            for phrase in self.outer_phrases() {
                phrase_sum.clear();
                phrase_sum.resize(2 * block, 0.0);
                for outside in 0..sentence.len() - 1 {
                    let row = phrase.row(sentence, outside);
                    if outside > 0 {
                        for (sum, target) in phrase_sum.chunks(block).zip(phrase.targets) {
                            backend.add_scaled(&mut terms.row_mut(row)[target..], 1.0 / outside as f32, sum);
                        }
                    }
                    for kind in [WORDS, TAGS] {
                        backend.add(phrase_sum, &product(kind, row)[phrase.column..][..2 * block]);
                    }
                }
            }
        }
    }
}
