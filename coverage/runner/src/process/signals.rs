//! The signals that ask a run to stop.

use rustix::process::Signal;
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

/// `timeout` signals us and then our group, which is one request and not two.
const ECHO: Duration = Duration::from_millis(500);

/// Once this is made, those signals no longer end our process, so the run is still reported.
pub struct Signals {
    /// `None` when a child has ended.
    events: Receiver<Option<Event>>,
    own_events: Sender<Option<Event>>,
    last_request: Cell<Option<Instant>>,
}

/// Ends the command from another thread, as if its time were up.
pub(crate) struct Stopper(Sender<Option<Event>>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    /// Ctrl-C, which the command has got too.
    FromTerminal,
    Sent(Signal),
    TimeIsUp,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let mut caught = SignalsInfo::<WithOrigin>::new([SIGINT, SIGTERM, SIGCHLD])?;
        // Under `nohup`, the command must go on ignoring it.
        if !is_ignored(SIGHUP) {
            caught.add_signal(SIGHUP)?;
        }
        let (sender, events) = mpsc::channel();
        let own_events = sender.clone();
        thread::Builder::new().spawn(move || {
            for origin in caught.forever() {
                let _ = sender.send(match origin.signal {
                    SIGCHLD => None,
                    SIGINT if origin.process.is_none() => Some(Event::FromTerminal),
                    other => Signal::from_named_raw(other).map(Event::Sent),
                });
            }
        })?;
        Ok(Self {
            events,
            own_events,
            last_request: Cell::new(None),
        })
    }

    /// Returns early, with nothing, when a child ends.
    pub(super) fn wait(&self, limit: Duration) -> Option<Event> {
        let event = self.events.recv_timeout(limit).ok()??;
        if event == Event::TimeIsUp {
            return Some(event);
        }
        let last = self.last_request.replace(Some(Instant::now()));
        last.is_none_or(|it| it.elapsed() > ECHO).then_some(event)
    }

    pub(super) fn pending(&self) -> Option<Event> {
        let event = self.events.try_iter().flatten().next()?;
        if event != Event::TimeIsUp {
            self.last_request.set(Some(Instant::now()));
        }
        Some(event)
    }

    /// Between two commands: whether a signal has asked us to stop, now or earlier.
    pub fn has_request(&self) -> bool {
        while self.pending().is_some() {}
        self.last_request.get().is_some()
    }

    pub(crate) fn await_request(&self) {
        while self.wait(Duration::MAX).is_none() {}
    }

    pub(crate) fn stopper(&self) -> Stopper {
        Stopper(self.own_events.clone())
    }
}

impl Stopper {
    pub fn stop(self) {
        let _ = self.0.send(Some(Event::TimeIsUp));
    }
}

impl Event {
    pub fn signal(self) -> Signal {
        match self {
            Self::FromTerminal => Signal::INT,
            Self::Sent(signal) => signal,
            Self::TimeIsUp => Signal::TERM,
        }
    }
}

/// Known only where there is a `/proc`.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|it| it.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|it| u64::from_str_radix(it.trim(), 16).ok());
    mask.is_some_and(|it| it >> (signal - 1) & 1 == 1)
}
