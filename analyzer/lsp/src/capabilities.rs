//! What the client can do, and what the server offers it.

use crate::navigation::SHOW_COMMAND;
use crate::text::Encoding;
use crate::{NAME, uri};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Read key by key, since clients differ in how they write what they lack.
pub struct Capabilities {
    pub encoding: Encoding,
    pub delivery: Delivery,
    pub markdown: bool,
    pub related_information: bool,
    pub related_documents: bool,
    pub refreshes_diagnostics: bool,
    pub refreshes_lenses: bool,
    pub versioned_edits: bool,
    pub shows_documents: bool,
    pub shows_progress: bool,
    pub watches_files: bool,
    pub wants_hints: bool,
}

/// How diagnostics get to the client.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Push,
    Pull,
}

impl Capabilities {
    /// From the parameters of `initialize`.
    pub fn new(params: &Value) -> Self {
        let at = |path: &str| params["capabilities"].pointer(path).unwrap_or(&Value::Null);
        let has = |path| at(path) == true;
        let names = |path| {
            at(path)
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
        };
        let refreshes_diagnostics = has("/workspace/diagnostics/refreshSupport");
        // An edit changes findings in other files, so pulling is right only for a client that pulls
        // them all again when told. Neovim leaves out either the open files or the closed ones.
        let pulls_in_full = refreshes_diagnostics && params["clientInfo"]["name"] != "Neovim";
        let can_pull = at("/textDocument/diagnostic").is_object();
        let takes_pushes = !at("/textDocument/publishDiagnostics").is_null();
        Self {
            encoding: names("/general/positionEncodings")
                .find_map(Encoding::named)
                .unwrap_or(Encoding::Utf16),
            delivery: match can_pull && (pulls_in_full || !takes_pushes) {
                true => Delivery::Pull,
                false => Delivery::Push,
            },
            markdown: names("/textDocument/hover/contentFormat").any(|it| it == "markdown"),
            related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            related_documents: has("/textDocument/diagnostic/relatedDocumentSupport"),
            refreshes_diagnostics,
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            shows_documents: has("/window/showDocument/support"),
            shows_progress: has("/window/workDoneProgress"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            wants_hints: params["initializationOptions"]["coverageHints"] != false,
        }
    }

    /// The result of `initialize`.
    pub fn offer(&self) -> Value {
        let mut offered = json!({
            "positionEncoding": self.encoding.name(),
            "textDocumentSync": {
                "openClose": true,
                "change": gen_lsp_types::TextDocumentSyncKind::Incremental,
                "save": {"includeText": true},
            },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "codeLensProvider": {"resolveProvider": false},
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "executeCommandProvider": {"commands": [SHOW_COMMAND]},
            "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
        });
        if self.delivery == Delivery::Pull {
            offered["diagnosticProvider"] = json!({
                "identifier": NAME,
                "interFileDependencies": true,
                "workspaceDiagnostics": true,
            });
        }
        json!({
            "capabilities": offered,
            "serverInfo": {"name": NAME, "version": env!("CARGO_PKG_VERSION")},
        })
    }
}

/// The folders that `initialize` names, in the newest of its three ways.
pub fn folders(params: &Value) -> Vec<PathBuf> {
    let path = |uri: &Value| uri::to_path(&uri.as_str()?.into());
    let listed = params["workspaceFolders"].as_array().into_iter().flatten();
    let listed: Vec<_> = listed.filter_map(|it| path(&it["uri"])).collect();
    if !listed.is_empty() {
        return listed;
    }
    let root = path(&params["rootUri"]).or_else(|| params["rootPath"].as_str().map(PathBuf::from));
    Vec::from_iter(root.filter(|it| it.is_absolute()))
}
