//! The messages that wait their turn, and the signal that an analysis is no longer wanted.

use crate::transport::{self, Call, Message};
use gen_lsp_types::LspNotificationMethod as Notice;
use gen_lsp_types::LspRequestMethod;
use gen_lsp_types::json_rpc::Id;
use std::collections::VecDeque;
use std::io::{BufReader, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub struct Inbox {
    incoming: Receiver<Message>,
    waiting: VecDeque<Message>,
    interrupt: Arc<Interrupt>,
}

pub enum Delivery {
    Message(Message),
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
        let shared = Arc::clone(&interrupt);
        std::thread::spawn(move || {
            let mut input = BufReader::new(input);
            while let Some(message) = transport::read(&mut input) {
                // Under the lock, so that whoever sees the signal also finds its cause.
                let mut work = shared.work();
                if work.is_ended_by(&message) {
                    shared.is_raised.store(true, Ordering::Relaxed);
                }
                if sender.send(message).is_err() {
                    break;
                }
            }
        });
        Self {
            incoming,
            waiting: VecDeque::new(),
            interrupt,
        }
    }

    pub fn next(&mut self, patience: Duration) -> Delivery {
        match (self.waiting.pop_front()).map_or_else(|| self.incoming.recv_timeout(patience), Ok) {
            Ok(message) => Delivery::Message(message),
            Err(RecvTimeoutError::Timeout) => Delivery::Nothing,
            Err(RecvTimeoutError::Disconnected) => Delivery::Closed,
        }
    }

    /// Whether a message that has come in since withdraws the request.
    pub fn is_cancelled(&mut self, id: &Id) -> bool {
        let _work = self.interrupt.work();
        self.waiting.extend(self.incoming.try_iter());
        self.waiting.iter().any(|it| cancels(it, id))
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
