//! Sentences that people have labelled, and the ways in which a run divides and combines them.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use deprs_document::{Batch, Column, NER, Result, entries};

const OUTSIDE: &str = "O";

/// Sentences with words. It never changes, so a copy costs nothing.
#[derive(Clone, Default)]
pub struct Gold(Arc<Batch>);

/// A batch, and the index of one of its sentences.
#[derive(Clone, Copy)]
struct Stored<'a>(&'a Batch, usize);

impl<'a> Stored<'a> {
    fn words(self) -> Range<usize> {
        self.0.sentences()[self.1].words.clone()
    }

    fn forms(self) -> Vec<&'a str> {
        self.words().map(|word| self.0.get(Column::Form, word)).collect()
    }

    /// Each word's entity tag, which is empty if it has none.
    fn tags(self) -> impl Iterator<Item = &'a str> {
        self.words().map(|word| self.0.entity_tag(word).unwrap_or(""))
    }

    fn has_tags(self) -> bool {
        self.tags().any(|tag| !tag.is_empty())
    }

    /// Adds its words to `target`, with only the `kept` columns, and with other entity `tags` if any are given.
    fn push_words(
        self,
        kept: impl Fn(Column) -> bool,
        tags: Option<&[&str]>,
        target: &mut Batch,
    ) -> Result<()> {
        let batch = self.0;
        for (index, word) in self.words().enumerate() {
            let is_text = |column| column != Column::Head && kept(column);
            let mut cells =
                Column::ALL.map(|column| if is_text(column) { batch.get(column, word) } else { "" });
            let misc = tags.map(|tags| with_tag(cells[Column::Misc as usize], tags[index]));
            if let Some(misc) = &misc {
                cells[Column::Misc as usize] = misc;
            }
            target.push_word(cells)?;
            *target.heads.last_mut().expect("just pushed") = batch.head(word).filter(|_| kept(Column::Head));
        }
        Ok(())
    }

    /// Adds it to `target`, with other entity `tags` if any are given.
    fn push(self, tags: Option<&[&str]>, target: &mut Batch) -> Result<()> {
        self.push_words(|_| true, tags, target).map(|()| target.end_sentence_like(self.0, self.1))
    }
}

fn with_tag(misc: &str, tag: &str) -> String {
    let own = format!("{NER}{tag}");
    let others = entries(misc).filter(|entry| !entry.is_empty() && !entry.starts_with(NER));
    others.chain((!tag.is_empty()).then_some(&*own)).collect::<Vec<_>>().join("|")
}

impl Gold {
    /// The sentences of `batches`. In a file, comments without words belong to the next sentence.
    pub fn new(batches: impl Iterator<Item = Result<Batch>>, is_file: bool) -> Result<Self> {
        let mut all = Batch::default();
        for batch in batches {
            let batch = batch?;
            for (index, sentence) in batch.sentences().iter().enumerate() {
                if !sentence.words.is_empty() {
                    Stored(&batch, index).push(None, &mut all)?;
                } else if is_file {
                    batch.extra_lines(sentence).try_for_each(|(before, line)| all.push_line(before, line))?;
                }
            }
        }
        all.drop_open_sentence();
        Ok(Self(all.into()))
    }

    /// The sentences of all `parts`.
    pub fn joined(parts: &[Self]) -> Result<Self> {
        match parts {
            [only] => Ok(only.clone()),
            _ => Self::of(parts.iter().flat_map(Self::stored)),
        }
    }

    /// The batch that holds its sentences, and no others.
    pub fn batch(&self) -> &Arc<Batch> {
        &self.0
    }

    fn stored(&self) -> impl Iterator<Item = Stored<'_>> {
        (0..self.0.sentences().len()).map(|index| Stored(&self.0, index))
    }

    fn of<'a>(sentences: impl Iterator<Item = Stored<'a>>) -> Result<Self> {
        Self::made(sentences, |sentence, target| sentence.push(None, target))
    }

    fn made<'a>(
        mut sentences: impl Iterator<Item = Stored<'a>>,
        mut push: impl FnMut(Stored<'a>, &mut Batch) -> Result<()>,
    ) -> Result<Self> {
        let mut target = Batch::default();
        sentences.try_for_each(|sentence| push(sentence, &mut target))?;
        Ok(Self(target.into()))
    }

    /// The sentences whose index is `chosen`.
    pub fn select(&self, chosen: impl Fn(usize) -> bool) -> Result<Self> {
        Self::of(self.stored().enumerate().filter(|&(index, _)| chosen(index)).map(|(_, sentence)| sentence))
    }

    /// The same without XPOS.
    pub fn without_xpos(&self) -> Result<Self> {
        Self::made(self.stored(), |sentence, target| {
            sentence.push_words(|column| column != Column::Xpos, None, target)?;
            target.end_sentence_like(sentence.0, sentence.1);
            Ok(())
        })
    }

    /// The sentences that have entity tags, with nothing but their forms and MISC.
    pub fn entities_alone(&self) -> Result<Self> {
        Self::made(self.stored().filter(|sentence| sentence.has_tags()), |sentence, target| {
            sentence.push_words(|column| matches!(column, Column::Form | Column::Misc), None, target)?;
            target.end_sentence();
            Ok(())
        })
    }

    /// The labels of its entities.
    pub fn entity_labels(&self) -> BTreeSet<&str> {
        let tags = self.stored().flat_map(Stored::tags);
        tags.filter_map(|tag| tag.strip_prefix("B-").or(tag.strip_prefix("I-")))
            .filter(|own| !own.is_empty())
            .collect()
    }

    /// The same sentences, each with a tag on all its words or on none. If there are `labels`, only those stay.
    ///
    /// People often tag only the entities. So in data without any `O`, a sentence without tags has no
    /// entities. Beside sentences with `O`, it has not been labelled.
    pub fn with_complete_tags(&self, labels: &BTreeSet<String>) -> Result<Self> {
        let all = || self.stored().flat_map(Stored::tags).filter(|tag| !tag.is_empty());
        if all().next().is_none() {
            return Ok(self.clone());
        }
        let is_kept =
            |tag: &str| labels.is_empty() || tag.get(2..).is_some_and(|label| labels.contains(label));
        // Such data follows another scheme, and says nothing of these labels.
        let is_foreign = !all().any(is_kept);
        let omits_outside = !all().any(|tag| tag == OUTSIDE);
        Self::made(self.stored(), |sentence, target| {
            let outside = if is_foreign || !(omits_outside || sentence.has_tags()) { "" } else { OUTSIDE };
            let tags = sentence.tags().map(|tag| if !tag.is_empty() && is_kept(tag) { tag } else { outside });
            sentence.push(Some(&tags.collect::<Vec<_>>()), target)
        })
    }

    /// Of sentences with the same forms, the last one.
    fn by_forms(&self) -> HashMap<Vec<&str>, Stored<'_>> {
        self.stored().map(|sentence| (sentence.forms(), sentence)).collect()
    }

    /// Of sentences with the same forms, the last one stays, in the first one's place.
    pub fn distinct(&self) -> Result<Self> {
        let mut last = self.by_forms();
        Self::of(self.stored().filter_map(|sentence| last.remove(&sentence.forms())))
    }

    /// The sentences whose forms `other` lacks.
    pub fn without(&self, other: &Self) -> Result<Self> {
        let twins = other.by_forms();
        Self::of(self.stored().filter(|sentence| !twins.contains_key(&sentence.forms())))
    }

    /// The same sentences. Each that `other` has too gets its entity tags from there.
    pub fn with_tags_of(&self, other: &Self) -> Result<Self> {
        let twins = other.by_forms();
        Self::made(self.stored(), |sentence, target| {
            let tags: Option<Vec<_>> = twins.get(&sentence.forms()).map(|twin| twin.tags().collect());
            sentence.push(tags.as_deref(), target)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a form, or a form, a slash and its entity tag.
    fn gold(sentences: &[&str]) -> Gold {
        let mut batch = Batch::default();
        for sentence in sentences {
            for word in sentence.split(' ') {
                let (form, tag) = word.split_once('/').unwrap_or((word, ""));
                batch.push_word([form, "", "", "", "", "", "", "", &with_tag("", tag)]).unwrap();
            }
            batch.end_sentence();
        }
        Gold::new([Ok(batch)].into_iter(), true).unwrap()
    }

    fn spelled(gold: Result<Gold>) -> Vec<String> {
        let word = |(form, tag): (&str, &str)| format!("{form}/{tag}").trim_end_matches('/').to_owned();
        let line =
            |own: Stored| own.forms().into_iter().zip(own.tags()).map(word).collect::<Vec<_>>().join(" ");
        gold.unwrap().stored().map(line).collect()
    }

    #[test]
    fn an_untagged_sentence_has_no_entities_only_in_data_without_any_outside_tag() {
        let completed = |sentences| spelled(gold(sentences).with_complete_tags(&BTreeSet::new()));
        assert_eq!(completed(&["Ann/B-PER left", "Go"]), ["Ann/B-PER left/O", "Go/O"]);
        assert_eq!(completed(&["Ann/B-PER left/O .", "Go"]), ["Ann/B-PER left/O ./O", "Go"]);
    }

    #[test]
    fn data_without_any_wanted_label_loses_its_tags() {
        let data = gold(&["Ann/B-PER left/O Rome/B-LOC"]);
        let only = |label: &str| spelled(data.with_complete_tags(&[label.to_owned()].into()));
        assert_eq!(only("LOC"), ["Ann/O left/O Rome/B-LOC"]);
        assert_eq!(only("LAW"), ["Ann left Rome"]);
    }

    #[test]
    fn sentences_with_the_same_forms_are_twins() {
        let (trees, tagged) = (gold(&["Go", "Ann"]), gold(&["Ann/B-LOC", "Rome/B-LOC", "Ann/B-PER"]));
        assert_eq!(spelled(tagged.distinct()), ["Ann/B-PER", "Rome/B-LOC"]);
        assert_eq!(spelled(trees.with_tags_of(&tagged)), ["Go", "Ann/B-PER"]);
        assert_eq!(spelled(tagged.without(&trees)), ["Rome/B-LOC"]);
    }
}
