//! The threads of a census that nothing can move.

use super::Stand;
use std::time::Duration;
use threadchart_probe::messages::Ender;

/// How long a thread must have been in one and the same wait, with no hold in force.
const SETTLING: Duration = Duration::from_millis(200);

/// Threads in untimed waits that only these threads could end.
#[derive(Clone, Debug)]
pub struct Deadlock {
    pub stands: Vec<Stand>,
    /// No thread of the process can move.
    pub is_standstill: bool,
    /// Some of them are stuck whatever another process or a signal may do.
    pub has_cycle: bool,
    /// Since the first of its parts was stuck.
    pub lasted: Duration,
}

impl Deadlock {
    /// `lasted` says for how long each has been as it is.
    pub(super) fn among(stands: &[Stand], lasted: &[Duration]) -> Option<Self> {
        let stuck_for = |time| stuck(stands, |it| stands[it].waits() && lasted[it] >= time);
        let found = stuck_for(SETTLING);
        let mut times: Vec<_> = found.iter().map(|&it| lasted[it]).collect();
        times.sort_unstable();
        let is_known = |it: usize| found.contains(&it) && stands[it].ender != Ender::Unknown;
        let known = stuck(stands, is_known);
        let has_cycle = known.iter().any(|&it| enders(stands, it).is_some());
        let lasted = times.into_iter().rfind(|&it| !stuck_for(it).is_empty())?;
        // A service that idles outside the source shows no fault of the source.
        found.iter().find_map(|&it| stands[it].spot)?;
        Some(Self {
            is_standstill: found.len() == stands.len(),
            has_cycle,
            lasted,
            stands: found.into_iter().map(|it| stands[it].clone()).collect(),
        })
    }
}

/// Whether it would be one if it lasted.
pub(super) fn is_possible(stands: &[Stand]) -> bool {
    let found = stuck(stands, |it| stands[it].waits());
    found.into_iter().any(|it| stands[it].spot.is_some())
}

/// The largest set of candidates whose waits no thread outside it can end.
fn stuck(stands: &[Stand], is_candidate: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut is_stuck: Vec<_> = (0..stands.len()).map(is_candidate).collect();
    loop {
        let is_standstill = is_stuck.iter().all(|&it| it);
        let can_be_freed = |&index: &usize| match enders(stands, index) {
            Some(enders) => enders.into_iter().any(|it| !is_stuck[it]),
            None => !is_standstill,
        };
        let (freed, left): (Vec<_>, Vec<_>) =
            ((0..stands.len()).filter(|&it| is_stuck[it])).partition(can_be_freed);
        if freed.is_empty() {
            return left;
        }
        freed.into_iter().for_each(|it| is_stuck[it] = false);
    }
}

/// `None` if any thread may end the wait.
fn enders(stands: &[Stand], waiter: usize) -> Option<Vec<usize>> {
    let waiter = &stands[waiter];
    let listed = (0..stands.len()).filter(|&it| waiter.waits_for(&stands[it]));
    Some(listed.collect::<Vec<_>>()).filter(|it| !it.is_empty() || waiter.waits_for_ended_thread())
}

#[cfg(test)]
mod tests {
    use super::super::{Spot, State};
    use super::*;
    use threadchart_ir::{FileId, Location};
    use threadchart_probe::messages::Who;

    /// A word for each thread: `run`, `any`, `dead`, or the number of the one that it waits for.
    fn deadlock(threads: &str, lasted: Duration) -> Option<(usize, bool)> {
        let stand = |(who, word): (u64, &str)| Stand {
            who: Some(Who(who)),
            spot: Some(Spot::Line(Location {
                file: FileId::new(0),
                offset: 0,
            })),
            ender: match word.parse() {
                Ok(other) => Ender::Only(Who(other)),
                Err(_) if word == "dead" => Ender::Unlisted,
                Err(_) => Ender::Unknown,
            },
            ..Stand::new([State::Waits, State::Moves][usize::from(word == "run")], 0)
        };
        let stands: Vec<_> = (0..).zip(threads.split(' ')).map(stand).collect();
        let found = Deadlock::among(&stands, &vec![lasted; stands.len()])?;
        Some((found.stands.len(), found.has_cycle))
    }

    #[test]
    fn only_waits_that_nobody_can_end_are_a_deadlock() {
        for (threads, expected) in [
            ("1 0 run", Some((2, true))),
            ("0 run", Some((1, true))),
            ("1 0 0 any run", Some((3, true))),
            ("dead run", Some((1, true))),
            ("any 0", Some((2, false))),
            ("any 0 run", None),
            ("1 2 run", None),
            ("7 run", None),
            ("7 any", Some((2, false))),
        ] {
            assert_eq!(deadlock(threads, SETTLING), expected, "{threads}");
        }
        assert_eq!(deadlock("1 0", SETTLING / 2), None);
    }
}
