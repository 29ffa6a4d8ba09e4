//! Gives the rules what they need from outside the graph: the policy, the baseline and comments.

use crate::Analysis;
use rustc_hash::FxHashSet;
use std::path::Path;
use threadchart_ir::{Language, SourceFile, Span};
use threadchart_pcfg::Finding;
use threadchart_rules::triage::{Baseline, Triage, Verdict};

impl Analysis {
    /// Runs the rules, and judges their findings by the project's settings.
    pub fn check(&self, baseline: Option<&Baseline>) -> Verdict {
        self.triage(baseline, |triage| triage.run(&self.pcfg))
    }

    /// The first half of [`Self::check`].
    pub(crate) fn search(&self) -> Vec<Finding> {
        self.project.policy.search(&self.pcfg)
    }

    /// The second half.
    pub(crate) fn judge(&self, found: Vec<Finding>, baseline: Option<&Baseline>) -> Verdict {
        self.triage(baseline, |triage| triage.judge(&self.pcfg, found))
    }

    fn triage(&self, baseline: Option<&Baseline>, run: impl FnOnce(Triage) -> Verdict) -> Verdict {
        let scope = &self.project.scope;
        let unread: FxHashSet<_> = self.problems.iter().map(|it| it.file.as_str()).collect();
        let covers = |file: &Path| {
            let file = scope.absolute(file);
            self.has_every_program && scope.holds(&file) && !unread.contains(&*scope.show(&file))
        };
        run(Triage {
            policy: &self.project.policy,
            root: &self.project.root,
            baseline,
            comments,
            covers: &covers,
        })
    }
}

pub(crate) fn comments(file: &SourceFile) -> Vec<Span> {
    comments_in(file.language, &file.text)
}

pub(crate) fn comments_in(language: Language, text: &str) -> Vec<Span> {
    match language {
        Language::Java => threadchart_java::comments(text),
        Language::Rust => threadchart_rust::comments(text),
    }
}
