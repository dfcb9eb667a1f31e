//! Which cells a spreadsheet would run as formulas. They get a `'` in front, as OWASP advises.

const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Whether `text` needs the mark. A value that `is_carried` from the input may be a key, which a join needs unchanged.
pub(super) fn is_formula(text: &str, is_carried: bool) -> bool {
    if text.starts_with(['\t', '\r']) {
        return true;
    }
    let text = text.trim_start();
    let Some(rest) = text.strip_prefix(SIGNS).map(str::trim_end) else { return false };
    let is_key = || {
        let is_plain = |c: char| c.is_alphanumeric() || matches!(c, ' ' | '_' | '.' | ',');
        is_carried && text.starts_with(['+', '-', '@']) && rest.chars().all(is_plain)
    };
    !(rest.is_empty() || (text.starts_with(['+', '-']) && is_number(rest)) || is_key())
}

/// In any country's spelling, and perhaps with an exponent, a currency or a percent sign.
fn is_number(text: &str) -> bool {
    let text = text.trim_matches(['$', '€', '£', '¥', '%', ' ', '\u{a0}']);
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let is_part =
        |c: char| c.is_numeric() || matches!(c, '.' | ',' | '\'' | '’' | ' ' | '\u{a0}' | '\u{202f}');
    digits.contains(char::is_numeric) && digits.chars().all(is_part) && exponent.parse::<i32>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::is_formula;

    #[test]
    fn numbers_signs_and_carried_keys_stay_as_they_are() {
        for text in ["-1,5", "+4915112345", "-1.234,56 €", "-1e-5", "-.5", "-5%", "-", "=", "@", "a=b"] {
            assert!(!is_formula(text, false), "{text}");
        }
        for key in ["-A1", "@ann", "+a_b, c.d"] {
            assert!(is_formula(key, false) && !is_formula(key, true), "{key}");
        }
        for text in ["=1", "=A1", "-1+1", "@SUM(A1)", " +cmd|x!A0", "\tx", "-2-3"] {
            assert!(is_formula(text, true), "{text}");
        }
    }
}
