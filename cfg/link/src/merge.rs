//! Puts the worlds' parts into one graph.

use crate::Code;
use crate::assemble::Part;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use threadchart_ir::Workspace;
use threadchart_pcfg::{EventKind, FrameId, Moment, ObjectId, Pcfg, ThreadId};

/// How many of each id the earlier parts took.
#[derive(Clone, Copy)]
struct Offsets {
    programs: usize,
    threads: usize,
    objects: usize,
    frames: usize,
    sets: usize,
}

pub(crate) fn merge(
    code: &Code,
    workspace: Arc<Workspace>,
    parts: impl IntoIterator<Item = Part>,
) -> Pcfg {
    let files = workspace.files.indices();
    let mut pcfg = Pcfg {
        crate_roots: files.map(|it| code.catalog.crate_root(it)).collect(),
        workspace,
        file_flags: code.catalog.file_flags.clone(),
        is_coarse: crate::limits::Limits::for_statements(crate::plan::THRIFT * code.statements)
            .is_coarse(),
        ..Pcfg::default()
    };
    let mut outcomes = Vec::new();
    for mut part in parts {
        let offsets = Offsets {
            programs: pcfg.programs.len(),
            threads: pcfg.threads.len(),
            objects: pcfg.objects.len(),
            frames: pcfg.frames.len(),
            sets: pcfg.thread_sets.len(),
        };
        shift(&mut part, offsets);
        pcfg.programs.append(&mut part.programs);
        pcfg.threads.append(&mut part.threads);
        pcfg.objects.append(&mut part.objects);
        pcfg.frames.append(&mut part.frames);
        pcfg.thread_sets.append(&mut part.thread_sets);
        pcfg.entrances.append(&mut part.entrances);
        pcfg.sharing.data.append(&mut part.data);
        outcomes.push(part.outcomes);
    }
    make_unique(pcfg.threads.iter_mut().map(|thread| &mut thread.name));
    (pcfg.gaps, pcfg.resolution) = crate::gaps::list(code, &pcfg, &outcomes);
    pcfg
}

fn shift(part: &mut Part, by: Offsets) {
    let threads = |ids: &mut [ThreadId]| ids.iter_mut().for_each(|id| *id += by.threads);
    let frames = |ids: &mut [FrameId]| ids.iter_mut().for_each(|id| *id += by.frames);
    let objects = |ids: &mut [ObjectId]| ids.iter_mut().for_each(|id| *id += by.objects);
    let moments = |all: &mut [Moment]| all.iter_mut().for_each(|it| it.0 += by.frames);
    for thread in &mut part.threads {
        moments(&mut thread.interrupted_at);
        thread.pool.iter_mut().for_each(|it| it.made.0 += by.frames);
        thread.programs.iter_mut().for_each(|id| *id += by.programs);
        frames(&mut thread.entries);
        objects(thread.executor.as_mut_slice());
        threads(&mut thread.schedule.follows);
        if let Some(placement) = &mut thread.schedule.placement {
            threads(placement.core.as_mut_slice());
        }
        objects(&mut thread.schedule.awaits);
        thread.parent = thread
            .parent
            .map(|(parent, (frame, at))| (parent + by.threads, (frame + by.frames, at)));
        if let Some(order) = &mut thread.order {
            threads(&mut order.family);
            order.timings = order
                .timings
                .drain()
                .map(|((frame, at), it)| ((frame + by.frames, at), it))
                .collect();
        }
    }
    for datum in &mut part.data {
        threads(&mut datum.common_to);
        datum
            .accesses
            .iter_mut()
            .for_each(|it| it.at.0 += by.frames);
    }
    let of_data = part.data.iter_mut().map(|it| &mut it.object);
    for object in part.objects.iter_mut().chain(of_data) {
        moments(&mut object.interrupted_at);
        threads(&mut object.private_to);
        objects(&mut object.locks);
        object.made = object.made.map(|(frame, at)| (frame + by.frames, at));
    }
    for (frame, thread) in &mut part.entrances {
        (*frame, *thread) = (*frame + by.frames, *thread + by.threads);
    }
    part.thread_sets
        .iter_mut()
        .for_each(|set| set.first = by.threads);
    for frame in &mut part.frames {
        frame.threads += by.sets;
        frame.receiver_made = frame
            .receiver_made
            .map(|(frame, at)| (frame + by.frames, at));
        frames(frame.environment.as_mut_slice());
        for event in &mut frame.events {
            match &mut event.kind {
                EventKind::Call { targets, .. } => frames(targets),
                EventKind::Operation { objects: ids, .. } => objects(ids),
                EventKind::Spawn { threads: ids } | EventKind::Join { threads: ids, .. } => {
                    threads(ids)
                }
            }
        }
    }
}

/// Numbers the second and later bearers of a name.
fn make_unique<'n>(names: impl Iterator<Item = &'n mut String>) {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    for name in names {
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            *name = format!("{name} #{count}");
        }
    }
}
