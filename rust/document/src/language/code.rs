//! A language's code.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::quoted;
use crate::{Error, Result};

/// An ISO 639 code of two small letters, or of three for a language that has no shorter one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Language([u8; 3]);

impl Language {
    /// English.
    pub const ENGLISH: Self = Self::of("en");
    /// The language of a model whose training data did not name one.
    pub const UNDETERMINED: Self = Self::of("und");

    /// The language of a `code` that is known to be well formed.
    pub const fn of(code: &str) -> Self {
        match *code.as_bytes() {
            [first, second] => Self([first, second, 0]),
            [first, second, third] => Self([first, second, third]),
            _ => panic!("a code has two or three letters"),
        }
    }

    /// Its name in English, if ISO 639 has the code.
    pub fn name(&self) -> Option<&'static str> {
        let known =
            isolang::Language::from_639_1(self.code()).or_else(|| isolang::Language::from_639_3(self.code()));
        known.map(|language| language.to_name())
    }

    /// The language with this name in English, such as "German".
    pub fn named(name: &str) -> Option<Self> {
        let mut letters = name.trim().chars();
        let name =
            letters.next()?.to_uppercase().chain(letters.flat_map(char::to_lowercase)).collect::<String>();
        let name = if name == "Greek" { "Modern Greek" } else { &name };
        Some(Self::of(isolang::Language::from_name(name)?.to_639_1()?).canonical())
    }

    /// The same language under the code that models have for it: that of ISO 639-1 if there is one, and `no` for Bokmål.
    pub fn canonical(self) -> Self {
        let short = isolang::Language::from_639_3(self.code()).and_then(|known| known.to_639_1());
        Self::of(match short.unwrap_or(self.code()) {
            "nb" => "no",
            "cmn" => "zh",
            "pes" => "fa",
            // Java and older tools still write these.
            "iw" => "he",
            "in" => "id",
            code => code,
        })
    }

    /// The language of a code, or of a BCP 47 tag or a locale such as `pt-BR` or `de_AT`, in any letter case.
    pub fn of_tag(tag: &str) -> Result<Self> {
        let code = tag.trim().split(['-', '_', '.']).next().unwrap_or_default().to_ascii_lowercase();
        code.parse().map(Self::canonical).or_else(|_| tag.parse())
    }

    /// The ISO 639 code, such as `de`.
    pub fn code(&self) -> &str {
        let length = if self.0[2] == 0 { 2 } else { 3 };
        str::from_utf8(&self.0[..length]).expect("a code is ASCII")
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(code: &str) -> Result<Self> {
        if (2..=3).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return Ok(Self::of(code));
        }
        Err(Error::Argument(format!("{} is not a language code, such as en or de", quoted(code))))
    }
}

impl TryFrom<String> for Language {
    type Error = Error;

    fn try_from(code: String) -> Result<Self> {
        code.parse()
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.code().to_owned()
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.code())
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.code())
    }
}
