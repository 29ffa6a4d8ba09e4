//! The probes of a whole project.

use crate::draft::{Draft, Meaning, Platform, Reason};
use crate::tags::Tags;
use crate::{Gates, Ledger, Rewriting, flow, java, rust};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use threadchart_criteria::{Criterion, Requirement, RequirementId, Status};
use threadchart_ir::{FileId, IndexVec, Language, Location, SourceFile};
use threadchart_pcfg::Pcfg;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) const UNPROBED: &str = "its file was left without probes";

pub struct Plan<'a> {
    pub pcfg: &'a Pcfg,
    pub criteria: &'a [Criterion],
    pub requirements: &'a [Requirement],
    pub(crate) files: IndexVec<FileId, FilePlan>,
    pub(crate) tags: Tags,
    /// The first number of each file that has any, in order.
    firsts: Vec<(u32, FileId)>,
}

pub(crate) struct FilePlan {
    pub rewriting: Rewriting,
    meanings: Vec<Meaning>,
    pub ends: FxHashMap<u32, Result<(), Reason>>,
    pub unmeasured: Vec<(RequirementId, Reason)>,
}

impl<'a> Plan<'a> {
    /// The source must have been lowered with its anatomy.
    pub fn new(
        pcfg: &'a Pcfg,
        criteria: &'a [Criterion],
        requirements: &'a [Requirement],
        unprobed: &BTreeSet<FileId>,
        ledger: &mut Ledger,
    ) -> Self {
        Self::with_gates(pcfg, criteria, requirements, unprobed, None, ledger)
    }

    /// Gates need a criterion between threads.
    pub fn with_gates(
        pcfg: &'a Pcfg,
        criteria: &'a [Criterion],
        requirements: &'a [Requirement],
        unprobed: &BTreeSet<FileId>,
        gates: Option<&Gates>,
        ledger: &mut Ledger,
    ) -> Self {
        if criteria.iter().any(|it| !it.is_local()) {
            // A worker that had to wait for the edges could be handed a job that needs them too.
            pcfg.edge_bundles();
        }
        let tags = Tags::new(&pcfg.workspace, requirements);
        let survey = java::Survey::new(pcfg, criteria, requirements);
        let drafts = (by_file(pcfg, requirements).raw.par_iter().enumerate())
            .map(|(index, own)| {
                let mut draft = Draft::new(pcfg, FileId::new(index), criteria, Platform::Host);
                draft.gates = gates;
                let unmeasured = match unprobed.contains(&draft.id) {
                    true => own.iter().map(|it| (it.id, UNPROBED.into())).collect(),
                    false => fill(&mut draft, &tags, &survey, own),
                };
                (draft, unmeasured)
            })
            .collect();
        Self::numbered(pcfg, criteria, requirements, tags, drafts, ledger)
    }

    /// From the draft of each file, with the requirements that it cannot measure.
    pub(crate) fn numbered(
        pcfg: &'a Pcfg,
        criteria: &'a [Criterion],
        requirements: &'a [Requirement],
        tags: Tags,
        drafts: Vec<(Draft, Vec<(RequirementId, Reason)>)>,
        ledger: &mut Ledger,
    ) -> Self {
        let without_prelude: BTreeSet<_> = (pcfg.workspace.files.iter())
            .filter(|it| it.language == Language::Rust && it.text.contains("no_implicit_prelude]"))
            .map(|it| it.package)
            .collect();
        let drafts: Vec<_> = (drafts.into_par_iter())
            .map(|(mut draft, unmeasured)| {
                if without_prelude.contains(&draft.file.package) {
                    let path = format!("{}::", rust::RUNTIME);
                    draft.insertions.replace(&path, &format!(" ::{path}"));
                }
                let text = &draft.file.text;
                let unnumbered = draft.insertions.finish(0, text).text(text);
                (xxh3_64(unnumbered.as_bytes()), draft, unmeasured)
            })
            .collect();
        let (mut files, mut firsts) = (IndexVec::new(), Vec::new());
        for (fingerprint, draft, unmeasured) in drafts {
            let (path, count) = (draft.file.path.to_string_lossy(), draft.meanings.len());
            let first = ledger.assign(path.into_owned(), fingerprint, count as u32);
            firsts.extend((count > 0).then_some((first, draft.id)));
            files.push(FilePlan {
                rewriting: draft.insertions.finish(first, &draft.file.text),
                meanings: draft.meanings,
                ends: draft.ends,
                unmeasured,
            });
        }
        firsts.sort_unstable();
        Self {
            pcfg,
            criteria,
            requirements,
            files,
            tags,
            firsts,
        }
    }

    /// The files that get probes.
    pub fn rewritings(&self) -> impl Iterator<Item = (&'a SourceFile, &Rewriting)> {
        let files = self.pcfg.workspace.files.iter().zip(&self.files);
        files
            .map(|(source, file)| (source, &file.rewriting))
            .filter(|(_, rewriting)| !rewriting.is_empty())
    }

    /// Whether a probe sees the operation or the access at this place.
    pub fn watches(&self, place: Location) -> bool {
        matches!(self.files[place.file].ends.get(&place.offset), Some(Ok(())))
    }

    /// `None` for a number of some earlier version of a file.
    pub(crate) fn meaning(&self, number: u32) -> Option<(FileId, &Meaning)> {
        let after = self.firsts.partition_point(|&(first, _)| first <= number);
        let (first, file) = self.firsts[after.checked_sub(1)?];
        let meaning = self.files[file].meanings.get((number - first) as usize)?;
        Some((file, meaning))
    }
}

/// The requirements that each file's probes of control flow have a part in.
pub(crate) fn by_file<'r>(
    pcfg: &Pcfg,
    requirements: &'r [Requirement],
) -> IndexVec<FileId, Vec<&'r Requirement>> {
    let sources = &pcfg.workspace.files;
    let mut by_file: IndexVec<FileId, Vec<_>> = sources.iter().map(|_| Vec::new()).collect();
    for requirement in requirements
        .iter()
        .filter(|it| it.status != Status::NotBuilt)
    {
        let aims = requirement.aim.iter().flat_map(|aim| aim.functions());
        let mut files: Vec<_> = aims.map(|function| function.file).collect();
        files.sort_unstable();
        files.dedup();
        files
            .into_iter()
            .for_each(|it| by_file[it].push(requirement));
    }
    by_file
}

/// Gives the requirements within functions that cannot be measured.
fn fill(
    draft: &mut Draft,
    tags: &Tags,
    survey: &java::Survey,
    requirements: &[&Requirement],
) -> Vec<(RequirementId, Reason)> {
    match draft.file.language {
        Language::Java => java::watch(draft, survey),
        Language::Rust => rust::watch(draft),
    }
    let unmeasured = flow::place(draft, tags, requirements);
    if draft.file.language == Language::Java && !draft.insertions.is_empty() {
        java::finish(draft);
    }
    unmeasured
}
