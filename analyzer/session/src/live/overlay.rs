//! Shows the analysis of each file's sound text on its real text.

use super::diff::OffsetMap;
use super::sound::{Draft, Version};
use super::{Snapshot, places};
use std::collections::BTreeMap;
use threadchart_ir::{FileId, Location, Offsets, SourceFile};
use threadchart_rules::triage::Disposition;

/// What was overwritten.
#[derive(Default)]
pub struct Overlay {
    sound: Vec<(FileId, Version)>,
    offsets: Vec<u32>,
}

impl Overlay {
    pub fn lay(snapshot: &mut Snapshot, drafts: &BTreeMap<FileId, Draft>) -> Self {
        let mut overlay = Self::default();
        snapshot.half_typed.clear();
        if drafts.is_empty() {
            return overlay;
        }
        let mut maps = BTreeMap::new();
        for (&file, draft) in drafts {
            let source = snapshot.source_mut(file);
            let map = OffsetMap::new(&source.text, &draft.text);
            let (text, mut ir) = (draft.text.clone(), source.ir.clone());
            ir.for_each_offset(&mut |offsets| match offsets {
                Offsets::Span(span) => *span = map.span(*span),
                Offsets::Point(point) => *point = map.start(*point),
            });
            overlay
                .sound
                .push((file, Version { text, ir }.replace(source)));
            maps.insert(file, map);
            let starts = draft.damage.iter().map(|it| it.start);
            snapshot
                .half_typed
                .extend(starts.map(|offset| Location { file, offset }));
        }
        let shift = |place: &mut Location| {
            let map = maps.get(&place.file)?;
            let moved = map.start(place.offset);
            Some(std::mem::replace(&mut place.offset, moved))
        };
        let of_graph = places::of_graph(&mut snapshot.analysis.pcfg);
        overlay.offsets = of_graph.filter_map(shift).collect();
        for judged in &mut snapshot.verdict.findings {
            let comment = match &mut judged.disposition {
                Disposition::Suppressed { comment, .. } => Some(comment),
                _ => None,
            };
            for place in places::of_finding(&mut judged.finding).chain(comment) {
                shift(place);
            }
        }
        overlay
    }

    /// Leaves the verdict as it is, since each refresh makes a new one.
    pub fn lift(self, snapshot: &mut Snapshot) {
        if self.sound.is_empty() {
            return;
        }
        let is_moved = |place: &&mut Location| self.sound.iter().any(|it| it.0 == place.file);
        let moved = places::of_graph(&mut snapshot.analysis.pcfg).filter(is_moved);
        moved
            .zip(self.offsets)
            .for_each(|(place, offset)| place.offset = offset);
        for (file, version) in self.sound {
            version.replace(snapshot.source_mut(file));
        }
    }
}

impl Version {
    /// Gives back the one that the file had.
    pub fn replace(self, source: &mut SourceFile) -> Self {
        source.lines.take();
        Self {
            text: std::mem::replace(&mut source.text, self.text),
            ir: std::mem::replace(&mut source.ir, self.ir),
        }
    }
}
