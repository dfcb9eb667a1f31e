//! The classes of words that the rules over trees ask about. Each is a list in a language's file.

use serde::Deserialize;

/// The examples are from English's `rules.toml`. A word is in a class if its lemma or its form is listed.
/// Where a class speaks of phrases, an entry of several words also matches a run of tokens.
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
    /// The shape of a verb that has its negation as an affix: Czech "ne*", Turkish "*madı*".
    NegativeForm,
    /// A `Negation` that speaks of all time, and so can make a superlative: "never been happier".
    Never,
    /// A phrase whose negation denies nothing, or whose adjective judges nothing: "not to mention", "good luck".
    Idiom,
    /// An adverb that is used only with a negation: Japanese "あまり".
    Concord,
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
    /// "may", "must", or such a phrase.
    Modal,
    /// The shape of a verb that has a modal as an affix: Turkish "*abil*".
    ModalForm,
    /// A `Modal` of ability: "can".
    Able,
    /// A `Modal` that, once denied, says that a thing fails: the "will" of "won't start".
    Refusing,
    /// Before an infinitive it says no more than a modal does: "going to", "has to".
    SemiModal,
    /// A `SemiModal` that has its plain sense in the passive: "is used to cut".
    Using,
    /// An adverb that withholds a claim: "allegedly", "hardly".
    Doubt,
    /// "if", "unless", or such a phrase.
    Condition,
    /// The shape of a verb that has its "if" as an affix: Korean "*면".
    ConditionalForm,
    /// After another conjunction it opens a clause that only seems true: the "though" of "as though".
    Pretence,
    /// It opens a clause that need not come true: "to", "until".
    Purpose,
    /// It opens a clause or phrase that says when: "before", "once", "during".
    Temporal,
    /// A particle that makes a question: Chinese "吗".
    Question,
    /// A verb of saying or thinking.
    Reporting,
    /// A verb whose negation is meant for the clause below it: the "think" of "I don't think it fits".
    Believing,
    /// A verb that rejects the clause below it: "doubt".
    Disbelieving,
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
    /// An adverb or verb that acts as a verb's particle: "apart", the "懂" of Chinese "听不懂".
    Direction,
    /// A preposition that completes a verb with a gerund: "insists on paying".
    BeforeGerund,
    /// The "from" of "kept him from leaving".
    Preventing,
    /// The "there" of "there remain doubts".
    Existential,
    /// A noun that, after a preposition, only links sentences, or such a phrase: "example", "by the way".
    Connective,
    /// A participle that frames a clause and says nothing of its subject: "based on", "compared with".
    Framing,
    /// A copula that its treebank may attach as a verb or an auxiliary: Turkish "değil".
    Copula,
    /// It acts as a verb, whatever its tag: Turkish "var".
    Predicative,

    /// A noun or adverb that names a time: "Monday", "year", "ago".
    Time,
    /// A common noun that names a place: "airport".
    Place,
    /// An adposition that says no more than when or where: "in", "at".
    Locative,
    /// Another adposition of place: "near", "to".
    Spatial,
    /// An adposition that names where something started: "from".
    Origin,
    /// "dollar". Currency signs need no entry.
    Currency,
    /// "percent".
    Percent,
    /// "mile", "kg".
    Unit,
    /// A noun that names nothing without the phrase after it: the "lot" of "a lot of cars", "million".
    Partitive,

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
    /// A `Circumstance` that says why or how, and so takes no "in": "reason".
    Cause,
    /// Its preposition is no marker of a relation: the "least" of "at least".
    Unmarked,

    /// A verb that links its subject to an adjective: "looks", "tastes".
    Linking,
    /// A verb of change, after which "never better" means what it says: "get".
    Becoming,
    /// A verb that tells what its subject thinks of its object: "love", "recommend". An entry may add the
    /// preposition or the case of an oblique: "care_for", Finnish "pitää_ela".
    Liking,
    /// A verb of liking whose subject is the thing: "disappoints", Spanish "gustar".
    Pleasing,
    /// An adjective that tells what its subject thinks of an oblique: "happy with".
    Feeling,
    /// A verb that is a complaint about its subject: "crash", "fall_apart".
    Failing,
    /// A verb that says that a thing does its job: "work".
    Working,
    /// A verb that is a complaint only when it is denied: "load", "charge".
    Operating,
    /// A subject that is a person, and so neither crashes nor works as a thing does: "she".
    Personal,
    /// A verb whose object need not exist: "expect", "need".
    Wishing,
    /// A verb whose negation denies its object's adjective: "has no", "did not get a quiet room".
    Having,
    /// A verb or noun that says that something is not there: "lack".
    Lacking,
    /// It makes a comparative, or is one: "more", "better".
    Comparing,
    /// It opens what something is compared with: "than", "as".
    Than,
    /// It takes an adjective for granted: "so", "such", "how".
    Exclaiming,
    /// The last word of "can't recommend it enough".
    Enough,
    /// An adverb that all but denies an adjective, unless it follows an `Article`: "less", French "peu".
    Lessening,
    /// A phrase that denies the adjective after it: "far from", "anything but".
    Contrary,
    /// An adverb of degree that follows its adjective: Thai "มาก".
    TrailingDegree,
    /// An adposition that joins two nouns into one name: the "de" of Spanish "carta de vinos".
    Compounding,
    /// An adjective that judges for sure, whatever its ending or, in a row of a few words, its tag: "great".
    Judging,
    /// A noun that is a judgement: "waste", "gem".
    Verdict,
    /// A noun for what a good thing has, so that its lack is a complaint: Korean "재미", "fun".
    Merit,
    /// A noun that only holds a place in the grammar, and so is no aspect: Japanese "こと".
    Placeholder,
    /// Before a noun and without an adverb, it only says of what kind that is: "wooden", "*ical".
    Classifying,
    /// An adjective that orders or counts, and judges nothing: "other", "first".
    Neutral,
}

/// Some classes, as a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClassSet(u128);

// `Neutral` is the last class.
const _: () = assert!((WordClass::Neutral as u32) < u128::BITS);

impl ClassSet {
    /// Whether `class` is among them.
    #[inline]
    pub fn contains(self, class: &WordClass) -> bool {
        self.0 & (1 << *class as u32) != 0
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The classes that are in either set.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn insert(&mut self, class: WordClass) {
        self.0 |= 1 << class as u32;
    }
}
