//! Asks Git which commit the source is.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use threadchart_evidence::path_from;
use threadchart_ir::Workspace;
use threadchart_report::Revision;

/// `None` without Git, or if none of the files is in the commit that is checked out.
pub fn find(workspace: &Workspace) -> Option<Revision> {
    let first = workspace.files.iter().find(|it| it.in_scope)?;
    let heading = git(
        first.path.parent()?,
        &["rev-parse", "--show-toplevel", "HEAD"],
    )?;
    let (root, commit) = heading.trim_end().rsplit_once('\n')?;
    let root = Path::new(root);
    let listed = git(root, &["ls-tree", "-r", "-z", "--name-only", "HEAD"])?;
    let changed = git(root, &["diff", "-z", "--name-only", "--no-renames", "HEAD"])?;
    let [listed, changed] = [&listed, &changed].map(|it| BTreeSet::from_iter(it.split('\0')));
    let mut differing = Vec::new();
    let mut any_is_listed = false;
    for file in &workspace.files {
        // Git names its root without links.
        let real = file.path.canonicalize();
        let path = path_from(root, real.as_ref().unwrap_or(&file.path));
        any_is_listed |= listed.contains(&*path);
        if !listed.contains(&*path) || changed.contains(&*path) {
            differing.push(file.shown_path.clone());
        }
    }
    any_is_listed.then(|| Revision {
        commit: commit.to_owned(),
        differing,
    })
}

/// It writes nothing to the repository, and starts no monitor.
pub fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
    let output = git.args(arguments).current_dir(folder).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    output.status.success().then(|| text.into_owned())
}
