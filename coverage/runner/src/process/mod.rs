//! Runs the command, and sees every process that it starts to its end.
//!
//! The command stays in our process group, so that it can read the terminal.

mod dialogue;
mod family;
mod relay;
mod signals;
mod usage;
pub(crate) mod warden;

pub use dialogue::{Dialogue, Reply};
pub(crate) use family::survivors;
pub use relay::CompilerErrors;
pub use signals::Signals;
pub(crate) use signals::Stopper;

use crate::error::{Error, Result};
use crate::mirror::Mirror;
use crate::{Environment, tools};
use family::Family;
use relay::Relay;
use rustix::process::Signal;
use serde::{Deserialize, Serialize};
use signals::Event;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

/// How long processes have to end, once they were told to.
const GRACE: Duration = Duration::from_secs(10);

/// A process may be missed by a signal, or end without our being told.
const LOOK_AGAIN: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Launch {
    command: Vec<OsString>,
    folder: PathBuf,
    environment: Environment,
    /// The copy's root, and the user's folder that it stands for.
    roots: [PathBuf; 2],
    /// A file that gets all the output too.
    pub(crate) transcript: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub struct Patience {
    pub stop_after: Option<Duration>,
    /// For processes that outlive the command.
    pub linger: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Shown,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Passed,
    /// Asked to end, by this signal: how a program that loops for ever ends its test.
    Stopped(i32),
    /// With this exit status.
    Failed(i32),
    /// By this signal.
    Killed(i32),
}

pub struct Outcome {
    pub ending: Ending,
    pub compiler_errors: CompilerErrors,
    /// The lines of its output that seem to tell of a failed test.
    pub complaints: Vec<String>,
    /// How many processes outlived the command, and had to be ended.
    pub stragglers: usize,
}

impl Launch {
    pub(crate) fn new(
        mirror: &Mirror,
        own: &Path,
        command: &[OsString],
        settings: Environment,
    ) -> Self {
        let folder = mirror.start();
        let mut environment = tools::relocated_variables(mirror);
        environment.extend(settings);
        environment.insert("PWD".into(), folder.clone().into());
        environment.insert(family::MARK.into(), own.into());
        // A repository above the copy is not the project's.
        environment.insert("GIT_CEILING_DIRECTORIES".into(), own.into());
        Self {
            command: command.iter().map(|it| mirror.argument(it)).collect(),
            folder,
            environment,
            roots: [mirror.root.clone(), mirror.base.to_owned()],
            transcript: None,
        }
    }

    pub(crate) fn with_variable(&self, name: &str, value: &Path) -> Self {
        let mut launch = self.clone();
        launch.environment.insert(name.into(), value.into());
        launch
    }

    /// For a warden. `None` if some of it is no UTF-8.
    pub(crate) fn task(&self) -> Option<warden::Task> {
        let text = |it: &OsString| it.to_str().map(str::to_owned);
        let variables = self.environment.iter();
        let variables = variables.map(|(name, value)| text(name).zip(text(value)));
        Some(warden::Task {
            command: self.command.iter().map(text).collect::<Option<_>>()?,
            folder: self.folder.to_str()?.into(),
            environment: variables.collect::<Option<_>>()?,
        })
    }

    pub fn run(&self, signals: &Signals, patience: Patience, output: Output) -> Result<Outcome> {
        let (mut family, relay) = self.start(output).map_err(|cause| Error::Start {
            program: self
                .command
                .first()
                .cloned()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            folder: self.folder.clone(),
            cause,
        })?;
        let mut stop = None;
        let ended = |family: &Family| family.ending.is_some();
        let interruption = wait(&mut family, signals, patience.stop_after, ended);
        // A Ctrl-C may end the command before we hear of it.
        if let Some(event) = interruption.or_else(|| signals.pending()) {
            stop = Some(event.signal());
            if event != Event::FromTerminal {
                family.signal(event.signal());
            }
            if wait(&mut family, signals, Some(GRACE), ended).is_some() {
                kill(&mut family, signals);
            }
        } else {
            wait(&mut family, signals, Some(patience.linger), Family::is_gone);
        }
        let stragglers = family.signal(Signal::TERM);
        if wait(&mut family, signals, Some(GRACE), Family::is_gone).is_some() {
            kill(&mut family, signals);
        }
        let mut compiler_errors = relay.finish();
        Ok(Outcome {
            ending: Ending::of(family.ending, stop),
            complaints: std::mem::take(&mut compiler_errors.complaints),
            compiler_errors,
            stragglers: if stop.is_some() { 0 } else { stragglers },
        })
    }

    fn start(&self, output: Output) -> io::Result<(Family, Relay)> {
        let (program, arguments) = self.command.split_first().ok_or(io::ErrorKind::NotFound)?;
        let (reader, writer) = io::pipe()?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&self.folder)
            .envs(&self.environment);
        command.stdout(writer.try_clone()?).stderr(writer);
        let transcript = self.transcript.as_ref().map(File::create).transpose()?;
        let family = Family::start(command)?;
        Ok((
            family,
            Relay::start(reader, &self.roots, output, transcript),
        ))
    }
}

impl Ending {
    /// Of a command whose end we did not see.
    pub const LOST: Self = Self::Killed(Signal::KILL.as_raw());

    /// From how the process ended, and the signal that we were asked to stop it with.
    fn of(own: Option<Self>, stop: Option<Signal>) -> Self {
        let requests = [Signal::INT, Signal::TERM].map(Signal::as_raw);
        let crashes = [
            Signal::SEGV,
            Signal::ABORT,
            Signal::BUS,
            Signal::ILL,
            Signal::FPE,
        ];
        match (own.unwrap_or(Self::LOST), stop) {
            (Self::Killed(signal), _) if crashes.map(Signal::as_raw).contains(&signal) => {
                Self::Killed(signal)
            }
            (_, Some(signal)) => Self::Stopped(signal.as_raw()),
            (Self::Killed(signal), _) if requests.contains(&signal) => Self::Stopped(signal),
            // As shells and the JVM report a signal.
            (Self::Failed(status), _) if requests.contains(&(status - 128)) => {
                Self::Stopped(status - 128)
            }
            (other, _) => other,
        }
    }
}

/// Gives what cut the wait short, if anything did.
fn wait(
    family: &mut Family,
    signals: &Signals,
    limit: Option<Duration>,
    is_done: impl Fn(&Family) -> bool,
) -> Option<Event> {
    let begun = Instant::now();
    loop {
        family.reap();
        if is_done(family) {
            return None;
        }
        let left = limit.map_or(LOOK_AGAIN, |it| it.saturating_sub(begun.elapsed()));
        if left.is_zero() {
            return Some(Event::TimeIsUp);
        }
        if let Some(event) = signals.wait(left.min(LOOK_AGAIN)) {
            return Some(event);
        }
    }
}

/// Again and again, since a process may have started another meanwhile.
fn kill(family: &mut Family, signals: &Signals) {
    let begun = Instant::now();
    while !family.is_gone() && begun.elapsed() < GRACE {
        family.signal(Signal::KILL);
        wait(family, signals, Some(LOOK_AGAIN), Family::is_gone);
    }
}
