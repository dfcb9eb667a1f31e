//! A rule that turns a form into its lemma, and so any form with the same edges.

use deprs_document::spelling::{hash, is_personal, key, push_lower_case};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// Longer words teach no rule: finding one is quadratic.
const MAX_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Case {
    Lower,
    Capitalized,
    Kept,
}

impl Case {
    fn write(self, form: &str, target: &mut String) {
        target.clear();
        let mut letters = form.chars();
        match self {
            Self::Kept => return target.push_str(form),
            Self::Capitalized => target.extend(letters.next().into_iter().flat_map(char::to_uppercase)),
            Self::Lower => {}
        }
        push_lower_case(letters.as_str(), target);
    }
}

/// A form in each [`Case`], for when many rules are tried on it.
pub(super) struct Spellings<'a> {
    form: &'a str,
    lower: &'a str,
    capitalized: String,
}

impl<'a> Spellings<'a> {
    pub fn new(form: &'a str, lower: &'a str) -> Self {
        let mut capitalized = String::with_capacity(form.len());
        Case::Capitalized.write(form, &mut capitalized);
        Self { form, lower, capitalized }
    }
}

/// A change of case, then (old, new) at the front and at the back.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct EditRule(Case, (String, String), (String, String));

impl EditRule {
    /// The rule that changes the fewest characters.
    pub fn between(form: &str, lemma: &str) -> Option<Self> {
        if lemma.is_empty() || form.len().max(lemma.len()) > MAX_BYTES {
            return None;
        }
        let lemma: Vec<char> = lemma.chars().collect();
        let rules = [Case::Lower, Case::Capitalized, Case::Kept].map(|case| {
            let mut cased = String::new();
            case.write(form, &mut cased);
            let form: Vec<char> = cased.chars().collect();
            let (in_form, in_lemma, length) = longest_shared(&form, &lemma);
            let text = |letters: &[char]| letters.iter().collect::<String>();
            let front = (text(&form[..in_form]), text(&lemma[..in_lemma]));
            let back = (text(&form[in_form + length..]), text(&lemma[in_lemma + length..]));
            (lemma.len() - length, Self(case, front, back))
        });
        rules.into_iter().min_by_key(|(changed, _)| *changed).map(|(_, rule)| rule)
    }

    /// A hash of its change of letters, and a number for its change of case.
    pub fn keys(&self) -> (u64, u64) {
        let Self(case, front, back) = self;
        (key([&front.0, &front.1, &back.0, &back.1].map(|piece| hash(piece))), *case as u64)
    }

    /// Whether it holds a piece of an address or of a phone number.
    pub fn is_personal(&self) -> bool {
        let Self(_, front, back) = self;
        [&front.0, &front.1, &back.0, &back.1].into_iter().any(|piece| {
            let has_digits = piece.chars().filter(char::is_ascii_digit).count() >= 4;
            has_digits
                || (piece.len() > 3 && piece.contains(['@', '/']))
                || is_personal(&format!("name{piece}"))
        })
    }

    /// Whether it changes nothing but case.
    pub fn keeps_letters(&self) -> bool {
        let Self(_, front, back) = self;
        [&front.0, &front.1, &back.0, &back.1].iter().all(|piece| piece.is_empty())
    }

    /// The ending that it takes off.
    pub fn old_ending(&self) -> &str {
        &self.2.0
    }

    /// Whether it leaves capitals inside a word.
    pub fn keeps_case(&self) -> bool {
        self.0 == Case::Kept
    }

    /// Writes the lemma of `form`, and says whether the rule fits it.
    pub fn apply(&self, form: &str, lemma: &mut String) -> bool {
        self.0.write(form, lemma);
        self.fits(lemma) && self.change_edges(lemma)
    }

    /// As [`EditRule::apply`], but a rule that does not fit costs next to nothing.
    #[inline]
    pub fn apply_to(&self, spellings: &Spellings, lemma: &mut String) -> bool {
        let cased = match self.0 {
            Case::Lower => spellings.lower,
            Case::Capitalized => &spellings.capitalized,
            Case::Kept => spellings.form,
        };
        self.fits(cased) && {
            cased.clone_into(lemma);
            self.change_edges(lemma)
        }
    }

    /// Byte by byte, since edges are short or empty, and a call to `memcmp` costs more.
    #[inline]
    fn fits(&self, cased: &str) -> bool {
        let Self(_, front, back) = self;
        cased.len() >= front.0.len() + back.0.len()
            && front.0.bytes().zip(cased.bytes()).all(|(a, b)| a == b)
            && back.0.bytes().rev().zip(cased.bytes().rev()).all(|(a, b)| a == b)
    }

    fn change_edges(&self, lemma: &mut String) -> bool {
        let Self(_, front, back) = self;
        lemma.truncate(lemma.len() - back.0.len());
        if !back.1.is_empty() {
            lemma.push_str(&back.1);
        }
        if !(front.0.is_empty() && front.1.is_empty()) {
            lemma.replace_range(..front.0.len(), &front.1);
        }
        !lemma.is_empty() && lemma.trim().len() == lemma.len()
    }
}

/// The starts and the length of the first longest run that both words have.
fn longest_shared(a: &[char], b: &[char]) -> (usize, usize, usize) {
    let mut longest = (0, 0, 0);
    for in_a in 0..a.len() {
        for in_b in 0..b.len() {
            let length = a[in_a..].iter().zip(&b[in_b..]).take_while(|(x, y)| x == y).count();
            if length > longest.2 {
                longest = (in_a, in_b, length);
            }
        }
    }
    longest
}

/// A rule's place in a lemmatiser's list.
pub(super) type RuleId = u16;

/// Rules in the making, numbered in the order of their arrival.
pub(super) struct RuleList {
    pub rules: Vec<EditRule>,
    ids: HashMap<EditRule, usize>,
}

impl RuleList {
    pub fn new(rules: Vec<EditRule>) -> Self {
        Self { ids: rules.iter().cloned().zip(0..).collect(), rules }
    }

    pub fn keeps_letters(&self, rule: RuleId) -> bool {
        self.rules[usize::from(rule)].keeps_letters()
    }

    /// The rule from `form` to `lemma`, unless it would keep personal data or the list is full.
    pub fn add(&mut self, form: &str, lemma: &str) -> Option<RuleId> {
        let rule = EditRule::between(form, lemma).filter(|rule| !rule.is_personal())?;
        if let Some(&id) = self.ids.get(&rule) {
            return id.try_into().ok();
        }
        let id = RuleId::try_from(self.rules.len()).ok()?;
        self.ids.insert(rule.clone(), id.into());
        self.rules.push(rule);
        Some(id)
    }
}
