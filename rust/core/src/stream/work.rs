//! What a worker does with a job.

use super::cutter::{Job, Records};
use super::decode::{Decoded, Decoder};
use super::piece::{Counts, Output, Piece};
use super::plan::{Plan, Target};
use super::{columns, json_lines};
use crate::document::Batch;
use crate::format::names::matching;
use crate::format::view::{Rows, Value};
use crate::format::{DocumentId, Rendered, Shape};
use crate::pipeline::Parser;
use crate::{Check, Error, Fault, Result, graph};

/// Notes whether a view has any rows for a sentence.
struct AnyRow<'a> {
    is_found: bool,
    counts: &'a mut Counts,
}

impl Rows for AnyRow<'_> {
    fn push(&mut self, _: &[Value]) {
        self.is_found = true;
    }

    fn warn(&mut self, message: &str) {
        self.counts.warn(message);
    }
}

impl Plan {
    /// Decodes, parses and renders `job`, on the calling thread. Treebanks that keep their trees, and
    /// surveys, need no `parser`. A bad record is no error, but one of the piece's faults.
    pub fn work(&self, parser: Option<&Parser>, job: &Job, check: Check) -> Result<Piece> {
        let decoder = Decoder { plan: self, input: &job.input, parser, check };
        if matches!(self.target, Target::Survey) {
            return Ok(self.survey(&decoder, job));
        }
        let mut decoded = decoder.decode(job)?;
        let parser = if self.keeps_trees && job.is_treebank() {
            None
        } else {
            Some(parser.ok_or_else(|| Error::Argument("parsing needs a model".into()))?)
        };
        self.annotate(parser, &mut decoded.batch, &mut decoded.counts, check)?;

        let file = job.input.name.as_deref();
        let (output, written) = match &self.target {
            Target::Conllu | Target::Survey => {
                let (conllu, sentences) = self.conllu(job, &mut decoded);
                (Output::Text(conllu), sentences)
            }
            Target::Jsonl => {
                let (json, lines) = json_lines::render(self, file, &mut decoded);
                (Output::Text(json), lines)
            }
            Target::Arrow(shape) => {
                let columns = columns::render(self, file, shape.as_deref(), &mut decoded)?;
                let rows = columns.added.valid.len();
                (Output::Columns(columns.into()), rows)
            }
            Target::Sentences => {
                let rows = decoded.rows.iter().map(|row| row.sentences.clone().unwrap_or_default()).collect();
                (Output::Sentences(std::mem::take(&mut decoded.batch).into(), rows), decoded.rows.len())
            }
        };
        Ok(piece(output, decoded.rows.len(), written, decoded))
    }

    /// Fills the columns of `batch`, and adds to `counts`. Without a `parser`, its trees stay.
    pub fn annotate(
        &self,
        parser: Option<&Parser>,
        batch: &mut Batch,
        counts: &mut Counts,
        check: Check,
    ) -> Result<()> {
        if let Some(parser) = parser {
            let mut report = parser.annotate(batch, self.options, check)?;
            if self.enhanced {
                report.stale_deps = 0;
            }
            counts.warn_of(&report);
            let (known, sampled) = parser.known_share(batch);
            counts.known_words += known;
            counts.sampled_words += sampled;
        }
        if self.enhanced {
            graph::enhance(batch);
        }
        counts.sentences += batch.sentences().iter().filter(|sentence| !sentence.words.is_empty()).count();
        counts.words += batch.words();
        Ok(())
    }

    /// The sentences, or those for which the view has rows, and how many they are.
    fn conllu(&self, job: &Job, decoded: &mut Decoded) -> (Rendered, usize) {
        let Decoded { batch, rows, counts, .. } = decoded;
        if self.offsets {
            batch.write_token_ranges(if let Records::Chunk(chunk, _) = &job.records {
                chunk.offset
            } else {
                0
            });
        }
        if job.is_treebank() && self.view.is_none() {
            // Skipped sentences and stray comments are in no row's range.
            return (Rendered::conllu(batch), rows.len());
        }
        let (mut conllu, mut written) = (Rendered::default(), 0);
        let starts_file =
            matches!(&job.records, Records::Chunk(chunk, _) if chunk.first) && !job.is_treebank();
        let mut opens = job.input.name.as_deref().filter(|_| starts_file).map(DocumentId::File);
        for (index, row) in rows.iter().enumerate() {
            if job.is_table() {
                opens = Some(DocumentId::Row(index));
            }
            for located in row.located(batch) {
                let mut any = AnyRow { is_found: self.view.is_none(), counts };
                if let Some(view) = &self.view {
                    view.rows(located, &mut any);
                }
                if any.is_found {
                    conllu.push_sentence(batch, located.sentence, opens.take());
                    written += 1;
                } else {
                    conllu.number_sentence(batch, located.sentence);
                }
            }
        }
        (conllu, written)
    }

    fn survey<'a>(&self, decoder: &Decoder<'a>, job: &'a Job) -> Piece {
        let (mut decoded, mut shape) = (Decoded::default(), Shape::default());
        let Records::Chunk(chunk, _) = &job.records else {
            return piece(Output::Shape(shape), 0, 0, decoded);
        };
        let rows = decoder.table(chunk, &mut decoded);
        // Cells are all text, so one chunk tells the shape of a file with a header, even if it has no rows.
        let header = chunk.layout.as_ref().map(|(header, _)| &header.names[..]).unwrap_or_default();
        let kept: Option<Vec<_>> =
            self.keep.as_ref().map(|keep| keep.iter().flat_map(|name| matching(name, header)).collect());
        for (index, name) in header.iter().enumerate() {
            if kept.as_ref().is_none_or(|kept| kept.contains(&index)) {
                shape.add_text(name);
            }
        }
        for (index, row) in rows.iter().enumerate() {
            shape.observe(row);
            if let Err(cause) = &row.content {
                decoded.faults.push(Fault { line: row.line, row: index, cause: cause.clone() });
            }
        }
        piece(Output::Shape(shape), rows.len(), 0, decoded)
    }
}

fn piece(output: Output, rows: usize, written: usize, decoded: Decoded) -> Piece {
    let Decoded { faults, counts, missing_columns, present_columns, .. } = decoded;
    Piece { output, counts, rows, written, faults, missing_columns, present_columns }
}
