//! Findings, hints and unusable files, as diagnostics.

use crate::documents::{Documents, Revision};
use crate::hints::Hints;
use crate::projects::{Project, Projects};
use crate::text::{self, Encoding};
use crate::view::View;
use crate::{NAME, uri};
use gen_lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Message,
    Position, Range, Uri,
};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use threadchart_ir::{Location, Span};
use threadchart_pcfg::{Finding, Severity};
use threadchart_session::{Error, Problem, decode, resolve};

const UNUSED_SUPPRESSION: &str = "unused-suppression";

/// Each open file, and each other that has diagnostics.
pub type Sheets = BTreeMap<PathBuf, Sheet>;

/// The diagnostics of one file.
pub struct Sheet {
    pub uri: Uri,
    /// If it is open.
    pub revision: Option<Revision>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn all(
    projects: &Projects,
    documents: &Documents,
    hints: &Hints,
    encoding: Encoding,
) -> Sheets {
    let open = documents.iter().map(|it| {
        let sheet = Sheet {
            uri: it.uri.clone(),
            revision: Some(it.revision),
            diagnostics: Vec::new(),
        };
        (it.path.clone(), sheet)
    });
    let mut sheets: Sheets = open.collect();
    for project in projects.iter() {
        for (path, diagnostic) in troubles(project, encoding) {
            add(&mut sheets, &path, diagnostic);
        }
        let Some(snapshot) = project.live.snapshot() else {
            continue;
        };
        let view = View::new(snapshot, documents, encoding);
        for finding in view.findings() {
            let file = finding.location.file;
            if !projects.is_overruled(project, snapshot.path_of(file)) {
                add(&mut sheets, view.path(file), of_finding(&view, finding));
            }
        }
    }
    for document in documents.iter().filter(|_| hints.has_any()) {
        if let Some(((snapshot, file), sheet)) = projects
            .reading(&document.path)
            .zip(sheets.get_mut(&document.path))
        {
            sheet
                .diagnostics
                .extend(hints.of(&View::new(snapshot, documents, encoding), file));
        }
    }
    sheets
}

/// Two folders can share a configuration or a linked file, which is then reported once.
fn add(sheets: &mut Sheets, path: &Path, diagnostic: Diagnostic) {
    let sheet = sheets.entry(path.to_owned()).or_insert_with(|| Sheet {
        uri: uri::from_path(path),
        revision: None,
        diagnostics: Vec::new(),
    });
    if !sheet.diagnostics.contains(&diagnostic) {
        sheet.diagnostics.push(diagnostic);
    }
}

pub fn of_finding(view: &View, finding: &Finding) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
        Severity::Note => DiagnosticSeverity::Information,
    };
    let range = view.range(finding.location.file, span_of(view, finding));
    let steps = view.pcfg.related(&finding.witness).into_iter();
    Diagnostic {
        related_information: Some(
            steps
                .map(|(at, message)| related(view, at, message))
                .collect(),
        ),
        tags: (finding.rule == UNUSED_SUPPRESSION).then(|| vec![DiagnosticTag::Unnecessary]),
        ..diagnostic(range, severity, finding.rule, finding.message.clone())
    }
}

pub fn span_of(view: &View, finding: &Finding) -> Span {
    let (text, offset) = (view.text(finding.location.file), finding.location.offset);
    match is_about_suppression(finding) {
        true => text::run_of(text, offset, |it| it.is_alphanumeric() || it == '-'),
        false => text::operation(text, offset),
    }
}

pub fn is_about_suppression(finding: &Finding) -> bool {
    finding.rule.ends_with("-suppression")
}

pub fn related(view: &View, at: Location, message: String) -> DiagnosticRelatedInformation {
    DiagnosticRelatedInformation {
        location: view.place(at),
        message,
    }
}

pub fn diagnostic(
    range: Range,
    severity: DiagnosticSeverity,
    code: &str,
    message: String,
) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(severity),
        code: Some(Code::String(code.to_owned())),
        source: Some(NAME.to_owned()),
        message: Message::String(message),
        ..Diagnostic::default()
    }
}

/// A configuration or baseline that stops the analysis, and the files that it had to leave out.
fn troubles(project: &Project, encoding: Encoding) -> Vec<(PathBuf, Diagnostic)> {
    let placed = |file: &str, at: Option<threadchart_ir::Position>, severity, code, cause: &str| {
        let path = resolve(project.directory(), file);
        let range = at
            .and_then(|at| rest_of_line(&path, at, encoding))
            .unwrap_or_default();
        (path, diagnostic(range, severity, code, cause.to_owned()))
    };
    let problems: &[Problem] = match (project.live.error(), project.live.snapshot()) {
        (Some(Error::Malformed { file, at, cause }), _) => {
            return vec![placed(
                file,
                Some(*at),
                DiagnosticSeverity::Error,
                "configuration",
                cause,
            )];
        }
        (Some(Error::NoSource { problems, .. }), _) => problems,
        (_, Some(snapshot)) => &snapshot.analysis.problems,
        _ => &[],
    };
    let warn = |it: &Problem| {
        placed(
            &it.file,
            it.at,
            DiagnosticSeverity::Warning,
            it.kind.name(),
            &it.reason,
        )
    };
    problems.iter().map(warn).collect()
}

fn rest_of_line(path: &Path, at: threadchart_ir::Position, encoding: Encoding) -> Option<Range> {
    let (text, line) = (decode(std::fs::read(path).ok()?), at.line - 1);
    let [start, end] = [at.column - 1, u32::MAX].map(|character| {
        let offset = Encoding::Utf32.offset(&text, Position { line, character });
        Position {
            line,
            character: encoding.column(&text, offset),
        }
    });
    Some(Range { start, end })
}
