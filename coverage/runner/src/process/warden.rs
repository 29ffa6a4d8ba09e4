//! A second process of this program, which runs one command at a time within limits.
//!
//! A process can answer for only one [`Family`], so each parallel job has a warden. It ends its
//! command when its line to us closes, which also happens if we are killed.

use super::family::Family;
use super::signals::{Event, Signals};
use super::usage::{self, Usage};
use super::{Ending, kill, wait};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

/// The first argument of a warden.
pub const ROLE: &str = "--as-warden";

const GLANCE: Duration = Duration::from_millis(20);
/// Between two looks at the processes, which cost more than one at the output.
const MEASURE: Duration = Duration::from_millis(100);
/// However busy the machine is, a command gets only this many times its limit.
const MOST_STRETCH: u32 = 30;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub command: Vec<String>,
    pub folder: PathBuf,
    /// Added to our own.
    pub environment: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Limits {
    /// Time that the command spends waiting for a processor does not count.
    pub time: Option<Duration>,
    /// Of that time, the part in which it computes.
    pub busy: Option<Duration>,
    /// Resident bytes, of all its processes together.
    pub memory: Option<u64>,
    pub output: Option<u64>,
    /// Text in its output after which it need not go on.
    pub last_words: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub task: Task,
    pub limits: Limits,
    /// The file for all that it prints.
    pub output: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Close {
    Ended(Ending),
    LastWords,
    TimeIsUp,
    OutOfMemory,
    Flooded,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Account {
    pub close: Close,
    pub took: Duration,
    /// Less the time that it waited for a processor.
    pub charged: Duration,
    pub cpu: Option<Duration>,
    /// The most that it was seen to use.
    pub memory: u64,
    pub output: u64,
}

/// Dropping it waits until it, and all that it has started, are gone.
pub struct Warden {
    process: Child,
    line: BufReader<UnixStream>,
}

impl Warden {
    pub fn start() -> io::Result<Self> {
        let (ours, its) = UnixStream::pair()?;
        let mut command = Command::new(env::current_exe()?);
        // Ctrl-C is for us alone, or a command that it ends would seem to have failed.
        command.arg(ROLE).process_group(0);
        command.stdin(OwnedFd::from(its.try_clone()?));
        command.stdout(OwnedFd::from(its));
        Ok(Self {
            process: command.spawn()?,
            line: BufReader::new(ours),
        })
    }

    /// Shutting this down ends the warden, from any thread.
    pub fn line(&self) -> io::Result<UnixStream> {
        self.line.get_ref().try_clone()
    }

    /// `None` if the warden has ended. An error says why the command could not start.
    pub fn run(&mut self, order: &Order) -> Option<io::Result<Account>> {
        let mut text = serde_json::to_string(order).ok()? + "\n";
        self.line.get_mut().write_all(text.as_bytes()).ok()?;
        text.clear();
        self.line.read_line(&mut text).ok()?;
        let reply: Result<Account, String> = serde_json::from_str(&text).ok()?;
        Some(reply.map_err(io::Error::other))
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        let _ = self.line.get_ref().shutdown(Shutdown::Write);
        let _ = self.process.wait();
    }
}

/// All that a warden does.
pub fn serve() -> io::Result<()> {
    let (signals, is_dismissed) = (Signals::catch()?, Arc::new(AtomicBool::new(false)));
    let ((sender, orders), dismissal) = (mpsc::channel(), is_dismissed.clone());
    thread::Builder::new().spawn(move || {
        let lines = io::stdin().lines().map_while(Result::ok);
        lines.for_each(|it| drop(sender.send(it)));
        dismissal.store(true, Relaxed);
    })?;
    for order in orders {
        let Some(reply) = obey(&serde_json::from_str(&order)?, &signals, &is_dismissed).transpose()
        else {
            break;
        };
        let reply = serde_json::to_string(&reply.map_err(|it| it.to_string()))?;
        if writeln!(io::stdout(), "{reply}").is_err() {
            break;
        }
    }
    Ok(())
}

/// `None` if we were told to end.
fn obey(
    order: &Order,
    signals: &Signals,
    is_dismissed: &AtomicBool,
) -> io::Result<Option<Account>> {
    let Order { task, limits, .. } = order;
    let (program, arguments) = task.command.split_first().ok_or(io::ErrorKind::NotFound)?;
    File::create(&order.output)?;
    let output = File::options().append(true).open(&order.output)?;
    let mut watch = Watch::new(limits, File::open(&order.output)?);
    let mut command = Command::new(program);
    command.args(arguments).envs(&task.environment);
    // A script that signals its whole group then spares us.
    command.current_dir(&task.folder).process_group(0);
    command.stdin(Stdio::null());
    command.stdout(output.try_clone()?).stderr(output);

    let (cpu_before, begun) = (usage::of_ended_children(), Instant::now());
    let mut family = Family::start(command)?;
    let close = loop {
        match wait(&mut family, signals, Some(GLANCE), |it| it.ending.is_some()) {
            _ if is_dismissed.load(Relaxed) => break None,
            None => break family.ending.map(Close::Ended),
            Some(Event::TimeIsUp) => {}
            Some(_) => break None,
        }
        if let Some(close) = watch.look(&family, begun.elapsed()) {
            break Some(close);
        }
    };
    let took = begun.elapsed();
    kill(&mut family, signals);
    let cpu = usage::of_ended_children().zip(cpu_before);
    Ok(close.map(|close| Account {
        close,
        took,
        charged: watch.charged + took.saturating_sub(watch.last_look),
        cpu: cpu.map(|(after, before)| after.saturating_sub(before)),
        memory: watch.memory,
        output: watch.output_length(),
    }))
}

struct Watch<'a> {
    limits: &'a Limits,
    output: File,
    /// The end of what was read, in which the last words may begin.
    unsearched: Vec<u8>,
    last_look: Duration,
    cpu: Duration,
    charged: Duration,
    busy: Duration,
    memory: u64,
}

impl<'a> Watch<'a> {
    fn new(limits: &'a Limits, output: File) -> Self {
        Self {
            limits,
            output,
            unsearched: Vec::new(),
            last_look: Duration::ZERO,
            cpu: Duration::ZERO,
            charged: Duration::ZERO,
            busy: Duration::ZERO,
            memory: 0,
        }
    }

    fn output_length(&self) -> u64 {
        self.output.metadata().map_or(0, |it| it.len())
    }

    fn look(&mut self, family: &Family, elapsed: Duration) -> Option<Close> {
        let limits = self.limits;
        if limits.output.is_some_and(|it| self.output_length() > it) {
            return Some(Close::Flooded);
        }
        if (limits.last_words.as_ref()).is_some_and(|it| self.has_said(it)) {
            return Some(Close::LastWords);
        }
        let span = elapsed - self.last_look;
        if span < MEASURE {
            return None;
        }
        let usage = Usage::of(&family.members());
        let busy = usage.cpu.saturating_sub(self.cpu).min(span);
        self.busy += busy;
        self.charged += if usage.is_runnable { busy } else { span };
        (self.last_look, self.cpu) = (elapsed, usage.cpu);
        self.memory = self.memory.max(usage.memory);
        if limits.memory.is_some_and(|it| self.memory > it) {
            return Some(Close::OutOfMemory);
        }
        let is_over = |limit| self.charged > limit || elapsed / MOST_STRETCH > limit;
        let has_spun = limits.busy.is_some_and(|it| self.busy > it);
        (has_spun || limits.time.is_some_and(is_over)).then_some(Close::TimeIsUp)
    }

    fn has_said(&mut self, words: &str) -> bool {
        let _ = (&self.output)
            .take(1 << 20)
            .read_to_end(&mut self.unsearched);
        let has_said = String::from_utf8_lossy(&self.unsearched).contains(words);
        (self.unsearched).drain(..self.unsearched.len().saturating_sub(words.len()));
        has_said
    }
}
