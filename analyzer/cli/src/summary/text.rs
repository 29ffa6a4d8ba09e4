//! The summary for a person, to be taken in at a glance.

use super::{Length, ShownGap, Summary, table};
use crate::output::printable;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use threadchart_criteria::{Criterion, Tally};
use threadchart_ir::{Flags, Language};
use threadchart_pcfg::{Instances, ProgramKind, SharedObject, ThreadId, ThreadKind};

/// How much a brief summary shows of each list.
const THREADS: usize = 24;
const OBJECTS: usize = 40;
const GAPS: usize = 6;
const NAMES_IN_A_ROW: usize = 4;
/// More threads of tests than this, or of a library's callers, are only counted.
const FEW: usize = 3;

/// The column of a row that holds its `file:line`.
const THREAD_PLACE: usize = 4;
const OBJECT_PLACE: usize = 2;
/// A folder that all the places of a table share is said once, if it is longer than this.
const SHORT_FOLDER: usize = 16;

impl Summary<'_> {
    pub fn write_text(&self, length: Length, out: &mut impl Write) -> io::Result<()> {
        let mut text = Text {
            summary: self,
            length,
            out,
        };
        text.sources()?;
        text.threads()?;
        text.objects()?;
        text.loose_ends()?;
        text.resolution()?;
        text.requirements()?;
        text.gaps()
    }
}

struct Text<'a, W> {
    summary: &'a Summary<'a>,
    length: Length,
    out: &'a mut W,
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
        )?;

        let programs = self.summary.programs();
        let of_kind = |kind| programs.iter().filter(move |program| program.kind == kind);
        let names = |kind| {
            self.names(
                of_kind(kind).map(|program| program.name.clone()),
                of_kind(kind).count(),
            )
        };
        let tests = match of_kind(ProgramKind::Test).count() {
            0 => String::new(),
            1 => names(ProgramKind::Test),
            _ if self.length == Length::Whole => names(ProgramKind::Test),
            tests => format!("{tests} tests"),
        };
        let programs = joined(
            [names(ProgramKind::Main), names(ProgramKind::Library), tests],
            "; ",
        );
        writeln!(self.out, "Programs: {}", or_none(printable(&programs)))
    }

    fn threads(&mut self) -> io::Result<()> {
        let pcfg = self.summary.pcfg;
        let (tests, others): (Vec<_>, Vec<_>) = self
            .summary
            .threads()
            .partition(|&thread| pcfg.is_test_thread(thread));
        let (callers, mut listed): (Vec<_>, Vec<_>) = others
            .into_iter()
            .partition(|&thread| pcfg.threads[thread].kind == ThreadKind::Caller);
        let total = listed.len() + callers.len() + tests.len();
        let others = listed.len().saturating_sub(self.room(THREADS));
        // Callbacks rest on an assumption, so they are the first to be cut.
        listed = best(listed, self.room(THREADS), |&id| {
            let thread = &pcfg.threads[id];
            (
                (
                    thread.start,
                    thread
                        .entries
                        .last()
                        .map(|&frame| pcfg.frames[frame].function),
                ),
                thread.kind == ThreadKind::Callback,
            )
        });
        let [callers, tests] = [callers, tests].map(|group| {
            if group.len() <= self.room(FEW) || self.summary.selection.names_threads() {
                listed.extend(group);
                return 0;
            }
            group.len()
        });
        let rows: Vec<_> = listed
            .into_iter()
            .map(|thread| self.thread(thread))
            .collect();
        self.table("Threads", total, rows, THREAD_PLACE)?;
        self.left_out(tallied([
            (others, "more"),
            (callers, "for the library's callers"),
            (tests, "in tests"),
        ]))
    }

    fn thread(&self, id: ThreadId) -> [String; 5] {
        let pcfg = self.summary.pcfg;
        let (workspace, thread) = (&pcfg.workspace, &pcfg.threads[id]);
        let instances = match thread.instances {
            Instances::One => "1".to_owned(),
            Instances::Many(Some(bound)) => bound.to_string(),
            Instances::Many(None) => "many".to_owned(),
        };
        let functions = || {
            thread
                .entries
                .iter()
                .map(|&frame| pcfg.frames[frame].function)
        };
        let entries = functions().map(|function| workspace.function_name(function));
        let start = (thread.start.map(|start| workspace.location(start))).or_else(|| {
            functions()
                .next_back()
                .map(|function| workspace.entry(function))
        });
        [
            thread.name.clone(),
            thread.kind.name().to_owned(),
            instances,
            self.names(entries, thread.entries.len()),
            start
                .map(|start| workspace.describe(start))
                .unwrap_or_default(),
        ]
    }

    fn objects(&mut self) -> io::Result<()> {
        let Summary { pcfg, objects, .. } = self.summary;
        // What the most threads synchronise on is the last to be cut.
        let listed = best(objects.iter().collect(), self.room(OBJECTS), |shared| {
            let object = shared.object(pcfg);
            (
                (object.created, object.kind),
                Reverse((object.kind.synchronises(), shared.threads.len())),
            )
        });
        let rows: Vec<_> = listed
            .iter()
            .map(|shared| self.object(shared, self.uses(shared)))
            .collect();
        self.table("Shared objects", objects.len(), rows, OBJECT_PLACE)?;
        self.left_out(tallied([(objects.len() - listed.len(), "more")]))
    }

    fn object(&self, shared: &SharedObject, remark: String) -> [String; 4] {
        let pcfg = self.summary.pcfg;
        let object = shared.object(pcfg);
        let size = object
            .size
            .map(|size| format!("({size})"))
            .unwrap_or_default();
        [
            object.name.clone(),
            format!("{}{size}", object.kind.name()),
            pcfg.workspace.describe(object.created),
            remark,
        ]
    }

    fn uses(&self, shared: &SharedObject) -> String {
        let threads = &self.summary.pcfg.threads;
        let uses = shared.operations.iter().map(|operations| {
            let names = operations
                .threads
                .iter()
                .map(|&thread| threads[thread].name.clone());
            format!(
                "{} by {}",
                operations.usage.participle(),
                self.names(names, operations.threads.len())
            )
        });
        joined(uses, "; ")
    }

    fn loose_ends(&mut self) -> io::Result<()> {
        let loose = || {
            self.summary
                .objects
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
        self.table("Channels that lack an end", total, rows, OBJECT_PLACE)?;
        self.left_out(tallied([(more, "more")]))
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

    fn requirements(&mut self) -> io::Result<()> {
        let counts = &self.summary.counts.criteria;
        let open: usize = counts.iter().map(|count| count.tally.open).sum();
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
        for count in counts {
            rows.push(row(
                count.criterion.to_string(),
                count.tally,
                count.criterion.summary(),
            ));
            if count.criterion == Criterion::AllEdgesS || self.length == Length::Whole {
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
        let Summary { pcfg, problems, .. } = *self.summary;
        let kinds = (problems.iter().map(|problem| problem.kind.name()))
            .chain(pcfg.gaps.iter().map(|gap| gap.kind.name()));
        let mut counts = BTreeMap::new();
        for kind in kinds {
            *counts.entry(kind).or_insert(0) += 1;
        }
        let total = problems.len() + pcfg.gaps.len();
        if total == 0 {
            return self.heading("Gaps", 0);
        }
        writeln!(
            self.out,
            "\nGaps: {}",
            tallied(counts.into_iter().map(|(kind, count)| (count, kind)))
        )?;
        let gaps = (problems.iter().map(ShownGap::from))
            .chain(pcfg.gaps.iter().map(|gap| self.summary.show_gap(gap)));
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

    fn table<const N: usize>(
        &mut self,
        title: &str,
        total: usize,
        mut rows: Vec<[String; N]>,
        place: usize,
    ) -> io::Result<()> {
        let folder = common_folder(rows.iter().map(|row| row[place].as_str())).to_owned();
        if folder.len() > self.room(SHORT_FOLDER) {
            writeln!(
                self.out,
                "\n{title}: {total} (places in {})",
                printable(&folder)
            )?;
            rows.iter_mut()
                .for_each(|row| row[place].replace_range(..folder.len(), ""));
        } else {
            self.heading(title, total)?;
        }
        table::write(self.out, rows)
    }

    fn heading(&mut self, title: &str, count: usize) -> io::Result<()> {
        match count {
            0 => writeln!(self.out, "\n{title}: none"),
            count => writeln!(self.out, "\n{title}: {count}"),
        }
    }

    fn left_out(&mut self, what: String) -> io::Result<()> {
        if what.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "  and {what} (--verbose lists them)")
    }

    fn room(&self, when_brief: usize) -> usize {
        match self.length {
            Length::Brief => when_brief,
            Length::Whole => usize::MAX,
        }
    }

    /// The first of `count` names.
    fn names(&self, names: impl Iterator<Item = String>, count: usize) -> String {
        if count <= self.room(NAMES_IN_A_ROW) {
            return names.collect::<Vec<_>>().join(", ");
        }
        let shown: Vec<_> = names.take(NAMES_IN_A_ROW - 1).collect();
        format!("{} and {} more", shown.join(", "), count - shown.len())
    }
}

/// The `room` items of lowest rank, in their own order. No site has a second before each has one.
fn best<T: Copy, Site: Ord, Rank: Ord>(
    items: Vec<T>,
    room: usize,
    site_and_rank: impl Fn(&T) -> (Site, Rank),
) -> Vec<T> {
    let mut seen = BTreeSet::new();
    let ranked = items.iter().map(site_and_rank).enumerate();
    let mut ranked: Vec<_> = ranked
        .map(|(index, (site, rank))| (!seen.insert(site), rank, index))
        .collect();
    ranked.sort_unstable();
    let kept: BTreeSet<_> = ranked
        .into_iter()
        .take(room)
        .map(|(.., index)| index)
        .collect();
    kept.into_iter().map(|index| items[index]).collect()
}

/// With its last `/`; empty if the paths share none.
fn common_folder<'a>(paths: impl Iterator<Item = &'a str>) -> &'a str {
    let folders = paths.map(|path| path.trim_end_matches(|letter| letter != '/'));
    let common = folders.reduce(|common, folder| {
        let pairs = common.split_inclusive('/').zip(folder.split_inclusive('/'));
        &common[..pairs
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len())
            .sum()]
    });
    common.unwrap_or("")
}

/// `2 Java, 3 Rust`, without what there is none of.
fn tallied<'a>(counts: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let present = counts.into_iter().filter(|&(count, _)| count > 0);
    joined(present.map(|(count, what)| format!("{count} {what}")), ", ")
}

fn or_none(list: String) -> String {
    if list.is_empty() {
        "none".to_owned()
    } else {
        list
    }
}

fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    let present: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    present.join(separator)
}
