//! How much context linking can afford, and where it is best spent. Every limit is a count, so
//! answers never vary.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use threadchart_effects::Kind;
use threadchart_ir::IndexVec;
use threadchart_resolve::{Catalog, FunctionKey, Summary, Ty, TypeId};

/// How many fields away from synchronisation a type still counts as carrying it.
const CARRYING_DISTANCE: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// Frames of one function that belong to a single call.
    pub call_contexts: u32,
    /// After those, frames that belong to one receiver. Then all callers share a frame.
    pub receiver_contexts: u32,
    /// Once there are this many variables in second and later frames, calls get no more of their
    /// own; at twice as many, nor do receivers.
    pub copied_variables: usize,
    /// Objects in one variable or field. Past this it may hold anything of its type.
    pub objects: usize,
    /// A full set still takes an object of a new type that carries synchronisation, up to this size.
    /// Otherwise a shared template method would lose its subclasses, and the threads that they start.
    pub variety: usize,
    /// Objects of one type that unseen code is taken to hand back.
    pub outside_objects: usize,
    /// Implementations that a value from unseen code is tried as.
    pub implementations: usize,
    /// Times that an object may meet a use before sets and contexts drop to their least.
    steps: usize,
}

/// How much is lost when a function's callers share a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stake {
    /// No type that it names has to do with synchronisation.
    Low,
    Ordinary,
    /// It synchronises; or it is a wrapper, getter or factory, which is cheap to copy.
    High,
}

const FEWEST_OBJECTS: usize = 8;

impl Limits {
    /// Small code can still be costly, as parser combinators are.
    pub fn take_step(&mut self) {
        self.steps = self.steps.saturating_sub(1);
        if self.steps == 0 {
            (self.objects, self.copied_variables) = (FEWEST_OBJECTS, 0);
        }
    }

    pub fn is_coarse(&self) -> bool {
        self.call_contexts < 4
    }

    /// The limits shrink as the code grows, so that the work stays in proportion to it.
    pub fn for_statements(statements: usize) -> Self {
        let share = |budget: usize, least: usize, most: usize| {
            (budget / statements.max(1)).clamp(least, most)
        };
        Self {
            call_contexts: share(200_000, 0, 200) as u32,
            receiver_contexts: share(500_000, 1, 200) as u32,
            copied_variables: share(3_000_000_000, 0, 100_000) + statements / 128,
            objects: share(2_000_000, FEWEST_OBJECTS, 96),
            steps: 1_500_000 + 8 * statements,
            variety: share(12_000_000, 8, 128),
            outside_objects: share(400_000, 2, 32),
            implementations: share(800_000, 2, 16),
        }
    }
}

impl Stake {
    pub fn allowance(self, limit: u32) -> u32 {
        match self {
            Self::Low => limit / 8,
            Self::Ordinary => limit,
            Self::High => 4 * limit + 2,
        }
    }

    pub fn of_all(
        catalog: &Catalog,
        summaries: &IndexVec<FunctionKey, Summary>,
        carriers: &FixedBitSet,
    ) -> IndexVec<FunctionKey, Self> {
        let stake = |summary: &Summary| {
            let mut passed = summary.parameters.iter().flatten().chain(&summary.result);
            let is_open = |ty: &Ty| {
                matches!(
                    catalog.content(ty),
                    Ty::Unknown | Ty::Parameter(..) | Ty::Closure
                )
            };
            let matters = |ty: &Ty| is_open(ty) || mentions(ty, carriers);
            match passed.any(|&var| matters(&summary.variables[var].declared.ty))
                || !summary.captures.is_empty()
            {
                _ if summary.synchronises => Self::High,
                true if summary.statements.len() <= 4 => Self::High,
                true => Self::Ordinary,
                false => Self::Low,
            }
        };
        IndexVec::from_vec(summaries.raw.par_iter().map(stake).collect())
    }
}

/// The types that synchronise or run, those that have such a type in a field, and their relatives.
pub(crate) fn carriers(
    catalog: &Catalog,
    summaries: &IndexVec<FunctionKey, Summary>,
) -> FixedBitSet {
    let mut carriers = FixedBitSet::with_capacity(catalog.types.len());
    let add = |id: TypeId, carriers: &mut FixedBitSet| {
        if !carriers.put(id.index()) && catalog.library_id(id).is_none() {
            let relatives = catalog.types[id]
                .ancestors
                .iter()
                .chain(&catalog.types[id].descendants);
            carriers.extend(
                relatives
                    .filter(|&&it| catalog.library_id(it).is_none())
                    .map(|it| it.index()),
            );
        }
    };
    for (id, info) in catalog.types.iter_enumerated() {
        let is_listed = !matches!(
            catalog.kind(id),
            None | Some(
                Kind::Collection | Kind::Plain | Kind::Pointer | Kind::Optional | Kind::Atomic
            )
        );
        if is_listed
            || catalog.functional_method(id).is_some()
            || info.members.iter().any(|&key| summaries[key].synchronises)
        {
            add(id, &mut carriers);
        }
    }
    for _ in 0..CARRYING_DISTANCE {
        let holders = catalog.fields.raw.par_iter().filter(|field| {
            !field.flags.contains(threadchart_ir::Flags::STATIC)
                && mentions(&field.declared.ty, &carriers)
        });
        for owner in holders.filter_map(|field| field.owner).collect::<Vec<_>>() {
            add(owner, &mut carriers);
        }
    }
    carriers
}

fn mentions(ty: &Ty, types: &FixedBitSet) -> bool {
    ty.head().is_some_and(|id| types.contains(id.index()))
        || ty.arguments().iter().any(|it| mentions(it, types))
}
