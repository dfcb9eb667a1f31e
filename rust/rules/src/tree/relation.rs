//! The relations of Universal Dependencies, as the rules see them.

/// The universal part of a label, for those that some rule asks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Acl,
    Advcl,
    Advmod,
    Amod,
    Appos,
    Aux,
    Case,
    Cc,
    Ccomp,
    Compound,
    Conj,
    Cop,
    Csubj,
    Det,
    Discourse,
    Expl,
    Fixed,
    Flat,
    Iobj,
    Mark,
    Nmod,
    Nsubj,
    Nummod,
    Obj,
    Obl,
    Parataxis,
    Punct,
    Vocative,
    Xcomp,
    Other,
}

impl Relation {
    pub fn of(label: &str) -> Self {
        let end = label.bytes().position(|byte| byte == b':').unwrap_or(label.len());
        match &label[..end] {
            "acl" => Self::Acl,
            "advcl" => Self::Advcl,
            "advmod" => Self::Advmod,
            "amod" => Self::Amod,
            "appos" => Self::Appos,
            "aux" => Self::Aux,
            "case" => Self::Case,
            "cc" => Self::Cc,
            "ccomp" => Self::Ccomp,
            "compound" => Self::Compound,
            "conj" => Self::Conj,
            "cop" => Self::Cop,
            "csubj" => Self::Csubj,
            "det" => Self::Det,
            "discourse" => Self::Discourse,
            "expl" => Self::Expl,
            "fixed" => Self::Fixed,
            "flat" => Self::Flat,
            "iobj" => Self::Iobj,
            "mark" => Self::Mark,
            "nmod" => Self::Nmod,
            "nsubj" => Self::Nsubj,
            "nummod" => Self::Nummod,
            "obj" => Self::Obj,
            "obl" => Self::Obl,
            "parataxis" => Self::Parataxis,
            "punct" => Self::Punct,
            "vocative" => Self::Vocative,
            "xcomp" => Self::Xcomp,
            _ => Self::Other,
        }
    }

    pub fn is_subject(self) -> bool {
        matches!(self, Self::Nsubj | Self::Csubj)
    }

    pub(super) fn bit(self) -> u32 {
        1 << self as u32
    }

    #[inline]
    pub(super) fn bits(relations: &[Self]) -> u32 {
        relations.iter().fold(0, |all, relation| all | relation.bit())
    }
}
