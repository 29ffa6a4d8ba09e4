//! Finds objects, threads, their order and the locks they hold.
//!
//! [`plan`] names the programs. [`solve`] follows objects through the functions that their entries
//! reach, and [`assemble`] turns what it found into frames, threads and events. The mains, the tests
//! and the library are solved apart, and [`merge`] puts them into one graph, to which
//! [`held`] adds the locks held.

mod assemble;
mod claims;
mod entry_points;
mod gaps;
mod handlers;
mod held;
mod library;
mod limits;

mod merge;
mod plan;
mod solve;
mod surface;

use std::sync::{Arc, OnceLock};
use threadchart_effects::Library;
use threadchart_ir::{IndexVec, Workspace};
use threadchart_pcfg::{CallerIndex, Pcfg};
use threadchart_resolve::{Catalog, Declarations, FunctionKey, Summary};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The one program to link.
    pub entry: Option<String>,
    /// Also record reads and writes of plain fields.
    pub plain_accesses: bool,
}

/// `--entry` named no program, or several.
#[derive(Debug)]
pub struct UnknownEntry {
    pub candidates: Vec<String>,
}

/// All that linking reads.
pub(crate) struct Code<'a> {
    pub catalog: Catalog<'a>,
    pub summaries: IndexVec<FunctionKey, Summary>,
    /// By type: whether it has to do with synchronisation.
    pub carriers: fixedbitset::FixedBitSet,
    pub stakes: IndexVec<FunctionKey, limits::Stake>,
    pub statements: usize,
    pub claims: threadchart_pcfg::Claims,
    pub options: &'a Options,
}

pub fn link(
    workspace: Arc<Workspace>,
    library: Arc<Library>,
    options: &Options,
) -> Result<Pcfg, UnknownEntry> {
    let declarations = Declarations::of(&workspace, &library);
    link_declared(workspace, library, declarations, options)
}

/// The same, with declarations that were kept from an earlier graph and brought up to date.
pub fn link_declared(
    workspace: Arc<Workspace>,
    library: Arc<Library>,
    declarations: Declarations,
    options: &Options,
) -> Result<Pcfg, UnknownEntry> {
    let (catalog, summaries) = declarations.reopen(&workspace, &library);
    let carriers = limits::carriers(&catalog, &summaries);
    let stakes = limits::Stake::of_all(&catalog, &summaries, &carriers);
    let statements = summaries
        .iter()
        .map(|summary| summary.statements.len())
        .sum();
    let mut code = Code {
        catalog,
        summaries,
        carriers,
        stakes,
        statements,
        claims: Default::default(),
        options,
    };
    code.claims = code.find_claims();
    let plan = plan::Plan::new(&code)?;
    // What the mains reach is no library. The library is begun without knowing all of that, so that
    // the two can be solved side by side.
    let parts = <[OnceLock<assemble::Part>; 4]>::default();
    let [mains, of_library, tests @ ..] = &parts;
    let owned = code;
    let code = &owned;
    rayon::scope(|scope| {
        let plan = &plan;
        let (begun, reached) = rayon::join(
            || library::Begun::new(code, plan),
            || {
                let world = plan.solve_mains(code);
                let reached = library::Reached::in_world(plan, &world);
                for (group, part) in plan.test_groups().zip(tests) {
                    scope.spawn(move |_| {
                        drop(part.set(assemble::assemble(plan::Plan::solve_tests(code, group))))
                    });
                }
                if !plan.is_library_alone {
                    scope.spawn(move |_| drop(mains.set(assemble::assemble(world))));
                }
                reached
            },
        );
        drop(of_library.set(assemble::assemble(begun.finish(&reached))));
    });
    let parts = parts.map(|part| part.into_inner().unwrap_or_default());
    let guard_makers = parts
        .iter()
        .flat_map(|it| &it.outcomes.guard_makers)
        .copied()
        .collect();
    let mut pcfg = merge::merge(code, Arc::clone(&workspace), parts);
    pcfg.sharing.claims = owned.claims;
    pcfg.declarations = Declarations::new(owned.catalog, owned.summaries);
    pcfg.callers = CallerIndex::new(&pcfg);
    pcfg.library = library;
    held::add_sections(&mut pcfg, &guard_makers);
    Ok(pcfg)
}
