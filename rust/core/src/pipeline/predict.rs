//! Runs the tagger and the networks over a batch, yielding numbers.

use std::cmp::Reverse;
use std::ops::Range;

use super::pieces::{MAX_WORDS, pieces};
use super::{Options, Parser, ReadyNetwork, Report};
use crate::decode::NoTree;
use crate::document::{Batch, Column};
use crate::inventory::{UPOS, XPOS};
use crate::kernel::TILE_ROWS;
use crate::network::{
    Decoder, Group, Part, Pass, RESERVED, Row, Search, Tables, UNKNOWN, best_label, parts_of_tree,
};
use crate::perceptron::{Lattice, tagger};
use crate::{Check, Error, Result};

/// Rows per group: enough sentences to share each pass over the recurrent weights, few enough for
/// the activations to stay in the second-level cache.
const GROUP_ROWS: usize = 128;
/// Arcs this far in log-probability below their modifier's best are pruned.
const PRUNING_BEAM: f32 = 6.0;

/// What is known of one word.
#[derive(Clone, Copy, Default)]
pub(super) struct Prediction {
    /// UPOS, XPOS and FEATS.
    pub tags: [Option<u32>; 3],
    input_tag: u32,
    pub head: u32,
    pub label: u32,
    pub probability: f32,
}

pub(super) type Predictions = Vec<Prediction>;

#[derive(Default)]
pub(super) struct Scratch {
    /// Each piece's words, and the first word of its sentence.
    pieces: Vec<(Range<usize>, usize)>,
    features: tagger::Features,
    lattice: Lattice,
    normal: String,
    group: Group,
    pass: Pass,
    pruner_pass: Pass,
    search: Search,
    parts: Vec<Part>,
    probabilities: Vec<f32>,
}

impl ReadyNetwork {
    fn arcs<'a>(&'a self, pass: &'a mut Pass, rows: &Range<usize>) -> Tables<'a> {
        Tables {
            scorer: &self.network.arcs,
            params: &self.params,
            tables: &pass.tables,
            pass: &mut pass.arcs,
            root: rows.start,
            words: rows.len() - 1,
        }
    }

    fn labels<'a>(&'a self, pass: &'a mut Pass, rows: &Range<usize>) -> Tables<'a> {
        let Some(scorer) = &self.network.labels else { return self.arcs(pass, rows) };
        Tables {
            scorer,
            params: &self.params,
            tables: &pass.tables,
            pass: &mut pass.labels,
            root: rows.start,
            words: rows.len() - 1,
        }
    }
}

impl Parser {
    pub(super) fn predict(
        &self,
        batch: &Batch,
        options: Options,
        scratch: &mut Scratch,
        predictions: &mut Predictions,
        check: Check,
    ) -> Result<Report> {
        let mut report = Report { words: batch.words(), ..Report::default() };
        predictions.clear();
        predictions.resize(batch.words(), Prediction::default());
        let network =
            self.parser.as_ref().filter(|parser| !(options.tags_only && parser.network.spec.reads_tags()));
        let mut all_pieces = std::mem::take(&mut scratch.pieces);
        all_pieces.clear();
        for words in
            batch.sentences().iter().map(|sentence| &sentence.words).filter(|words| !words.is_empty())
        {
            report.sentences += 1;
            report.long_sentences += usize::from(words.len() > MAX_WORDS && !options.tags_only);
            for piece in pieces(batch, words.clone()) {
                if let Some(tagger) = &self.stages.tagger {
                    check()?;
                    scratch.features.observe(tagger, batch, piece.clone(), &mut scratch.lattice);
                    for column in [UPOS, XPOS] {
                        let tags = tagger.decode(column, &mut scratch.lattice);
                        predictions[piece.clone()]
                            .iter_mut()
                            .zip(tags)
                            .for_each(|(word, &tag)| word.tags[column] = Some(tag));
                    }
                }
                all_pieces.push((piece, words.start));
            }
            if network.is_some_and(|parser| parser.network.spec.reads_tags()) {
                report.foreign_tags +=
                    usize::from(self.choose_input_tags(batch, words.clone(), options.retag, predictions));
            }
        }

        if let Some(network) = network {
            all_pieces.sort_unstable_by_key(|(words, _)| (Reverse(words.len()), words.start));
            let mut rest = &all_pieces[..];
            while let Some((longest, _)) = rest.first() {
                let count =
                    rest.len().min((GROUP_ROWS / (longest.len() + 1)).max(1).next_multiple_of(TILE_ROWS));
                self.predict_group(network, batch, &rest[..count], options, scratch, (predictions, check))?;
                rest = &rest[count..];
            }
        }
        if !options.tags_only {
            let long = batch.sentences().iter().filter(|sentence| sentence.words.len() > MAX_WORDS);
            long.for_each(|sentence| self.join_pieces(&mut predictions[sentence.words.clone()]));
        }
        scratch.pieces = all_pieces;
        Ok(report)
    }

    /// Given tags are used where the model knows them, unless most are foreign to it. Says whether they are.
    fn choose_input_tags(
        &self,
        batch: &Batch,
        words: Range<usize>,
        retag: bool,
        predictions: &mut Predictions,
    ) -> bool {
        let column = self.inventory.input_tags;
        let known = &self.inventory.tags[column];
        let given = |word| {
            Some(batch.get(Column::TAGS[column], word))
                .filter(|tag| !(retag || tag.is_empty() || known.is_empty()))
        };
        let balance: i64 =
            words.clone().filter_map(given).map(|tag| if known.id(tag).is_some() { 1 } else { -1 }).sum();
        for word in words {
            let tag = given(word)
                .filter(|_| balance >= 0)
                .and_then(|tag| known.id(tag))
                .or(predictions[word].tags[column]);
            predictions[word].input_tag = tag.map_or(UNKNOWN, |tag| tag + RESERVED);
        }
        balance < 0
    }

    fn predict_group(
        &self,
        parser: &ReadyNetwork,
        batch: &Batch,
        pieces: &[(Range<usize>, usize)],
        options: Options,
        scratch: &mut Scratch,
        (predictions, check): (&mut Predictions, Check),
    ) -> Result<()> {
        scratch.group.clear();
        // A BiLSTM's cache has a row per frequent form, and then ROOT's.
        let cached_forms = Some(&self.inventory.frequent_forms)
            .filter(|_| self.tuning.caches && !parser.network.spec.reads_tags());
        let root = Row { cached: cached_forms.map(|forms| forms.len() as u32), ..Group::ROOT_ROW };
        for (words, _) in pieces {
            let rows = words.clone().map(|word| {
                let form = batch.get(Column::Form, word);
                match cached_forms.and_then(|forms| forms.id(form)) {
                    None => Row {
                        tag: predictions[word].input_tag,
                        ..self.inventory.row(form, &mut scratch.normal)
                    },
                    cached => Row { cached, ..Group::ROOT_ROW },
                }
            });
            scratch.group.push_sentence(root, rows);
        }
        parser.network.encode(&parser.params, &scratch.group, None, &mut scratch.pass);
        let pruner = self.pruner.as_ref().filter(|_| !options.exact || options.confidence);
        if let Some(pruner) = pruner {
            pruner.network.encode(&pruner.params, &scratch.group, None, &mut scratch.pruner_pass);
        }
        for (index, (words, sentence_start)) in pieces.iter().enumerate() {
            check()?;
            let (rows, predictions) =
                (scratch.group.sentences[index].clone(), &mut predictions[words.clone()]);
            if !parser.network.spec.reads_tags() {
                for (column, scores) in
                    scratch.pass.tag_scores.iter().enumerate().filter(|(_, scores)| scores.columns() > 0)
                {
                    for (word, row) in predictions.iter_mut().zip(rows.start + 1..) {
                        word.tags[column] =
                            Some(self.tuning.backend.argmax(&scores.row(row)[..scores.columns()]) as u32);
                    }
                }
            }
            if !options.tags_only {
                self.find_tree(parser, pruner, &rows, options, scratch)
                    .map_err(|NoTree| Error::damaged("its scores are not finite"))?;
                self.describe_tree(parser, &rows, options, scratch, predictions);
                predictions
                    .iter_mut()
                    .filter(|word| word.head > 0)
                    .for_each(|word| word.head += (words.start - sentence_start) as u32);
            }
        }
        Ok(())
    }

    /// Leaves the tree in `scratch.search`.
    fn find_tree(
        &self,
        parser: &ReadyNetwork,
        pruner: Option<&ReadyNetwork>,
        rows: &Range<usize>,
        options: Options,
        scratch: &mut Scratch,
    ) -> Result<(), NoTree> {
        let (search, no_cost) = (&mut scratch.search, |_: Part, _: &mut [f32]| 0.0);
        if !parser.network.spec.has_siblings() {
            search.score_arcs(&mut parser.arcs(&mut scratch.pass, rows), no_cost);
            return search.decode_arcs(self.decoding.decoder);
        }
        if let Some(pruner) = pruner {
            search.score_arcs(&mut pruner.arcs(&mut scratch.pruner_pass, rows), no_cost);
            search.decode_arcs(Decoder::Eisner)?;
        }
        search.decode_siblings(
            &mut parser.arcs(&mut scratch.pass, rows),
            (!options.exact).then_some(PRUNING_BEAM),
            no_cost,
        )
    }

    /// Records the tree's heads, their labels and, if asked for, their probabilities.
    fn describe_tree(
        &self,
        parser: &ReadyNetwork,
        rows: &Range<usize>,
        options: Options,
        scratch: &mut Scratch,
        predictions: &mut [Prediction],
    ) {
        let (Scratch { search, parts, pass, probabilities, .. }, backend) = (scratch, self.tuning.backend);
        parts_of_tree(&search.heads, parser.network.spec.has_siblings(), parts);
        parser.labels(pass, rows).score(parts, |word, scores| {
            predictions[word].head = search.heads[word];
            predictions[word].label = best_label(backend, parts[word], scores) as u32;
        });
        if options.confidence {
            for (word, modifier) in predictions.iter_mut().zip(1..) {
                probabilities.clear();
                probabilities.extend(
                    search.arcs.heads_of(modifier).iter().map(|score| score / self.decoding.temperature),
                );
                backend.softmax(probabilities);
                word.probability = probabilities[word.head as usize];
            }
        }
    }

    /// Hangs the roots of a long sentence's later pieces under the first one's. No arc was scored for
    /// that, so their probability is 0.
    fn join_pieces(&self, sentence: &mut [Prediction]) {
        let mut roots = sentence.iter_mut().zip(1..).filter(|(word, _)| word.head == 0);
        if let Some((_, first)) = roots.next() {
            roots.for_each(|(word, _)| {
                (word.head, word.label, word.probability) = (first, self.inventory.joining_label as u32, 0.0)
            });
        }
    }
}
