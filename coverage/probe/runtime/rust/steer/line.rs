//! The named pipes to threadchart. A thread that reads one keeps its park token, and goes on if
//! threadchart dies.

use crate::sink::{variable, Text};
use std::fmt::{self, Write as _};
use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, OnceLock};

const MOST_LINES: usize = 256;

/// A pipe on which threadchart answers one question at a time.
pub struct Line(Option<(u32, File)>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// With how many more visits need not ask.
    Go(u32),
    Later,
    /// Also if no answer will come.
    Foreign,
}

struct Connection {
    folder: Text,
    messages: File,
    /// A forked child shares the pipes, and must keep off them.
    process: u32,
}

static IS_OFF: AtomicBool = AtomicBool::new(false);
static CONNECTION: OnceLock<Option<Connection>> = OnceLock::new();
static IDLE: [Mutex<Option<(u32, File)>>; MOST_LINES] = [const { Mutex::new(None) }; MOST_LINES];
static FIRST_UNTRIED: AtomicU32 = AtomicU32::new(0);

#[inline(always)]
pub fn is_on() -> bool {
    !is_known_off() && is_connected()
}

#[inline(always)]
pub fn is_known_off() -> bool {
    IS_OFF.load(Relaxed)
}

#[cold]
#[inline(never)]
fn is_connected() -> bool {
    CONNECTION.get_or_init(connect).is_some()
}

/// In one write, which a pipe keeps whole.
#[cold]
pub fn tell(message: fmt::Arguments) -> Option<()> {
    let (connection, mut text) = (connection()?, Text::new());
    writeln!(text, "{} {message}", connection.process).ok()?;
    let told = (&connection.messages).write_all(text.as_bytes());
    told.inspect_err(|_| IS_OFF.store(true, Relaxed)).ok()
}

#[cold]
fn connect() -> Option<Connection> {
    let connection = variable(c"THREADCHART_STEERING").and_then(|path| {
        let mut folder = Text::new();
        folder.write_str(path).ok()?;
        Some(Connection {
            messages: open(&folder, "messages", OpenOptions::new().write(true))?,
            folder,
            process: std::process::id(),
        })
    });
    IS_OFF.store(connection.is_none(), Relaxed);
    connection
}

fn connection() -> Option<&'static Connection> {
    let connection = CONNECTION.get()?.as_ref()?;
    if connection.process != std::process::id() {
        IS_OFF.store(true, Relaxed);
        return None;
    }
    Some(connection)
}

fn at<T>(folder: &Text, name: impl fmt::Display, work: impl FnOnce(&str) -> T) -> Option<T> {
    let mut path = Text::new();
    write!(path, "{}/{name}", folder.as_str()?).ok()?;
    path.as_str().map(work)
}

fn open(folder: &Text, name: impl fmt::Display, how: &OpenOptions) -> Option<File> {
    at(folder, name, |path| {
        // With both ends open here, opening one of them cannot block.
        let _both = OpenOptions::new().read(true).write(true).open(path).ok()?;
        how.open(path).ok()
    })?
}

impl Line {
    /// `None` if there is none to spare.
    pub fn take() -> Option<Self> {
        let folder = &connection()?.folder;
        if let Some(idle) = IDLE.iter().find_map(|it| it.try_lock().ok()?.take()) {
            return Some(Self(Some(idle)));
        }
        loop {
            let number = FIRST_UNTRIED.load(Relaxed);
            at(folder, number, |path| std::fs::metadata(path).ok())??;
            FIRST_UNTRIED.fetch_max(number + 1, Relaxed);
            let claim = |path: &str| File::create_new(path).is_ok();
            if at(folder, format_args!("{number}.taken"), claim)? {
                let answers = open(folder, number, OpenOptions::new().read(true))?;
                return Some(Self(Some((number, answers))));
            }
        }
    }

    pub fn number(&self) -> u32 {
        self.0.as_ref().map_or(0, |it| it.0)
    }

    pub fn answer(&self) -> Answer {
        let mut bytes = [0; 4];
        let read = (self.0.as_ref()).and_then(|it| (&it.1).read_exact(&mut bytes).ok());
        match read.map_or(-1, |()| i32::from_be_bytes(bytes)) {
            -2 => Answer::Later,
            visits => visits.try_into().map_or(Answer::Foreign, Answer::Go),
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        let mut places = IDLE.iter().filter_map(|it| it.try_lock().ok());
        if let Some(mut place) = places.find(|it| it.is_none()) {
            *place = self.0.take();
        }
    }
}
