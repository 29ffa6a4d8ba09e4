//! `check --watch`: checks again after each change, and prints each answer that is new.

use crate::check::{Check, FindingFormat};
use crate::commands::{Accesses, Answer};
use crate::findings::Findings;
use crate::output::{printable, to_stderr};
use anyhow::{Context, Result};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::AtomicBool;
use threadchart_pcfg::Selection;
use threadchart_session::{LinkOptions, Live, Snapshot, Watcher};

const CLEAR_SCREEN: &[u8] = b"\x1b[2J\x1b[3J\x1b[H";

/// What one check prints.
#[derive(Default, PartialEq)]
struct Report {
    /// Empty after an error.
    output: Vec<u8>,
    /// For standard error, each with its label.
    remarks: Vec<(&'static str, String)>,
}

/// Ends only when the reader of its output has gone, or by a signal.
pub fn run(options: &Check) -> Result<Answer> {
    for path in &options.source.paths {
        path.metadata()
            .with_context(|| path.display().to_string())?;
    }
    let link_options = LinkOptions {
        entry: options.source.entry.clone(),
        plain_accesses: options.accesses() == Accesses::Plain,
    };
    let directory = std::env::current_dir().context(".")?;
    let mut live = Live::open(directory, options.input(), link_options);
    if options.no_baseline {
        live.ignore_baseline();
    }
    let mut watcher = Watcher::new(|| {})?;
    let mut last = None;
    loop {
        while live.is_stale() {
            live.refresh(&AtomicBool::new(false)).ok();
            watcher.follow(&mut live)?;
        }
        let report = Report::new(&live, options)?;
        if last.as_ref() != Some(&report) {
            match report.print(options) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
                result => result.context("cannot write to standard output")?,
            }
            last = Some(report);
        }
        watcher.wait(&mut live)?;
    }
    Ok(Answer::Complete)
}

impl Report {
    fn new(live: &Live, options: &Check) -> Result<Self> {
        let mut report = Self::default();
        report
            .remarks
            .extend(live.error().map(|it| ("error", it.to_string())));
        let Some(snapshot @ Snapshot { analysis, .. }) = live.snapshot() else {
            return Ok(report);
        };
        let half_typed = snapshot.half_typed.iter().map(|&at| {
            let at = analysis.pcfg.show(at);
            format!("{at}: syntax error; the code around it keeps its last findings")
        });
        let warnings = analysis
            .problems
            .iter()
            .map(ToString::to_string)
            .chain(half_typed);
        report
            .remarks
            .extend(warnings.map(|it| ("warning", printable(&it))));
        match Selection::new(
            &analysis.pcfg,
            &options.source.threads,
            &options.source.objects,
        ) {
            Ok(selection) => {
                let findings = Findings::new(analysis, &snapshot.verdict, &selection);
                options.write(&findings, &mut report.output)?;
            }
            Err(error) => report.remarks.push(("error", error.to_string())),
        }
        Ok(report)
    }

    fn print(&self, options: &Check) -> io::Result<()> {
        let mut out = io::stdout().lock();
        match options.format {
            // One document to a line, so that a reader can take them one by one. No string in JSON
            // holds a bare line break.
            FindingFormat::Json | FindingFormat::Sarif if !self.output.is_empty() => {
                let lines = self.output.split(|&byte| byte == b'\n');
                out.write_all(&lines.map(<[u8]>::trim_ascii).collect::<Vec<_>>().concat())?;
                writeln!(out)?;
            }
            FindingFormat::Text if out.is_terminal() => {
                out.write_all(CLEAR_SCREEN)?;
                out.write_all(&self.output)?;
            }
            _ => out.write_all(&self.output)?,
        }
        out.flush()?;
        for (label, remark) in &self.remarks {
            to_stderr(label, remark);
        }
        to_stderr("watch", "waiting for changes; Ctrl-C ends");
        Ok(())
    }
}
