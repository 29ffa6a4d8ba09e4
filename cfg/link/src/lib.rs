//! Finds objects, threads, their order and the locks they hold.
//!
//! [`plan`] names the programs. [`solve`] follows objects through the functions that their entries
//! reach, and [`assemble`] turns what it found into frames, threads and events. The mains, the tests
//! and the library are solved apart, and [`merge`] puts them into one graph.

mod assemble;
mod gaps;
mod limits;
mod loops;
mod merge;
mod plan;
mod solve;

use std::sync::Arc;
use threadchart_effects::Library;
use threadchart_ir::{IndexVec, Workspace};
use threadchart_pcfg::Pcfg;
use threadchart_resolve::{Catalog, FunctionKey, Summary};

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
    pub options: &'a Options,
}

pub fn link(
    workspace: Arc<Workspace>,
    library: &Library,
    options: &Options,
) -> Result<Pcfg, UnknownEntry> {
    let catalog = Catalog::new(&workspace, library);
    let code = Code {
        summaries: threadchart_resolve::summarize(&catalog),
        catalog,
        options,
    };
    let plan = plan::Plan::new(&code)?;
    let ((mains, library), tests) = rayon::join(
        || {
            let mains = plan.solve_mains(&code);
            let reached = plan.reached_by(&mains);
            rayon::join(
                || assemble::assemble(mains),
                || assemble::assemble(plan.solve_library(&code, &reached)),
            )
        },
        || assemble::assemble(plan.solve_tests(&code)),
    );
    Ok(merge::merge(
        &code,
        Arc::clone(&workspace),
        [mains, library, tests],
    ))
}
