//! What the declarations say that a lock is, whichever object it turns out to be.

use threadchart_pcfg::{AccessPath, Object, ObjectId, PathRoot, Pcfg};
use threadchart_resolve::{FieldId, Home, Member, Ty, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A field of a library type, such as a mutex or a plain `Object`.
    Field(FieldId),
    /// The monitor of an instance of a source class.
    Instance(TypeId),
    Class(TypeId),
    Unknown,
}

impl Kind {
    pub fn of(pcfg: &Pcfg, path: &AccessPath) -> Self {
        let declarations = &pcfg.declarations;
        let class = |ty: &Ty| {
            ty.head()
                .filter(|&it| matches!(declarations.types[it].home, Home::Source(..)))
        };
        // A newtype around a lock adds nothing.
        let is_position = |it: &&Member| matches!(it, Member::Field(field) if declarations.fields[*field].name.parse::<u8>().is_ok());
        let last = path.members.iter().rfind(|it| !is_position(it));
        match (last, path.root) {
            (Some(&Member::Field(field)), _) | (None, PathRoot::Static(field)) => {
                let is_own = path.members.last() == last;
                class(&declarations.fields[field].declared.ty)
                    .filter(|_| is_own)
                    .map_or(Self::Field(field), Self::Instance)
            }
            (None, PathRoot::Variable(frame, var)) if path.members.is_empty() => {
                class(&pcfg.summary(frame).variables[var].declared.ty)
                    .map_or(Self::Unknown, Self::Instance)
            }
            (None, PathRoot::Class(class)) => Self::Class(class),
            _ => Self::Unknown,
        }
    }

    pub fn is_like(self, other: Self, pcfg: &Pcfg) -> bool {
        let extends =
            |sub: TypeId, of: TypeId| pcfg.declarations.types[sub].ancestors.contains(&of);
        match (self, other) {
            (Self::Instance(one), Self::Instance(two)) => {
                one == two || extends(one, two) || extends(two, one)
            }
            _ => self == other && self != Self::Unknown,
        }
    }

    pub fn may_be(self, other: Self, pcfg: &Pcfg) -> bool {
        self == Self::Unknown || other == Self::Unknown || self.is_like(other, pcfg)
    }
}

/// Whether some two are made in one place, or are instances of one class of the source.
pub(crate) fn have_kin(pcfg: &Pcfg, ones: &[ObjectId], others: &[ObjectId]) -> bool {
    let is_class = |ty: TypeId| matches!(pcfg.declarations.types[ty].home, Home::Source(..));
    let are_kin = |[one, other]: [&Object; 2]| {
        one.created == other.created || one.ty == other.ty && one.ty.is_some_and(is_class)
    };
    let has_kin =
        |&one: &ObjectId| (others.iter()).any(|&it| are_kin([one, it].map(|it| &pcfg.objects[it])));
    ones.iter().any(has_kin)
}
