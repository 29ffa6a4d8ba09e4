//! A session from `initialize` to `exit`.

use crate::capabilities::{self, Capabilities};
use crate::client::Client;
use crate::inbox::{Arrival, Inbox};
use crate::server::Server;
use crate::transport::{Call, Message, error};
use gen_lsp_types::json_rpc::Id;
use gen_lsp_types::{ErrorCodes, LspNotificationMethod, LspRequestMethod};
use serde_json::Value;
use std::io::{Read, Write};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    AfterShutdown,
    /// `exit`, or the end of the input, came with no `shutdown`.
    Abrupt,
}

/// Works on the current rayon pool, whose threads need deep stacks. The analyses are never freed,
/// since that would only delay the exit.
pub fn serve(input: impl Read + Send + 'static, mut output: impl Write) -> Ending {
    let (mut inbox, mut client) = (Inbox::reading(input), Client::new(&mut output));
    let params = loop {
        match next_request(&mut inbox, &mut client) {
            None => return Ending::Abrupt,
            Some((id, call)) if call.method == LspRequestMethod::Initialize.as_str() => {
                client.respond(id, Ok(Capabilities::new(&call.params).offer()));
                break call.params;
            }
            Some((id, _)) => {
                let refusal = error(ErrorCodes::ServerNotInitialized, "`initialize` comes first");
                client.respond(id, Err(refusal));
            }
        }
    };
    let server = Server::new(
        inbox,
        client,
        Capabilities::new(&params),
        capabilities::folders(&params),
    );
    let server = Box::leak(Box::new(server));
    let Some(shutdown) = work(server) else {
        return Ending::Abrupt;
    };
    server.client.respond(shutdown, Ok(Value::Null));
    while let Some((id, _)) = next_request(&mut server.inbox, &mut server.client) {
        let refusal = error(ErrorCodes::InvalidRequest, "the server is shutting down");
        server.client.respond(id, Err(refusal));
    }
    Ending::AfterShutdown
}

/// Gives the id of `shutdown`, if that is what ends it. Nothing is analysed while a notification
/// waits, so a burst of edits costs one analysis and a single edit no delay.
fn work(server: &mut Server) -> Option<Id> {
    loop {
        match server.inbox.next(server.patience()) {
            Arrival::Closed => return None,
            Arrival::Disk => server.is_behind |= server.projects.hear_watchers(),
            Arrival::Nothing => server.use_pause(),
            Arrival::Message(Message::Notification(call)) if is_exit(&call) => return None,
            Arrival::Message(Message::Notification(call)) => server.take_notice(call),
            Arrival::Message(Message::Request(id, call)) => {
                if call.method == LspRequestMethod::Shutdown.as_str() {
                    return Some(id);
                }
                let answer = server.answer(&id, call);
                server.client.respond(id, answer);
            }
            Arrival::Message(Message::Unusable(id, error)) => server.client.respond(id, Err(error)),
            Arrival::Message(Message::Response) => {}
        }
    }
}

/// Before `initialize` and after `shutdown`, when only `exit` is heeded. `None` once that has come.
fn next_request(inbox: &mut Inbox, client: &mut Client) -> Option<(Id, Call)> {
    loop {
        match inbox.next(Duration::MAX) {
            Arrival::Closed => return None,
            Arrival::Message(Message::Notification(call)) if is_exit(&call) => return None,
            Arrival::Message(Message::Request(id, call)) => return Some((id, call)),
            Arrival::Message(Message::Unusable(id, error)) => client.respond(id, Err(error)),
            Arrival::Message(_) | Arrival::Disk | Arrival::Nothing => {}
        }
    }
}

fn is_exit(call: &Call) -> bool {
    call.method == LspNotificationMethod::Exit.as_str()
}
