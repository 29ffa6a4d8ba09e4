//! `threadchart lsp` as a child process, and just enough of a client to edit and to pull diagnostics.

use crate::typist::Keystroke;
use anyhow::{Context, Result, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.');

pub struct Server {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Numbers requests and versions alike.
    sent: u32,
}

impl Server {
    pub fn start(binary: &str, folder: &Path) -> Result<Self> {
        let mut command = Command::new(binary);
        let command = command
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let mut server = Self {
            input: child.stdin.take().context("no input")?,
            output: BufReader::new(child.stdout.take().context("no output")?),
            child,
            sent: 0,
        };
        let capabilities = json!({
            "general": {"positionEncodings": ["utf-8"]},
            "textDocument": {"diagnostic": {"relatedDocumentSupport": true}},
        });
        server.ask(
            "initialize",
            json!({"rootUri": uri(folder), "capabilities": capabilities}),
        )?;
        server.tell("initialized", json!({}))?;
        Ok(server)
    }

    pub fn open(&mut self, path: &Path, text: &str) -> Result<()> {
        let language = if path.extension().is_some_and(|it| it == "rs") {
            "rust"
        } else {
            "java"
        };
        let document =
            json!({"uri": uri(path), "languageId": language, "version": 0, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}))?;
        self.pull(path)
    }

    /// Returns once the diagnostics have come. The replacements must run backwards through `text`,
    /// which is as it was before them.
    pub fn edit(&mut self, path: &Path, text: &str, keystroke: &Keystroke) -> Result<()> {
        let changes = keystroke.iter().map(|(range, new)| {
            let [start, end] = [range.start, range.end].map(|it| position(text, it));
            json!({"range": {"start": start, "end": end}, "text": new})
        });
        let document = json!({"uri": uri(path), "version": self.sent});
        let params =
            json!({"textDocument": document, "contentChanges": changes.collect::<Value>()});
        self.tell("textDocument/didChange", params)?;
        self.pull(path)
    }

    pub fn save_and_close(&mut self, path: &Path, text: &str) -> Result<()> {
        fs::write(path, text)?;
        let params = json!({"textDocument": {"uri": uri(path)}});
        self.tell("textDocument/didSave", params.clone())?;
        self.tell("textDocument/didClose", params)
    }

    /// In MiB; on Linux only.
    pub fn resident(&self) -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let kib = status.split_once("VmRSS:")?.1.split_whitespace().next()?;
        Some(kib.parse::<f64>().ok()? / 1024.0)
    }

    /// In milliseconds, of all its threads; on Linux only.
    pub fn cpu_time(&self) -> Option<f64> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id())).ok()?;
        let times = threads.map(|thread| {
            let figures = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
            Some(figures.split_whitespace().next()?.parse::<f64>().ok()? / 1e6)
        });
        times.sum()
    }

    fn pull(&mut self, path: &Path) -> Result<()> {
        self.ask(
            "textDocument/diagnostic",
            json!({"textDocument": {"uri": uri(path)}}),
        )
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<()> {
        self.sent += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}))?;
        loop {
            let message = self.receive()?;
            ensure!(message["method"] != "window/showMessage", "{message}");
            if message["method"].is_null() {
                ensure!(message["error"].is_null(), "{method} failed: {message}");
                return Ok(());
            }
        }
    }

    fn tell(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}))
    }

    fn send(&mut self, message: Value) -> Result<()> {
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        Ok(self.input.write_all(framed.as_bytes())?)
    }

    fn receive(&mut self) -> Result<Value> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            ensure!(
                self.output.read_line(&mut head)? > 0,
                "the server has ended"
            );
        }
        let length = head
            .lines()
            .find_map(|it| it.strip_prefix("Content-Length: "));
        let mut body = vec![0; length.context("no length")?.parse()?];
        self.output.read_exact(&mut body)?;
        Ok(serde_json::from_slice(&body)?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn uri(path: &Path) -> String {
    format!(
        "file://{}",
        utf8_percent_encode(&path.to_string_lossy(), ESCAPED)
    )
}

fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    let line_start = before.rfind('\n').map_or(0, |it| it + 1);
    json!({"line": before.matches('\n').count(), "character": offset - line_start})
}
