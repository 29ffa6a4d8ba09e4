//! Findings as the workflow commands that make GitHub Actions annotate a change.

use super::{Findings, Leg, legs};
use crate::output::{Length, printable};
use std::io::{self, Write};
use threadchart_pcfg::{Finding, Severity, ShownLocation, Step};

impl Findings<'_> {
    pub fn write_github(
        &self,
        length: Length,
        lists_gaps: bool,
        out: &mut impl Write,
    ) -> io::Result<()> {
        for finding in self.reported() {
            let at = self.pcfg.show(finding.location);
            let lines = self.annotation_lines(finding, length);
            annotate(finding.severity, at, finding.rule, &lines, out)?;
        }
        for gap in self.gaps().filter(|_| lists_gaps) {
            let (title, lines) = (format!("{} gap", gap.kind), [gap.reason.to_owned()]);
            annotate(Severity::Warning, gap.at, &title, &lines, out)?;
        }
        writeln!(out, "{}", self.total())
    }

    fn annotation_lines(&self, finding: &Finding, length: Length) -> Vec<String> {
        let placed = |step: &Step| format!("{} ({})", step.message, self.pcfg.show(step.location));
        let mut lines = vec![finding.message.clone()];
        for (title, trace) in self.pcfg.titled_traces(&finding.witness) {
            lines.push(format!("{title}:"));
            lines.extend(legs(&trace.steps, length).into_iter().map(|leg| match leg {
                Leg::Step(step) => format!("  {}", placed(step)),
                Leg::Calls(count) => format!("  … {count} more calls"),
            }));
        }
        let notes = finding.witness.notes.iter();
        lines.extend(notes.map(|note| format!("note: {}", placed(note))));
        lines.extend((!finding.help.is_empty()).then(|| format!("help: {}", finding.help)));
        lines
    }
}

fn annotate(
    severity: Severity,
    at: ShownLocation,
    title: &str,
    lines: &[String],
    out: &mut impl Write,
) -> io::Result<()> {
    let command = match severity {
        Severity::Note => "notice",
        _ => severity.name(),
    };
    let (file, line, column) = (property(at.file), at.line, at.column);
    let title = property(&format!("threadchart ({title})"));
    let message = Vec::from_iter(lines.iter().map(|line| data(&printable(line)))).join("%0A");
    writeln!(
        out,
        "::{command} file={file},line={line},col={column},title={title}::{message}"
    )
}

fn data(text: &str) -> String {
    let escaped = text.replace('%', "%25").replace('\r', "%0D");
    printable(&escaped.replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
