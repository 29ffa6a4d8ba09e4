//! Hears of changes in the folders that matter.
//!
//! Each is watched by itself, so that build output and ignored folders cost neither watches nor events.

use super::Live;
use crate::Error;
use notify::{
    Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// A burst is over after this long without a change. An editor that saves by renaming, or by
/// truncating, is done within it.
const QUIET: Duration = Duration::from_millis(50);
/// Files that never stop changing are checked this often.
const LONGEST_BURST: Duration = Duration::from_secs(2);

pub struct Watcher {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    watched: BTreeSet<PathBuf>,
}

impl Watcher {
    /// `wake` is called from another thread whenever there is something for [`Self::drain`].
    pub fn new(wake: impl Fn() + Send + 'static) -> Result<Self, Error> {
        let (sender, events) = mpsc::channel();
        // Without accesses, of which reading the files would cause more.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let pass_on = move |event| {
            if sender.send(event).is_ok() {
                wake();
            }
        };
        Ok(Self {
            watcher: RecommendedWatcher::new(pass_on, config).map_err(unwatched)?,
            events,
            watched: BTreeSet::new(),
        })
    }

    /// Watches the folders that the last refresh found.
    pub fn follow(&mut self, live: &mut Live) -> Result<(), Error> {
        if !live.effort().planned {
            return Ok(());
        }
        let wanted = live.folders();
        for gone in self.watched.difference(&wanted) {
            self.watcher.unwatch(gone).ok();
        }
        for folder in wanted.difference(&self.watched) {
            match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => {
                    return Err(unwatched(error));
                }
                // One that is gone or unreadable is the next refresh's to report. Any may have
                // changed since it was read.
                _ => live.changed_on_disk(folder),
            }
        }
        self.watched = wanted;
        Ok(())
    }

    /// Until something that matters has changed, and the burst is over.
    pub fn wait(&mut self, live: &mut Live) -> Result<(), Error> {
        while !live.is_stale() {
            let event = self.events.recv().map_err(unwatched)?;
            self.tell(event, live);
        }
        let start = Instant::now();
        let mut latest = start;
        while start.elapsed() < LONGEST_BURST
            && let Some(rest) = QUIET.checked_sub(latest.elapsed())
            && let Ok(event) = self.events.recv_timeout(rest)
        {
            if self.tell(event, live) {
                latest = Instant::now();
            }
        }
        Ok(())
    }

    /// Passes on the changes that have come, and waits for none.
    pub fn drain(&mut self, live: &mut Live) {
        while let Ok(event) = self.events.try_recv() {
            self.tell(event, live);
        }
    }

    /// False if the event does not matter.
    fn tell(&mut self, event: notify::Result<Event>, live: &mut Live) -> bool {
        let mut paths = match event {
            Ok(event) if !event.need_rescan() => event.paths,
            // Events were lost.
            _ => self.watched.iter().cloned().collect(),
        };
        paths.retain(|it| live.minds(it));
        for path in &paths {
            // A folder that was replaced has lost its watch, and so have those in it.
            if self.watched.contains(path) {
                for folder in self.watched.extract_if(.., |it| it.starts_with(path)) {
                    self.watcher.unwatch(&folder).ok();
                }
            }
            live.changed_on_disk(path);
        }
        !paths.is_empty()
    }
}

fn unwatched(cause: impl ToString) -> Error {
    Error::Unwatched(cause.to_string())
}
