//! Code actions on findings: the fixes that are sure to be safe, and a suppression.

mod retest;
mod start;
mod suppress;

use crate::capabilities::Capabilities;
use crate::diagnostics;
use crate::navigation::show_command;
use crate::view::View;
use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, CodeActionParams, DocumentChange, Edit,
    OptionalVersionedTextDocumentIdentifier, Range, TextDocumentEdit, TextDocumentIdentifier,
    TextEdit, WorkspaceEdit,
};
use threadchart_ir::{FileId, FunctionRef, InstructionId, Location, Span};
use threadchart_pcfg::{Finding, Pcfg};

/// One replacement in the finding's file.
struct Fix {
    title: String,
    span: Span,
    text: String,
}

/// For the findings on the lines of the range.
pub fn offered(
    view: &View,
    file: FileId,
    params: &CodeActionParams,
    capabilities: &Capabilities,
) -> Vec<CodeAction> {
    let is_wanted = |kinds: &Vec<_>| {
        kinds
            .iter()
            .any(|it| matches!(it, CodeActionKind::QuickFix | CodeActionKind::Empty))
    };
    if !params.context.only.as_ref().is_none_or(is_wanted) {
        return Vec::new();
    }
    let lines = params.range.start.line..=params.range.end.line;
    let mut actions = Vec::new();
    for finding in view.findings().filter(|it| it.location.file == file) {
        if !lines.contains(&view.position(file, finding.location.offset).line)
            || diagnostics::is_about_suppression(finding)
        {
            continue;
        }
        let action = |fix: Fix| CodeAction {
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostics::of_finding(view, finding)]),
            edit: Some(edit(view, file, &fix, capabilities)),
            title: fix.title,
            ..CodeAction::default()
        };
        let mended = mend(view, finding).map(action);
        actions.extend(mended.map(|it| CodeAction {
            is_preferred: Some(true),
            ..it
        }));
        let comment = suppress::comment(view.text(file), finding);
        let command = (capabilities.shows_documents).then(|| {
            show_command(
                "Write the reason".to_owned(),
                reason_in(view, file, &comment),
            )
        });
        let suppression = CodeAction {
            command,
            ..action(comment)
        };
        // One comment silences all of a rule's findings on its line.
        if !actions.iter().any(|it| it.edit == suppression.edit) {
            actions.push(suppression);
        }
    }
    actions
}

fn mend(view: &View, finding: &Finding) -> Option<Fix> {
    let (pcfg, function) = (view.pcfg, view.pcfg.function_at(finding.location)?);
    let gaps = &pcfg.workspace.files[function.file].ir.gaps;
    let span = pcfg.workspace.function(function).span;
    // What does not parse cannot be shown to be safe.
    if view
        .snapshot
        .half_typed
        .iter()
        .any(|it| it.file == function.file)
        || gaps
            .iter()
            .any(|it| it.span.start <= span.end && span.start <= it.span.end)
    {
        return None;
    }
    let call = call_at(pcfg, function, finding.location)?;
    match finding.rule {
        "thread-misuse" => start::fix(pcfg, function, call),
        "wait-outside-loop" => retest::fix(
            pcfg,
            function,
            call,
            finding.witness.notes.first()?.location,
        ),
        _ => None,
    }
}

fn call_at(pcfg: &Pcfg, function: FunctionRef, at: Location) -> Option<InstructionId> {
    let instructions = &pcfg.workspace.function(function).body.instructions;
    instructions
        .position(|it| it.at == at.offset && matches!(it.op, threadchart_ir::Op::Call { .. }))
}

fn edit(view: &View, file: FileId, fix: &Fix, capabilities: &Capabilities) -> WorkspaceEdit {
    let (uri, edit) = (
        view.uri(file),
        TextEdit {
            range: view.range(file, fix.span),
            new_text: fix.text.clone(),
        },
    );
    if !capabilities.versioned_edits {
        return WorkspaceEdit {
            changes: Some([(uri, vec![edit])].into()),
            ..WorkspaceEdit::default()
        };
    }
    let change = TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier {
            version: view.document(file).map(|it| it.revision.version),
            text_document_identifier: TextDocumentIdentifier { uri },
        },
        edits: vec![Edit::TextEdit(edit)],
    };
    WorkspaceEdit {
        document_changes: Some(vec![DocumentChange::TextDocumentEdit(change)]),
        ..WorkspaceEdit::default()
    }
}

/// Where the stand-in for the reason is, once the comment has been put in.
fn reason_in(view: &View, file: FileId, comment: &Fix) -> lsp::Location {
    let before = comment
        .text
        .split(suppress::REASON)
        .next()
        .unwrap_or_default();
    let mut start = view.position(file, comment.span.start);
    start.character += view.encoding.width(before);
    let mut end = start;
    end.character += view.encoding.width(suppress::REASON);
    lsp::Location {
        uri: view.uri(file),
        range: Range { start, end },
    }
}
