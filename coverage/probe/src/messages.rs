//! What the processes of a steered run say while they run. Each line begins with its process.
//!
//! ```text
//! ask   WHO SITE OBJECT TEST LINE     a thread is at a gate, and reads its answer from that pipe
//! ask-safe, poll                      the same, at a thread-safe collection or for an async task
//! took  WHO SITE OBJECT               it has got a lock
//! start WHO SITE STARTER TEST         a thread or task is about to be started
//! log   LINE                          an `edge` or a `place` of the log
//! watch LINE THREAD                   a census is asked for on that pipe; in Rust, of that thread
//! java  WHO STATE PROGRESS ENDER SITE OPENED NAME FRAMES     a thread, in a census
//! rust  WHO THREAD PROGRESS ENDER SITE OPENED                an operation under way, in a census
//! counted HARNESS                     the end of a census
//! ```
//!
//! An answer is a big-endian `i32`: how many more visits of the gate need not ask, -1 for a gate
//! outside the project, or -2 to have a task poll again.

use crate::draft::Meaning;
use crate::log::{Fact, Site, Words};
use crate::{Log, Plan, rust};
use rustc_hash::FxHashMap;
use threadchart_ir::{FunctionRef, Location};

/// Names the folder of the pipes. Without it no thread is held.
pub const STEERING_VARIABLE: &str = "THREADCHART_STEERING";

/// In Rust, the system's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Process(pub u64);

/// A thread or a task of a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Who(pub u64);

/// An object of a process. No two live ones have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance(pub u64);

/// A pipe for answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line(pub u32);

#[derive(Clone, Debug)]
pub enum Message {
    Arrives(Arrival),
    ArrivesElsewhere(Line),
    Took(Who, Location, Instance),
    Starts {
        who: Who,
        at: Location,
        starter: Who,
        test: Option<FunctionRef>,
    },
    Edge([Location; 2]),
    Watches {
        line: Line,
        thread: Option<u32>,
    },
    Listed(Listed),
    /// With the thread that only runs a test harness.
    Counted(Option<u32>),
}

/// A thread at a gate.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub process: Process,
    pub who: Who,
    pub at: Location,
    pub object: Option<Instance>,
    pub test: Option<FunctionRef>,
    pub manner: Manner,
    pub line: Line,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Blocking,
    /// Its object is made for use by several threads at once.
    OnSafeObject,
    /// It must get an answer soon, which may be to ask again.
    Polling,
}

/// An entry of a census.
#[derive(Clone, Debug)]
pub struct Listed {
    pub who: Who,
    /// It changes if the thread has gone on.
    pub progress: u64,
    pub ender: Ender,
    pub at: Option<Location>,
    /// Where the lock that it waits for was last taken.
    pub opened: Option<Location>,
    pub details: Details,
}

/// Who alone can end a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ender {
    Unknown,
    Only(Who),
    /// The lock's owner is none of the JVM's live platform threads.
    Unlisted,
}

#[derive(Clone, Debug)]
pub enum Details {
    Java {
        state: String,
        name: String,
        /// The innermost first.
        frames: Vec<StackFrame>,
    },
    /// By the system's number; `None` for a future.
    Rust { thread: Option<u32> },
}

#[derive(Clone, Debug)]
pub struct StackFrame {
    pub class: String,
    pub method: String,
    /// A file's name and a line; not given for the JDK.
    pub source: Option<(String, u32)>,
}

/// Puts messages into terms of the source.
pub struct Interpreter<'a> {
    plan: &'a Plan<'a>,
    places: FxHashMap<(Process, u32), Option<Location>>,
    located: FxHashMap<(String, u32, u32), Option<Location>>,
}

impl<'a> Interpreter<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self {
            plan,
            places: FxHashMap::default(),
            located: FxHashMap::default(),
        }
    }

    /// `None` for a line that needs no answer and means nothing more.
    pub fn read(&mut self, text: &str) -> Option<(Process, Message)> {
        let mut words = Words(text);
        let (process, verb) = (Process(words.number()?), words.next());
        let message = match verb {
            "ask" => self.arrival(process, Manner::Blocking, words)?,
            "ask-safe" => self.arrival(process, Manner::OnSafeObject, words)?,
            "poll" => self.arrival(process, Manner::Polling, words)?,
            "took" => Message::Took(
                Who(words.number()?),
                self.locate(process, words.site())?,
                Instance(words.number()?),
            ),
            "start" => Message::Starts {
                who: Who(words.number()?),
                at: self.locate(process, words.site())?,
                starter: Who(words.number()?),
                test: self.test(words.number()?),
            },
            "log" => self.logged(process, words.0)?,
            "watch" => Message::Watches {
                line: Line(words.number()?),
                thread: words.number().filter(|&it| it != 0),
            },
            "java" | "rust" => Message::Listed(self.listed(process, verb, words)?),
            "counted" => Message::Counted(words.number().filter(|&it| it != 0)),
            _ => return None,
        };
        Some((process, message))
    }

    fn arrival(&self, process: Process, manner: Manner, mut words: Words) -> Option<Message> {
        let (who, at) = (Who(words.number()?), self.locate(process, words.site()));
        let object = words.number().filter(|&it| it != 0).map(Instance);
        let test = self.test(words.number()?);
        let line = Line(words.number()?);
        Some(at.map_or(Message::ArrivesElsewhere(line), |at| {
            Message::Arrives(Arrival {
                process,
                who,
                at,
                object,
                test,
                manner,
                line,
            })
        }))
    }

    fn logged(&mut self, process: Process, text: &str) -> Option<Message> {
        let text = format!("{text}\n");
        let log = Log::parse(&text);
        for (id, place) in &log.places {
            let known = (self.located).entry((place.path.to_owned(), place.line, place.column));
            let location = *known.or_insert_with(|| rust::locate(self.plan, place));
            self.places.insert((process, *id), location);
        }
        let &(_, Fact::Edge { ends, .. }) = log.facts.first()? else {
            return None;
        };
        let [from, to] = ends.map(|it| self.locate(process, Some(it)));
        Some(Message::Edge([from?, to?]))
    }

    fn listed(&self, process: Process, verb: &str, mut words: Words) -> Option<Listed> {
        let (who, second, progress) = (Who(words.number()?), words.next(), words.number()?);
        let ender = match words.next() {
            "0" => Ender::Unknown,
            "unlisted" => Ender::Unlisted,
            other => Ender::Only(Who(other.parse().ok()?)),
        };
        let at = self.locate(process, words.site());
        let opened = self.locate(process, words.site());
        let mut parts = words.0.split('\t');
        let details = match verb {
            "rust" => Details::Rust {
                thread: second.parse().ok().filter(|&it| it != 0),
            },
            _ => Details::Java {
                state: second.to_owned(),
                name: parts.next()?.to_owned(),
                frames: parts.map(stack_frame).collect(),
            },
        };
        Some(Listed {
            who,
            progress,
            ender,
            at,
            opened,
            details,
        })
    }

    fn test(&self, number: u32) -> Option<FunctionRef> {
        match self.plan.meaning(number)? {
            (file, &Meaning::Test(function)) => Some(FunctionRef { file, function }),
            _ => None,
        }
    }

    fn locate(&self, process: Process, site: Option<Site>) -> Option<Location> {
        match site? {
            Site::Place(id) => *self.places.get(&(process, id))?,
            Site::Number(number) => match self.plan.meaning(number)? {
                (file, &Meaning::Site(offset)) => Some(Location { file, offset }),
                _ => None,
            },
        }
    }
}

fn stack_frame(text: &str) -> StackFrame {
    let mut words = Words(text);
    StackFrame {
        class: words.next().to_owned(),
        method: words.next().to_owned(),
        source: words.number().map(|line| (words.0.to_owned(), line)),
    }
}
