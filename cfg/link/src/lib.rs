//! Finds objects, threads, their order and the locks they hold.
//!
//! [`plan`] names the programs. [`solve`] follows objects through the functions that their entries
//! reach, and [`assemble`] turns what it found into frames, threads and events. The mains, the tests
//! and the library are solved apart, and [`merge`] puts them into one graph.

mod assemble;
mod gaps;
mod library;
mod limits;
mod loops;
mod merge;
mod plan;
mod solve;

use std::sync::{Arc, OnceLock};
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
    /// By type: whether it has to do with synchronisation.
    pub carriers: fixedbitset::FixedBitSet,
    pub stakes: IndexVec<FunctionKey, limits::Stake>,
    pub statements: usize,
    pub options: &'a Options,
}

pub fn link(
    workspace: Arc<Workspace>,
    library: &Library,
    options: &Options,
) -> Result<Pcfg, UnknownEntry> {
    tick("start"); // TEMP
    let catalog = Catalog::new(&workspace, library);
    tick("catalog"); // TEMP

    let summaries = threadchart_resolve::summarize(&catalog);
    let carriers = limits::carriers(&catalog, &summaries);
    let stakes = limits::Stake::of_all(&catalog, &summaries, &carriers);
    let statements = summaries
        .iter()
        .map(|summary| summary.statements.len())
        .sum();
    let code = Code {
        catalog,
        summaries,
        carriers,
        stakes,
        statements,
        options,
    };
    tick(&format!(
        "summaries {} fns {} stmts",
        code.summaries.len(),
        code.summaries
            .iter()
            .map(|s| s.statements.len())
            .sum::<usize>()
    )); // TEMP
    let plan = plan::Plan::new(&code)?;
    // What the mains reach is no library. The library is begun without knowing all of that, so that
    // the two can be solved side by side.
    let [mains, library, tests] = <[OnceLock<assemble::Part>; 3]>::default();
    let code = &code;
    rayon::scope(|scope| {
        let (plan, mains, tests) = (&plan, &mains, &tests);
        let (begun, reached) = rayon::join(
            || library::Begun::new(code, plan),
            || {
                let world = plan.solve_mains(code);
                let reached = library::Reached::in_world(plan, &world);
                scope.spawn(move |_| drop(tests.set(assemble::assemble(plan.solve_tests(code)))));
                scope.spawn(move |_| drop(mains.set(assemble::assemble(world))));
                reached
            },
        );
        drop(library.set(assemble::assemble(begun.finish(&reached))));
    });
    let parts = [mains, library, tests].map(|part| part.into_inner().unwrap_or_default());
    Ok(merge::merge(code, Arc::clone(&workspace), parts))
}

pub(crate) fn tick(what: &str) {
    // TEMP
    static T: std::sync::Mutex<Option<std::time::Instant>> = std::sync::Mutex::new(None);
    if std::env::var("TC_T").is_err() {
        return;
    }
    let now = std::time::Instant::now();
    let before = T.lock().unwrap().replace(now).unwrap_or(now);
    let rss = std::fs::read_to_string("/proc/self/statm")
        .unwrap()
        .split(' ')
        .nth(1)
        .unwrap()
        .parse::<usize>()
        .unwrap()
        / 256;
    eprintln!("{:5}ms {rss:4}MB {what}", (now - before).as_millis());
}
