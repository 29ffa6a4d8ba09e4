//! The `threadchart` command: arguments in, library calls, text out.

mod allocator;
mod analyze;
mod arguments;
mod check;
mod commands;
#[cfg(unix)]
mod conform;
#[cfg(unix)]
mod cover;
mod explain;
mod explore;
mod export;
mod findings;
mod flat;
mod generate;
mod html;
mod input;
#[cfg(unix)]
mod instrument;
mod lsp;
mod manual;
mod mutate;
mod output;
mod report;
mod requirements;
mod schema;
#[cfg(unix)]
mod steering;
mod summary;
mod verify;
mod watch;

use arguments::Arguments;
use clap::Parser;
use commands::Answer;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Room for recursion over deeply nested source. Only the pages that are used cost memory.
const STACK_BYTES: usize = 64 << 20;

fn main() -> ExitCode {
    #[cfg(unix)]
    if let Some(status) = threadchart_runner::rust::as_compiler_wrapper()
        .or_else(threadchart_runner::mutation::as_assistant)
    {
        return status;
    }
    // SAFETY: no thread has been started, and tree-sitter has not been used.
    #[allow(unsafe_code)]
    unsafe {
        allocator::use_for_parsing();
    }
    match run(Arguments::parse()) {
        Ok(Answer::Complete) => ExitCode::SUCCESS,
        Ok(Answer::GateFailed) => ExitCode::from(1),
        Ok(Answer::LimitReached) => ExitCode::from(3),
        Err(error) => {
            output::to_stderr("error", format_args!("{error:#}"));
            let cause = error.downcast_ref::<threadchart_session::Error>();
            ExitCode::from(
                if error.is::<flat::TooLarge>() || cause.is_some_and(|it| it.is_limit()) {
                    3
                } else {
                    2
                },
            )
        }
    }
}

fn run(arguments: Arguments) -> anyhow::Result<Answer> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.jobs.map_or(0, usize::from))
        .stack_size(STACK_BYTES)
        .build()?;
    pool.install(|| commands::run(arguments.command))
}
