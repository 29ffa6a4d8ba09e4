//! The methods, and their names.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Tour,
    SwitchCover,
    Uio,
    Ds,
    W,
    Wp,
    Hsi,
}

impl Method {
    pub const ALL: [Self; 7] = [
        Self::Tour,
        Self::SwitchCover,
        Self::Uio,
        Self::Ds,
        Self::W,
        Self::Wp,
        Self::Hsi,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tour => "tour",
            Self::SwitchCover => "switch-cover",
            Self::Uio => "uio",
            Self::Ds => "ds",
            Self::W => "w",
            Self::Wp => "wp",
            Self::Hsi => "hsi",
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::Tour => "Every transition, with the fewest inputs",
            Self::SwitchCover => "Every pair of adjacent transitions",
            Self::Uio => "Every transition, then a unique input/output sequence of its target",
            Self::Ds => "Every transition, then one distinguishing sequence",
            Self::W => "Every transition, then a whole characterisation set",
            Self::Wp => "As w, but after a transition only what identifies its target",
            Self::Hsi => "Every transition, then its target's harmonised identifier",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|method| method.name() == name)
    }
}
