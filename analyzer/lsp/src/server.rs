//! The server's state, and how it catches up with changes.

use crate::capabilities::Capabilities;
use crate::client::Client;
use crate::documents::Documents;
use crate::hints::Hints;
use crate::inbox::Inbox;
use crate::ledger::Ledger;
use crate::lenses::ServedLenses;
use crate::projects::Projects;
use crate::transport::contained;
use crate::view::View;
use crate::{diagnostics, uri};
use gen_lsp_types::json_rpc::Id;
use gen_lsp_types::{CodeLensRefreshRequest, MessageType, Uri};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use threadchart_ir::FileId;
use threadchart_session::Cancelled;

/// How often, at most, the disk is looked at while no message comes.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
/// After so many analyses in a row that edits cut short, one runs to its end.
const MAX_INTERRUPTIONS: u32 = 3;

pub struct Server<'a> {
    pub inbox: Inbox,
    pub client: Client<'a>,
    pub capabilities: Capabilities,
    pub documents: Documents,
    pub projects: Projects,
    pub ledger: Ledger,
    pub lenses: ServedLenses,
    hints: Hints,
    /// Something has changed since the diagnostics were last worked out.
    pub is_behind: bool,
    interruptions: u32,
    next_look: Instant,
}

impl<'a> Server<'a> {
    pub fn new(
        inbox: Inbox,
        client: Client<'a>,
        capabilities: Capabilities,
        folders: Vec<PathBuf>,
    ) -> Self {
        Self {
            inbox,
            client,
            capabilities,
            documents: Documents::default(),
            projects: Projects::new(folders),
            ledger: Ledger::default(),
            lenses: ServedLenses::default(),
            hints: Hints::default(),
            is_behind: false,
            interruptions: 0,
            next_look: Instant::now(),
        }
    }

    /// How long to wait for a message before there is something else to do.
    pub fn patience(&self) -> Duration {
        match self.is_behind {
            true => Duration::ZERO,
            false => self.next_look.saturating_duration_since(Instant::now()),
        }
    }

    /// No message waits.
    pub fn use_pause(&mut self) {
        if !self.is_behind {
            self.next_look = Instant::now() + LOOK_INTERVAL;
            self.is_behind = self.hints.are_outdated();
        }
        // What cancelled it is the next message.
        let _ = self.catch_up(None);
    }

    /// Analyses what has changed, and tells the client.
    pub fn catch_up(&mut self, wanted_by: Option<&Id>) -> Result<(), Cancelled> {
        if !self.is_behind {
            return Ok(());
        }
        let outcome = contained(|| Ok(self.analyse(wanted_by).map(|()| self.report())));
        if outcome == Ok(Err(Cancelled)) {
            self.interruptions += 1;
            return Err(Cancelled);
        }
        self.interruptions = 0;
        if let Err(error) = outcome {
            self.is_behind = false;
            self.client.show(MessageType::Error, &error.message);
        }
        Ok(())
    }

    /// The analysis that speaks for a file.
    pub fn view_of(&self, uri: &Uri) -> Option<(View<'_>, FileId)> {
        let (snapshot, file) = self.projects.reading(&uri::to_path(uri)?)?;
        Some((
            View::new(snapshot, &self.documents, self.capabilities.encoding),
            file,
        ))
    }

    fn analyse(&mut self, wanted_by: Option<&Id>) -> Result<(), Cancelled> {
        self.projects.arrange(&self.documents);
        let mut has_more = false;
        for project in self.projects.iter_mut().filter(|it| it.live.is_stale()) {
            // A first analysis that is cut short has to start again from nothing.
            let yields = project.took.is_some() && self.interruptions < MAX_INTERRUPTIONS;
            let cancel = self.inbox.begin(wanted_by, yields);
            let shows = self.capabilities.shows_progress && project.is_slow();
            let progress =
                shows.then(|| self.client.begin(&format!("analysing {}", project.name())));
            let outcome = contained(|| Ok(project.refresh(cancel)));
            progress.into_iter().for_each(|it| self.client.end(it));
            if outcome == Ok(Ok(())) && !self.capabilities.watches_files {
                match project.watch(self.inbox.bell()) {
                    Ok(()) => has_more |= project.live.is_stale(),
                    Err(error) => self.client.log(MessageType::Warning, error.to_string()),
                }
            }
            let news = match outcome {
                Ok(refreshed) => refreshed.map(|()| project.failure())?,
                Err(panic) => Some(panic.message),
            };
            if let Some(message) = project.unless_told(news) {
                self.client.show(MessageType::Error, &message);
            }
        }
        self.is_behind = has_more;
        Ok(())
    }

    /// Findings go first, since reading a run takes an analysis of its own.
    fn report(&mut self) {
        self.publish();
        if self.capabilities.wants_hints {
            let progress = self.capabilities.shows_progress;
            if self
                .hints
                .update(&self.documents, &mut self.client, progress)
            {
                self.publish();
            }
        }
        self.watch_named_files();
        let mut served = std::mem::take(&mut self.lenses);
        if self.capabilities.refreshes_lenses && served.are_outdated(self) {
            self.client.ask::<CodeLensRefreshRequest>(());
        }
        self.lenses = served;
    }

    fn publish(&mut self) {
        let encoding = self.capabilities.encoding;
        let sheets = diagnostics::all(&self.projects, &self.documents, &self.hints, encoding);
        self.ledger
            .replace(sheets, &self.capabilities, &mut self.client);
    }
}
