//! JSON-RPC over a stream of bytes. After a broken frame, reading finds the start of the next.

use gen_lsp_types::ErrorCodes;
use gen_lsp_types::json_rpc::{Error, Id};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::io::{self, BufRead, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A greater length is taken for a broken header.
const MAX_MESSAGE_BYTES: u64 = 256 << 20;
const LENGTH_HEADER: &str = "content-length:";

#[derive(Debug, PartialEq)]
pub enum Message {
    Request(Id, Call),
    Notification(Call),
    /// The server's own requests need no answer.
    Response,
    /// Answered with this error.
    Unusable(Id, Error),
}

#[derive(Debug, PartialEq)]
pub struct Call {
    pub method: String,
    pub params: Value,
}

/// `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Message> {
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The body of a broken frame ends with no line break, so it runs into the next header.
        if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse::<u64>().ok();
        }
        match line.trim() {
            "" if has_header => break,
            text => has_header |= !text.is_empty(),
        }
    }
    let Some(length) = length.filter(|&it| it <= MAX_MESSAGE_BYTES) else {
        let cause = format!(
            "the header has no Content-Length of at most {} MiB",
            MAX_MESSAGE_BYTES >> 20
        );
        return Some(Message::Unusable(
            Id::Null,
            error(ErrorCodes::ParseError, cause),
        ));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(match serde_json::from_slice(&body) {
        Ok(value) => classify(value),
        Err(cause) => Message::Unusable(Id::Null, error(ErrorCodes::ParseError, cause)),
    })
}

fn classify(mut message: Value) -> Message {
    let is_response = message.get("result").or(message.get("error")).is_some();
    let mut take = |key| message.get_mut(key).map(Value::take);
    let id = take("id").map(|id| serde_json::from_value(id).unwrap_or(Id::Null));
    match (take("method"), id) {
        (Some(Value::String(method)), id) => {
            let params = take("params").unwrap_or_default();
            let call = Call { method, params };
            match id {
                Some(id) => Message::Request(id, call),
                None => Message::Notification(call),
            }
        }
        (None, _) if is_response => Message::Response,
        (_, id) => Message::Unusable(
            id.unwrap_or(Id::Null),
            error(ErrorCodes::InvalidRequest, "the message names no method"),
        ),
    }
}

pub fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_string(message)?;
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

pub fn parse<T: DeserializeOwned>(params: Value) -> Result<T, Error> {
    serde_json::from_value(params).map_err(|cause| error(ErrorCodes::InvalidParams, cause))
}

pub fn error(code: ErrorCodes, message: impl ToString) -> Error {
    Error {
        code,
        message: message.to_string(),
        data: None,
    }
}

/// Turns a panic into an error, so that it costs one message.
pub fn contained<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or(panic.downcast_ref::<&str>().copied());
        let message = format!("internal error: {}", cause.unwrap_or("a panic"));
        Err(error(ErrorCodes::InternalError, message))
    })
}

#[cfg(test)]
mod tests {
    use super::{ErrorCodes, contained};

    #[test]
    fn a_panic_becomes_an_error_with_its_cause() {
        let index = 3;
        let error = contained::<()>(|| panic!("no frame {index}")).unwrap_err();
        assert_eq!(error.code, ErrorCodes::InternalError);
        assert_eq!(error.message, "internal error: no frame 3");
    }
}
