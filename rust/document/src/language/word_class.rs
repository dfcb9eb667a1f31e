//! The classes of words that the rules over trees ask about. Each is a list in a language's file.

use serde::Deserialize;

/// The examples are from English's `rules.toml`. A word is in a class if its lemma or its form is listed.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub enum WordClass {
    /// It denies the word that it modifies: "not", "never".
    Negation,
    /// It denies a verb unless a `Restriction` goes with it: French "ne".
    WeakNegation,
    /// French "que", in "ne mange que du pain".
    Restriction,
    /// After a negation it cancels it: the "only" of "not only".
    Only,
    /// A verb or an auxiliary that holds its own negation: "cannot", Russian "нет".
    NegativeVerb,
    /// "nobody", "nothing".
    NegativePronoun,
    /// "no", "neither".
    NegativeDeterminer,
    /// After a negative determiner it denies the clause: "no longer", "by no means".
    NegativeComplement,
    /// "without".
    Without,
    /// A negation or a doubt before it leaves the clause true of only some: the "all" of "not all".
    Quantifier,
    /// It leaves the clause false of most, unless it follows an `Article`: "few".
    Few,
    /// "a", "the".
    Article,

    /// An auxiliary whose form does not tell the perfect from the passive: "'s".
    PerfectClitic,
    /// "may", "must".
    Modal,
    /// Before an infinitive it says no more than a modal does: "going to", "has to".
    SemiModal,
    /// A `SemiModal` that has its plain sense in the passive: "is used to cut".
    Using,
    /// An adverb that withholds a claim: "allegedly", "hardly".
    Doubt,
    /// "if", "unless".
    Condition,
    /// After another conjunction it opens a clause that only seems true: the "though" of "as though".
    Pretence,
    /// It opens a clause that need not come true: "to", "until".
    Purpose,
    /// It opens a clause that says when: "before", "once".
    Temporal,
    /// A particle that makes a question: Chinese "吗".
    Question,
    /// A verb of saying or thinking.
    Reporting,
    /// Without an object it only comments on another clause: "you know".
    Comment,
    /// A preposition that names a source, as "according" does, or a noun that does so after one: "по словам".
    Source,
    /// "that", before a clause.
    Complementizer,
    /// A verb whose open complement does not happen: "refuse".
    Denying,
    /// A `Denying` verb that denies only a bare complement: "stopped smoking", but not "stopped to smoke".
    Stopping,
    /// A verb whose open complement happens if it does: "manage".
    Implying,

    /// "and".
    And,
    /// "or".
    Or,
    /// "but", "yet".
    But,
    /// "respectively".
    Respectively,
    /// A preposition whose object is a whole group: "between".
    Between,
    /// A word before a name that says nothing about its bearer: "Mr".
    Honorific,

    /// A verb whose meaning lies in a `LightObject`: "take".
    LightVerb,
    /// The "part" of "take part in".
    LightObject,
    /// An adverb that acts as a verb's particle: "apart".
    Direction,
    /// A preposition that completes a verb with a gerund: "insists on paying".
    BeforeGerund,
    /// The "from" of "kept him from leaving".
    Preventing,
    /// The "there" of "there remain doubts".
    Existential,
    /// A noun that, after a preposition, only links sentences: "for example".
    Connective,

    /// A verb whose subject does what follows, though it has an object: "promised him to come".
    SubjectControl,
    /// A verb whose object does what follows: "told him to come".
    ObjectControl,
    /// A relative pronoun or adverb, for trees without FEATS.
    Relative,
    /// A relative pronoun that taggers often take for a question word: "which".
    AmbiguousRelative,
    /// An adverb that opens a clause: "when".
    Subordinator,
    /// A noun that says when, where, how or why: "the day we met" has no object.
    Circumstance,
    /// Its preposition is no marker of a relation: the "least" of "at least".
    Unmarked,

    /// A verb that links its subject to an adjective: "looks", "tastes".
    Linking,
    /// A verb that tells what its subject thinks of its object: "love", "recommend".
    Liking,
    /// An adjective that orders or counts, and judges nothing: "other", "first".
    Neutral,
}
