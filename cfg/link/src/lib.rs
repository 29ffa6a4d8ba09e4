//! Finds objects, threads, their order and the locks they hold.

use std::sync::Arc;
use threadchart_effects::Library;
use threadchart_ir::Workspace;
use threadchart_pcfg::Pcfg;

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

pub fn link(workspace: Arc<Workspace>, _library: &Library, _options: &Options) -> Result<Pcfg, UnknownEntry> {
    let file_flags = workspace.files.iter().map(|_| Default::default()).collect();
    Ok(Pcfg { workspace, file_flags, ..Pcfg::default() })
}
