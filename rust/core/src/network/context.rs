//! The BiLSTM encoder: word and affix embeddings in; tables from the top layer and tag scores from
//! the sum of all layers out.

use super::dropout::{Dropout, Mask};
use super::lstm::{Lstm, State, Tape};
use super::params::{Gradient, Kind, Layout, Linear, Param, Params};
use super::terms::Slots;
use super::words::{WordPass, WordTable};
use super::{Group, Row, Spec};
use crate::inventory::Inventory;
use crate::kernel::{Int8Rows, Matrix, Start, padded};

#[derive(Clone, Debug)]
pub(super) struct Context {
    affixes: Param,
    layers: Vec<[Lstm; 2]>,
    tables: Linear,
    /// UPOS, XPOS and FEATS, where the treebank has them.
    taggers: [Option<Linear>; 3],
    units: usize,
    /// Per direction, the first layer's input products for the frequent forms.
    cache: [Matrix; 2],
    pub arc_slots: [Slots; 2],
    pub label_slots: [Slots; 2],
}

#[derive(Default)]
struct LayerPass {
    output: Matrix,
    mask: Mask,
    tapes: [Tape; 2],
}

#[derive(Default)]
pub(super) struct ContextPass {
    /// Embeddings of the rows that are not cached, and each row's index among them.
    words: WordPass,
    computed_index: Vec<usize>,
    input_mask: Mask,
    from_input: Matrix,
    layers: Vec<LayerPass>,
    layer_sum: Matrix,
    state: State,
    room: Int8Rows,
    d_layer_sum: Matrix,
    d_output: Matrix,
    d_input: Matrix,
}

impl Context {
    pub fn new(
        layout: &mut Layout,
        spec: &Spec,
        inventory: &Inventory,
        layers: usize,
        units: usize,
        label_size: usize,
    ) -> Self {
        let (arc, label) = (padded(spec.hidden_size), padded(label_size));
        let slots = |head, block, infix| Slots {
            head,
            modifier: head + block,
            infix,
            sibling: None,
            sibling_infix: None,
        };
        let inputs = |layer| if layer == 0 { spec.embedding_size } else { 2 * units };
        Self {
            affixes: layout.add("affixes", inventory.affix_rows(), spec.embedding_size, Kind::Table),
            layers: (0..layers)
                .map(|layer| {
                    [0, 1].map(|direction| Lstm::new(layout, layer, direction, inputs(layer), units))
                })
                .collect(),
            tables: layout.projection("tables", 2 * units, 6 * arc + 2 * label, true),
            taggers: [0, 1, 2].map(|column| {
                let tags = inventory.tags[column].len();
                (tags > 0).then(|| layout.affine(["upos", "xpos", "feats"][column], 2 * units, tags, true))
            }),
            units,
            cache: Default::default(),
            arc_slots: [0, 3 * arc].map(|head| slots(head, arc, Some(head + 2 * arc))),
            label_slots: [slots(6 * arc, label, None); 2],
        }
    }

    fn embed<'a>(
        &self,
        params: &Params,
        words: &WordTable,
        rows: impl Iterator<Item = &'a Row> + Clone,
        pass: &mut WordPass,
    ) {
        words.forward(params, rows.clone().map(|row| (row.word, row.vector)), pass);
        for (index, row) in rows.enumerate() {
            for affix in row.affixes {
                params.backend.add(pass.embedded.row_mut(index), params[self.affixes].row(affix as usize));
            }
        }
    }

    pub fn fill_cache(&mut self, params: &Params, words: &WordTable, rows: &[Row]) {
        let mut pass = WordPass::default();
        self.embed(params, words, rows.iter(), &mut pass);
        for (lstm, cache) in self.layers[0].iter().zip(&mut self.cache) {
            lstm.input.forward(params, &pass.embedded, &mut Int8Rows::default(), cache);
        }
    }

    /// Runs the LSTM layers. With `dropout` this is training, and the backward pass can follow.
    pub fn forward(
        &self,
        params: &Params,
        words: &WordTable,
        group: &Group,
        mut dropout: Option<&mut Dropout>,
        pass: &mut ContextPass,
    ) {
        self.embed(params, words, group.rows.iter().filter(|row| row.cached.is_none()), &mut pass.words);
        pass.input_mask.drop_values(dropout.as_deref_mut(), &mut pass.words.embedded);
        pass.computed_index.clear();
        let uncached_before = |count: &mut usize, row: &Row| {
            Some(std::mem::replace(count, *count + usize::from(row.cached.is_none())))
        };
        pass.computed_index.extend(group.rows.iter().scan(0, uncached_before));
        pass.layers.resize_with(self.layers.len(), LayerPass::default);

        let mut input = &pass.words.embedded;
        for (layer, (lstms, LayerPass { output, mask, tapes })) in
            self.layers.iter().zip(&mut pass.layers).enumerate()
        {
            output.reshape(group.rows.len(), 2 * self.units);
            let prepared = lstms[0].input.prepare(params, input, &mut pass.room);
            for ((lstm, tape), cache) in lstms.iter().zip(tapes).zip(&self.cache) {
                lstm.input.apply(params, prepared, &mut pass.from_input);
                let from_input = |row: usize| match group.rows[row].cached {
                    _ if layer > 0 => pass.from_input.row(row),
                    Some(cached) => cache.row(cached as usize),
                    None => pass.from_input.row(pass.computed_index[row]),
                };
                lstm.forward(
                    params,
                    group,
                    from_input,
                    &mut pass.state,
                    dropout.as_deref_mut().map(|dropout| (tape, dropout)),
                    output,
                );
            }
            mask.drop_values(dropout.as_deref_mut(), output);
            input = output;
        }
        pass.layer_sum.reshape(group.rows.len(), 2 * self.units);
        let sum = pass.layer_sum.values_mut();
        match &pass.layers[..] {
            [first, second, others @ ..] => {
                params.backend.sum_rows(sum, [first.output.values(), second.output.values()]);
                others.iter().for_each(|layer| params.backend.add(sum, layer.output.values()));
            }
            _ => sum.copy_from_slice(pass.layers[0].output.values()),
        }
    }

    pub fn project(
        &self,
        params: &Params,
        pass: &mut ContextPass,
        tables: &mut Matrix,
        tag_scores: &mut [Matrix; 3],
    ) {
        self.tables.forward(params, &pass.layers[self.layers.len() - 1].output, &mut pass.room, tables);
        let layer_sum = self.tables.prepare(params, &pass.layer_sum, &mut pass.room);
        for (tagger, scores) in self.taggers.iter().zip(tag_scores) {
            match tagger {
                Some(tagger) => tagger.apply(params, layer_sum, scores),
                None => scores.reshape(tables.rows(), 0),
            }
        }
    }

    pub fn project_backward(
        &self,
        params: &Params,
        pass: &mut ContextPass,
        d_tables: &Matrix,
        d_tag_scores: &[Matrix; 3],
        gradient: &mut Gradient,
    ) {
        self.tables.learn(params, &pass.layers[self.layers.len() - 1].output, d_tables, gradient);
        self.tables.backward(params, d_tables, Start::Zero, &mut pass.d_output);
        pass.d_layer_sum.reset(d_tables.rows(), 2 * self.units);
        for (tagger, d_scores) in self.taggers.iter().zip(d_tag_scores) {
            if let Some(tagger) = tagger {
                tagger.learn(params, &pass.layer_sum, d_scores, gradient);
                tagger.backward(params, d_scores, Start::Target, &mut pass.d_layer_sum);
            }
        }
    }

    pub fn backward(
        &self,
        params: &Params,
        words: &WordTable,
        group: &Group,
        pass: &mut ContextPass,
        gradient: &mut Gradient,
    ) {
        for (layer, lstms) in self.layers.iter().enumerate().rev() {
            let (below, [LayerPass { mask, tapes, .. }, ..]) = pass.layers.split_at_mut(layer) else {
                unreachable!("one pass per layer")
            };
            let input = below.last().map_or(&pass.words.embedded, |below| &below.output);
            params.backend.add(pass.d_output.values_mut(), pass.d_layer_sum.values());
            mask.apply(&mut pass.d_output);
            for ((lstm, tape), start) in lstms.iter().zip(tapes).zip([Start::Zero, Start::Target]) {
                lstm.backward(params, group, &pass.d_output, &mut pass.state, tape, gradient);
                lstm.input.learn(params, input, &tape.gates, gradient);
                lstm.input.backward(params, &tape.gates, start, &mut pass.d_input);
            }
            std::mem::swap(&mut pass.d_output, &mut pass.d_input);
        }
        let d_embedded = &mut pass.d_output;
        pass.input_mask.apply(d_embedded);
        words.backward(params, &pass.words, d_embedded, gradient);
        for (index, row) in group.rows.iter().enumerate() {
            row.affixes
                .iter()
                .for_each(|&affix| gradient.add_row(self.affixes, affix, d_embedded.row(index)));
        }
    }
}
