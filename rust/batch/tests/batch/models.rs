//! Saved models at work: caches, kernels and damage.

use deprs_batch::io::Format;
use deprs_document::{Batch, Column, Error, Language, NEVER};
use deprs_kernel::Backend;
use deprs_model::store::reseal;
use deprs_model::{Decoder, Decoding, Model, ParseOptions, Parser, Tuning};
use proptest::prelude::*;

use crate::{TINY, read, seeded};

const NETWORKS: [&str; 7] = [
    "format-1/1-order-atomic",
    "format-1/1-order-phrase",
    "format-1/2-order-phrase",
    "format-1/context",
    "format-2/2-order-phrase",
    "format-2/context",
    "format-4/context",
];

/// `name` is a model's folder and architecture.
fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../tests/fixtures/{name}.deprs", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn parse(model: Model, tuning: Tuning) -> deprs_document::Result<Batch> {
    let text = format!("{TINY}1\tUnseen\n2\twords\n3\tsing\n\n");
    let mut batch = read(text.as_bytes(), Format::Conllu, false)?.remove(0);
    let options = ParseOptions { retag: true, confidence: true, ..ParseOptions::default() };
    Parser::new(model, tuning)?.annotate(&mut batch, Language::UNDETERMINED, &options, NEVER)?;
    Ok(batch)
}

/// Each word's label, head and, since it shows the smallest change of a score, that head's probability.
fn answers(arch: &str, tuning: Tuning) -> Vec<(String, Option<u32>, f32)> {
    let mut model = Model::from_bytes(&fixture(arch)).unwrap();
    let soften = |decoding: &mut Decoding| (decoding.decoder, decoding.temperature) = (Decoder::Eisner, 5.0);
    model.change_decoding(Language::UNDETERMINED, soften).unwrap();
    let batch = parse(model, tuning).unwrap();
    let answer =
        |word| (batch.get(Column::Deprel, word).into(), batch.head(word), batch.head_prob(word).unwrap());
    (0..batch.words()).map(answer).collect()
}

#[test]
fn caches_change_no_score() {
    for arch in NETWORKS {
        for backend in Backend::available() {
            for int8 in [false, true] {
                let [cached, plain] =
                    [true, false].map(|caches| answers(arch, Tuning { backend, int8, caches }));
                assert!(
                    cached.iter().any(|(_, _, probability)| (0.01..0.999).contains(probability)),
                    "{arch}"
                );
                assert_eq!(cached, plain, "{arch} on {}", backend.name());
            }
        }
    }
}

#[test]
fn all_kernels_give_the_same_trees() {
    for arch in NETWORKS {
        let expected = answers(arch, Tuning { backend: Backend::best(), int8: true, caches: true });
        for backend in Backend::available() {
            for (found, expected) in
                answers(arch, Tuning { backend, int8: true, caches: true }).iter().zip(&expected)
            {
                assert_eq!((&found.0, found.1), (&expected.0, expected.1), "{arch} on {}", backend.name());
                assert!((found.2 - expected.2).abs() < 0.02);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_flipped_bit_is_refused(arch in prop::sample::select(&NETWORKS[..]), at: prop::sample::Index, bit in 0..8u8) {
        let mut bytes = fixture(arch);
        *at.get_mut(&mut bytes) ^= 1u8 << bit;
        assert!(matches!(Model::from_bytes(&bytes), Err(Error::Model(_))));
    }

    #[test]
    fn damage_behind_a_right_checksum_is_harmless(
        arch in prop::sample::select(&NETWORKS[..]),
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6),
    ) {
        let mut bytes = fixture(arch);
        for (at, byte) in edits {
*at.get_mut(&mut bytes) = byte;
}
        let tuning = Tuning { backend: Backend::best(), int8: true, caches: true };
        match Model::from_bytes(&reseal(&bytes).unwrap_or(bytes)).and_then(|model| parse(model, tuning)) {
            Ok(batch) => assert!((0..batch.words()).all(|word| batch.head(word).is_some())),
            Err(error) => assert!(matches!(error, Error::Model(_)), "{error:?}"),
        }
    }
}
