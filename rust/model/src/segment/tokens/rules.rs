//! What the conventions say of where tokens start between atoms that touch.

use crate::segment::boundaries::context::Context;
use crate::segment::boundaries::conventions::{Convention, Verdict};
use crate::segment::boundaries::profile::Habit;
use crate::segment::boundaries::seen::{Kind, Passage};

/// How many atoms away a single quote's partner is looked for.
const QUOTE_REACH: isize = 60;
/// The punctuation of Chinese and Japanese, which is never part of a word.
const WIDE_PUNCTUATION: [char; 18] = [
    '。', '、', '，', '！', '？', '：', '；', '「', '」', '『', '』', '（', '）', '【', '】', '《', '》', '｡',
];

/// Whether a token starts at atom `at`, if a convention says. The open token began at `start`.
pub fn verdict(context: &Context, start: isize, at: isize) -> Option<Verdict> {
    let passage = context.passage;
    let (left, right) = (&passage[at - 1], &passage[at]);
    if right.spaced {
        return None;
    }
    if left.is_alphanumeric() && right.is_alphanumeric() {
        return between_letters_and_digits(passage, start, at);
    }
    if left.is_any(&WIDE_PUNCTUATION) || right.is_any(&WIDE_PUNCTUATION) {
        let is_in_number = [at - 1, at]
            .into_iter()
            .any(|sign| passage[sign - 1].kind == Kind::Number && passage[sign + 1].kind == Kind::Number);
        return (left.kind != right.kind && !is_in_number).then_some(Convention::WidePunctuation)?.says(true);
    }
    if ends_name_with_signs(passage, at) {
        return Convention::NameWithSigns.says(false);
    }
    if follows_leading_dash(passage, at) {
        return Convention::LeadingDash.says(false);
    }
    if is_citation_stop(passage, at) || is_citation_stop(passage, at - 1) {
        return Convention::Citation.says(false);
    }
    if is_leading_point(passage, at) || is_leading_point(passage, at - 1) {
        return Convention::LeadingPoint.says(right.is('.'));
    }
    if left.is('=') || right.is('=') {
        return beside_equals(passage, at);
    }
    if passage.footnote_end(at).is_some() || (right.is('.') && passage.footnote_end(at + 1).is_some()) {
        return Convention::Footnote.says(true);
    }
    // The other conventions are about a sign, and hold on both of its sides.
    let sign = if left.is_alphanumeric() { at } else { at - 1 };
    match passage[sign].kind {
        Kind::Sign('.') if passage.is_inner_stop(sign) => Convention::InnerStop.says(false),
        // In "Inc.." the second stop is the sentence's.
        Kind::Sign('.')
            if left.is('.')
                && right.is('.')
                && start < sign
                && passage[sign - 1].is_word()
                && passage[at + 1].spaced =>
        {
            Convention::KeptStop.says(true)
        }
        Kind::Sign('.') if is_in_dotted_name(passage, sign) => Convention::DottedName.says(false),
        Kind::Sign('\'') => beside_apostrophe(context, sign, at),
        Kind::Sign('-' | '/') if is_in_date(passage, sign) => Convention::Date.says(false),
        Kind::Sign('/') if parts_names(passage, sign) => Convention::Slash.says(true),
        Kind::Sign('/') if joins_letters(passage, sign) && (left.is_word() || right.is_word()) => {
            Convention::LettersWithSlash.says(false)
        }
        Kind::Sign('#' | '@') if left.spaced && right.is_word() => Convention::Handle.says(false),
        _ if (left.is_alphanumeric() || right.is_alphanumeric()) && stands_apart(context, sign) => {
            Convention::Symbol.says(true)
        }
        _ => None,
    }
}

/// Whether the atom at `at` is one of the signs of "C++", "g++" or "C#".
fn ends_name_with_signs(passage: &Passage, at: isize) -> bool {
    let ends = |next: isize| passage[next].spaced || !(passage[next].is_word() || passage[next].is('+'));
    let is_plus_plus = |first: isize| {
        passage[first - 1].is_word()
            && passage[first].is_attached('+')
            && passage[first + 1].is_attached('+')
            && ends(first + 2)
    };
    let is_sharp =
        passage[at].is('#') && passage[at - 1].kind == Kind::Capitals && passage[at - 1].length == 1;
    is_plus_plus(at)
        || is_plus_plus(at - 1)
        || (is_sharp && (passage[at + 1].spaced || !passage[at + 1].is_alphanumeric()))
}

/// Whether the atom at `at` follows the minus of "-12", or a dash of the flags "-v" and "--verbose".
fn follows_leading_dash(passage: &Passage, at: isize) -> bool {
    // After a number it makes a range, and at a text's start it marks an item.
    let leads = |dash: isize| {
        let before = &passage[dash - 1];
        let is_apart = if passage[dash].spaced {
            !matches!(before.kind, Kind::Number | Kind::Outside)
        } else {
            before.is_any(&['(', '=', '['])
        };
        passage[dash].is_any(&['-', '−']) && is_apart
    };
    let is_long_flag = |first: isize| {
        leads(first)
            && passage[first + 1].is_attached('-')
            && passage[first + 2].kind == Kind::Small
            && !passage[first + 2].spaced
            && !passage[first + 2].profile.class.is_pronoun()
    };
    let next = &passage[at];
    let is_short_flag =
        next.kind == Kind::Small && (next.length == 1 || (next.length <= 3 && next.profile.class.0 == 0));
    (leads(at - 1) && (next.kind == Kind::Number || is_short_flag))
        || is_long_flag(at - 1)
        || is_long_flag(at - 2)
}

/// Whether the stop at `at` is that of a law report's series, such as "F.3d" or "N.E.2d".
pub fn is_citation_stop(passage: &Passage, at: isize) -> bool {
    let (name, series, ending) = (&passage[at - 1], &passage[at + 1], &passage[at + 2]);
    let is_series =
        series.kind == Kind::Number && series.length == 1 && ending.kind == Kind::Small && ending.length <= 2;
    passage[at].is_attached('.')
        && name.has_capital()
        && name.length <= 4
        && is_series
        && !series.spaced
        && !ending.spaced
}

/// Whether the sign at `at` is no part of the words and numbers that it touches.
fn stands_apart(context: &Context, at: isize) -> bool {
    let (before, sign, after) = (&context.passage[at - 1], &context.passage[at], &context.passage[at + 1]);
    match sign.kind {
        Kind::Sign('—' | '–' | '…' | '°' | '±' | '×' | '÷' | '≈' | '≤' | '≥' | '>') => true,
        // "<3" is a heart.
        Kind::Sign('<') => !(sign.spaced && context.form(at + 1) == "3"),
        Kind::Sign('~' | '*' | '^') => before.kind == Kind::Number || after.kind == Kind::Number,
        Kind::Sign('+') => {
            before.is_alphanumeric() && after.is_alphanumeric() && !sign.spaced && !after.spaced
        }
        _ => sign.is_emoji(),
    }
}

/// Whether the stop at `at` comes before the ending of a file or a host, unlike that of "fine.you".
fn is_in_dotted_name(passage: &Passage, at: isize) -> bool {
    let (name, ending) = (&passage[at - 1], &passage[at + 1]);
    let is_common_word = ending.profile.frequency == 3 || ending.profile.class.is_closed();
    let is_ending = ending.kind == Kind::Small && (2..=4).contains(&ending.length) && !is_common_word;
    name.is_word() && name.length > 2 && is_ending && !passage[at].spaced && !ending.spaced
}

/// Whether the slash at `at` follows a lone letter, and another or a space follows it.
fn joins_letters(passage: &Passage, at: isize) -> bool {
    let is_letter = |at: isize| passage[at].is_word() && passage[at].length == 1;
    let is_second = is_letter(at + 1) && (passage[at + 2].spaced || passage[at + 2].is_any(&[',', '.', ')']));
    is_letter(at - 1)
        && passage[at - 1].spaced
        && !passage[at].spaced
        && (passage[at + 1].spaced || is_second)
}

fn between_letters_and_digits(passage: &Passage, start: isize, at: isize) -> Option<Verdict> {
    let (left, right, after) = (&passage[at - 1], &passage[at], &passage[at + 1]);
    if left.kind == Kind::Caseless || right.kind == Kind::Caseless {
        return None;
    }
    // "4x4"
    let letter = if left.is_word() { at - 1 } else { at };
    let is_between = [letter - 1, letter + 1].iter().all(|&side| passage[side].kind == Kind::Number);
    if is_between && passage[letter].length == 1 && !passage[letter].spaced && !passage[letter + 1].spaced {
        return Convention::NameWithDigits.says(false);
    }
    if right.kind == Kind::Number {
        // Not "around1000".
        let is_name = passage[start].is_word() && !(left.profile.class.is_closed() && left.length > 1);
        return is_name.then_some(Convention::NameWithDigits)?.says(false);
    }
    if passage[start].is_word() && passage[at - 2].is_word() && !left.spaced {
        return Convention::NameWithDigits.says(false);
    }
    let unit = if right.has_capital() { Habit::CapitalUnit } else { Habit::SmallUnit };
    let ends_run = after.spaced || after.kind != Kind::Number;
    (right.profile.has(unit) && ends_run).then_some(Convention::Unit)?.says(true)
}

/// Whether the atom at `at` is the point of a number such as ".05".
fn is_leading_point(passage: &Passage, at: isize) -> bool {
    let starts_number =
        passage[at].is('.') && passage[at + 1].kind == Kind::Number && !passage[at + 1].spaced;
    starts_number && (passage[at].spaced || passage[at - 1].is_any(&['=', '<', '>', '(', '$']))
}

fn beside_equals(passage: &Passage, at: isize) -> Option<Verdict> {
    let (left, right) = (&passage[at - 1], &passage[at]);
    if left.is_alphanumeric() || right.is_alphanumeric() {
        return Convention::Operator.says(true);
    }
    let is_comparison = left.is_any(&['<', '>']) || (left.is('!') && passage[at + 1].is_alphanumeric());
    (is_comparison || (left.is('=') && right.is_any(&['=', '>'])))
        .then_some(Convention::Operator)?
        .says(false)
}

/// The place `at` is on one side of the apostrophe at `sign`.
fn beside_apostrophe(context: &Context, sign: isize, at: isize) -> Option<Verdict> {
    let passage = context.passage;
    let (before, after) = (&passage[sign - 1], &passage[sign + 1]);
    let (ends_word, starts_word) =
        (before.is_word() && !passage[sign].spaced, after.is_word() && !after.spaced);
    if ends_word && starts_word {
        return Convention::Apostrophe.says(false);
    }
    let is_elided = (ends_word && at == sign && elides_end(context, sign))
        || (starts_word && at > sign && elides_start(context, sign));
    is_elided.then_some(Convention::Elision)?.says(false)
}

/// Whether the word before the apostrophe at `sign` needs it, even inside a quotation.
fn is_clipped(context: &Context, sign: isize) -> bool {
    let (passage, word) = (context.passage, &context.passage[sign - 1]);
    // "a cup o' tea"
    let is_letter = word.kind == Kind::Small && word.length == 1 && word.spaced;
    word.profile.has(Habit::ElidesEnd)
        || (!passage.is_opening_quote(sign - 2) && (is_letter || context.lacks_last_letter(sign - 1)))
}

fn elides_end(context: &Context, sign: isize) -> bool {
    let (passage, word) = (context.passage, &context.passage[sign - 1]);
    let is_quoted =
        || (sign - QUOTE_REACH..sign).any(|at| passage[at].is('\'') && passage.is_opening_quote(at));
    // A possessive ends in "s", and is the treebank's to teach.
    let is_rare = word.profile.frequency <= 1 && !context.form(sign - 1).ends_with(['s', 'S', 'z', 'x']);
    is_clipped(context, sign) || (is_rare && word.kind == Kind::Small && !is_quoted())
}

fn elides_start(context: &Context, sign: isize) -> bool {
    let (passage, word) = (context.passage, &context.passage[sign + 1]);
    if context.form(sign) == "’" && passage[sign].spaced {
        return true;
    }
    let closes = |at: isize| passage[at].is('\'') && passage.is_closer(at) && !is_clipped(context, at);
    // A quotation that starts with a small letter closes in its paragraph.
    let would_close = word.kind == Kind::Small && passage[sign].spaced && passage.end() <= sign + QUOTE_REACH;
    (word.profile.has(Habit::ElidesStart) || would_close) && !(sign + 2..sign + QUOTE_REACH).any(closes)
}

/// Whether the sign at `at` is one of the two in a date such as 2020-03-15 or 15/3/2020.
fn is_in_date(passage: &Passage, at: isize) -> bool {
    [at - 1, at - 3].into_iter().any(|first| {
        let numbers = [&passage[first], &passage[first + 2], &passage[first + 4]];
        numbers.iter().all(|number| number.kind == Kind::Number)
            && (first + 1..=first + 4).all(|inner| !passage[inner].spaced)
            && passage[first + 1].kind == passage[first + 3].kind
            && matches!(numbers.map(|number| number.length), [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4])
    })
}

/// Whether the slash at `at` has a word or a name on each side, unlike those of "w/o" and "24/7".
fn parts_names(passage: &Passage, at: isize) -> bool {
    let is_name = |near: isize, far: isize| {
        let touches = !passage[near.max(far)].spaced && passage[far].is_alphanumeric();
        passage[near].is_alphanumeric() && (touches || (passage[near].is_word() && passage[near].length > 1))
    };
    !passage[at].spaced && !passage[at + 1].spaced && is_name(at - 1, at - 2) && is_name(at + 1, at + 2)
}
