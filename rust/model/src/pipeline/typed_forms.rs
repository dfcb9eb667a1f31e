//! Lets a model read forms in the standard spelling, while FORM stays as it was typed.

use std::borrow::Cow;
use std::ops::Range;

use deprs_document::variants::Variants;
use deprs_document::{Batch, Column, Span};

/// The forms that were replaced in a batch.
pub(super) struct TypedForms {
    variants: Option<Variants>,
    /// Each word with its typed form, and whether the model gives its lemma.
    words: Vec<(usize, Span, bool)>,
}

impl TypedForms {
    /// Puts the words in `runs` into the standard spelling.
    pub fn replace(
        batch: &mut Batch,
        runs: &[Range<usize>],
        variants: Option<Variants>,
        retag: bool,
    ) -> Self {
        let mut words = Vec::new();
        if let Some(variants) = variants {
            let may_have_any =
                |run: &&Range<usize>| batch.text_around((*run).clone()).is_none_or(Variants::may_occur_in);
            let runs: Vec<_> = runs.iter().filter(may_have_any).cloned().collect();
            for word in runs.into_iter().flatten() {
                if let Cow::Owned(standard) = variants.standard(batch.get(Column::Form, word)) {
                    let gets_lemma = retag || batch.get(Column::Lemma, word).is_empty();
                    words.push((word, batch.columns[Column::Form as usize][word], gets_lemma));
                    batch.set(Column::Form, word, &standard);
                }
            }
        }
        Self { variants, words }
    }

    pub fn restore(self, batch: &mut Batch) {
        let Some(variants) = self.variants else { return };
        for (word, typed, gets_lemma) in self.words {
            if gets_lemma {
                let [standard, lemma] = [Column::Form, Column::Lemma].map(|column| batch.get(column, word));
                let lemma = variants.typed_lemma(&batch.text[typed.range()], standard, lemma);
                batch.columns[Column::Lemma as usize][word] = Span::within(&batch.text, lemma);
            }
            batch.columns[Column::Form as usize][word] = typed;
        }
    }
}
