//! The documents of a batch: a table's rows, a treebank's `# newdoc`s, or one text.

use std::ops::Range;

use super::Batch;
use crate::Language;

/// A run of sentences that belong together. A batch's first and last may go on in its neighbours.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    /// Its sentences' indices in the batch.
    pub sentences: Range<usize>,
    /// The language of its first words, in a treebank. Without one, each sentence stands alone.
    pub language: Option<Language>,
}

impl Batch {
    /// The documents, in order. Each sentence is in one.
    pub fn documents(&self) -> &[Document] {
        &self.documents[..self.documents.partition_point(|own| own.sentences.start < self.sentences.len())]
    }

    /// The document of the sentence at `index`.
    pub fn document_of(&self, index: usize) -> &Document {
        &self.documents[self.documents.partition_point(|own| own.sentences.end <= index)]
    }

    /// Opens a document, which takes the sentences that are closed from now on.
    pub fn begin_document(&mut self, language: Option<Language>) {
        self.documents.pop_if(|last| last.sentences.is_empty());
        self.documents.push(Document { sentences: self.sentences.len()..self.sentences.len(), language });
    }

    /// Gives the open document another language.
    pub fn set_document_language(&mut self, language: Option<Language>) {
        if let Some(open) = self.documents.last_mut() {
            open.language = language;
        }
    }

    /// Lets the open document end with the last sentence, after one was added or some were dropped.
    pub(super) fn fit_documents(&mut self) {
        let end = self.sentences.len();
        while self.documents.pop_if(|last| last.sentences.start > end).is_some() {}
        match self.documents.last_mut() {
            Some(last) => last.sentences.end = end,
            None => self.documents.push(Document { sentences: 0..end, language: None }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranges_of(batch: &Batch) -> Vec<(usize, usize)> {
        batch.documents().iter().map(|own| (own.sentences.start, own.sentences.end)).collect()
    }

    #[test]
    fn documents_cover_the_sentences_and_none_is_empty() {
        let mut batch = Batch::default();
        for (sentences, language) in [(1, None), (2, None), (0, Some(Language::ENGLISH)), (3, None)] {
            (0..sentences).for_each(|_| _ = batch.end_sentence());
            batch.begin_document(language);
        }
        assert_eq!(ranges_of(&batch), [(0, 1), (1, 3), (3, 6)]);
        assert_eq!([2, 3].map(|index| batch.document_of(index).language), [None, Some(Language::ENGLISH)]);
        batch.truncate(2);
        assert_eq!(ranges_of(&batch), [(0, 1), (1, 2)]);
        batch.truncate(1);
        assert_eq!(ranges_of(&batch), [(0, 1)]);
    }
}
