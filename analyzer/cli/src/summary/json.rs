//! The summary as one JSON document, with nothing left out.

use super::Summary;
use crate::findings::json::Lists;
use crate::output::write_json;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::{self, Write};
use threadchart_criteria::{Counts, CriterionCount, Tally};
use threadchart_ir::{Flags, Language};
use threadchart_pcfg::{MissingEnd, SharedObject, ShownGap, ShownLocation, ThreadId};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    files: Vec<File<'a>>,
    programs: Vec<Program<'a>>,
    threads: Vec<Thread<'a>>,
    objects: Vec<Object<'a>>,
    #[serde(flatten)]
    findings: Lists<'a>,
    resolution: Resolution,
    criteria: Vec<Count>,
    gaps: Vec<ShownGap<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    file: &'a str,
    language: &'static str,
    package: Option<&'a str>,
    in_scope: bool,
    test: bool,
    built: bool,
}

#[derive(Serialize)]
struct Program<'a> {
    name: &'a str,
    kind: &'static str,
}

#[derive(Serialize)]
struct Thread<'a> {
    name: &'a str,
    kind: &'static str,
    /// `None` for many, with no known bound.
    instances: Option<u32>,
    /// The name of its line in the text.
    group: &'a str,
    test: bool,
    programs: Vec<&'a str>,
    entries: Vec<Entry<'a>>,
    start: Option<ShownLocation<'a>>,
    can_end: bool,
    /// Only in firmware.
    #[serde(skip_serializing_if = "Option::is_none")]
    priority: Option<threadchart_pcfg::Priority>,
}

#[derive(Serialize)]
struct Entry<'a> {
    function: String,
    #[serde(flatten)]
    at: ShownLocation<'a>,
}

#[derive(Serialize)]
struct Object<'a> {
    name: &'a str,
    kind: &'static str,
    r#type: &'a str,
    created: ShownLocation<'a>,
    size: Option<u32>,
    escapes: bool,
    stays_in_thread: bool,
    lacks: Option<&'static str>,
    operations: Vec<Operations<'a>>,
}

#[derive(Serialize)]
struct Operations<'a> {
    usage: &'static str,
    threads: Vec<&'a str>,
    sites: Vec<ShownLocation<'a>>,
}

#[derive(Serialize)]
struct Resolution {
    operations: u32,
    resolved: u32,
}

#[derive(Serialize)]
struct Count {
    criterion: &'static str,
    #[serde(flatten)]
    tally: Tally,
    kinds: BTreeMap<&'static str, Tally>,
}

impl Summary<'_> {
    pub fn write_json(&self, counts: &Counts, out: &mut impl Write) -> io::Result<()> {
        let pcfg = self.pcfg;
        let programs = self.programs().into_iter().map(|program| Program {
            name: &program.name,
            kind: program.kind.name(),
        });
        let threads = pcfg
            .threads
            .indices()
            .filter(|&it| self.selection.has_thread(it));
        let objects = pcfg.shared_objects(self.selection);
        let document = Document {
            version: 1,
            files: self.files(),
            programs: programs.collect(),
            threads: threads.map(|thread| self.thread(thread)).collect(),
            objects: objects.iter().map(|shared| self.object(shared)).collect(),
            findings: self.findings.lists(),
            resolution: Resolution {
                operations: pcfg.resolution.operations,
                resolved: pcfg.resolution.resolved,
            },
            criteria: counts.criteria.iter().map(Count::from).collect(),
            gaps: pcfg.shown_gaps(&self.file_gaps).collect(),
        };
        write_json(&document, out)
    }

    fn files(&self) -> Vec<File<'_>> {
        let workspace = &self.pcfg.workspace;
        let files = workspace.files.iter().zip(&self.pcfg.file_flags);
        let files = files.map(|(file, flags)| File {
            file: &file.shown_path,
            language: match file.language {
                Language::Java => "java",
                Language::Rust => "rust",
            },
            package: Some(workspace.packages[file.package].name.as_str())
                .filter(|name| !name.is_empty()),
            in_scope: file.in_scope,
            test: flags.contains(Flags::TEST_CODE),
            built: !flags.contains(Flags::NOT_BUILT),
        });
        files.collect()
    }

    fn thread(&self, id: ThreadId) -> Thread<'_> {
        let (pcfg, thread) = (self.pcfg, &self.pcfg.threads[id]);
        let functions = thread
            .entries
            .iter()
            .map(|&frame| pcfg.frames[frame].function);
        let entries = functions.map(|function| Entry {
            function: pcfg.workspace.function_name(function),
            at: pcfg.show(pcfg.workspace.entry(function)),
        });
        Thread {
            name: &thread.name,
            kind: thread.kind.name(),
            instances: thread.instances.bound(),
            priority: pcfg.priority(id),
            group: &pcfg.threads[self.groups.of(id).leader()].name,
            test: pcfg.is_test_thread(id),
            programs: thread
                .programs
                .iter()
                .map(|&program| pcfg.programs[program].name.as_str())
                .collect(),
            entries: entries.collect(),
            start: thread
                .start
                .map(|start| pcfg.show(pcfg.workspace.location(start))),
            can_end: thread.can_end,
        }
    }

    fn object(&self, shared: &SharedObject) -> Object<'_> {
        let (pcfg, object) = (self.pcfg, shared.object(self.pcfg));
        let operations = shared.operations.iter().map(|operations| Operations {
            usage: operations.usage.name(),
            threads: operations
                .threads
                .iter()
                .map(|&thread| pcfg.threads[thread].name.as_str())
                .collect(),
            sites: operations
                .sites
                .iter()
                .map(|site| pcfg.show(site.location))
                .collect(),
        });
        Object {
            name: &object.name,
            kind: object.kind.name(),
            r#type: &object.type_name,
            created: pcfg.show(object.created),
            size: object.size,
            escapes: object.escapes,
            stays_in_thread: shared
                .objects
                .iter()
                .all(|&it| pcfg.objects[it].stays_in_thread),
            lacks: shared.lacks.map(MissingEnd::describe),
            operations: operations.collect(),
        }
    }
}

impl From<&CriterionCount> for Count {
    fn from(count: &CriterionCount) -> Self {
        Self {
            criterion: count.criterion.name(),
            tally: count.tally,
            kinds: count
                .kinds
                .iter()
                .map(|&(kind, tally)| (kind.name(), tally))
                .collect(),
        }
    }
}
