//! Properties of the readers and the writer.

use deprs_batch::io::{Format, write_conllu};
use deprs_document::{Batch, Error};
use proptest::prelude::*;

use crate::{TINY, read, seeded};

fn written(batches: &[Batch]) -> String {
    let mut bytes = Vec::new();
    for batch in batches {
        write_conllu(batch, 0, &mut bytes).unwrap();
    }
    String::from_utf8(bytes).unwrap()
}

fn round_trip(text: &str) -> String {
    written(&read(text.as_bytes(), Format::Conllu, false).unwrap())
}

fn sentence() -> impl Strategy<Value = String> {
    let cell = "[a-zA-Z#_|=é字😀\"'<\u{a0}]([a-z 0-9,]{0,4}[a-z])?";
    let words = prop::collection::vec((prop::collection::vec(cell, 9), any::<bool>()), 1..6);
    (prop::collection::vec("# [a-z =é]{0,12}", 0..3), words, any::<bool>()).prop_map(
        |(mut lines, words, has_range)| {
            if has_range && words.len() > 1 {
                lines.push("1-2\tboth\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No".into());
            }
            for ((cells, has_empty_node), id) in words.iter().zip(1..) {
                lines.push(format!("{id}\t{}", cells.join("\t")));
                lines.extend(has_empty_node.then(|| format!("{id}.1\t{}", cells.join("\t"))));
            }
            lines.join("\n") + "\n\n"
        },
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn conllu_comes_back_byte_for_byte(sentences in prop::collection::vec(sentence(), 0..5)) {
        let text = sentences.concat();
        assert_eq!(round_trip(&text), text);
        assert_eq!(round_trip(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), text);
        assert_eq!(round_trip(text.replace("\n\n", "\n \t\n\n").trim_end_matches('\n')), text);
    }

    #[test]
    fn damaged_input_is_read_or_refused_with_its_line(
        edits in prop::collection::vec((0..TINY.len(), prop::sample::select(&b"\t\n\r -.#019_\xff\0"[..])), 1..8),
        format in prop::sample::select(&[Format::Conllu, Format::Malt, Format::Mst, Format::Iob2][..]),
        trees: bool,
    ) {
        let mut bytes = TINY.as_bytes().to_vec();
        for (at, byte) in edits {
            bytes[at] = byte;
        }
        match read(&bytes, format, trees) {
            Ok(batches) => assert_eq!(round_trip(&written(&batches)), written(&batches)),
            Err(error) => assert!(matches!(error, Error::Input { line: Some(1..), .. }), "{error:?}"),
        }
    }
}

#[test]
fn chunk_boundaries_change_nothing() {
    let text = TINY.repeat(200);
    for ending in ["\n", "\r\n", "\r"] {
        let batches = read(text.replace('\n', ending).as_bytes(), Format::Conllu, false).unwrap();
        assert!(batches.len() > 2);
        assert_eq!(written(&batches), text);
    }
}

#[test]
fn faults_in_later_chunks_have_the_right_line() {
    let text = TINY.repeat(200);
    let error = read(format!("{text}2\tlost\n").as_bytes(), Format::Conllu, false).unwrap_err();
    assert!(
        matches!(error, Error::Input { line: Some(line), .. } if line as usize == text.lines().count() + 1)
    );
}
