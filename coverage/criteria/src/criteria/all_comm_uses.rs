//! `all-comm-uses`: each write of shared data is seen by each read of it in another thread.

use super::pair::Pair;
use crate::sink::Sink;
use crate::survey::Survey;
use crate::{Criterion, Kind, wording};

pub fn require(survey: &Survey) -> Sink {
    survey.gather(&survey.pcfg.communications(), |it, sink| {
        let pair = Pair {
            criterion: Criterion::AllCommUses,
            kind: Kind::Memory,
            sites: [it.from, it.to],
            threads: [&it.from_threads, &it.to_threads],
            objects: &it.objects,
            infeasible: it.infeasible,
            conflict: false,
        };
        pair.require(survey, sink, |words| {
            let object = wording::objects(survey.pcfg, words.objects);
            let ([writer, reader], [write, read]) = (words.threads, words.places);
            format!(
                "Have {writer} write {object} at {write}, and {reader} read that value at {read}."
            )
        });
    })
}
