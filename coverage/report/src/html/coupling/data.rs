//! The objects through which one component gives and another takes, in one thread or two.

use super::{ComponentId, Link, Reach, Survey};
use rayon::prelude::*;
use threadchart_ir::InstructionRef;
use threadchart_pcfg::{EventKind, Frame, Instances, ObjectId, Pcfg, ThreadId, ThreadSetId, Usage};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    object: ObjectId,
    takes: bool,
    component: ComponentId,
    at: InstructionRef,
    threads: ThreadSetId,
}

/// The uses of one object by which a component gives, and those by which one takes.
type Couple<'u> = [&'u [Use]; 2];

pub(super) fn links(survey: &Survey) -> Vec<Link> {
    let frames = survey.frames.par_iter();
    let mut uses: Vec<_> = frames.flat_map_iter(|it| uses_of(survey, it)).collect();
    uses.par_sort_unstable();
    uses.dedup();
    let objects = uses.par_chunk_by(|a, b| a.object == b.object);
    let mut couples: Vec<_> = objects.flat_map_iter(|it| couples(survey, it)).collect();
    // The objects of many contexts are used at the same places.
    let places = |couple: &Couple| couple.map(places_of);
    couples.par_sort_by_cached_key(places);
    let alike = couples.par_chunk_by(|a, b| places(a) == places(b));
    alike.map(|couples| link(survey, couples)).collect()
}

fn uses_of(survey: &Survey, frame: &Frame) -> Vec<Use> {
    let mut uses = Vec::new();
    for event in &frame.events {
        let EventKind::Operation { action, objects } = &event.kind else {
            continue;
        };
        let takes = match Usage::of(*action) {
            Some(Usage::Send | Usage::Signal | Usage::Write) => false,
            Some(Usage::Receive | Usage::Wait | Usage::Read) => true,
            Some(Usage::Acquire) | None => continue,
        };
        let selected = objects.iter();
        let selected = selected.filter(|&&it| survey.context.selection.has_object(it));
        uses.extend(selected.map(|&object| Use {
            object,
            takes,
            component: survey.component(frame.function),
            at: InstructionRef {
                function: frame.function,
                instruction: event.at,
            },
            threads: frame.threads,
        }));
    }
    uses
}

/// A channel or a signal also couples a component with itself.
fn couples<'u>(survey: &Survey, uses: &'u [Use]) -> Vec<Couple<'u>> {
    let kind = survey.context.pcfg.objects[uses[0].object].kind;
    let (givers, takers) = uses.split_at(uses.partition_point(|it| !it.takes));
    let by_component = |uses: &'u [Use]| uses.chunk_by(|a, b| a.component == b.component);
    let couples = by_component(givers)
        .flat_map(|givers| by_component(takers).map(move |takers| [givers, takers]));
    let counts = |&[from, to]: &Couple| {
        (kind.synchronises() || from[0].component != to[0].component)
            && survey.is_in_scope([from[0].at.function, to[0].at.function])
    };
    couples.filter(counts).collect()
}

fn link(survey: &Survey, couples: &[Couple]) -> Link {
    let (pcfg, [givers, takers]) = (survey.context.pcfg, couples[0]);
    let object = &pcfg.objects[givers[0].object];
    let objects = Vec::from_iter(couples.iter().map(|it| it[0][0].object));
    let first = reach(pcfg, &couples[0]);
    let is_uniform =
        first != Reach::Either && couples[1..].iter().all(|it| reach(pcfg, it) == first);
    let sites = |uses| Vec::from_iter(places_of(uses).into_iter().map(|it| survey.site(it)));
    Link {
        from: givers[0].component,
        to: takers[0].component.index(),
        kind: object.kind.name(),
        name: object.name.clone(),
        object: survey.context.object_numbers(&objects).first().copied(),
        threads: if is_uniform { first } else { Reach::Either },
        givers: sites(givers),
        takers: sites(takers),
    }
}

fn reach(pcfg: &Pcfg, couple: &Couple) -> Reach {
    let object = &pcfg.objects[couple[0][0].object];
    if object.stays_in_thread {
        return Reach::Within;
    }
    let [givers, takers] = couple.map(|uses| pcfg.threads_in(uses.iter().map(|it| it.threads)));
    let is_one = |thread: ThreadId| {
        pcfg.threads[thread].instances == Instances::One || object.private_to.contains(&thread)
    };
    match (&givers[..], &takers[..]) {
        ([], _) | (_, []) => Reach::Either,
        (&[giver], &[taker]) if giver == taker && is_one(giver) => Reach::Within,
        _ if givers.iter().all(|it| takers.binary_search(it).is_err()) => Reach::Between,
        _ => Reach::Either,
    }
}

/// Each once.
fn places_of(uses: &[Use]) -> Vec<InstructionRef> {
    let same = uses.chunk_by(|a, b| a.at == b.at);
    same.map(|it| it[0].at).collect()
}
