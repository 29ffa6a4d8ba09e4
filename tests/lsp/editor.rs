//! A client that speaks to `threadchart lsp` over its standard input and output.

use crate::common::{Tree, fixture};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// A server that is still there after this long is taken to hang.
const PATIENCE: Duration = Duration::from_secs(300);

/// In the bank, each thread takes the accounts and then the ledger. The second is a deadlock.
pub const IN_ORDER: &str = "(Bank.ACCOUNTS) { synchronized (Bank.LEDGER)";
pub const REVERSED: &str = "(Bank.LEDGER) { synchronized (Bank.ACCOUNTS)";

pub struct Editor<'t> {
    tree: &'t Tree,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Dropping it ends the server.
    alive: Sender<()>,
    watchdog: JoinHandle<Option<i32>>,
    last_id: u32,
    encoding: String,
    /// The text and version of each open file.
    buffers: BTreeMap<String, (String, u32)>,
    /// The server's capabilities.
    pub offer: Value,
    /// What has been pushed last, for each file that has any.
    pub shown: BTreeMap<String, Vec<Value>>,
    /// The server's notifications and requests.
    pub heard: Vec<Value>,
}

pub fn bank() -> Tree {
    Tree::copy_of(&fixture("lsp/bank"))
}

/// A copy of the bank in `folder`, with the deadlock.
pub fn add_deadlock(tree: &Tree, folder: &str) {
    let bank = bank();
    for file in bank.files() {
        let order = if file == "Teller.java" {
            REVERSED
        } else {
            IN_ORDER
        };
        tree.write(
            Path::new(folder).join(&file),
            bank.read(&file).replace(IN_ORDER, order),
        );
    }
}

pub fn uri(tree: &Tree, file: &str) -> String {
    let path = tree.path(file);
    let names = path.to_str().unwrap().split('/');
    let encoded = names.map(|it| utf8_percent_encode(it, NON_ALPHANUMERIC).to_string());
    format!("file://{}", Vec::from_iter(encoded).join("/"))
}

pub fn folder(tree: &Tree, name: &str) -> Value {
    json!({"uri": uri(tree, name), "name": name})
}

impl<'t> Editor<'t> {
    /// With the tree as its one folder. It says that it watches files, so the server does not.
    pub fn new(tree: &'t Tree, mut capabilities: Value) -> Self {
        capabilities["workspace"]["didChangeWatchedFiles"] = json!({"dynamicRegistration": true});
        Self::with(
            tree,
            json!({"workspaceFolders": [folder(tree, "")], "capabilities": capabilities}),
        )
    }

    pub fn with(tree: &'t Tree, params: Value) -> Self {
        let mut editor = Self::spawn(tree);
        editor.offer = editor.request("initialize", params)["capabilities"].take();
        editor.encoding = editor.offer["positionEncoding"]
            .as_str()
            .unwrap()
            .to_owned();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn spawn(tree: &'t Tree) -> Self {
        let mut command = tree.command(&["lsp", "--stdio"]);
        // Editors start servers anywhere.
        command
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (alive, dropped) = mpsc::channel();
        Self {
            tree,
            input: child.stdin.take().unwrap(),
            output: BufReader::new(child.stdout.take().unwrap()),
            alive,
            watchdog: thread::spawn(move || {
                if dropped.recv_timeout(PATIENCE).is_err() {
                    child.kill().unwrap();
                }
                child.wait().unwrap().code()
            }),
            last_id: 0,
            encoding: "utf-16".to_owned(),
            buffers: BTreeMap::new(),
            offer: Value::Null,
            shown: BTreeMap::new(),
            heard: Vec::new(),
        }
    }

    /// Closes the server's input, and gives its exit status.
    pub fn status(mut self) -> Option<i32> {
        drop(self.input);
        self.output.read_to_end(&mut Vec::new()).unwrap();
        self.alive.send(()).unwrap();
        self.watchdog.join().unwrap()
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.write_all(bytes.as_ref()).unwrap();
    }

    pub fn frame(&mut self, body: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.frame(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Gives the request's id, and does not wait.
    pub fn ask(&mut self, method: &str, params: Value) -> u32 {
        self.last_id += 1;
        self.frame(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        );
        self.last_id
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response();
        assert!(
            response["id"] == id && response.get("result").is_some(),
            "{response}"
        );
        response["result"].take()
    }

    pub fn response(&mut self) -> Value {
        loop {
            let message = self.receive();
            if message.get("method").is_none() {
                return message;
            }
        }
    }

    pub fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(
                self.output.read_line(&mut header).unwrap(),
                0,
                "the server has gone"
            );
        }
        let length = header
            .strip_prefix("Content-Length: ")
            .unwrap()
            .trim()
            .parse()
            .unwrap();
        let mut body = vec![0; length];
        self.output.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        if message["method"] == "textDocument/publishDiagnostics" {
            let (file, listed) = (
                self.file_of(&message["params"]["uri"]),
                &message["params"]["diagnostics"],
            );
            self.shown.insert(file, listed.as_array().unwrap().clone());
            self.shown.retain(|_, it| !it.is_empty());
        }
        if message.get("method").is_some() {
            self.heard.push(message.clone());
        }
        message
    }

    /// Any request is answered only once the server has caught up.
    pub fn settle(&mut self) -> &mut Self {
        self.request(
            "textDocument/codeLens",
            json!({"textDocument": {"uri": "untitled:1"}}),
        );
        self
    }

    /// `FILE CODE` of each diagnostic, once the server has caught up.
    pub fn codes(&mut self) -> Vec<String> {
        let all = self
            .settle()
            .shown
            .iter()
            .flat_map(|(file, listed)| listed.iter().map(move |it| (file, it)));
        all.map(|(file, it)| format!("{file} {}", it["code"].as_str().unwrap()))
            .collect()
    }

    /// The parameters of what has been heard with this method since it was last asked for.
    pub fn take(&mut self, method: &str) -> Vec<Value> {
        let taken = self.heard.extract_if(.., |it| it["method"] == method);
        taken.map(|mut it| it["params"].take()).collect()
    }

    pub fn document(&self, file: &str) -> Value {
        json!({"uri": uri(self.tree, file)})
    }

    pub fn open(&mut self, file: &str) {
        self.open_with(file, &self.tree.read(file));
    }

    pub fn open_with(&mut self, file: &str, text: &str) {
        self.buffers.insert(file.to_owned(), (text.to_owned(), 1));
        let item =
            json!({"uri": uri(self.tree, file), "languageId": "any", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub fn close(&mut self, file: &str) {
        self.buffers.remove(file);
        self.notify(
            "textDocument/didClose",
            json!({"textDocument": self.document(file)}),
        );
    }

    pub fn changed_on_disk(&mut self, file: &str) {
        let change = json!({"uri": uri(self.tree, file), "type": 2});
        self.notify(
            "workspace/didChangeWatchedFiles",
            json!({"changes": [change]}),
        );
    }

    /// An incremental edit of the first place that has `old`.
    pub fn replace(&mut self, file: &str, old: &str, new: &str) {
        let text = self.text(file);
        let start = text.find(old).unwrap();
        let range = json!({"start": self.position(&text, start), "end": self.position(&text, start + old.len())});
        self.edit(file, &range, new);
    }

    pub fn edit(&mut self, file: &str, range: &Value, new: &str) {
        let bytes = self.bytes(&self.text(file), range);
        let (text, version) = self.buffers.get_mut(file).unwrap();
        text.replace_range(bytes, new);
        *version += 1;
        let document = json!({"uri": uri(self.tree, file), "version": version});
        let changes = json!([{"range": range, "text": new}]);
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    /// A request with the cursor at the first place that has `text`.
    pub fn request_at(&mut self, method: &str, file: &str, text: &str) -> Value {
        let whole = self.text(file);
        let position = self.position(&whole, whole.find(text).unwrap());
        let context = json!({"includeDeclaration": false});
        self.request(
            method,
            json!({"textDocument": self.document(file), "position": position, "context": context}),
        )
    }

    /// As an editor would show it. What is not UTF-8 is Latin-1.
    pub fn text(&self, file: &str) -> String {
        if let Some((text, _)) = self.buffers.get(file) {
            return text.clone();
        }
        match String::from_utf8(std::fs::read(self.tree.path(file)).unwrap()) {
            Ok(text) => text.trim_start_matches('\u{feff}').to_owned(),
            Err(error) => error.into_bytes().into_iter().map(char::from).collect(),
        }
    }

    pub fn under(&self, file: &str, range: &Value) -> String {
        let text = self.text(file);
        text[self.bytes(&text, range)].to_owned()
    }

    /// `FILE:LINE TEXT`, without folders.
    pub fn quote(&self, location: &Value) -> String {
        let (file, range) = (self.file_of(&location["uri"]), &location["range"]);
        let line = range["start"]["line"].as_u64().unwrap() + 1;
        format!(
            "{}:{line} {}",
            file.rsplit('/').next().unwrap(),
            self.under(&file, range)
        )
    }

    /// From the tree's root.
    pub fn file_of(&self, uri: &Value) -> String {
        let encoded = uri.as_str().unwrap().strip_prefix("file://").unwrap();
        assert!(encoded.bytes().all(|it| it.is_ascii_graphic()), "{uri}");
        let path = PathBuf::from(&*percent_decode_str(encoded).decode_utf8().unwrap());
        path.strip_prefix(self.tree.path(""))
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned()
    }

    fn position(&self, text: &str, offset: usize) -> Value {
        let before = text[..offset].replace("\r\n", "\n").replace('\r', "\n");
        let line = before.rsplit('\n').next().unwrap();
        let character = match &*self.encoding {
            "utf-8" => line.len(),
            "utf-16" => line.encode_utf16().count(),
            _ => line.chars().count(),
        };
        json!({"line": before.matches('\n').count(), "character": character})
    }

    /// By search, so that it shares nothing with the server's arithmetic.
    fn bytes(&self, text: &str, range: &Value) -> std::ops::Range<usize> {
        let order = |it: &Value| (it["line"].as_u64(), it["character"].as_u64());
        let offsets = text.char_indices().map(|it| it.0).chain([text.len()]);
        let splits_a_line_end =
            |it: usize| text[..it].ends_with('\r') && text[it..].starts_with('\n');
        let offsets = Vec::from_iter(offsets.filter(|&it| !splits_a_line_end(it)));
        let [start, end] = ["start", "end"].map(|end| {
            let at = offsets[offsets
                .partition_point(|&it| order(&self.position(text, it)) < order(&range[end]))];
            assert_eq!(self.position(text, at), range[end]);
            at
        });
        start..end
    }
}
