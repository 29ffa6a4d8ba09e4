//! Findings as SARIF 2.1.0.

use super::Findings;
use crate::output::write_json;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};
use threadchart_ir::Location;
use threadchart_lsp::escape_path;
use threadchart_pcfg::{Finding, ShownGap, ShownLocation, StepKind, Trace};
use threadchart_rules::Rule;
use threadchart_rules::triage::{Disposition, Judged};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Stands for the working directory. Its value is left out, so that a log is the same on any machine.
const BASE: &str = "%SRCROOT%";

impl Findings<'_> {
    pub fn write_sarif(&self, out: &mut impl Write) -> io::Result<()> {
        let log = json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": env!("CARGO_BIN_NAME"),
                    "semanticVersion": env!("CARGO_PKG_VERSION"),
                    "rules": Value::from_iter(Rule::all().map(descriptor)),
                }},
                "originalUriBaseIds": {BASE: {"description": message("The working directory.")}},
                "columnKind": "unicodeCodePoints",
                "invocations": [{
                    "executionSuccessful": true,
                    "toolExecutionNotifications": Value::from_iter(self.gaps().map(notification)),
                }],
                "results": Value::from_iter(self.selected.iter().map(|it| self.result(it))),
            }],
        });
        write_json(&log, out)
    }

    fn result(&self, judged: &Judged) -> Value {
        let finding = &judged.finding;
        let related =
            (self.pcfg.related(&finding.witness).into_iter().zip(1..)).map(|((at, text), id)| {
                let mut location = self.described(at, &text);
                location["id"] = json!(id);
                location
            });
        let suppression = match &judged.disposition {
            Disposition::Reported => None,
            // Few readers of SARIF look at `baselineState`.
            Disposition::InBaseline => {
                Some(json!({"kind": "external", "justification": "It is in the baseline."}))
            }
            Disposition::Suppressed { comment, reason } => Some(json!({
                "kind": "inSource",
                "justification": reason,
                "location": location(self.pcfg.show(*comment)),
            })),
        };
        let mut result = json!({
            "ruleId": finding.rule,
            "ruleIndex": Rule::all().position(|rule| rule.name == finding.rule),
            "level": finding.severity.name(),
            "message": message(&full_text(finding)),
            "locations": [location(self.pcfg.show(finding.location))],
            "relatedLocations": Value::from_iter(related),
            "partialFingerprints": {"threadchart/v1": judged.fingerprint},
            "suppressions": Value::from_iter(suppression),
        });
        let traces = self.pcfg.titled_traces(&finding.witness).into_iter();
        let flows = traces.filter(|(_, trace)| !trace.steps.is_empty());
        let flows: Vec<_> = flows
            .map(|(title, it)| self.thread_flow(&title, it))
            .collect();
        if !flows.is_empty() {
            result["codeFlows"] = json!([{"threadFlows": flows}]);
        }
        if self.verdict.has_baseline {
            result["baselineState"] = json!(if judged.is_reported() {
                "new"
            } else {
                "unchanged"
            });
        }
        result
    }

    fn thread_flow(&self, title: &str, trace: &Trace) -> Value {
        let mut depth = 0;
        let locations = trace.steps.iter().map(|step| {
            let (kinds, importance): (&[&str], _) = match step.kind {
                StepKind::Starts => (&["enter"], "important"),
                StepKind::Calls => (&["call"], "important"),
                StepKind::Holds => (&["acquire", "lock"], "essential"),
                StepKind::Acts => (&["danger"], "essential"),
                StepKind::Note => (&[], "important"),
            };
            let location = json!({
                "location": self.described(step.location, &step.sentence(title)),
                "kinds": kinds,
                "importance": importance,
                "nestingLevel": depth,
            });
            depth += u32::from(step.kind == StepKind::Calls);
            location
        });
        json!({"message": message(title), "locations": Value::from_iter(locations)})
    }

    fn described(&self, at: Location, text: &str) -> Value {
        let mut location = location(self.pcfg.show(at));
        location["message"] = message(text);
        location
    }
}

fn descriptor(rule: &Rule) -> Value {
    let (summary, page) = (rule.summary(), rule.page());
    let prose = page.split("\n## ").next().unwrap_or_default();
    let prose = Vec::from_iter(prose.split_whitespace()).join(" ");
    json!({
        "id": rule.name,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": prose},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": rule.severity.name()},
        "properties": {"tags": ["concurrency"]},
    })
}

fn notification(gap: ShownGap) -> Value {
    json!({
        "level": "warning",
        "message": message(gap.reason),
        "locations": [location(gap.at)],
        "properties": {"kind": gap.kind},
    })
}

fn full_text(finding: &Finding) -> String {
    match finding.help.as_str() {
        "" => format!("{}.", finding.message),
        help => format!("{}. To fix it: {help}.", finding.message),
    }
}

/// Brackets would make a link of the user's text, and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('[', "\\[").replace(']', "\\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn location(at: ShownLocation) -> Value {
    json!({"physicalLocation": {
        "artifactLocation": artifact(at.file),
        "region": {"startLine": at.line, "startColumn": at.column},
    }})
}

fn artifact(file: &str) -> Value {
    let encoded = |path: &str| escape_path(Path::new(path));
    if Path::new(file).is_relative() {
        return json!({"uri": encoded(file), "uriBaseId": BASE});
    }
    match file.split_once(':').filter(|_| MAIN_SEPARATOR == '\\') {
        Some((drive, path)) => json!({"uri": format!("file:///{drive}:{}", encoded(path))}),
        None => json!({"uri": format!("file://{}", encoded(file))}),
    }
}
