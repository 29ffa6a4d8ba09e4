//! A code lens on each function in which a thread begins.

use crate::documents::Revision;
use crate::graph;
use crate::navigation::show_command;
use crate::server::Server;
use crate::uri;
use crate::view::View;
use gen_lsp_types::{CodeLens, Uri};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use threadchart_ir::{FileId, Location};
use threadchart_pcfg::{Pcfg, ThreadId, ThreadKind, counted, series, unnumbered};

/// What the client shows in each open file, since an edit elsewhere can change it.
#[derive(Default)]
pub struct ServedLenses(FxHashMap<Uri, (Option<Revision>, Vec<CodeLens>)>);

impl ServedLenses {
    pub fn serve(&mut self, uri: Uri, server: &Server) -> &[CodeLens] {
        let served = (revision(&uri, server), lenses_of(&uri, server));
        &self.0.entry(uri).insert_entry(served).into_mut().1
    }

    /// The client asks again by itself for a file that was edited.
    pub fn are_outdated(&mut self, server: &Server) -> bool {
        self.0
            .retain(|uri, (then, _)| then.is_some() && *then == revision(uri, server));
        let are_outdated = self
            .0
            .iter()
            .any(|(uri, (_, lenses))| *lenses != lenses_of(uri, server));
        if are_outdated {
            self.0.clear();
        }
        are_outdated
    }
}

fn revision(uri: &Uri, server: &Server) -> Option<Revision> {
    Some(server.documents.get(&uri::to_path(uri)?)?.revision)
}

fn lenses_of(uri: &Uri, server: &Server) -> Vec<CodeLens> {
    server
        .view_of(uri)
        .map_or_else(Vec::new, |(view, file)| lenses(&view, file))
}

fn lenses(view: &View, file: FileId) -> Vec<CodeLens> {
    let pcfg = view.pcfg;
    let mut by_entry = BTreeMap::<Location, Vec<ThreadId>>::new();
    for (function, thread) in graph::entrances_in(pcfg, file) {
        let entry = pcfg.workspace.entry(function);
        by_entry.entry(entry).or_default().push(thread);
    }
    let lens = |(entry, threads): (Location, Vec<ThreadId>)| {
        let threads = graph::without_tests(pcfg, threads);
        let (title, target) = caption(pcfg, &threads)?;
        Some(CodeLens {
            range: view.place(entry).range,
            command: Some(show_command(title, view.place(target))),
            data: None,
        })
    };
    by_entry.into_iter().filter_map(lens).collect()
}

/// With the place that it leads to: the thread's start, or the first that a `main` makes.
fn caption(pcfg: &Pcfg, threads: &[ThreadId]) -> Option<(String, Location)> {
    let first = &pcfg.threads[*threads.first()?];
    if first.kind == ThreadKind::Main {
        let starts = graph::starts(pcfg, &graph::children(pcfg, threads));
        let title = format!(
            "main thread: starts others at {}",
            counted(starts.len(), "place")
        );
        return Some((title, *starts.first()?));
    }
    let names = graph::sorted(
        threads
            .iter()
            .map(|&it| unnumbered(&pcfg.threads[it].name).to_owned()),
    );
    let noun = match first.kind {
        ThreadKind::Spawned => "thread",
        other => other.name(),
    };
    let plural = if names.len() == 1 { "" } else { "s" };
    let mut title = format!("{noun}{plural} {}", series(names.into_iter(), "and"));
    title += &graph::traits(pcfg, threads);
    let starts = graph::starts(pcfg, threads);
    match starts[..] {
        [] => {}
        [only] => title += &format!(": started at {}", graph::short_place(pcfg, only)),
        _ => title += &format!(": started at {} places", starts.len()),
    }
    let target = *starts.first().or(graph::entries(pcfg, threads).first())?;
    Some((title.replace(char::is_control, " "), target))
}
