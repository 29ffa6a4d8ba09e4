//! Joins that hang although no gate is shut: on the joiner's own thread, or of an endless receiver.

use super::code::{drops_values, is_way_out};
use super::gates::{Need, Want};
use super::hangs::{Cause, Hang};
use super::supply::{Judge, Lack};
use super::survey::{Side, Survey};
use super::walk::Mark;
use threadchart_pcfg::{EventRef, ObjectKind, ThreadId, ThreadKind};

/// A task of a single-thread executor that waits for one which it submits, on some of its paths.
pub(super) fn join_on_own_thread(survey: &Survey, join: EventRef) -> Option<Hang> {
    let (pcfg, joined) = (survey.pcfg, survey.joined_by(join));
    let pool = pcfg.threads[*joined.first()?]
        .pool
        .filter(|it| it.size == 1)?;
    let waiter = pcfg
        .threads_of(join.frame)
        .find(|&it| pcfg.threads[it].pool == Some(pool))?;
    let is_own = |&task: &ThreadId| {
        let is_just_before = |&start: &EventRef| start.frame == join.frame && start < join;
        let thread = &pcfg.threads[task];
        thread.pool == Some(pool)
            && (thread.parent.is_some_and(|it| it.0 == waiter)
                || survey.starts[task].iter().all(is_just_before))
    };
    let room = Want::Room {
        pool,
        earlier: vec![waiter],
    };
    let waits = vec![
        (
            Need {
                operation: join,
                want: Want::EndOfAny,
                join: None,
            },
            Lack::default(),
        ),
        (
            Need {
                operation: *survey.starts[joined[0]].first()?,
                want: room,
                join: None,
            },
            Lack {
                full_pool: Some(pool),
                ..Lack::default()
            },
        ),
    ];
    joined.iter().all(is_own).then_some(Hang {
        cause: Cause::Cycle,
        waits,
    })
}

/// A join of a thread that receives in a loop with no way out, from threads that all end.
pub(super) fn join_of_endless_receiver(judge: &Judge, join: EventRef) -> Option<Hang> {
    let (survey, pcfg) = (judge.survey, judge.survey.pcfg);
    let ends = |thread: ThreadId| judge.unhindered.has(Mark::End(thread));
    let is_endless = |&it: &ThreadId| !ends(it) && pcfg.threads[it].interrupted_at.is_empty();
    let joined = survey.joined_by(join);
    let is_sure = joined.iter().all(is_endless) || survey.loop_joining_all(join).is_some();
    let thread = joined
        .iter()
        .copied()
        .find(is_endless)
        .filter(|_| is_sure && !drops_values(pcfg, join.frame))?;
    let mut queues = survey
        .operations
        .iter()
        .filter(|it| it.0.1 == Side::Takes && pcfg.objects[it.0.0].kind == ObjectKind::Channel);
    let receive = queues.find_map(|(&(queue, _), receives)| {
        let is_trapped = |&at: &EventRef| {
            let (frame, body) = (at.frame, pcfg.body(at.frame));
            let block = survey.loops(frame).block_of(pcfg.event(at).at);
            let onward = super::code::blocks_from(pcfg, frame, block, |_, _| true);
            !onward.iter().any(|&it| {
                is_way_out(body, it)
                    || matches!(
                        body.blocks[it].terminator,
                        threadchart_ir::Terminator::Throw(_)
                    )
            })
        };
        let own = |it: &&EventRef| {
            survey.only_thread(it.frame) == Some(thread) && survey.objects_of(**it).len() == 1
        };
        let receive = receives
            .iter()
            .filter(own)
            .copied()
            .find(|it| survey.blocks(*it) && is_trapped(it))?;
        let mut senders = survey
            .on(queue, Side::Gives)
            .iter()
            .flat_map(|it| pcfg.threads_of(it.frame));
        let runs_dry = senders.all(|it| {
            ends(it) && !pcfg.threads[it].reruns && pcfg.threads[it].kind != ThreadKind::Caller
        });
        (runs_dry && survey.is_fully_seen(queue)).then_some(receive)
    })?;
    let endless = Want::Supply {
        side: Side::Takes,
        amount: super::counts::ANY,
    };
    let waits = [(receive, endless), (join, Want::EndOfAny)];
    let waits = waits.map(|(operation, want)| {
        (
            Need {
                operation,
                want,
                join: None,
            },
            Lack::default(),
        )
    });
    Some(Hang {
        cause: Cause::NoSignal,
        waits: waits.into(),
    })
}
