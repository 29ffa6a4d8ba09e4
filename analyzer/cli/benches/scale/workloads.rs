//! What is timed: each kind of input, with its three sizes and its commands.
//!
//! A command is a line for `sh`, run in the input's folder after those above it.

pub struct Workload {
    pub name: &'static str,
    /// What a size counts.
    pub unit: &'static str,
    pub sizes: [usize; 3],
    pub template: &'static str,
    pub commands: &'static [&'static [&'static str]],
}

macro_rules! workload {
    ($name:literal, $sizes:expr, $unit:literal, $commands:expr) => {
        Workload {
            name: $name,
            unit: $unit,
            sizes: $sizes,
            template: include_str!(concat!("inputs/", $name, ".in")),
            commands: $commands,
        }
    };
}

pub const WORKLOADS: &[Workload] = &[
    workload!("station-java", [3, 30, 300], "units", STATION),
    workload!("station-rust", [3, 30, 300], "units", STATION),
    workload!("sections-java", [20, 200, 2000], "sections", SHAPE),
    workload!("sections-rust", [20, 200, 2000], "sections", SHAPE),
    workload!("chain-java", [50, 500, 5000], "calls", SHAPE),
    workload!("chain-rust", [50, 500, 5000], "calls", SHAPE),
    workload!("implementations-java", [10, 100, 1000], "classes", SHAPE),
    workload!("implementations-rust", [10, 100, 1000], "types", SHAPE),
    workload!("threads-java", [2, 20, 200], "threads", SHAPE),
    workload!("threads-rust", [2, 20, 200], "threads", SHAPE),
    workload!("mealy", [10, 100, 1000], "states", &[MODEL, MEALY]),
    workload!("scxml", [5, 50, 500], "phases", &[MODEL, CHART, XML]),
    workload!("les", [5, 50, 500], "phases", &[MODEL, CHART]),
    workload!("pnml", [5, 50, 500], "places", &[MODEL, NET]),
    workload!("sql", [3, 30, 300], "procedures", &[SQL]),
];

/// For source that need not build or end, such as a tree from outside.
pub const SHAPE: &[&[&str]] = &[SOURCE];

const STATION: &[&[&str]] = &[SOURCE, FORMATS, RUNS, PAGES];

const SOURCE: &[&str] = &[
    "threadchart analyze",
    "threadchart check",
    "threadchart lsp < ../editor",
    "threadchart requirements",
    "threadchart analyze --out ../report",
    "threadchart export --format json",
    "threadchart export --format scxml",
    "threadchart export --format svg",
    "threadchart generate --criterion all-edges-s",
    "threadchart explore",
    "threadchart verify",
    "threadchart instrument --out ../copy",
    "threadchart mutate --list",
];

const FORMATS: &[&str] = &[
    "threadchart analyze --format json",
    "threadchart check --format json",
    "threadchart check --format sarif",
    "threadchart check --format github",
    "threadchart requirements --criteria all --format json",
    "threadchart requirements --criteria all --format csv",
    "threadchart requirements --prove",
    "threadchart export --format dot",
    "threadchart export --format mermaid",
    "threadchart export --format svg --view map",
    "threadchart export --format svg --view statechart",
    "threadchart export --format pcml",
    "threadchart export --format promela",
    "threadchart export --format pnml",
    "threadchart generate --criterion all-edges --format json",
];

/// The first is the floor of those that build and run the program.
const RUNS: &[&str] = &[
    "sh test.sh",
    "threadchart cover --work ../work -- sh test.sh",
    "threadchart report",
    "threadchart report --format json",
    "threadchart report --format csv > ../coverage.csv",
    "threadchart report --format lcov",
    "threadchart report --format cobertura",
    "threadchart report --format html --out ../report",
    "threadchart justify $(grep -m1 ,open, ../coverage.csv | cut -d, -f1) --class analysis --author A --reason R",
    "threadchart confirm --work ../work -- sh test.sh",
    "threadchart mutate src/?nit0.* --sample 5 --cost 0 --work ../work -- sh test.sh",
];

const PAGES: &[&str] = &[
    "threadchart explain data-race",
    "threadchart completions bash",
    "threadchart man",
    "threadchart schema config",
];

const MODEL: &[&str] = &[
    "threadchart explore model.*",
    "threadchart verify model.* --ctl 'AG EF !deadlock'",
    "threadchart export model.* --format json",
    "threadchart export model.* --format dot",
    "threadchart export model.* --format mermaid",
    "threadchart export model.* --format svg",
    "threadchart export model.* --format promela",
    "threadchart export model.* --format aut > flat.aut",
    "threadchart explore flat.aut",
    "threadchart generate model.* --method tour --format json > tour.json",
];

const MEALY: &[&str] = &[
    "threadchart generate model.dot --method switch-cover",
    "threadchart generate model.dot --method uio",
    "threadchart generate model.dot --method w",
    "threadchart generate model.dot --method wp",
    "threadchart generate model.dot --method hsi",
    "threadchart generate model.dot --purpose 'possibly output(last)' --out test",
    "threadchart conform test/test.aut -- sh implementation.sh",
    "threadchart mutate model.dot --tests tour.json",
    "threadchart mutate model.dot --tests tour.json --format html",
];

const CHART: &[&str] = &["threadchart mutate model.* --tests tour.json --sample 1 --format json"];

const XML: &[&str] = &[
    "threadchart export model.scxml --format pcml > chart.pcml",
    "threadchart explore chart.pcml",
];

const NET: &[&str] = &["threadchart mutate model.pnml --tests tour.json --sample 1"];

const SQL: &[&str] = &[
    "threadchart verify .",
    "threadchart verify . --ctl 'always terminated -> @@trancount = 0' --format json",
];
