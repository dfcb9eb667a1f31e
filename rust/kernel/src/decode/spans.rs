//! The likely entities of a sentence, by the forward-backward algorithm over IOB2 tags.
//!
//! O is tag 0, the `B` of each label is odd, and its `I` comes next. The best sequence of tags often holds
//! a piece of a name, or a label that is a toss-up. Such a span is unlikely as a whole, and is left out here.

/// The decoder of spans, by their posterior probability.
#[derive(Default)]
pub struct LikelySpans {
    /// Per word and for the end: the weight of all tags from there on, of which the first is no `I`.
    rest: Vec<f64>,
    /// Per label, the weight of all ways to be inside such an entity at the present word.
    inside: Vec<f64>,
    /// Per label, the weight and the first word of the likeliest entity that reaches the present word.
    best: Vec<(f64, usize)>,
}

impl LikelySpans {
    /// Writes to `path` the tags of every span whose probability is above `threshold`, among all sequences
    /// that IOB2 allows. `word` gives a word's probability of each tag. From 0.5 up, no two spans overlap.
    pub fn decode<'a>(
        &mut self,
        words: usize,
        word: impl Fn(usize) -> &'a [f32],
        threshold: f64,
        path: &mut Vec<u32>,
    ) {
        path.clear();
        path.resize(words, 0);
        if words == 0 {
            return;
        }
        let labels = word(0).len() / 2;
        self.sum_backward(words, labels, &word);
        let Self { rest, inside, best } = self;
        inside.fill(0.0);
        best.clear();
        best.resize(labels, (0.0, 0));
        // The weight of all tags before the present word.
        let mut before = 1.0;
        for place in 0..words {
            let tags = word(place);
            for label in 0..labels {
                let (begins, goes_on) =
                    (before * f64::from(tags[2 * label + 1]), f64::from(tags[2 * label + 2]));
                inside[label] = begins + inside[label] * goes_on;
                let longer = (best[label].0 * goes_on, best[label].1);
                best[label] = if begins >= longer.0 { (begins, place) } else { longer };
                let (weight, first) = best[label];
                if weight * rest[place + 1] > threshold * rest[0] {
                    path[first] = 2 * label as u32 + 1;
                    path[first + 1..place + 1].fill(2 * label as u32 + 2);
                }
            }
            before = before * f64::from(tags[0]) + inside.iter().sum::<f64>();
        }
    }

    fn sum_backward<'a>(&mut self, words: usize, labels: usize, word: impl Fn(usize) -> &'a [f32]) {
        let Self { rest, inside, .. } = self;
        rest.clear();
        rest.resize(words + 1, 1.0);
        inside.clear();
        inside.resize(labels, 1.0);
        for place in (0..words).rev() {
            let tags = word(place);
            let begun = (0..labels).map(|label| f64::from(tags[2 * label + 1]) * inside[label]);
            rest[place] = f64::from(tags[0]) * rest[place + 1] + begun.sum::<f64>();
            for (label, inside) in inside.iter_mut().enumerate() {
                *inside = rest[place] + f64::from(tags[2 * label + 2]) * *inside;
            }
        }
    }
}
