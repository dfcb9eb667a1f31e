//! Reads what stands in a request's brackets: features, labels, and the values that they may have.

use deprs_document::{Column, Result};
use regex::RegexBuilder;

use super::request::{Choice, ENHANCED, Feature, Label, LabelPart, Test};
use super::scanner::Scanner;

const COLUMNS: [(&str, Column); 5] = [
    ("form", Column::Form),
    ("lemma", Column::Lemma),
    ("upos", Column::Upos),
    ("xpos", Column::Xpos),
    ("deprel", Column::Deprel),
];
/// Names that would silently match nothing, where a column was meant.
const MISNOMERS: [&str; 16] = [
    "FORM", "LEMMA", "Lemma", "UPOS", "Upos", "XPOS", "DEPREL", "POS", "pos", "tag", "cat", "phon", "word",
    "dep", "head", "feats",
];

pub(super) fn feature(scanner: &mut Scanner) -> Result<Feature> {
    let place = *scanner;
    let name = scanner.word("", "a feature's name")?;
    if let Some(&(_, column)) = COLUMNS.iter().find(|(known, _)| *known == name) {
        return Ok(Feature::Column(column));
    }
    if MISNOMERS.contains(&name) {
        let known = "form, lemma, upos, xpos, deprel, and the keys of FEATS and MISC";
        return Err(place.fault(format!("there is no feature `{name}`; words have {known}")));
    }
    if matches!(name, "textform" | "wordform") || name.starts_with("__") {
        return Err(place.unsupported(&format!("the feature `{name}`")));
    }
    // Grew writes the layered feature Number[psor] as Number__psor.
    Ok(Feature::Named(match name.split_once("__") {
        Some((base, layer)) => format!("{base}[{layer}]"),
        None => name.to_owned(),
    }))
}

/// `[upos=VERB, !Tense]`
pub(super) fn feature_tests(scanner: &mut Scanner) -> Result<Vec<(Feature, Test)>> {
    scanner.expect("[")?;
    let mut tests = Vec::new();
    while !scanner.eat("]") {
        if scanner.eat("!") {
            tests.push((feature(scanner)?, Test::Absent));
        } else {
            tests.push((feature(scanner)?, test(scanner)?.unwrap_or(Test::Present)));
        }
        if !scanner.eat(",") && !scanner.sees("]") {
            return Err(scanner.expected("`,` or `]`"));
        }
    }
    Ok(tests)
}

/// `= a|b`, `<> a|b` or `= *`, if one stands here.
pub(super) fn test(scanner: &mut Scanner) -> Result<Option<Test>> {
    if scanner.sees("!=") {
        return Err(scanner.fault("\"is not\" is written `<>`"));
    }
    Ok(if scanner.eat("<>") {
        Some(Test::IsNot(choice(scanner)?))
    } else if !scanner.eat("=") {
        None
    } else if scanner.eat("*") {
        Some(Test::Present)
    } else {
        Some(Test::Is(choice(scanner)?))
    })
}

/// `->`, or `-[...]->` with whole labels or tests of their parts.
pub(super) fn arrow(scanner: &mut Scanner) -> Result<Label> {
    if scanner.eat("->") {
        return Ok(Label::default());
    }
    scanner.expect("-[")?;
    let mut ahead = *scanner;
    let has_parts = ahead.sees("!") || (ahead.word("", "").is_ok() && (ahead.sees("=") || ahead.sees("<>")));
    let label = if has_parts { label_parts(scanner)? } else { whole_label(scanner)? };
    if scanner.sees("]->>") {
        return Err(scanner.unsupported("a label on `->>`"));
    }
    scanner.expect("]->")?;
    Ok(label)
}

fn whole_label(scanner: &mut Scanner) -> Result<Label> {
    let is_negated = scanner.eat("^");
    let labels = choice(scanner)?;
    let sees_enhanced = labels.strings.iter().any(|label| label.starts_with(ENHANCED))
        || labels.expressions.iter().any(|expression| expression.as_str().contains(ENHANCED));
    let test = if is_negated { Test::IsNot(labels) } else { Test::Is(labels) };
    Ok(Label { tests: vec![(LabelPart::Whole, test)], sees_enhanced })
}

fn label_parts(scanner: &mut Scanner) -> Result<Label> {
    let mut label = Label::default();
    loop {
        let is_absent = scanner.eat("!");
        let place = *scanner;
        let part = match scanner.word("", "`1`, `2` or `enhanced`")? {
            "1" => LabelPart::Relation,
            "2" => LabelPart::Subtype,
            "enhanced" => LabelPart::Enhanced,
            other => return Err(place.unsupported(&format!("the edge feature `{other}`"))),
        };
        let test = if is_absent { Some(Test::Absent) } else { test(scanner)? };
        label.tests.push((part, test.ok_or_else(|| scanner.expected("`=` or `<>`"))?));
        label.sees_enhanced |= matches!(part, LabelPart::Enhanced);
        if !scanner.eat(",") {
            return Ok(label);
        }
    }
}

fn choice(scanner: &mut Scanner) -> Result<Choice> {
    let mut choice = Choice::default();
    loop {
        let place = *scanner;
        if scanner.sees("re\"") {
            let source = from_ocaml(scanner.delimited("re\"", '"')?).map_err(|cause| place.fault(cause))?;
            choice.expressions.push(whole_match(&source, false, place)?);
        } else if scanner.sees("/") {
            let source = scanner.delimited("/", '/')?;
            let ignores_case = place.rest()[source.len() + 2..].starts_with('i') && scanner.eat("i");
            choice.expressions.push(whole_match(source, ignores_case, place)?);
        } else if scanner.sees("\"") {
            choice.strings.push(scanner.delimited("\"", '"')?.replace("\\\"", "\"").replace("\\\\", "\\"));
        } else {
            choice.strings.push(scanner.word("-:@$", "a value")?.to_owned());
            if scanner.sees(".") {
                return Err(place.fault("lexicons are not supported, and a value with a dot needs quotes"));
            }
        }
        if !scanner.eat("|") {
            return Ok(choice);
        }
    }
}

fn whole_match(source: &str, ignores_case: bool, place: Scanner) -> Result<regex::Regex> {
    let compile = |source: &str| RegexBuilder::new(source).case_insensitive(ignores_case).build();
    // Alone first, so that a stray bracket cannot pair with ours.
    compile(source).and_then(|_| compile(&format!("^(?:{source})$"))).map_err(|error| {
        let message = error.to_string();
        let cause = message.lines().last().unwrap_or("").trim_start_matches("error: ");
        place.fault(format!("in this regular expression: {cause}"))
    })
}

/// `re"..."` has the syntax of OCaml's Str, where `\(`, `\|` and `\)` are the operators.
fn from_ocaml(source: &str) -> Result<String, &'static str> {
    let mut translated = String::new();
    let mut characters = source.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '\\' => match characters.next().unwrap_or('\\') {
                operator @ ('(' | '|' | ')') => translated.push(operator),
                'b' => translated.push_str("\\b"),
                '1'..='9' => return Err("backreferences are not supported"),
                'd' | 'w' | 's' | 'D' | 'W' | 'S' | 'p' => {
                    return Err(
                        "re\"...\" has no classes such as \\d and \\w; write the expression as /.../",
                    );
                }
                literal => translated.push_str(&escaped(literal)),
            },
            '|' => {
                return Err(
                    "in re\"...\" a bare `|` is no alternative; write `\\|`, or the expression as /a|b/",
                );
            }
            '(' | ')' | '{' | '}' => translated.push_str(&escaped(c)),
            '[' => {
                translated.push('[');
                translated.extend(characters.next_if_eq(&'^'));
                // Inside a set only `-` and the closing bracket, unless it comes first, mean anything.
                translated.extend(characters.next_if_eq(&']').map(escaped));
                while let Some(member) = characters.next_if(|&member| member != ']') {
                    translated.push_str(&if member == '-' { member.to_string() } else { escaped(member) });
                }
            }
            _ => translated.push(c),
        }
    }
    Ok(translated)
}

fn escaped(c: char) -> String {
    regex::escape(c.encode_utf8(&mut [0; 4]))
}
