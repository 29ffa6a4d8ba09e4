//! Static types, as far as they can be told without a compiler.

use crate::TypeId;
use std::sync::{Arc, LazyLock};
use threadchart_ir::Name;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ty {
    #[default]
    Unknown,
    /// A number, a string or the like; the name is empty where only that much is known.
    Plain(Name),
    /// A type of the source or of the library table. Arrays and tuples are in the table.
    Named(TypeId, Arguments),
    /// A type parameter, with its bounds.
    Parameter(Name, Arguments),
    /// Several traits at once.
    Bounds(Arguments),
    Closure,
    /// Named in the source, but declared neither there nor in the table.
    Foreign {
        name: Name,
        standard: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arguments(Option<Arc<[Ty]>>);

impl FromIterator<Ty> for Arguments {
    fn from_iter<I: IntoIterator<Item = Ty>>(types: I) -> Self {
        let mut types = types.into_iter().peekable();
        Self(types.peek().is_some().then(|| types.collect()))
    }
}

impl std::ops::Deref for Arguments {
    type Target = [Ty];

    fn deref(&self) -> &[Ty] {
        self.0.as_deref().unwrap_or(&[])
    }
}

/// The empty name, interned once.
pub(crate) static NAMELESS: LazyLock<Name> = LazyLock::new(Name::default);

/// Inference can wrap a type again and again; deeper arguments than this are forgotten.
const MAX_DEPTH: usize = 6;

impl Ty {
    pub fn plain() -> Self {
        Self::Plain(*NAMELESS)
    }

    pub fn named(id: TypeId) -> Self {
        Self::Named(id, Arguments::default())
    }

    pub(crate) fn applied(id: TypeId, arguments: impl IntoIterator<Item = Self>) -> Self {
        let shallow = |ty: Self| {
            if ty.exceeds(MAX_DEPTH) {
                Self::Unknown
            } else {
                ty
            }
        };
        Self::Named(id, arguments.into_iter().map(shallow).collect())
    }

    /// The type itself; for a parameter, its first bound that is known.
    pub fn head(&self) -> Option<TypeId> {
        match self {
            Self::Named(id, _) => Some(*id),
            Self::Parameter(_, bounds) | Self::Bounds(bounds) => bounds.iter().find_map(Self::head),
            _ => None,
        }
    }

    pub fn arguments(&self) -> &[Self] {
        match self {
            Self::Named(_, arguments) => arguments,
            _ => &[],
        }
    }

    pub(crate) fn argument(&self, index: usize) -> Self {
        self.arguments().get(index).cloned().unwrap_or_default()
    }

    /// Puts `lookup`'s answer in the place of each type parameter that it knows.
    pub(crate) fn substitute(&self, lookup: &impl Fn(Name) -> Option<Self>) -> Self {
        match self {
            Self::Parameter(name, _) => lookup(*name).unwrap_or_else(|| self.clone()),
            Self::Named(id, arguments) if self.is_generic() => {
                Self::applied(*id, arguments.iter().map(|ty| ty.substitute(lookup)))
            }
            _ => self.clone(),
        }
    }

    /// What `actual` has where `self` has the parameter `name`.
    pub(crate) fn binding(&self, name: Name, actual: &Self) -> Option<Self> {
        match (self, actual) {
            (_, Self::Unknown) => None,
            (Self::Parameter(own, _), _) if *own == name => Some(actual.clone()),
            (Self::Named(own, patterns), Self::Named(id, actuals)) if own == id => patterns
                .iter()
                .zip(actuals.iter())
                .find_map(|(own, ty)| own.binding(name, ty)),
            _ => None,
        }
    }

    /// False only where two instances of one generic type have different arguments.
    pub(crate) fn may_be(&self, other: &Self) -> bool {
        let differ = |(own, other): (&Self, &Self)| matches!((own, other), (Self::Named(a, _), Self::Named(b, _)) if a != b);
        self.head() != other.head() || !self.arguments().iter().zip(other.arguments()).any(differ)
    }

    pub fn is_generic(&self) -> bool {
        matches!(self, Self::Parameter(..)) || self.arguments().iter().any(Self::is_generic)
    }

    fn exceeds(&self, depth: usize) -> bool {
        depth == 0 || self.arguments().iter().any(|ty| ty.exceeds(depth - 1))
    }
}
