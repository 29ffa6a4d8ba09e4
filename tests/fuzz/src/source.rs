//! Java and Rust, and the comments in them that speak to threadchart.

use crate::program::{PROJECT, comments, link, lower, requirements, workspace};
use ignore::gitignore::Gitignore;
use std::convert::Infallible;
use std::path::Path;
use threadchart_criteria::Criterion;
use threadchart_evidence::justification::read_comments;
use threadchart_faults::{Catalog, Schema};
use threadchart_ir::Language;
use threadchart_pcfg::Pcfg;
use threadchart_probe::{Ledger, Plan};
use threadchart_rules::triage::{Policy, Triage};

pub fn lowering(language: Language, text: &str) {
    for anatomy in [false, true] {
        let functions = lower(language, text, anatomy).map(|it| it.functions);
        for function in functions.iter().flatten() {
            // Later steps cut the text at these places.
            for it in &function.body.instructions {
                assert!(text.is_char_boundary(it.at as usize));
                it.span.text(text);
            }
        }
    }
}

/// Goes on to the findings, and to what `cover` and `mutate` would insert.
pub fn linking(language: Language, text: &str) {
    let Some(ir) = lower(language, text, true) else {
        return;
    };
    let pcfg = link(workspace(language, text, ir));
    with_triage(|triage| drop(triage.run(&pcfg)));
    let (criteria, ledger) = (&Criterion::ALL, &mut Ledger::default());
    let requirements = requirements(&pcfg, criteria);
    Plan::new(&pcfg, criteria, &requirements, &Default::default(), ledger);
    let catalog = Catalog::new(&pcfg, &Default::default());
    Schema::new(&pcfg, &catalog, catalog.mutants.indices()).rewritings();
}

pub fn directives(text: &str) {
    for language in [Language::Java, Language::Rust] {
        if let Some(ir) = lower(language, text, false) {
            read_directives(&link(workspace(language, text, ir)));
        }
    }
}

fn read_directives(pcfg: &Pcfg) {
    with_triage(|triage| drop(triage.judge(pcfg, Vec::new())));
    let directives = threadchart_pcfg::directives(&pcfg.workspace, comments);
    let _ = read_comments(&pcfg.workspace, &directives);
}

fn with_triage(work: impl FnOnce(Triage)) {
    let exclude_nothing = |_: &[_]| Ok::<_, Infallible>(Gitignore::empty());
    let Ok(policy) = Policy::new(&Default::default(), exclude_nothing);
    work(Triage {
        policy: &policy,
        root: Path::new(PROJECT),
        baseline: None,
        comments,
        covers: &|_| true,
    });
}
