//! What the server says to the client.

use crate::{NAME, transport};
use gen_lsp_types::json_rpc::{Error, Id};
use gen_lsp_types::{
    LogMessageNotification, LogMessageParams, MessageType, Notification, ProgressNotification,
    ProgressParams, ProgressToken, Request, ShowMessageNotification, ShowMessageParams,
    WorkDoneProgressCreateParams, WorkDoneProgressCreateRequest,
};
use serde::Serialize;
use serde_json::{Value, json};
use std::io::Write;

pub struct Client<'a> {
    output: &'a mut dyn Write,
    last_id: i64,
}

/// Work that the client shows as under way.
pub struct Progress(ProgressToken);

impl<'a> Client<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self { output, last_id: 0 }
    }

    pub fn respond(&mut self, id: Id, answer: Result<Value, Error>) {
        match answer {
            Ok(result) => self.send(json!({"id": id}), "result", result),
            Err(Error { code, message, .. }) => {
                self.send(
                    json!({"id": id}),
                    "error",
                    json!({"code": code, "message": message}),
                );
            }
        }
    }

    pub fn notify<N: Notification>(&mut self, params: N::Params) {
        self.send(json!({"method": N::METHOD}), "params", params);
    }

    /// Does not wait for the answer.
    pub fn ask<R: Request>(&mut self, params: R::Params) {
        self.last_id += 1;
        self.send(
            json!({"id": self.last_id, "method": R::METHOD}),
            "params",
            params,
        );
    }

    pub fn show(&mut self, kind: MessageType, message: &str) {
        let message = format!("{NAME}: {message}");
        self.notify::<ShowMessageNotification>(ShowMessageParams { kind, message });
    }

    pub fn log(&mut self, kind: MessageType, message: String) {
        self.notify::<LogMessageNotification>(LogMessageParams { kind, message });
    }

    pub fn begin(&mut self, message: &str) -> Progress {
        let token = ProgressToken::String(format!("{NAME}/{}", self.last_id));
        self.ask::<WorkDoneProgressCreateRequest>(WorkDoneProgressCreateParams {
            token: token.clone(),
        });
        let value = json!({"kind": "begin", "title": NAME, "message": message});
        self.notify::<ProgressNotification>(ProgressParams {
            token: token.clone(),
            value,
        });
        Progress(token)
    }

    pub fn end(&mut self, Progress(token): Progress) {
        let value = json!({"kind": "end"});
        self.notify::<ProgressNotification>(ProgressParams { token, value });
    }

    fn send(&mut self, mut message: Value, key: &str, content: impl Serialize) {
        message["jsonrpc"] = "2.0".into();
        match json!(content) {
            Value::Null if key == "params" => {}
            content => message[key] = content,
        }
        // A client that no longer reads has gone, and the end of the input follows.
        let _ = transport::write(&mut self.output, &message);
    }
}
