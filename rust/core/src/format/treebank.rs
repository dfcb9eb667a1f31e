//! Reads a chunk of a treebank, block by block.

use super::block::Block;
use super::chunk::{is_blank, lines_of};
use super::{Chunk, Format, conllu, dialects, legacy};
use crate::document::{Batch, Span};
use crate::{Error, Result};

/// How strictly to read.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// Refuse heads that are not numbers, point outside the sentence or form a cycle.
    pub trees: bool,
    /// Keep a bad sentence as unparsed lines and report it, instead of failing.
    pub skip_errors: bool,
}

/// Reads a chunk in a treebank format. Returns its sentences, and the faults of those skipped.
pub fn read_treebank(chunk: &Chunk, format: Format, options: ReadOptions) -> Result<(Batch, Vec<Error>)> {
    let read_sentence = match format {
        Format::Conllu => conllu::read_sentence,
        Format::Malt => legacy::read_malt,
        Format::Mst => legacy::read_mst,
        _ => return Err(Error::Argument("raw text has no annotation to read; parse it instead".into())),
    };
    let text = chunk.text.as_str();
    let mut batch = Batch { text: text.to_owned(), ..Batch::default() };
    let (mut skipped, mut lines, mut word_lines, mut columns_before) =
        (Vec::new(), Vec::new(), Vec::new(), 0);
    let mut declared = chunk.declaration.as_deref().and_then(dialects::declared_columns);
    for (number, line) in (chunk.line..).zip(lines_of(text).map(Some).chain([None])) {
        if let Some(line) = line.filter(|line| !is_blank(line)) {
            // Concatenated files have byte-order marks in the middle.
            lines.push(line.trim_start_matches(['\u{feff}', ' ']));
            continue;
        }
        if lines.is_empty() {
            continue;
        }
        word_lines.clear();
        let first_line = number - lines.len() as u64;
        let mut block = Block {
            text,
            lines: &lines,
            first_line,
            batch: &mut batch,
            word_lines: &mut word_lines,
            unterminated: line.is_none() && !text.ends_with('\n'),
            columns_before: &mut columns_before,
            declared: &mut declared,
        };
        let mut result = read_sentence(&mut block);
        if options.trees && result.is_ok() {
            let words = batch.words() - word_lines.len()..batch.words();
            result = batch.check_tree(words).map_err(|(word, cause)| Error::at(word_lines[word], cause));
        }
        match result {
            Ok(()) => _ = batch.end_sentence(),
            Err(error) if options.skip_errors => {
                skipped.push(error);
                batch.drop_open_sentence();
                for line in &lines {
                    let span = if format == Format::Conllu && dialects::is_declaration(line) {
                        batch.store(dialects::STANDARD_DECLARATION)
                    } else {
                        Span::within(text, line)
                    };
                    batch.extra_lines.push((0, span));
                }
                batch.end_sentence().skipped = true;
            }
            Err(error) => return Err(error),
        }
        lines.clear();
    }
    batch.read_token_ranges();
    Ok((batch, skipped))
}
