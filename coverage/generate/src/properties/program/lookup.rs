//! Finds threads and objects by the names that `analyze` prints, or by the end of one.

use crate::cases::stage::Stage;
use std::collections::BTreeSet;
use threadchart_explore::ctl::{FormulaError, Word};
use threadchart_machine::RegionId;
use threadchart_pcfg::{ObjectId, ObjectKind};

/// A thread with several instances stands for all of them; `worker #2` is one.
pub(super) fn regions(stage: &Stage, word: Option<&Word>) -> Result<Vec<RegionId>, FormulaError> {
    let regions = stage.program.regions.iter_enumerated();
    let Some(word) = word else {
        return Ok(regions.map(|it| it.0).collect());
    };
    let own = regions.clone().map(|(id, it)| (&*it.name, id));
    let shared = regions.filter_map(|(id, it)| Some((&*stage.pcfg.threads[it.thread?].name, id)));
    find("thread", word, own.chain(shared).collect())
}

/// Of those that the program's chart follows.
pub(super) fn objects(
    stage: &Stage,
    word: &Word,
    (what, kinds): (&str, &[ObjectKind]),
) -> Result<Vec<ObjectId>, FormulaError> {
    let gauged = stage.program.gauges.iter().map(|it| &it.0);
    let all = gauged.chain(stage.moves().flat_map(|it| stage.resources(it)));
    let all = all.map(|it| (it.object, &stage.pcfg.objects[it.object]));
    let fitting = all.filter(|it| kinds.contains(&it.1.kind));
    find(
        what,
        word,
        fitting.map(|(id, it)| (&*it.name, id)).collect(),
    )
}

fn find<T: Copy + Ord>(
    what: &str,
    word: &Word,
    known: BTreeSet<(&str, T)>,
) -> Result<Vec<T>, FormulaError> {
    let mut found: Vec<_> = known.iter().filter(|it| it.0 == word.text).collect();
    if found.is_empty() {
        found.extend(known.iter().filter(|it| is_meant(&word.text, it.0)));
    }
    let names: BTreeSet<_> = found.iter().map(|it| it.0).collect();
    match names.len() {
        0 => Err(FormulaError::unknown(
            what,
            word,
            known.iter().map(|it| it.0),
        )),
        1 => Ok(found.into_iter().map(|it| it.1).collect()),
        _ => Err(ambiguous(word, names)),
    }
}

/// `lock` means `pool.lock`, and `rx` the channel `tx/rx`.
pub(super) fn is_meant(wanted: &str, name: &str) -> bool {
    let ends_so = |name: &str| {
        let rest = name.strip_suffix(wanted);
        rest.is_some_and(|it| it.is_empty() || it.ends_with(['.', ':']))
    };
    ends_so(name) || name.split('/').any(ends_so)
}

pub(super) fn ambiguous(word: &Word, names: BTreeSet<impl AsRef<str>>) -> FormulaError {
    const MOST_SHOWN: usize = 6;
    let shown = Vec::from_iter(names.iter().take(MOST_SHOWN).map(AsRef::as_ref)).join("`, `");
    let more = if names.len() > MOST_SHOWN {
        " and more"
    } else {
        ""
    };
    FormulaError::new(
        word.offset,
        format!("`{}` can mean `{shown}`{more}", word.text),
    )
}
