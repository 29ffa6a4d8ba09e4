//! `all-comm-uses`: each write of shared data is seen by each read of it in another thread.

use super::pair::Pairs;
use crate::sink::Sink;
use crate::survey::Survey;
use crate::{Criterion, Kind, wording};

pub fn require(survey: &Survey) -> Sink {
    survey.gather(&survey.pcfg.communications(), |bundle, sink| {
        let pairs = Pairs {
            criterion: Criterion::AllCommUses,
            kind: Kind::Memory,
            bundle,
            conflicts: None,
        };
        pairs.require(survey, sink, |[writer, reader], objects| {
            let object = wording::objects(survey.pcfg, objects);
            [
                (format!("Have {writer} write {object} at"), ","),
                (format!(" and {reader} read that value at"), "."),
            ]
        });
    })
}
