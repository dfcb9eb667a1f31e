//! The words that make up a subject or an object.

use deprs_document::Column;
use deprs_document::language::{ImpliedWord, WordClass};

use super::negation::is_negation;
use super::surface::has_no_space;
use super::tree::{Relation, Tree};

/// Some words of a sentence, by their ids.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// In the order of reading, which for "the town in which she lives" is "lives in".
    pub words: Vec<usize>,
    /// The word that the others depend on or belong to.
    pub root: usize,
    /// A last word that the sentence leaves unsaid, such as the "is" of an apposition.
    pub implied: Option<&'static ImpliedWord>,
    /// Its text, where that of the words would mislead: "fungovat" for the negated Czech "nefunguje".
    pub respelled: Option<String>,
}

impl Phrase {
    pub(crate) fn new(words: Vec<usize>, root: usize) -> Self {
        Self { words, root, implied: None, respelled: None }
    }

    /// A phrase of one unsaid word. The word `beside` gives it a place in the sentence's order.
    pub(crate) fn implied(word: &'static ImpliedWord, beside: usize) -> Self {
        Self { implied: Some(word), ..Self::new(Vec::new(), beside) }
    }

    /// Whether its root is the unsaid word.
    pub fn has_implied_root(&self) -> bool {
        self.implied.is_some() && !self.words.contains(&self.root)
    }

    /// Adds `words`, and puts all in the sentence's order.
    pub(crate) fn add(&mut self, words: &[usize]) {
        self.words.extend(words);
        self.words.sort_unstable();
        self.words.dedup();
    }
}

/// How much of a word's subtree its phrase takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// The word with what narrows its meaning; no preposition, conjunct or aside.
    Nominal,
    /// The same with its conjuncts, as after "between".
    Group,
    /// All of a clause.
    Clause,
}

const ASIDE_MARKS: [&str; 11] = [",", "(", "[", ":", ";", "-", "--", "–", "—", "，", "（"];
const BRACKETS: [(&str, &str); 8] =
    [("«", "»"), ("「", "」"), ("《", "》"), ("(", ")"), ("[", "]"), ("“", "”"), ("‘", "’"), ("\"", "\"")];

pub struct Phrases<'a> {
    tree: &'a Tree<'a>,
    /// Per id, the first and last id of its subtree.
    extents: Vec<(usize, usize)>,
}

impl<'a> Phrases<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        let mut extents: Vec<_> = (0..=tree.words()).map(|id| (id, id)).collect();
        for &id in tree.top_down().iter().rev() {
            let head = tree.head(id).unwrap_or(0);
            extents[head] = (extents[head].0.min(extents[id].0), extents[head].1.max(extents[id].1));
        }
        Self { tree, extents }
    }

    /// The unbroken phrase around `root` that stops short of `verb`, whose argument it is.
    pub(crate) fn around(&self, root: usize, reach: Reach, verb: usize) -> Phrase {
        let dependents = self.tree.dependents(root);
        let (left, right) = dependents.split_at(dependents.partition_point(|&id| id < root));
        let is_word = |id: &&usize| self.tree.relation(**id) != Relation::Punct;
        let belongs = |id: &&usize| {
            let (first, last) = self.extents[**id];
            !(first..=last).contains(&verb) && self.belongs(**id, root, reach)
        };
        let first = left.iter().rev().filter(is_word).take_while(belongs).last();
        let last = right.iter().filter(is_word).take_while(belongs).last();
        let end = |&id: &usize| match reach {
            Reach::Clause => self.extents[id].1,
            Reach::Nominal | Reach::Group => self.end_before_asides(id),
        };
        let (mut first, mut last) = (first.map_or(root, |&id| self.extents[id].0), last.map_or(root, end));
        // A name is never cut, whatever the tree says.
        while self.tree.continues_entity(first) && first - 1 != verb {
            first -= 1;
        }
        while self.tree.continues_entity(last + 1) && last + 1 != verb {
            last += 1;
        }
        // Nor is a word that has a hyphen.
        while first > 2 && self.is_inner_hyphen(first - 1) && first - 2 != verb {
            first -= 2;
        }
        self.between(first, last, root)
    }

    /// All the words from the first to the last below `id`, without a conjunction that leads them.
    pub fn subtree(&self, id: usize) -> Phrase {
        let (first, last) = self.extents[id];
        let leads = |&word: &usize| matches!(self.tree.relation(word), Relation::Cc | Relation::Punct);
        self.between((first..id).find(|word| !leads(word)).unwrap_or(id), last, id)
    }

    /// The subtree of `id`, less the asides at its end.
    pub(crate) fn whole(&self, id: usize) -> Phrase {
        let mut last = self.end_before_asides(id);
        while self.tree.continues_entity(last + 1) {
            last += 1;
        }
        self.between(self.extents[id].0, last, id)
    }

    /// The first word below `id`, or `id` itself.
    pub(crate) fn first_word(&self, id: usize) -> usize {
        self.extents[id].0
    }

    /// The last word below `id`, or `id` itself.
    pub(crate) fn last_word(&self, id: usize) -> usize {
        self.extents[id].1
    }

    /// Whether `id` is "which" or "whose house", and so stands for a noun outside its clause.
    pub(crate) fn has_relative_word(&self, id: usize) -> bool {
        let is_relative = |&word: &usize| {
            self.tree.feature(word, "PronType").is_some_and(|kinds| kinds.contains("Rel"))
                || self.tree.is(word, WordClass::AmbiguousRelative) && self.tree.upos(word) == "PRON"
        };
        self.tree.dependents(id).iter().chain([&id]).any(is_relative)
    }

    pub(crate) fn is_bracketed(&self, id: usize) -> bool {
        let first = self.extents[id].0;
        [first - 1, first].iter().any(|&word| matches!(self.tree.form(word), "(" | "[" | "（"))
    }

    /// The last word below `id`, less the asides at the end: "of Acme" in "of Acme, a firm in Ohio".
    fn end_before_asides(&self, mut id: usize) -> usize {
        let is_kept = |&word: &usize| match self.tree.relation(word) {
            Relation::Punct => false,
            Relation::Acl | Relation::Appos | Relation::Parataxis => !self.is_aside(word),
            _ => true,
        };
        while let Some(last) =
            self.tree.dependents(id).iter().copied().rfind(is_kept).filter(|&last| last > id)
        {
            id = last;
        }
        // The "to" of "the data that it points to" hangs on "that", across the verb.
        let before = self.tree.dependents(id).iter().filter(|&&word| word < id);
        before.map(|&word| self.extents[word].1).fold(id, usize::max)
    }

    /// From `first` to `last`, less the punctuation at the ends that pairs with nothing inside.
    pub fn between(&self, mut first: usize, mut last: usize, root: usize) -> Phrase {
        let form = |id| self.tree.form(id);
        while first < root && self.tree.relation(first) == Relation::Punct {
            first += 1;
        }
        while last > root && self.tree.relation(last) == Relation::Punct {
            last -= 1;
        }
        let may_be_bracket =
            |id| form(id).starts_with(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | ','));
        let has_bracket_near = [first - 1, last + 1, last + 2].into_iter().any(may_be_bracket);
        for &(opening, closing) in if has_bracket_near { &BRACKETS[..] } else { &[] } {
            let count = |mark| (first..=last).filter(|&id| form(id) == mark).count();
            let is_unpaired =
                || (count(opening) != count(closing)) || (opening == closing && count(opening) % 2 == 1);
            if form(last + 1) == closing && is_unpaired() {
                last += 1;
            } else if matches!(form(last + 1), "." | ",") && form(last + 2) == closing && is_unpaired() {
                last += 2;
            } else if form(first - 1) == opening && is_unpaired() {
                first -= 1;
            }
        }
        Phrase::new((first..=last).collect(), root)
    }

    fn belongs(&self, id: usize, root: usize, reach: Reach) -> bool {
        use Relation::*;
        let tree = self.tree;
        match tree.relation(id) {
            Parataxis | Cc => false,
            _ if reach == Reach::Clause => true,
            Nsubj | Csubj | Expl | Cop | Aux | Mark | Discourse | Vocative => false,
            Conj => reach == Reach::Group,
            // A possessive 's stays, and a preposition goes to the predicate.
            Case => id > root && tree.upos(id) != "ADP",
            Advmod if is_negation(tree, id) => false,
            // "Sadly, few", but not "far, far more".
            Advmod if id < root && self.ends_at_comma(id) && tree.upos(root) != "ADJ" => false,
            Advcl if tree.label(id) == "advcl:relcl" => id < root || !self.is_aside(id),
            Advcl if id < root || tree.has(id, Nsubj) => false,
            Obl if id < root => !tree.has(id, Case) && !self.follows_mark(self.extents[id].1 + 2),
            // The year in "May 3, 2020".
            Nmod if tree.label(id) == "nmod:unmarked" && tree.form(id - 1) == "," => true,
            _ => id < root || !self.is_aside(id),
        }
    }

    /// Whether a comma, bracket or dash sets the subtree of `id` off.
    pub fn is_aside(&self, id: usize) -> bool {
        let first = self.extents[id].0;
        let is_modifier = !matches!(
            self.tree.relation(id),
            Relation::Other | Relation::Compound | Relation::Fixed | Relation::Flat | Relation::Nummod
        );
        // An amount that is restated after "or" needs no comma.
        let is_restated =
            self.tree.relation(id) == Relation::Appos && self.tree.relation(first) == Relation::Cc;
        is_modifier && (is_restated || self.follows_mark(first) || self.follows_mark(first + 1))
    }

    pub(crate) fn ends_at_comma(&self, id: usize) -> bool {
        let last = self.extents[id].1;
        (last..=self.tree.words()).take(2).any(|word| self.tree.form(word) == ",")
    }

    fn follows_mark(&self, id: usize) -> bool {
        let mark = id - 1;
        mark <= self.tree.words()
            && self.tree.relation(mark) == Relation::Punct
            && ASIDE_MARKS.contains(&self.tree.form(mark))
            && !self.is_inner_hyphen(mark)
    }

    /// The hyphens of "sister-in-law" set nothing off.
    fn is_inner_hyphen(&self, id: usize) -> bool {
        let touches_next = |id| has_no_space(self.tree.get(Column::Misc, id));
        self.tree.form(id) == "-" && touches_next(id - 1) && touches_next(id)
    }
}
