//! Cobertura's XML, with a package for each folder and a class for each file.

use super::lines::{self, File, Function, Line, Share, one_line};
use askama::Template;
use std::collections::BTreeMap;
use std::io::{self, Write};
use threadchart_evidence::Coverage;

#[derive(Template)]
#[template(path = "cobertura.xml")]
struct Document<'a> {
    base: String,
    /// When the last run ended.
    milliseconds: u64,
    figures: Figures,
    packages: Vec<Package<'a>>,
}

struct Package<'a> {
    name: String,
    figures: Figures,
    classes: Vec<Class<'a>>,
}

struct Class<'a> {
    name: String,
    path: &'a str,
    figures: Figures,
    methods: Vec<Method<'a>>,
    lines: Vec<(&'a u32, &'a Line)>,
}

struct Method<'a> {
    name: &'a str,
    figures: Figures,
    lines: Vec<(&'a u32, &'a Line)>,
}

struct Figures {
    lines: Share,
    branches: Share,
    complexity: usize,
}

/// `base` is the folder that relative paths start from.
pub fn write_cobertura(coverage: &Coverage, base: &str, mut out: impl Write) -> io::Result<()> {
    let files = lines::files(coverage);
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for file in &files {
        let folder = file.path.rsplit_once('/').map_or("", |it| it.0);
        folders.entry(folder).or_default().push(file);
    }
    let packages = folders.into_iter().map(|(folder, files)| Package {
        name: dotted(folder),
        figures: Figures::of_files(files.iter().copied()),
        classes: files.into_iter().map(Class::new).collect(),
    });
    let times = coverage.runs.iter().map(|it| it.run.time.unix_seconds());
    let document = Document {
        base: one_line(base),
        milliseconds: times.max().unwrap_or(0) * 1000,
        figures: Figures::of_files(files.iter()),
        packages: packages.collect(),
    };
    document.write_into(&mut out)?;
    writeln!(out)
}

fn dotted(path: &str) -> String {
    match path.trim_start_matches('/') {
        "" => ".".to_owned(),
        path => path.replace('/', "."),
    }
}

impl<'a> Class<'a> {
    fn new(file: &'a File) -> Self {
        let method = |function: &'a Function| {
            let lines = function.lines.iter();
            let lines: Vec<_> = lines
                .filter_map(|it| file.lines.get_key_value(it))
                .collect();
            Method {
                name: &function.name,
                figures: Figures::new(lines.iter().map(|it| it.1), function.complexity),
                lines,
            }
        };
        Self {
            name: dotted(file.path.rsplit_once('.').map_or(&file.path, |it| it.0)),
            path: &file.path,
            figures: Figures::of_files(std::iter::once(file)),
            methods: file.functions.iter().map(method).collect(),
            lines: file.lines.iter().collect(),
        }
    }
}

impl Figures {
    fn new<'a>(lines: impl Iterator<Item = &'a Line> + Clone, complexity: usize) -> Self {
        let [lines, branches] = Share::of(lines);
        Self {
            lines,
            branches,
            complexity,
        }
    }

    fn of_files<'a>(files: impl Iterator<Item = &'a File> + Clone) -> Self {
        let functions = files.clone().flat_map(|file| &file.functions);
        let complexity = functions.map(|it| it.complexity).sum();
        Self::new(files.flat_map(|file| file.lines.values()), complexity)
    }
}
