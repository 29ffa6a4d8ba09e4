//! The messages that wait their turn, and the signal that an analysis is no longer wanted.

use crate::transport::{self, Call, Message};
use gen_lsp_types::LspNotificationMethod as Notice;
use gen_lsp_types::LspRequestMethod;
use gen_lsp_types::json_rpc::Id;
use std::collections::VecDeque;
use std::io::{BufReader, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub struct Inbox {
    sender: Sender<Arrival>,
    incoming: Receiver<Arrival>,
    waiting: VecDeque<Arrival>,
    interrupt: Arc<Interrupt>,
}

pub enum Arrival {
    Message(Message),
    /// One of the server's own watchers has news.
    Disk,
    Nothing,
    Closed,
}

/// Shared with the reading thread.
#[derive(Default)]
struct Interrupt {
    is_raised: AtomicBool,
    work: Mutex<Work>,
}

/// The analysis that is under way.
#[derive(Default)]
struct Work {
    /// The request that waits for it.
    wanted_by: Option<Id>,
    yields_to_edits: bool,
    is_outdated: bool,
}

impl Inbox {
    pub fn reading(input: impl Read + Send + 'static) -> Self {
        let (sender, incoming) = mpsc::channel();
        let interrupt = Arc::new(Interrupt::default());
        let (shared, post) = (Arc::clone(&interrupt), sender.clone());
        std::thread::spawn(move || {
            let mut input = BufReader::new(input);
            while let Some(message) = transport::read(&mut input) {
                // Under the lock, so that whoever sees the signal also finds its cause.
                let mut work = shared.work();
                if work.is_ended_by(&message) {
                    shared.is_raised.store(true, Ordering::Relaxed);
                }
                post.send(Arrival::Message(message)).ok();
            }
            post.send(Arrival::Closed).ok();
        });
        Self {
            sender,
            incoming,
            waiting: VecDeque::new(),
            interrupt,
        }
    }

    pub fn next(&mut self, patience: Duration) -> Arrival {
        let arrival = self
            .waiting
            .pop_front()
            .or_else(|| self.incoming.recv_timeout(patience).ok());
        arrival.unwrap_or(Arrival::Nothing)
    }

    /// For a watcher to call.
    pub fn bell(&self) -> impl Fn() + Send + use<> {
        let sender = self.sender.clone();
        move || drop(sender.send(Arrival::Disk))
    }

    /// Whether a message that has come in since withdraws the request.
    pub fn is_cancelled(&mut self, id: &Id) -> bool {
        let _work = self.interrupt.work();
        self.waiting.extend(self.incoming.try_iter());
        self.waiting
            .iter()
            .any(|it| matches!(it, Arrival::Message(message) if cancels(message, id)))
    }

    /// Announces an analysis. The flag is raised once no request waits for it, and it is outdated.
    pub fn begin(&self, wanted_by: Option<&Id>, yields_to_edits: bool) -> &AtomicBool {
        let mut work = self.interrupt.work();
        *work = Work {
            wanted_by: wanted_by.cloned(),
            yields_to_edits,
            is_outdated: false,
        };
        self.interrupt.is_raised.store(false, Ordering::Relaxed);
        &self.interrupt.is_raised
    }
}

impl Interrupt {
    fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Work {
    fn is_ended_by(&mut self, message: &Message) -> bool {
        self.wanted_by.take_if(|id| cancels(message, id));
        self.is_outdated |= match message {
            Message::Notification(Call { method, .. }) => match Notice::from(&**method) {
                Notice::TextDocumentDidChange => self.yields_to_edits,
                other => other == Notice::Exit,
            },
            Message::Request(_, call) => call.method == LspRequestMethod::Shutdown.as_str(),
            _ => false,
        };
        self.is_outdated && self.wanted_by.is_none()
    }
}

fn cancels(message: &Message, id: &Id) -> bool {
    matches!(message, Message::Notification(call)
        if call.method == Notice::CancelRequest.as_str()
            && serde_json::to_value(id).is_ok_and(|id| call.params["id"] == id))
}
