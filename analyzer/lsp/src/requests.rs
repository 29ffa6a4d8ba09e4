//! Answers each request from an analysis of the text as it was when the request came.

use crate::navigation::{self, Reach, SHOW_COMMAND};
use crate::server::Server;
use crate::transport::{Call, contained, error, parse};
use crate::view::View;
use crate::{actions, hover};
use gen_lsp_types::json_rpc::{Error, Id};
use gen_lsp_types::{
    CodeActionParams, CodeLensParams, DocumentDiagnosticParams, ErrorCodes, ExecuteCommandParams,
    LspErrorCodes, LspRequestMethod as Method, ShowDocumentParams, ShowDocumentRequest,
    TextDocumentPositionParams, WorkspaceDiagnosticParams,
};
use serde::Serialize;
use serde_json::{Value, json};
use threadchart_ir::Location;

type Answer = Result<Value, Error>;

impl Server<'_> {
    pub fn answer(&mut self, id: &Id, Call { method, params }: Call) -> Answer {
        let handler: fn(&mut Self, Value) -> Answer = match Method::from(&*method) {
            Method::TextDocumentHover => Self::hover,
            Method::TextDocumentDefinition => Self::definition,
            Method::TextDocumentReferences => Self::references,
            Method::TextDocumentCodeLens => Self::code_lenses,
            Method::TextDocumentCodeAction => Self::code_actions,
            Method::TextDocumentDiagnostic => Self::document_diagnostics,
            Method::WorkspaceDiagnostic => Self::workspace_diagnostics,
            Method::WorkspaceExecuteCommand => Self::execute,
            Method::Initialize => {
                return Err(error(
                    ErrorCodes::InvalidRequest,
                    "the server is initialised already",
                ));
            }
            _ => {
                return Err(error(
                    ErrorCodes::MethodNotFound,
                    format!("no method is named `{method}`"),
                ));
            }
        };
        if self.inbox.is_cancelled(id)
            || self.catch_up(Some(id)).is_err()
            || self.inbox.is_cancelled(id)
        {
            let code = ErrorCodes::Custom(LspErrorCodes::RequestCancelled.into());
            return Err(error(code, "cancelled"));
        }
        contained(|| handler(self, params))
    }

    fn hover(&mut self, params: Value) -> Answer {
        self.at_cursor(params, |view, at| {
            hover::hover(view, at, &self.capabilities)
        })
    }

    fn definition(&mut self, params: Value) -> Answer {
        self.at_cursor(params, |view, at| {
            navigation::places(view, at, Reach::Peers)
        })
    }

    fn references(&mut self, params: Value) -> Answer {
        let reach = match params["context"]["includeDeclaration"] == true {
            true => Reach::AllAndOrigin,
            false => Reach::All,
        };
        self.at_cursor(params, |view, at| navigation::places(view, at, reach))
    }

    fn at_cursor<T: Serialize>(
        &self,
        params: Value,
        answer: impl FnOnce(&View, Location) -> Option<T>,
    ) -> Answer {
        let TextDocumentPositionParams {
            text_document,
            position,
        } = parse(params)?;
        let view = self.view_of(&text_document.uri);
        Ok(json!(view.and_then(|(view, file)| answer(
            &view,
            view.location(file, position)
        ))))
    }

    fn code_lenses(&mut self, params: Value) -> Answer {
        let uri = parse::<CodeLensParams>(params)?.text_document.uri;
        let mut served = std::mem::take(&mut self.lenses);
        let lenses = json!(served.serve(uri, self));
        self.lenses = served;
        Ok(lenses)
    }

    fn code_actions(&mut self, params: Value) -> Answer {
        let params: CodeActionParams = parse(params)?;
        let view = self.view_of(&params.text_document.uri);
        let actions =
            view.map(|(view, file)| actions::offered(&view, file, &params, &self.capabilities));
        Ok(json!(actions.unwrap_or_default()))
    }

    fn document_diagnostics(&mut self, params: Value) -> Answer {
        let params: DocumentDiagnosticParams = parse(params)?;
        Ok(self.ledger.document_report(&params, &self.capabilities))
    }

    fn workspace_diagnostics(&mut self, params: Value) -> Answer {
        let params: WorkspaceDiagnosticParams = parse(params)?;
        Ok(self.ledger.workspace_report(&params.previous_result_ids))
    }

    fn execute(&mut self, params: Value) -> Answer {
        let ExecuteCommandParams {
            command, arguments, ..
        } = parse(params)?;
        if command != SHOW_COMMAND {
            return Err(error(
                ErrorCodes::InvalidParams,
                format!("no command is named `{command}`"),
            ));
        }
        let [place]: [gen_lsp_types::Location; 1] = parse(json!(arguments))?;
        if self.capabilities.shows_documents {
            self.client.ask::<ShowDocumentRequest>(ShowDocumentParams {
                uri: place.uri,
                external: None,
                take_focus: Some(true),
                selection: Some(place.range),
            });
        }
        Ok(Value::Null)
    }
}
