//! Statements and decisions by line and function, as LCOV and Cobertura want them.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::Sum;
use threadchart_criteria::{Criterion, complexities};
use threadchart_evidence::{Coverage, Percent};
use threadchart_ir::{FileId, FunctionRef};

pub struct File {
    pub path: String,
    pub lines: Lines,
    /// Those that have lines.
    pub functions: Vec<Function>,
}

pub struct Function {
    /// Unique in its file.
    pub name: String,
    pub line: u32,
    pub complexity: usize,
    pub was_entered: bool,
    pub lines: BTreeSet<u32>,
}

/// By their numbers.
pub type Lines = BTreeMap<u32, Line>;

/// Whether each thing that starts on a line is covered.
#[derive(Default)]
pub struct Line {
    statements: Vec<bool>,
    pub branches: Vec<bool>,
}

#[derive(Clone, Copy, Default)]
pub struct Share {
    pub hit: usize,
    pub all: usize,
}

/// Sorted by path.
pub fn files(coverage: &Coverage) -> Vec<File> {
    let pcfg = coverage.listing.pcfg;
    let mut lines = BTreeMap::<FileId, Lines>::new();
    let mut bodies = BTreeMap::<FunctionRef, (bool, BTreeSet<u32>)>::new();
    for item in coverage.items.iter().filter(|it| it.is_required()) {
        let requirement = item.requirement;
        if !matches!(
            requirement.criterion,
            Criterion::Statement | Criterion::Decision
        ) {
            continue;
        }
        let number = pcfg.show(requirement.from).line;
        let line = lines
            .entry(requirement.from.file)
            .or_default()
            .entry(number)
            .or_default();
        match requirement.criterion {
            Criterion::Statement => line.statements.push(item.is_covered()),
            _ => line.branches.push(item.is_covered()),
        }
        for function in requirement.aim.iter().flat_map(|aim| aim.functions()) {
            let (was_entered, own_lines) = bodies.entry(function).or_default();
            *was_entered |= item.is_covered();
            own_lines.insert(number);
        }
    }

    let mut functions = BTreeMap::<FileId, Vec<Function>>::new();
    let mut name_counts = BTreeMap::<_, usize>::new();
    for measured in complexities(pcfg, &coverage.listing.request.selection) {
        let at = measured.function;
        let Some((was_entered, lines)) = bodies.remove(&at) else {
            continue;
        };
        let name = one_line(&pcfg.workspace.function_name(at));
        let count = name_counts.entry((at.file, name.clone())).or_default();
        *count += 1;
        functions.entry(at.file).or_default().push(Function {
            name: if *count == 1 {
                name
            } else {
                format!("{name} #{count}")
            },
            line: pcfg.show(measured.location).line,
            complexity: measured.number,
            was_entered,
            lines,
        });
    }

    let files = lines.into_iter().map(|(id, lines)| File {
        path: one_line(&pcfg.workspace.files[id].shown_path),
        lines,
        functions: functions.remove(&id).unwrap_or_default(),
    });
    let mut files: Vec<_> = files.collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}

/// Without what would end a record of LCOV, or cannot be in XML.
pub fn one_line(text: &str) -> String {
    text.replace(
        |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}

impl Line {
    /// Only if all its statements are covered, since a hit line claims them all. A line with none
    /// is hit if one of its branches is.
    pub fn is_hit(&self) -> bool {
        self.was_reached() && !self.statements.contains(&false)
    }

    pub fn was_reached(&self) -> bool {
        self.statements.contains(&true) || self.branches.contains(&true)
    }

    pub fn branch_share(&self) -> Share {
        self.branches.iter().copied().sum()
    }
}

impl Share {
    /// Of lines, and of branches.
    pub fn of<'a>(lines: impl Iterator<Item = &'a Line> + Clone) -> [Self; 2] {
        let branches = lines.clone().flat_map(|line| &line.branches);
        [lines.map(Line::is_hit).sum(), branches.copied().sum()]
    }

    /// Readers take 1 to mean that nothing is missing.
    pub fn rate(&self) -> f64 {
        Percent::of(self.hit, self.all).map_or(1.0, Percent::rate)
    }

    pub fn whole_percent(&self) -> usize {
        (self.hit * 100).checked_div(self.all).unwrap_or(100)
    }
}

impl Sum<bool> for Share {
    fn sum<I: Iterator<Item = bool>>(hits: I) -> Self {
        hits.fold(Self::default(), |share, is_hit| Self {
            hit: share.hit + usize::from(is_hit),
            all: share.all + 1,
        })
    }
}
