//! A tree on disk, the buffers of an editor over it, and a live analysis that is told of both.

use crate::common::Tree;
use std::collections::BTreeMap;
use std::fs;
use std::sync::atomic::AtomicBool;
use threadchart_ir::Location;
use threadchart_rules::triage::{Disposition, Verdict};
use threadchart_session::{Analysis, Effort, Error, Input, LinkOptions, Live, Snapshot, Sources};

pub struct Editor {
    pub tree: Tree,
    pub live: Live,
    /// By path in the tree.
    pub buffers: BTreeMap<String, String>,
}

impl Editor {
    pub fn open(tree: Tree, anatomy: bool) -> Self {
        let input = input(&tree, anatomy);
        let directory = std::env::current_dir().unwrap();
        let mut editor = Self {
            live: Live::open(directory, input, LinkOptions::default()),
            tree,
            buffers: BTreeMap::new(),
        };
        editor.refresh();
        editor
    }

    pub fn refresh(&mut self) -> Effort {
        self.live.refresh(&AtomicBool::new(false)).unwrap();
        self.live.effort()
    }

    pub fn snapshot(&self) -> &Snapshot {
        let error = self.live.error();
        self.live.snapshot().unwrap_or_else(|| panic!("{error:?}"))
    }

    pub fn is_half_typed(&self) -> bool {
        self.live
            .snapshot()
            .is_some_and(|it| !it.half_typed.is_empty())
    }

    pub fn set_buffer(&mut self, path: &str, text: &str) {
        self.live.set_buffer(&self.tree.path(path), text.to_owned());
        self.buffers.insert(path.to_owned(), text.to_owned());
    }

    pub fn close(&mut self, path: &str) -> Option<String> {
        self.live.clear_buffer(&self.tree.path(path));
        self.buffers.remove(path)
    }

    pub fn write(&mut self, path: &str, text: &str) {
        self.tree.write(path, text);
        self.live.changed_on_disk(&self.tree.path(path));
    }

    pub fn remove(&mut self, path: &str) {
        fs::remove_file(self.tree.path(path)).ok();
        self.live.changed_on_disk(&self.tree.path(path));
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        let paths = [from, to].map(|it| self.tree.path(it));
        fs::rename(&paths[0], &paths[1]).unwrap();
        paths.iter().for_each(|it| self.live.changed_on_disk(it));
    }

    /// Asserts that a fresh check gives the same, and returns its analysis, which has anatomy.
    #[track_caller]
    pub fn agrees(&self, after: &str) -> Option<Analysis> {
        let own = match self.live.error() {
            Some(error) => vec![error.to_string()],
            None => describe(&self.snapshot().analysis, &self.snapshot().verdict),
        };
        let (fresh, analysis) = match self.check_afresh() {
            Ok((analysis, verdict)) => (describe(&analysis, &verdict), Some(analysis)),
            Err(error) => (vec![error.to_string()], None),
        };
        for line in 0..own.len().max(fresh.len()) {
            assert_eq!(
                own.get(line),
                fresh.get(line),
                "live and fresh, after {after}"
            );
        }
        analysis
    }

    /// With each buffer saved for as long as that takes.
    fn check_afresh(&self) -> Result<(Analysis, Verdict), Error> {
        let save = |(path, text)| {
            let before = fs::read(self.tree.path(path)).ok();
            self.tree.write(path, text);
            (path, before)
        };
        let saved: Vec<_> = self.buffers.iter().map(save).collect();
        let fresh = Sources::load(&input(&self.tree, true)).and_then(|sources| {
            let baseline = sources.project.read_baseline()?;
            let analysis = sources.link(&LinkOptions::default())?;
            let verdict = analysis.check(baseline.as_ref());
            Ok((analysis, verdict))
        });
        for (path, before) in saved {
            match before {
                Some(bytes) => self.tree.write(path, bytes),
                None => fs::remove_file(self.tree.path(path)).unwrap(),
            }
        }
        fresh
    }
}

fn input(tree: &Tree, anatomy: bool) -> Input {
    Input {
        paths: vec![tree.path("")],
        anatomy,
        ..Input::default()
    }
}

/// All that `check` prints, and the names and places in the graph that an editor shows.
fn describe(analysis: &Analysis, verdict: &Verdict) -> Vec<String> {
    let pcfg = &analysis.pcfg;
    let show = |at: Location| format!("{:?}", pcfg.show(at));
    let mut lines = Vec::new();
    for judged in &verdict.findings {
        let finding = &judged.finding;
        lines.push(format!("{} {finding:?}", show(finding.location)));
        lines.extend(finding.witness.steps().map(|it| show(it.location)));
        lines.push(format!(
            "{:?} {} {:?}",
            judged.identity, judged.fingerprint, judged.disposition
        ));
        if let Disposition::Suppressed { comment, .. } = judged.disposition {
            lines.push(show(comment));
        }
    }
    lines.push(format!("{:?} {:?}", verdict.stale, verdict.has_baseline));
    lines.extend(
        pcfg.shown_gaps(&analysis.file_gaps())
            .map(|it| format!("{it:?}")),
    );
    lines.extend(
        pcfg.threads
            .iter()
            .map(|it| format!("{} {:?} {:?}", it.name, it.instances, it.pool)),
    );
    let data = pcfg.sharing.data.iter().map(|it| &it.object);
    lines.extend(pcfg.objects.iter().chain(data).map(|it| format!("{it:?}")));
    let fields = pcfg.declarations.fields.iter();
    lines.extend(fields.map(|it| format!("{} {:?}", it.name, it.location)));
    let locking = pcfg.frames.iter().filter(|it| it.sections.is_some());
    lines.extend(locking.map(|it| format!("{it:?}")));
    lines.push(format!("{} frames", pcfg.frames.len()));
    lines
}
