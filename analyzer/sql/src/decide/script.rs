//! A script that sets a counter-example up in an empty database, and runs it.

use super::{Inquiry, Rows, Setup};
use crate::bracketed;
use crate::program::{Action, Place, Role, TableId};
use crate::solve::{Domains, Holder};
use crate::syntax::{RoutineKind, Verb};
use crate::values::{Type, Value};

pub(super) fn write(
    inquiry: Inquiry,
    domains: &Domains,
    setup: &Setup,
    tables: &[(TableId, Rows)],
) -> String {
    let (program, mut lines) = (inquiry.program, Vec::new());
    for (
        id,
        Rows {
            columns, values, ..
        },
    ) in tables
    {
        let table = &program.tables[*id];
        let numbering = |setting| {
            table
                .columns
                .iter()
                .any(|it| it.is_identity)
                .then(|| format!("SET IDENTITY_INSERT {} {setting};", table.quoted))
        };
        let (names, name) = (
            listed(columns.iter().map(|it| bracketed(it))),
            &table.quoted,
        );
        let literal = |(value, name): (&Value, &String)| {
            let kind = table.column(name).map(|it| table.columns[it].kind);
            kind.unwrap_or_default().literal(value)
        };
        lines.extend(numbering("ON"));
        lines.push(match columns.is_empty() {
            true => vec![format!("INSERT INTO {name} DEFAULT VALUES;"); values.len()].join("\n"),
            false => format!(
                "INSERT INTO {name} ({names}) VALUES {};",
                listed(
                    values
                        .iter()
                        .map(|it| format!("({})", listed(it.iter().zip(columns).map(literal))))
                )
            ),
        });
        lines.extend(numbering("OFF"));
    }
    for (number, (node, _)) in setup.failures.iter().enumerate() {
        if let Action::Write(write) = &program.nodes[*node].action {
            let verb = match write.verb {
                Verb::Insert => "INSERT",
                Verb::Update => "UPDATE",
                Verb::Delete => "DELETE",
            };
            let (table, line) = (
                &program.tables[write.table].quoted,
                program.nodes[*node].place.span.line,
            );
            lines.push(format!("-- The write on line {line} has to fail. This trigger fails each such write; narrow it if there are others.\nGO"));
            lines.push(format!(
                "CREATE TRIGGER fail_{} ON {table} AFTER {verb} AS THROW 50000, 'failed', 1;\nGO",
                number + 1
            ));
        }
    }
    lines.extend(
        setup
            .clock
            .iter()
            .map(|it| format!("-- The clock is taken to read {it}.")),
    );
    lines.extend(call(inquiry, domains, setup));
    lines.join("\n") + "\n"
}

fn call(inquiry: Inquiry, domains: &Domains, setup: &Setup) -> Vec<String> {
    let (routine, mut lines, mut arguments) = (
        &inquiry.workspace.routines[inquiry.routine],
        Vec::new(),
        Vec::new(),
    );
    let kind = routine.syntax.kind;
    for (id, value) in &setup.arguments {
        let (variable, own) = (
            &inquiry.program.variables[*id],
            domains.kind(Holder::Variable(*id)),
        );
        let (name, own) = (
            &variable.name,
            if variable.kind == Type::Unknown {
                own.with(Type::of(value))
            } else {
                own
            },
        );
        let value = own.literal(value);
        let is_output = variable.role == Role::Parameter { is_output: true };
        lines.extend(
            (is_output || kind == RoutineKind::Batch)
                .then(|| format!("DECLARE {name} {own} = {value};")),
        );
        arguments.push(match kind {
            RoutineKind::Function => value,
            _ if is_output => format!("{name} = {name} OUTPUT"),
            _ => format!("{name} = {value}"),
        });
    }
    let mut parts = Vec::from_iter(routine.syntax.name.0.iter().map(|it| bracketed(it)));
    if parts.len() == 1 && kind == RoutineKind::Function {
        parts.insert(0, "[dbo]".to_owned());
    }
    let (name, arguments) = (parts.join("."), arguments.join(", "));
    let returns_rows = inquiry.program.nodes.iter().any(|it| {
        matches!(
            it.action,
            Action::Query {
                result: Some(_),
                ..
            } | Action::Clear(_)
        )
    });
    let Place { file, span } = Place {
        file: routine.file,
        span: routine.syntax.span,
    };
    lines.push(match kind {
        RoutineKind::Procedure => format!("{};", format!("EXEC {name} {arguments}").trim_end()),
        RoutineKind::Function if returns_rows => format!("SELECT * FROM {name}({arguments});"),
        RoutineKind::Function => format!("SELECT {name}({arguments});"),
        RoutineKind::View => format!("SELECT * FROM {name};"),
        RoutineKind::Trigger => "-- Now run a statement that fires the trigger.".to_owned(),
        RoutineKind::Batch => inquiry.workspace.files[file].text[span.start..span.end]
            .trim_end()
            .replace("\r\n", "\n"),
    });
    lines
}

fn listed(items: impl Iterator<Item: ToString>) -> String {
    Vec::from_iter(items.map(|it| it.to_string())).join(", ")
}
