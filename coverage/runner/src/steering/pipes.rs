//! The named pipes of a steered run: one for all messages, and one for each answer that is awaited.

use rustix::fs::{Mode, OFlags};
use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;
use threadchart_probe::messages::{Line, Message, Process};
use threadchart_steer::Reply;

/// A JVM cannot make a pipe, so this many are kept ready. A thread that finds none is not held.
const SPARE_LINES: u32 = 24;
/// Each takes a file descriptor.
const MOST_LINES: usize = 512;
/// No runtime sends it.
const LAST_MESSAGE: &[u8] = b"over";

pub struct Pipes {
    folder: PathBuf,
    messages: File,
    heard: (Sender<Heard>, Receiver<Heard>),
    /// With the process that reads it, once one is known to.
    lines: BTreeMap<Line, (File, Option<Process>)>,
    made: u32,
}

pub enum Heard {
    Nothing,
    Line(String),
    Bell,
}

/// Rings when it is dropped.
pub struct Bell(Sender<Heard>);

impl Pipes {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let _ = fs::remove_dir_all(folder);
        DirBuilder::new().mode(0o700).create(folder)?;
        let mut pipes = Self {
            messages: make(&folder.join("messages"))?,
            folder: folder.to_owned(),
            heard: mpsc::channel(),
            lines: BTreeMap::new(),
            made: 0,
        };
        pipes.make_lines_up_to(SPARE_LINES)?;
        let (reader, sender) = (
            BufReader::new(pipes.messages.try_clone()?),
            pipes.heard.0.clone(),
        );
        std::thread::Builder::new().spawn(move || {
            let lines = reader.split(b'\n').map_while(Result::ok);
            for line in lines.take_while(|it| it != LAST_MESSAGE) {
                let _ = sender.send(Heard::Line(String::from_utf8_lossy(&line).into_owned()));
            }
        })?;
        Ok(pipes)
    }

    pub fn bell(&self) -> Bell {
        Bell(self.heard.0.clone())
    }

    pub fn listen(&self, until: Instant) -> Heard {
        let limit = until.saturating_duration_since(Instant::now());
        self.heard.1.recv_timeout(limit).unwrap_or(Heard::Nothing)
    }

    /// Learns who reads which line.
    pub fn note(&mut self, (process, message): &(Process, Message)) {
        let line = match *message {
            Message::Arrives(arrival) => arrival.line,
            Message::ArrivesElsewhere(line) | Message::Watches { line, .. } => line,
            _ => return,
        };
        if let Some((_, reader)) = self.lines.get_mut(&line) {
            *reader = Some(*process);
            // With no more lines, the run goes on less steered.
            let _ = self.make_lines_up_to(line.0 + 1 + SPARE_LINES);
        }
    }

    pub fn send(&self, (line, reply): (Line, Reply)) {
        let answer = match reply {
            Reply::Go(visits) => visits.try_into().unwrap_or(i32::MAX),
            Reply::Foreign => -1,
            Reply::PollAgain => -2,
            Reply::TakeCensus => 0,
        };
        if let Some((pipe, _)) = self.lines.get(&line) {
            // Its process may have ended.
            let _ = (&*pipe).write(&i32::to_be_bytes(answer));
        }
    }

    /// Closes the lines that nobody reads any more, and gives the processes that have none left.
    pub fn sweep(&mut self) -> Vec<Process> {
        let (folder, mut ended) = (&self.folder, Vec::new());
        self.lines.retain(|line, (_, reader)| {
            let opened = reader.map(|_| writer(&folder.join(line.0.to_string())));
            let is_unread = matches!(opened, Some(Err(rustix::io::Errno::NXIO)));
            ended.extend(reader.filter(|_| is_unread));
            !is_unread
        });
        ended.retain(|&process| self.lines.values().all(|it| it.1 != Some(process)));
        let highest = self.lines.iter().rfind(|it| it.1.1.is_some());
        let spare = highest.map_or(0, |it| it.0.0 + 1);
        let unused = self.lines.range(Line(spare)..).count() as u32;
        let _ = self.make_lines_up_to(self.made + SPARE_LINES.saturating_sub(unused));
        ended
    }

    fn make_lines_up_to(&mut self, end: u32) -> io::Result<()> {
        while self.made < end && self.lines.len() < MOST_LINES {
            // It appears only once it has a writer: a reader takes a pipe with none for closed.
            let draft = self.folder.join("draft");
            let _both_ends = make(&draft)?;
            let pipe = writer(&draft)?;
            fs::rename(draft, self.folder.join(self.made.to_string()))?;
            self.lines.insert(Line(self.made), (pipe, None));
            self.made += 1;
        }
        Ok(())
    }
}

impl Drop for Pipes {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
        let _ = (self.messages).write_all(&[b"\n", LAST_MESSAGE, b"\n"].concat());
    }
}

impl Drop for Bell {
    fn drop(&mut self) {
        let _ = self.0.send(Heard::Bell);
    }
}

/// With both its ends open.
fn make(path: &Path) -> io::Result<File> {
    #[cfg(not(target_vendor = "apple"))]
    rustix::fs::mkfifoat(rustix::fs::CWD, path, Mode::RUSR | Mode::WUSR)?;
    #[cfg(target_vendor = "apple")]
    std::process::Command::new("mkfifo").arg(path).status()?;
    File::options().read(true).write(true).open(path)
}

/// Fails if the pipe has no reader.
fn writer(path: &Path) -> rustix::io::Result<File> {
    let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    rustix::fs::open(path, flags, Mode::empty()).map(File::from)
}
