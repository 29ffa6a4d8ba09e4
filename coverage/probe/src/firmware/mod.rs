//! Probes in firmware, which has no `std`, no files and no compiler wrapper.
//!
//! Each probe sets a mark in one static buffer, and a [`Dump`] of that buffer takes the place of a
//! log. Operations are watched by text around their calls, since no library is patched.

mod calls;
mod crates;
mod dump;
mod families;
#[path = "../../runtime/firmware/format.rs"]
mod format;
mod judge;
mod layout;
mod lints;
mod objects;
mod pairing;
mod recipe;
mod requests;
mod threads;

pub use crates::Crates;
pub use dump::{Dump, Found, Position, Refusal, find_dumps};
pub use layout::{CRITICAL_SECTION, Runtime};
pub use recipe::{Recipe, source_hash};
pub use requests::BadRequest;

use crate::draft::{Draft, Platform, Reason};
use crate::plan::{UNPROBED, by_file};
use crate::tags::{self, Tags};
use crate::{Ledger, Plan, flow};
use layout::Layout;
use rayon::prelude::*;
use std::collections::BTreeSet;
use threadchart_criteria::{Criterion, Requirement, RequirementId};
use threadchart_ir::{FileId, FunctionRef, IndexVec};
use threadchart_pcfg::{Directive, Pcfg};

const NOT_ON_TARGET: &str = "it is not part of the firmware";
const BEFORE_RAM: &str = "it runs before RAM is set up";

type Drafts<'a> = IndexVec<FileId, Draft<'a>>;

/// The probes of a firmware, and the buffer that they write to.
pub struct Firmware<'a> {
    pub plan: Plan<'a>,
    /// How many places in the source send a dump.
    pub dump_places: usize,
    layout: Layout,
}

/// Why each file gets no probes, if it gets none.
struct Exclusions(IndexVec<FileId, Option<&'static str>>);

impl<'a> Firmware<'a> {
    /// The source must have been lowered with its anatomy.
    pub fn new(
        pcfg: &'a Pcfg,
        criteria: &'a [Criterion],
        requirements: &'a [Requirement],
        unprobed: &BTreeSet<FileId>,
        directives: &[Directive],
    ) -> Result<Self, BadRequest> {
        let (files, crates) = (pcfg.workspace.files.indices(), Crates::new(pcfg));
        let exclusion = |file| match crates.is_on_target(file) {
            true => unprobed.contains(&file).then_some(UNPROBED),
            false => Some(NOT_ON_TARGET),
        };
        let exclusions = Exclusions(files.clone().map(exclusion).collect());
        let draft = |file| Draft::new(pcfg, file, criteria, Platform::Target);
        let mut drafts: Drafts = files.map(draft).collect();

        let objects = objects::shared(pcfg, &crates, requirements);
        let watched = pairing::watch(&mut drafts, &exclusions, objects);
        let requests = requests::place(&mut drafts, &crates, &exclusions, directives)?;
        let tags = Tags::default();
        let unmeasured: Vec<_> = (drafts.raw.par_iter_mut())
            .zip(by_file(pcfg, requirements).raw)
            .map(|(draft, own)| place_flow(draft, &exclusions, &tags, own))
            .collect();
        lints::silence(&mut drafts);

        // Numbers are the places of marks, so none is retired.
        let mut ledger = Ledger::default();
        let drafts = drafts.into_iter().zip(unmeasured).collect();
        let plan = Plan::numbered(pcfg, criteria, requirements, tags, drafts, &mut ledger);
        let probes = ledger.limit() as usize;
        let has_own_mask = crates.link_critical_section();
        Ok(Self {
            layout: Layout::new(probes, watched, requests.has_sink, has_own_mask),
            dump_places: requests.count,
            plan,
        })
    }
}

/// Gives the requirements within functions that cannot be measured.
fn place_flow(
    draft: &mut Draft,
    exclusions: &Exclusions,
    tags: &Tags,
    mut requirements: Vec<&Requirement>,
) -> Vec<(RequirementId, Reason)> {
    requirements.retain(|it| tags::route(it).is_none());
    let (pcfg, mut unmeasured) = (draft.pcfg, Vec::new());
    requirements.retain(|requirement| {
        let mut functions = requirement.aim.iter().flat_map(|it| it.functions());
        let reason = functions.find_map(|it| exclusions.of(pcfg, it));
        unmeasured.extend(reason.map(|it| (requirement.id, it.into())));
        reason.is_none()
    });
    if exclusions.0[draft.id].is_none() {
        unmeasured.extend(flow::place(draft, tags, &requirements));
    }
    unmeasured
}

impl Exclusions {
    fn of(&self, pcfg: &Pcfg, function: FunctionRef) -> Option<&'static str> {
        let functions = &pcfg.workspace.files[function.file].ir.functions;
        let own = Some(&functions[function.function]);
        let mut outwards = std::iter::successors(own, |it| Some(&functions[it.enclosing?]));
        let is_early = outwards.any(|it| it.attributes.iter().any(|it| *it == "pre_init"));
        self.0[function.file].or(is_early.then_some(BEFORE_RAM))
    }
}
