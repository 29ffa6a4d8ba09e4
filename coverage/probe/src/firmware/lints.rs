//! Keeps lints from failing a build of the copy, which has no wrapper to cap them.

use super::Drafts;
use crate::draft::Draft;
use crate::insertions::Layer;
use std::collections::BTreeSet;
use threadchart_ir::Span;
use threadchart_pcfg::tokens;

/// A lint that the command line denies by name is no warning, so those that probes set off are named.
const ALLOWANCE: &str = "#![allow(warnings,unused,unused_qualifications,unused_results,\
                         let_underscore_drop,trivial_numeric_casts)]";

pub fn silence(drafts: &mut Drafts) {
    let probed = drafts.iter().filter(|it| !it.insertions.is_empty());
    let roots = BTreeSet::from_iter(probed.map(|it| it.pcfg.crate_roots[it.id]));
    for draft in drafts {
        if roots.contains(&draft.id) {
            draft.wrap(
                Span::new(0, 0),
                Layer::Braces,
                ALLOWANCE.into(),
                String::new(),
            );
        }
        if roots.contains(&draft.pcfg.crate_roots[draft.id]) {
            switch_off_denials(draft);
        }
    }
}

fn switch_off_denials(draft: &mut Draft) {
    let text = &draft.file.text;
    let words = Vec::from_iter(tokens(text).map(|it| it.text));
    let offset_of = |word: &str| (word.as_ptr().addr() - text.as_ptr().addr()) as u32;
    for start in 0..words.len() {
        let (["#", "[", inside @ ..] | ["#", "!", "[", inside @ ..]) = &words[start..] else {
            continue;
        };
        if !matches!(inside.first(), Some(&("deny" | "forbid" | "cfg_attr"))) {
            continue;
        }
        let attribute = inside.split(|it| *it == "]").next().unwrap_or_default();
        for at in 0..attribute.len() {
            if let [level @ ("deny" | "forbid"), "(", lints @ ..] = &attribute[at..]
                && let Some(closer) = lints.iter().find(|it| **it == ")")
            {
                let span = Span::new(offset_of(level), offset_of(closer) + 1);
                draft.wrap(span, Layer::Operation, "cfg_attr(any(),".into(), ")".into());
            }
        }
    }
}
