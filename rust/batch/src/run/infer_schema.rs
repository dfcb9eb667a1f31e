//! The pass before a run whose output has one set of columns, which finds those of all its inputs.

use std::mem::take;

use arrow_schema::Schema;
use deprs_document::{Result, Workers};

use super::flow::Flow;
use super::input::Input;
use super::job::Job;
use super::report::{Report, Reporter};
use super::sink::Sink;
use super::stats::RunStats;
use super::worker::Rendering;
use crate::io::arrow::unified;
use crate::io::jsonl::Shape;
use crate::io::names::listed;
use crate::io::{Layout, Payload, TableColumns};

/// Merges the shapes of the inputs that can be read to their end.
#[derive(Default)]
struct Shapes {
    whole: Shape,
    open: Shape,
    /// The inputs that cannot, in order.
    failed: Vec<usize>,
}

impl Sink for Shapes {
    fn write(&mut self, _: usize, payload: Payload, _: &RunStats) -> Result<()> {
        if let Payload::Shape(shape) = payload {
            self.open.merge(shape);
        }
        Ok(())
    }

    fn end(&mut self, input: usize, is_whole: bool) -> Result<()> {
        let shape = take(&mut self.open);
        if is_whole {
            self.whole.merge(shape)
        } else {
            self.failed.push(input)
        }
        Ok(())
    }
}

impl Job<'_> {
    /// The columns that the rows of `inputs` carry. Tables without a schema are read for it, so no pipe will do.
    ///
    /// # Errors
    /// A fault that may not be skipped, or a column for which no one type will do.
    pub fn infer_schema(&self, inputs: &[Input], workers: Workers, report: Reporter) -> Result<TableColumns> {
        let worker = self.worker(self.plan()?, Rendering::Shape, false)?;
        let flow = Flow { infers_schema: true, ..self.flow(&worker, inputs) };
        let (mut columns, mut schemas, mut to_read) = (TableColumns::default(), Vec::new(), Vec::new());
        for (index, input) in
            inputs.iter().enumerate().filter(|(_, input)| input.format.layout() == Layout::Table)
        {
            (workers.check)()?;
            match input.location.declared_columns(
                input.format,
                input.compression,
                &input.reading(&self.reading, false),
            ) {
                Ok(Some(selection)) => {
                    columns.annotations.extend(
                        selection.annotations.iter().map(|(name, kind)| (name.clone(), kind.clone())),
                    );
                    schemas.push((input.path.display().to_string(), selection.schema));
                }
                Ok(None) => to_read.push(index),
                Err(error) => match error.in_file(&input.path) {
                    error if flow.may_lose_input && error.is_about_a_file() => input.set_fault(error),
                    error => return Err(error),
                },
            }
        }

        let (mut shapes, mut faults) = (Shapes::default(), Vec::new());
        for run in to_read.chunk_by(|index, next| index + 1 == *next) {
            // The run itself reports the rest.
            let mut keep_faults = |news| {
                if let Report::SkippedFile(error) = news {
                    faults.push(error);
                }
                Ok(())
            };
            flow.run(run[0]..run[0] + run.len(), &mut shapes, workers, &mut keep_faults)?;
        }
        shapes.failed.iter().zip(faults).for_each(|(&index, fault)| inputs[index].set_fault(fault));
        columns.shape = shapes.whole;
        if self.carries_text() && inputs.iter().any(|input| input.format.layout() != Layout::Table) {
            columns.shape.add_text("text");
        }
        if let names @ [_, ..] = &columns.shape.json_columns()[..] {
            report(Report::Warning(format!(
                "no one type holds all values of {}, so they are stored as JSON text",
                listed(names)
            )))?;
        }
        if !to_read.is_empty() || schemas.is_empty() {
            let names: Vec<_> =
                to_read.iter().map(|&index| inputs[index].path.display().to_string()).collect();
            schemas.push((listed(&names), Schema::new(columns.shape.fields()).into()));
        }
        columns.schema = unified(&schemas)?.into();
        Ok(columns)
    }
}
