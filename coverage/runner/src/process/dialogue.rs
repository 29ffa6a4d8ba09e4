//! A command that is spoken to in lines, on its standard input and output.

use super::family::Family;
use super::signals::Signals;
use super::{Ending, kill, wait};
use rustix::process::Signal;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

/// A longer line comes in pieces.
const LONGEST_LINE: u64 = 1 << 16;
/// A command that says more than this before anyone listens is held up.
const MOST_UNHEARD: usize = 256;
/// How often a wait looks for signals, and for the command's end.
const GLANCE: Duration = Duration::from_millis(20);
/// For the command to end once its input is closed, and again once it is told to.
const FAREWELL: Duration = Duration::from_millis(300);

/// Its standard error is ours. Dropping this ends it, and every process that it has started.
pub struct Dialogue {
    family: Family,
    signals: Signals,
    /// Written by a thread, as a command that does not read must not hold us up.
    to_command: Option<Sender<String>>,
    from_command: Receiver<String>,
}

pub enum Reply {
    Line(String),
    Nothing,
    /// It has ended, and all that it wrote has been heard.
    Ended(Ending),
    /// We were asked to stop.
    Interrupted,
}

impl Dialogue {
    pub fn start(command: &[OsString]) -> io::Result<Self> {
        let (program, arguments) = command.split_first().ok_or(io::ErrorKind::NotFound)?;
        let ((its_input, our_output), (our_input, its_output)) = (io::pipe()?, io::pipe()?);
        let (to_command, unsent) = mpsc::channel();
        let (heard, from_command) = mpsc::sync_channel(MOST_UNHEARD);
        thread::Builder::new().spawn(move || write_lines(&unsent, our_output))?;
        thread::Builder::new().spawn(move || read_lines(our_input, &heard))?;
        let signals = Signals::catch()?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(its_input).stdout(its_output);
        Ok(Self {
            family: Family::start(command)?,
            signals,
            to_command: Some(to_command),
            from_command,
        })
    }

    /// It is lost if the command has closed its input.
    pub fn say(&self, line: &str) {
        if let Some(to_command) = &self.to_command {
            let _ = to_command.send(format!("{line}\n"));
        }
    }

    /// Waits so long for a line that is not blank, and gives it without the white space around it.
    pub fn hear(&mut self, patience: Duration) -> Reply {
        let begun = Instant::now();
        loop {
            if self.signals.pending().is_some() {
                return Reply::Interrupted;
            }
            let left = patience.saturating_sub(begun.elapsed());
            let is_closed = match self.from_command.recv_timeout(left.min(GLANCE)) {
                Ok(line) => return Reply::Line(line),
                Err(error) => error == RecvTimeoutError::Disconnected,
            };
            self.family.reap();
            match self.family.ending {
                Some(ending) if is_closed || left.is_zero() && !patience.is_zero() => {
                    return Reply::Ended(ending);
                }
                _ if left.is_zero() => return Reply::Nothing,
                _ if is_closed => thread::sleep(left.min(GLANCE)),
                _ => {}
            }
        }
    }
}

impl Drop for Dialogue {
    fn drop(&mut self) {
        self.to_command = None;
        let (family, signals) = (&mut self.family, &self.signals);
        if wait(family, signals, Some(FAREWELL), Family::is_gone).is_some() {
            family.signal(Signal::TERM);
            wait(family, signals, Some(FAREWELL), Family::is_gone);
            kill(family, signals);
        }
    }
}

fn write_lines(lines: &Receiver<String>, mut pipe: PipeWriter) -> io::Result<()> {
    lines
        .iter()
        .try_for_each(|it| pipe.write_all(it.as_bytes()))
}

fn read_lines(pipe: PipeReader, lines: &SyncSender<String>) -> io::Result<()> {
    let (mut pipe, mut bytes) = (BufReader::new(pipe), Vec::new());
    while pipe
        .by_ref()
        .take(LONGEST_LINE)
        .read_until(b'\n', &mut bytes)?
        > 0
    {
        let line = String::from_utf8_lossy(&bytes).trim().to_owned();
        if !line.is_empty() && lines.send(line).is_err() {
            break;
        }
        bytes.clear();
    }
    Ok(())
}
