//! The diagnostics as they stand, and how the client learns what has changed in them.

use crate::capabilities::{Capabilities, Delivery};
use crate::client::Client;
use crate::diagnostics::{Sheet, Sheets};
use crate::uri;
use gen_lsp_types::{
    Diagnostic, DiagnosticRefreshRequest, DocumentDiagnosticParams, PreviousResultId,
    PublishDiagnosticsNotification, PublishDiagnosticsParams, Uri,
};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Default)]
pub struct Ledger {
    sheets: Sheets,
    /// The files whose changes a client that pulls has not yet asked for.
    unpulled: BTreeMap<PathBuf, Uri>,
}

impl Ledger {
    pub fn replace(&mut self, sheets: Sheets, capabilities: &Capabilities, client: &mut Client) {
        let before = std::mem::replace(&mut self.sheets, sheets);
        let gone = before.iter().filter(|it| !self.sheets.contains_key(it.0));
        let (mut edited, mut others) = (Vec::new(), Vec::new());
        for (path, Sheet { uri, .. }) in self.sheets.iter().chain(gone) {
            let revision = self.sheets.get(path).and_then(|it| it.revision);
            if revision.is_some() && revision != before.get(path).and_then(|it| it.revision) {
                edited.push((path, uri));
            } else if listed(&before, path) != listed(&self.sheets, path) {
                others.push((path, uri));
            }
        }
        match capabilities.delivery {
            // The edited files come last, so whoever has seen their version has seen all.
            Delivery::Push => others.into_iter().chain(edited).for_each(|(path, uri)| {
                client.notify::<PublishDiagnosticsNotification>(PublishDiagnosticsParams {
                    uri: uri.clone(),
                    version: self.version(path),
                    diagnostics: listed(&self.sheets, path).to_vec(),
                });
            }),
            // The client asks for an edited file by itself.
            Delivery::Pull if others.is_empty() => {}
            Delivery::Pull if capabilities.refreshes_diagnostics => {
                client.ask::<DiagnosticRefreshRequest>(())
            }
            Delivery::Pull => self
                .unpulled
                .extend(others.into_iter().map(|it| (it.0.clone(), it.1.clone()))),
        }
    }

    /// A client that cannot be told to pull again gets the other files' changes with it.
    pub fn document_report(
        &mut self,
        params: &DocumentDiagnosticParams,
        capabilities: &Capabilities,
    ) -> Value {
        let path = uri::to_path(&params.text_document.uri).unwrap_or_default();
        let mut report = self.report(&path, params.previous_result_id.as_deref());
        self.unpulled.remove(&path);
        if capabilities.related_documents && !self.unpulled.is_empty() {
            let unpulled = std::mem::take(&mut self.unpulled).into_iter();
            let related = unpulled.map(|(path, uri)| (uri.0, self.report(&path, None)));
            report["relatedDocuments"] = Map::from_iter(related).into();
        }
        report
    }

    pub fn workspace_report(&self, previous: &[PreviousResultId]) -> Value {
        let present = self
            .sheets
            .iter()
            .map(|(path, it)| (path.clone(), (&it.uri, None)));
        let known = previous
            .iter()
            .filter_map(|it| Some((uri::to_path(&it.uri)?, (&it.uri, Some(&*it.value)))));
        let files: BTreeMap<_, _> = present.chain(known).collect();
        let items = files.into_iter().map(|(path, (uri, previous))| {
            let mut report = self.report(&path, previous);
            report["uri"] = json!(uri);
            report["version"] = json!(self.version(&path));
            report
        });
        json!({"items": Vec::from_iter(items)})
    }

    fn report(&self, path: &Path, previous: Option<&str>) -> Value {
        let items = json!(listed(&self.sheets, path));
        let id = format!("{:016x}", xxh3_64(items.to_string().as_bytes()));
        match previous == Some(&id) {
            true => json!({"kind": "unchanged", "resultId": id}),
            false => json!({"kind": "full", "resultId": id, "items": items}),
        }
    }

    fn version(&self, path: &Path) -> Option<i32> {
        Some(self.sheets.get(path)?.revision?.version)
    }
}

fn listed<'a>(sheets: &'a Sheets, path: &Path) -> &'a [Diagnostic] {
    sheets.get(path).map_or(&[], |it| &it.diagnostics)
}
