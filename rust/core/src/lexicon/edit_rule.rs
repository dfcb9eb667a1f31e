//! A rule that turns a form into its lemma, and so any form with the same edges.

use serde::{Deserialize, Serialize};

use crate::spelling::lower;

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
        target.extend(letters.map(lower));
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

    /// Writes the lemma of `form`, and says whether the rule fits it.
    pub fn apply(&self, form: &str, lemma: &mut String) -> bool {
        let Self(case, front, back) = self;
        case.write(form, lemma);
        // Most edges are empty, and `memcmp` is slow on the dangling pointer of an empty `String`.
        let fits = lemma.len() >= front.0.len() + back.0.len()
            && (front.0.is_empty() || lemma.starts_with(&front.0))
            && (back.0.is_empty() || lemma.ends_with(&back.0));
        if !fits {
            return false;
        }
        lemma.truncate(lemma.len() - back.0.len());
        lemma.push_str(&back.1);
        if !(front.0.is_empty() && front.1.is_empty()) {
            lemma.replace_range(..front.0.len(), &front.1);
        }
        !lemma.is_empty() && lemma.trim().len() == lemma.len()
    }
}

/// The starts and the length of the first longest run that both words have.
fn longest_shared(a: &[char], b: &[char]) -> (usize, usize, usize) {
    let starts = (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j)));
    let runs = starts.map(|(i, j)| (i, j, a[i..].iter().zip(&b[j..]).take_while(|(x, y)| x == y).count()));
    runs.fold((0, 0, 0), |best, run| if run.2 > best.2 { run } else { best })
}
