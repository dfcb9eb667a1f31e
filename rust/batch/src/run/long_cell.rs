//! A cell whose parse would take gigabytes. It is parsed a piece at a time, while its row is encoded.

use std::borrow::Cow;
use std::cell::OnceCell;

use deprs_document::{Batch, Check, Language, Result};
use deprs_model::segment::{Place, Prose, TextOptions};

use super::annotate::Annotator;
use super::page_builder::{language_of_cell, push_stretch};
use super::worker::mark_unparsed;
use crate::io::{LazyText, Notes, Outline, TakeSentences};

/// A cell of more bytes is long. A parse takes some sixty times the size of its text.
pub(super) const LONG_CELL_BYTES: usize = 1 << 20;
/// A piece ends with the passage that gives it so many words.
const PIECE_WORDS: usize = 10_000;

pub(super) struct LongCell<'a> {
    pub text: Cow<'a, str>,
    /// The language that the table has stated.
    pub stated: Option<Language>,
    pub annotator: Annotator<'a>,
    pub options: &'a TextOptions,
    pub outline: OnceCell<Outline>,
}

impl LazyText for LongCell<'_> {
    fn parse(&self, notes: &mut Notes, check: Check, take: TakeSentences) -> Result<()> {
        let (router, prose) = (self.annotator.router, Prose::new(&self.text, self.options));
        let mut stretches = router.stretches_of_cell(&prose, self.stated).into_iter().peekable();
        let (mut place, mut sentences) = (Place::START, Vec::new());
        while stretches.peek().is_some() {
            let mut batch = Batch::default();
            while let Some(stretch) = stretches.next_if(|_| batch.words() < PIECE_WORDS) {
                check()?;
                push_stretch(router, &stretch, self.options, &mut place, &mut batch)?;
            }
            prose.restore_offsets(&mut batch, 0);
            self.annotator.annotate(&mut batch, check)?.iter().for_each(|warning| notes.warn(warning));
            mark_unparsed(self.annotator, &mut batch.sentences);
            take(&batch, batch.sentences(), notes)?;
            sentences.append(&mut batch.sentences);
        }
        self.outline.get_or_init(|| Outline {
            language: language_of_cell(router, &sentences, self.stated),
            sentences,
        });
        Ok(())
    }

    fn outline(&self) -> Option<&Outline> {
        self.outline.get()
    }
}
