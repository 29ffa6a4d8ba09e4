//! What a running program writes: a line for the first time that each test sees each fact.
//!
//! ```text
//! hit   TEST NUMBER                     control passed a probe
//! reach TEST SITE                       an operation was begun
//! edge  TEST KIND FROM TO OBJECT TAG    a hand-over between two threads
//! lock  TEST SITE free|waited           how a critical section was entered
//! use   TEST FROM TO TAG NUMBER         the message of that hand-over got to a probe
//! blind TEST SITE REASON                an operation ran on an object that cannot be watched
//! place ID LINE COLUMN PATH             what `@ID` stands for in this log
//! ```
//!
//! The build adds `library 0 PACKAGE REASON` for each Rust library that it has tried to put hooks
//! into. `REASON` is empty if it could.
//!
//! `KIND` is that of an edge, or `memory`. A site is a number or `@ID`; `OBJECT` is the site that
//! made it. 0 stands for no test, no known site and no tag. Zero bytes are padding, and a line
//! that a kill cut short is skipped.

use rustc_hash::FxHashMap;
use threadchart_criteria::Kind;
use threadchart_pcfg::EdgeKind;

#[derive(Debug, Default)]
pub struct Log<'a> {
    /// Each with the number of its test.
    pub(crate) facts: Vec<(u32, Fact<'a>)>,
    /// Each package with the reason why it has no hooks.
    pub(crate) libraries: Vec<(&'a str, &'a str)>,
    pub(crate) places: FxHashMap<u32, Place<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fact<'a> {
    Hit(u32),
    Reach(Site),
    Edge {
        kind: Kind,
        ends: [Site; 2],
        object: Site,
        tag: u64,
    },
    Lock(Site, Kind),
    Use {
        ends: [Site; 2],
        tag: u64,
        number: u32,
    },
    Blind(Site, &'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    Number(u32),
    Place(u32),
}

/// A position in instrumented source, as its compiler gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place<'a> {
    pub path: &'a str,
    pub line: u32,
    pub column: u32,
}

/// What is left of a line.
pub struct Words<'a>(pub &'a str);

impl<'a> Log<'a> {
    /// The log of one process.
    pub fn parse(text: &'a str) -> Self {
        let mut log = Self::default();
        for line in Words::lines(text) {
            log.read(line);
        }
        log
    }

    pub fn is_empty(&self) -> bool {
        self.facts.is_empty()
    }

    fn read(&mut self, mut words: Words<'a>) -> Option<()> {
        let (keyword, first) = (words.next(), words.number()?);
        let fact = match keyword {
            "hit" => Fact::Hit(words.number()?),
            "reach" => Fact::Reach(words.site()?),
            "edge" => Fact::Edge {
                kind: edge_kind(words.next())?,
                ends: [words.site()?, words.site()?],
                object: words.site()?,
                tag: words.number()?,
            },
            "lock" => match (words.site()?, words.next()) {
                (site, "free") => Fact::Lock(site, Kind::Free),
                (site, "waited") => Fact::Lock(site, Kind::Contended),
                _ => return None,
            },
            "use" => Fact::Use {
                ends: [words.site()?, words.site()?],
                tag: words.number()?,
                number: words.number()?,
            },
            "blind" => Fact::Blind(words.site()?, words.0),
            "library" => {
                self.libraries.push((words.next(), words.0));
                return Some(());
            }
            "place" => {
                let (line, column, path) = (words.number()?, words.number()?, words.0);
                self.places.insert(first, Place { path, line, column });
                return Some(());
            }
            _ => return None,
        };
        self.facts.push((first, fact));
        Some(())
    }
}

fn edge_kind(name: &str) -> Option<Kind> {
    use EdgeKind::*;
    let kinds = [Channel, Lock, Signal, Spawn, Join].map(Kind::Sync);
    let mut kinds = kinds.into_iter().chain([Kind::Memory]);
    kinds.find(|kind| kind.name() == name)
}

impl<'a> Words<'a> {
    /// The whole lines of a log.
    pub fn lines(text: &'a str) -> impl Iterator<Item = Self> {
        // What stands before padding was reserved by a thread that never finished it.
        let lines = text
            .split_inclusive('\n')
            .filter_map(|it| it.rsplit('\0').next());
        lines.filter_map(|it| it.strip_suffix('\n')).map(Self)
    }

    #[expect(clippy::should_implement_trait, reason = "it never runs out")]
    pub fn next(&mut self) -> &'a str {
        let (word, rest) = self.0.split_once(' ').unwrap_or((self.0, ""));
        self.0 = rest;
        word
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Option<T> {
        self.next().parse().ok()
    }

    pub(crate) fn site(&mut self) -> Option<Site> {
        let word = self.next();
        match word.strip_prefix('@') {
            Some(id) => id.parse().ok().map(Site::Place),
            None => word.parse().ok().map(Site::Number),
        }
    }
}
