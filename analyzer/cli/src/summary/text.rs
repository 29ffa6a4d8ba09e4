//! The summary for a person, to be taken in at a glance.

use super::Summary;
use super::layout::{NAMES_WIDTH, Text};
use crate::output::brevity::{best, joined, or_none, tallied};
use crate::output::{Length, printable, table};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use threadchart_criteria::{Counts, Criterion, Tally};
use threadchart_ir::{Flags, Language};
use threadchart_pcfg::{ProgramKind, SharedObject, ThreadGroup, ThreadKind};

/// How much a brief summary shows of each list.
const THREADS: usize = 24;
const OBJECTS: usize = 40;
const FINDINGS: usize = 20;
const GAPS: usize = 6;
/// More threads of tests than this, or of a library's callers, are only counted.
const FEW: usize = 3;

/// The column of a row that holds its `file:line`.
const THREAD_PLACE: usize = 5;
const OBJECT_PLACE: usize = 3;
const FINDING_PLACE: usize = 2;

impl Summary<'_> {
    pub fn write_text(
        &self,
        counts: &Counts,
        length: Length,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let mut text = Text {
            summary: self,
            length,
            out,
        };
        text.sources()?;
        text.programs()?;
        text.threads()?;
        text.objects()?;
        text.loose_ends()?;
        text.findings()?;
        text.resolution()?;
        text.requirements(counts)?;
        text.gaps()
    }
}

impl<W: Write> Text<'_, W> {
    fn sources(&mut self) -> io::Result<()> {
        let pcfg = self.summary.pcfg;
        let files = || pcfg.workspace.files.iter().zip(&pcfg.file_flags);
        let in_scope = || files().filter(|(file, _)| file.in_scope);
        let written_in = |language| {
            in_scope()
                .filter(|(file, _)| file.language == language)
                .count()
        };
        let flagged = |flag| in_scope().filter(|(_, flags)| flags.contains(flag)).count();
        let outside = files().count() - in_scope().count();
        let languages = tallied([
            (written_in(Language::Java), "Java"),
            (written_in(Language::Rust), "Rust"),
        ]);
        let among = tallied([
            (flagged(Flags::TEST_CODE), "of tests"),
            (flagged(Flags::NOT_BUILT), "not built"),
        ]);
        let besides = tallied([(outside, "more read for linking")]);
        let among = if among.is_empty() {
            among
        } else {
            format!(" ({among})")
        };
        writeln!(
            self.out,
            "Files: {}",
            or_none(joined([languages + &among, besides], "; "))
        )
    }

    fn programs(&mut self) -> io::Result<()> {
        let programs = self.summary.programs();
        if self.length == Length::Whole && programs.len() > 1 {
            writeln!(self.out, "Programs: {}", programs.len())?;
            let rows = programs
                .iter()
                .map(|it| [it.kind.name().to_owned(), it.name.clone()]);
            return table::write(self.out, rows);
        }
        let kinds = [
            (ProgramKind::Main, "mains"),
            (ProgramKind::Library, "libraries"),
            (ProgramKind::Test, "tests"),
        ];
        let lists = kinds.map(|(kind, plural)| {
            let own = programs.iter().filter(|program| program.kind == kind);
            let names: Vec<_> = own.map(|program| program.name.as_str()).collect();
            let list = names.join(", ");
            if names.len() > 1 && (kind == ProgramKind::Test || list.len() > NAMES_WIDTH) {
                return format!("{} {plural}", names.len());
            }
            list
        });
        writeln!(
            self.out,
            "Programs: {}",
            or_none(printable(&joined(lists, "; ")))
        )
    }

    fn threads(&mut self) -> io::Result<()> {
        let Summary {
            pcfg,
            groups,
            selection,
            ..
        } = self.summary;
        let selected = groups.iter().filter(|group| selection.has_group(group));
        let (tests, own): (Vec<_>, Vec<_>) = selected.partition(|group| group.in_tests);
        let (callers, others): (Vec<_>, Vec<_>) = own
            .iter()
            .copied()
            .partition(|group| group.kind == ThreadKind::Caller);
        let mut listed = best(others, self.room(THREADS), |group| {
            let is_assumed = group.kind == ThreadKind::Callback;
            (group.place(pcfg), is_assumed)
        });
        for aside in [&callers, &tests] {
            if aside.len() <= self.room(FEW) || selection.names_threads() {
                listed.extend(aside.iter().take(self.room(THREADS)));
            }
        }
        let mut by_kind = Vec::new();
        let mut left_out = Vec::new();
        for same in own.chunk_by(|a, b| a.kind == b.kind) {
            let kind = same[0].kind;
            let shown = listed.iter().filter(|it| !it.in_tests && it.kind == kind);
            by_kind.push(counted(same.len(), kind));
            left_out.push(counted(same.len() - shown.count(), kind));
        }
        let shown_tests = listed.iter().filter(|it| it.in_tests).count();
        left_out.push((tests.len() - shown_tests, "in tests"));
        let mut total = own.len().to_string();
        if own.len() > THREADS {
            total += &format!(" ({})", tallied(by_kind));
        }
        let total = joined([total, tallied([(tests.len(), "more in tests")])], "; ");
        let rows = listed.into_iter().map(|it| self.thread(it)).collect();
        self.table("Threads", total, rows, THREAD_PLACE)?;
        self.left_out(tallied(left_out))
    }

    fn thread(&self, group: &ThreadGroup) -> [String; 6] {
        let pcfg = self.summary.pcfg;
        let place = group.place(pcfg).map(|at| pcfg.workspace.describe(at));
        [
            pcfg.threads[group.leader()].name.clone(),
            pcfg.describe_kind(group.leader()) + if group.in_tests { " in tests" } else { "" },
            group.instances(pcfg),
            contexts(group.threads.len()),
            self.names(group.entry_names(pcfg)),
            place.unwrap_or_default(),
        ]
    }

    fn objects(&mut self) -> io::Result<()> {
        let Summary {
            pcfg,
            selection,
            overview,
            ..
        } = self.summary;
        self.object_table("Shared objects", &overview.shared)?;
        if self.length == Length::Brief {
            let more = overview.shared.len().saturating_sub(OBJECTS);
            let unshared = overview.unshared.len();
            return self.left_out(tallied([
                (more, "more"),
                (unshared, "kept within one thread"),
            ]));
        }
        let of_tests = pcfg.objects_of_tests(selection, overview);
        for (title, objects) in [
            ("Kept within one thread", &overview.unshared),
            ("Touched only in tests", &of_tests),
        ] {
            if !objects.is_empty() {
                self.object_table(title, objects)?;
            }
        }
        Ok(())
    }

    fn object_table(&mut self, title: &str, objects: &[SharedObject]) -> io::Result<()> {
        let Summary { pcfg, groups, .. } = self.summary;
        // What the most threads synchronise on is the last to be cut.
        let listed = best(objects.iter().collect(), self.room(OBJECTS), |shared| {
            let object = shared.object(pcfg);
            let users = groups.leaders(shared.threads.iter().copied()).len();
            (
                (object.created, object.kind),
                Reverse((object.kind.synchronises(), users)),
            )
        });
        let rows = listed.iter().map(|it| self.object(it, self.uses(it)));
        self.table(
            title,
            objects.len().to_string(),
            rows.collect(),
            OBJECT_PLACE,
        )
    }

    fn object(&self, shared: &SharedObject, remark: String) -> [String; 5] {
        let pcfg = self.summary.pcfg;
        let object = shared.object(pcfg);
        let size = shared.size(pcfg).map(|size| format!("({size})"));
        [
            self.names(shared.names(pcfg).into_iter()),
            object.kind.name().to_owned() + &size.unwrap_or_default(),
            contexts(shared.contexts),
            pcfg.workspace.describe(object.created),
            remark,
        ]
    }

    fn uses(&self, shared: &SharedObject) -> String {
        let Summary { pcfg, groups, .. } = self.summary;
        let uses = shared.operations.iter().map(|operations| {
            let leaders = groups.leaders(operations.threads.iter().copied());
            let names = leaders.iter().map(|&it| &pcfg.threads[it].name);
            format!("{} by {}", operations.usage.participle(), self.names(names))
        });
        joined(uses, "; ")
    }

    fn loose_ends(&mut self) -> io::Result<()> {
        let loose = || {
            self.summary
                .overview
                .shared
                .iter()
                .filter_map(|shared| Some((shared, shared.lacks?)))
        };
        let total = loose().count();
        let listed = loose().take(self.room(OBJECTS));
        let rows: Vec<_> = listed
            .map(|(shared, lacks)| self.object(shared, lacks.describe().to_owned()))
            .collect();
        if rows.is_empty() {
            return Ok(());
        }
        let more = total - rows.len();
        self.table(
            "Channels that lack an end",
            total.to_string(),
            rows,
            OBJECT_PLACE,
        )?;
        self.left_out(tallied([(more, "more")]))
    }

    fn findings(&mut self) -> io::Result<()> {
        let Summary { pcfg, findings, .. } = self.summary;
        let all: Vec<_> = findings.reported().collect();
        let total = all.len();
        let listed = best(all, self.room(FINDINGS), |it| {
            (it.rule, Reverse(it.severity))
        });
        let rows = listed.iter().map(|it| {
            [
                it.severity.name().to_owned(),
                it.rule.to_owned(),
                pcfg.workspace.describe(it.location),
                it.message.clone(),
            ]
        });
        let suppressed = tallied([(findings.suppressed(), "suppressed")]);
        let count = joined([or_none(findings.by_severity()), suppressed], "; ");
        self.table("Findings", count, rows.collect(), FINDING_PLACE)?;
        self.left_out(tallied([(total - listed.len(), "more")]))
    }

    fn resolution(&mut self) -> io::Result<()> {
        let resolution = self.summary.pcfg.resolution;
        let (resolved, all) = (
            u64::from(resolution.resolved),
            u64::from(resolution.operations),
        );
        // Rounded down, so that 100% means all.
        let Some(thousandths) = (resolved * 1000).checked_div(all) else {
            return Ok(());
        };
        let share = thousandths as f64 / 10.0;
        writeln!(
            self.out,
            "\nResolved: {resolved} of {all} lock, channel and signal operations ({share}%)"
        )
    }

    fn requirements(&mut self, counts: &Counts) -> io::Result<()> {
        let open = counts.open();
        self.heading("Requirements", open)?;
        let width = open.to_string().len();
        let row = |name: String, tally: Tally, meaning: &str| {
            let among = tallied([(tally.unreached, "of them unreached")]);
            let besides = tallied([
                (tally.infeasible, "more infeasible"),
                (tally.not_built, "more not built"),
            ]);
            [
                name,
                format!("{:width$}", tally.open),
                joined([meaning.to_owned(), among, besides], "; "),
            ]
        };
        let mut rows = Vec::new();
        for count in &counts.criteria {
            rows.push(row(
                count.criterion.to_string(),
                count.tally,
                count.criterion.summary(),
            ));
            let has_detail = self.length == Length::Whole && count.kinds.len() > 1;
            if count.criterion == Criterion::AllEdgesS || has_detail {
                rows.extend(
                    count
                        .kinds
                        .iter()
                        .map(|(kind, tally)| row(format!("  {}", kind.name()), *tally, "")),
                );
            }
        }
        table::write(self.out, rows)
    }

    fn gaps(&mut self) -> io::Result<()> {
        let Summary {
            pcfg, file_gaps, ..
        } = self.summary;
        let kinds = (file_gaps.iter().map(|gap| gap.kind))
            .chain(pcfg.gaps.iter().map(|gap| gap.kind.name()));
        let mut counts = BTreeMap::new();
        for kind in kinds {
            *counts.entry(kind).or_insert(0) += 1;
        }
        let total = file_gaps.len() + pcfg.gaps.len();
        if total == 0 {
            return self.heading("Gaps", 0);
        }
        writeln!(
            self.out,
            "\nGaps: {}",
            tallied(counts.into_iter().map(|(kind, count)| (count, kind)))
        )?;
        let gaps = pcfg.shown_gaps(file_gaps);
        let rows = gaps.take(self.room(GAPS)).map(|gap| {
            [
                gap.kind.to_owned(),
                gap.at.to_string(),
                gap.reason.to_owned(),
            ]
        });
        table::write(self.out, rows)?;
        self.left_out(tallied([(total.saturating_sub(self.room(GAPS)), "more")]))
    }
}

fn counted(count: usize, kind: ThreadKind) -> (usize, &'static str) {
    let noun = match kind {
        ThreadKind::Task if count > 1 => "tasks",
        ThreadKind::Handler if count > 1 => "handlers",
        ThreadKind::Main if count > 1 => "mains",
        ThreadKind::Callback if count > 1 => "callbacks",
        ThreadKind::Caller if count > 1 => "callers",
        _ => kind.name(),
    };
    (count, noun)
}

/// Nothing for one.
fn contexts(count: usize) -> String {
    match count {
        1 => String::new(),
        _ => format!("in {count} contexts"),
    }
}
