//! Notes what the client says has changed. The analysis follows later.

use crate::server::Server;
use crate::transport::{Call, contained, error, parse};
use crate::uri;
use gen_lsp_types::json_rpc::Error;
use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams, ErrorCodes,
    LspNotificationMethod as Method, MessageType, Registration, RegistrationParams,
    RegistrationRequest, Uri, WatchKind, WorkspaceFolder,
};
use serde_json::{Value, json};
use threadchart_session::WATCHED_PATTERNS;

impl Server<'_> {
    pub fn take_notice(&mut self, Call { method, params }: Call) {
        if let Err(error) = contained(|| self.note(Method::from(&*method), params)) {
            self.client
                .log(MessageType::Error, format!("{method}: {}", error.message));
        }
    }

    /// A baseline may have any name, which is known only once the configuration has been read.
    pub fn watch_named_files(&mut self) {
        for file in self.projects.newly_named_files() {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let pattern = format!("**/{}", name.replace(['[', ']', '{', '}'], "?"));
            self.watch(&file.to_string_lossy(), &[json!({"globPattern": pattern})]);
        }
    }

    fn note(&mut self, method: Method, params: Value) -> Result<(), Error> {
        match method {
            Method::Initialized => {
                // When a folder is deleted or renamed, clients tell of it and not of its files.
                let folders = json!({"globPattern": "**/*", "kind": WatchKind::Delete});
                let files = WATCHED_PATTERNS.map(|it| json!({"globPattern": it}));
                self.watch("source", &[&files[..], &[folders]].concat());
            }
            Method::TextDocumentDidOpen => {
                let item = parse::<DidOpenTextDocumentParams>(params)?.text_document;
                let document = self.documents.open(item);
                document
                    .into_iter()
                    .for_each(|it| self.projects.set_buffer(it));
            }
            Method::TextDocumentDidChange => self.edit(parse(params)?)?,
            Method::TextDocumentDidSave => {
                let DidSaveTextDocumentParams {
                    text_document,
                    text,
                } = parse(params)?;
                // The saved text puts right a buffer that missed an edit.
                let document = self.documents.get_mut(&text_document.uri);
                if let Some((document, text)) = document.zip(text).filter(|it| it.0.text != it.1) {
                    document.text = text;
                    self.projects.set_buffer(document);
                }
                self.changed_on_disk(&text_document.uri);
            }
            Method::TextDocumentDidClose => {
                let uri = parse::<DidCloseTextDocumentParams>(params)?
                    .text_document
                    .uri;
                let document = self.documents.close(&uri);
                document
                    .into_iter()
                    .for_each(|it| self.projects.clear_buffer(&it));
            }
            Method::WorkspaceDidChangeWatchedFiles => {
                for change in parse::<DidChangeWatchedFilesParams>(params)?.changes {
                    self.changed_on_disk(&change.uri);
                }
            }
            Method::WorkspaceDidChangeWorkspaceFolders => {
                let event = parse::<DidChangeWorkspaceFoldersParams>(params)?.event;
                let paths = |all: &[WorkspaceFolder]| {
                    Vec::from_iter(all.iter().filter_map(|it| uri::to_path(&it.uri)))
                };
                self.projects
                    .change_folders(&paths(&event.removed), paths(&event.added));
            }
            _ => return Ok(()),
        }
        self.is_behind = true;
        Ok(())
    }

    fn edit(&mut self, params: DidChangeTextDocumentParams) -> Result<(), Error> {
        let (version, uri) = (
            params.text_document.version,
            params.text_document.text_document_identifier.uri,
        );
        let Some(document) = self.documents.get_mut(&uri) else {
            return Ok(());
        };
        (document.edit(version, params.content_changes, self.capabilities.encoding))
            .map_err(|cause| error(ErrorCodes::InvalidParams, format!("{uri}: {cause}")))?;
        self.projects.set_buffer(document);
        Ok(())
    }

    fn changed_on_disk(&mut self, uri: &Uri) {
        if let Some(path) = uri::to_path(uri) {
            self.projects.changed_on_disk(&path);
        }
    }

    fn watch(&mut self, id: &str, watchers: &[Value]) {
        if !self.capabilities.watches_files {
            return;
        }
        let registration = Registration {
            id: id.to_owned(),
            method: Method::WorkspaceDidChangeWatchedFiles.into(),
            register_options: Some(json!({"watchers": watchers})),
        };
        self.client.ask::<RegistrationRequest>(RegistrationParams {
            registrations: vec![registration],
        });
    }
}
