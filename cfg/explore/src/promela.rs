//! Writes guarded commands as Promela, in which a deadlock is an invalid end state.
//!
//! Each process is a proctype with a label for each location, and each command one `d_step`, so
//! Spin sees the same states and steps as the engine.

use crate::{Command, Commands, Condition, Label, Move, ProcessId, Sum, Update};
use rustc_hash::FxHashSet;
use std::cell::Cell;
use std::collections::BTreeMap;
use threadchart_ir::IndexVec;
use threadchart_machine::VariableId;

/// Spin has room for 255, of which the model needs two for itself.
const MOST_PROCESSES: usize = 253;
const LONGEST_NAME: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PromelaError {
    #[error("Spin runs at most {MOST_PROCESSES} threads, and the model has {0}")]
    Processes(usize),
    #[error("Promela's integers have 32 bits, and the model has the number {0}")]
    Number(i64),
}

/// What a reader of the Promela is told besides.
pub trait Commentary {
    fn step(&self, label: Label) -> String;

    fn process(&self, _process: ProcessId) -> String {
        String::new()
    }
}

struct Writer<'a> {
    commands: &'a Commands,
    commentary: &'a dyn Commentary,
    names: IndexVec<VariableId, String>,
    labels: IndexVec<ProcessId, Vec<String>>,
    /// A process cannot see where another is, so a bit mirrors each location that is asked about.
    mirrors: BTreeMap<(VariableId, i64), String>,
    too_large: Cell<Option<i64>>,
}

pub fn promela(commands: &Commands, commentary: &dyn Commentary) -> Result<String, PromelaError> {
    if commands.processes.len() > MOST_PROCESSES {
        return Err(PromelaError::Processes(commands.processes.len()));
    }
    let writer = Writer::new(commands, commentary);
    let mut lines =
        vec!["/* A deadlock is an invalid end state: spin -run -DSAFETY FILE */\n".to_owned()];
    lines.extend(writer.declarations());
    let mut leaving: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for command in &commands.commands {
        let place = command.movement.map(|it| (it.process, it.from));
        leaving
            .entry(place)
            .or_default()
            .push(writer.option(command));
    }
    for (id, process) in commands.processes.iter_enumerated() {
        let comment = comment(&commentary.process(id));
        lines.push(format!(
            "\nactive proctype {}() {{{comment}",
            writer.names[process.control]
        ));
        let first = commands.variables[process.control].initial as usize;
        for location in (first..process.locations.len()).chain(0..first) {
            let options = leaving.remove(&Some((id, location))).unwrap_or_default();
            lines.push(format!(
                "{}:\n{};",
                writer.labels[id][location],
                choice("if", "fi", &options)
            ));
        }
        lines.push("}".to_owned());
    }
    if leaving.contains_key(&None) || commands.processes.is_empty() {
        let options = leaving.remove(&None).unwrap_or_default();
        lines.push(format!(
            "\nactive proctype steps() {{\n{}\n}}",
            choice("do", "od", &options)
        ));
    }
    if commands.end != Condition::FALSE {
        let ends = format!("timeout && {}", writer.operand(&commands.end));
        lines.push("\n/* Keeps a proper end from counting as a deadlock. */".to_owned());
        lines.push(format!(
            "active proctype proper_end() {{\n{}\n}}",
            choice("do", "od", &[ends])
        ));
    }
    match writer.too_large.get() {
        Some(number) => Err(PromelaError::Number(number)),
        None => Ok(lines.join("\n") + "\n"),
    }
}

impl<'a> Writer<'a> {
    fn new(commands: &'a Commands, commentary: &'a dyn Commentary) -> Self {
        // The prefixes keep names apart from the words of Promela, and of the C that Spin writes.
        let mut taken = FxHashSet::default();
        let controls: FxHashSet<_> = commands.processes.iter().map(|it| it.control).collect();
        let names = commands.variables.iter_enumerated().map(|(id, it)| {
            identifier(
                if controls.contains(&id) { "run" } else { "v" },
                &it.name,
                &mut taken,
            )
        });
        let names = names.collect();
        let labels = commands.processes.iter().map(|process| {
            process
                .locations
                .iter()
                .map(|it| identifier("at", it, &mut taken))
                .collect()
        });
        let labels = labels.collect();
        let mut asked = commands.observed_locations();
        asked.extend(commands.locations_in(&commands.end));
        let mirrors = asked.into_iter().map(|(process, location)| {
            let process = &commands.processes[process];
            (
                (process.control, location as i64),
                identifier("in", &process.locations[location], &mut taken),
            )
        });
        Self {
            commands,
            commentary,
            names,
            labels,
            mirrors: mirrors.collect(),
            too_large: Cell::new(None),
        }
    }

    fn declarations(&self) -> Vec<String> {
        let controls: FxHashSet<_> = self
            .commands
            .processes
            .iter()
            .map(|it| it.control)
            .collect();
        let variables = self
            .commands
            .variables
            .iter_enumerated()
            .filter(|it| !controls.contains(&it.0));
        let variables = variables.map(|(id, declared)| {
            let sort = match declared.most.map(|most| most.max(declared.initial)) {
                Some(..=1) => "bit",
                Some(..=255) => "byte",
                Some(..=32_767) => "short",
                _ => "int",
            };
            format!(
                "{sort} {} = {};",
                self.names[id],
                self.number(declared.initial)
            )
        });
        let mirrors = self.mirrors.iter().map(|(&(control, location), name)| {
            format!(
                "bit {name} = {};",
                u8::from(self.commands.variables[control].initial == location)
            )
        });
        variables.chain(mirrors).collect()
    }

    fn option(&self, command: &Command) -> String {
        let mut statements = Vec::from_iter(
            (command.guard != Condition::TRUE).then(|| self.condition(&command.guard)),
        );
        statements.extend(command.updates.iter().map(|it| self.update(it)));
        let mut jump = String::new();
        if let Some(Move { process, from, to }) = command.movement {
            let control = self.commands.processes[process].control;
            for (location, value) in [(from, 0), (to, 1)].into_iter().filter(|_| from != to) {
                let mirror = self.mirrors.get(&(control, location as i64));
                statements.extend(mirror.map(|it| format!("{it} = {value}")));
            }
            jump = format!("; goto {}", self.labels[process][to]);
        }
        let loops = command.movement.is_none_or(|it| it.from == it.to);
        let step = match &statements[..] {
            // Spin refuses a loop that is plainly empty.
            [] if loops => "_pid >= 0".to_owned(),
            [] => "skip".to_owned(),
            [only] if command.updates.is_empty() => only.clone(),
            _ => format!("d_step {{ {} }}", statements.join("; ")),
        };
        let mut remark = self.commentary.step(command.label);
        if let Some(counter) = command.cuts {
            remark += &format!(" (not followed: {} is at its limit)", self.names[counter]);
        }
        format!("{step}{jump}{}", comment(&remark))
    }

    fn update(&self, update: &Update) -> String {
        let block = |updates: &[Update]| match updates {
            [] => "skip".to_owned(),
            _ => Vec::from_iter(updates.iter().map(|it| self.update(it))).join("; "),
        };
        let (variable, sum) = match update {
            Update::Set(variable, value) => (*variable, Sum::of_constant(*value)),
            Update::Add(variable, amount) => (
                *variable,
                Sum::of_variable(*variable).plus(&Sum::of_constant(*amount)),
            ),
            Update::Assign(variable, sum) => (*variable, sum.clone()),
            Update::If {
                condition,
                then,
                otherwise,
            } => {
                return format!(
                    "if :: {} -> {} :: else -> {} fi",
                    self.condition(condition),
                    block(then),
                    block(otherwise)
                );
            }
        };
        format!("{} = {}", self.names[variable], self.sum(&sum))
    }

    fn condition(&self, condition: &Condition) -> String {
        let compare = |variable: VariableId, sign, value| {
            format!("{} {sign} {}", self.names[variable], self.number(value))
        };
        let joined = |parts: &[Condition], sign| {
            Vec::from_iter(parts.iter().map(|it| self.operand(it))).join(sign)
        };
        match *condition {
            Condition::Is(it, value) if let Some(mirror) = self.mirrors.get(&(it, value)) => {
                mirror.clone()
            }
            Condition::IsNot(it, value) if let Some(mirror) = self.mirrors.get(&(it, value)) => {
                format!("!{mirror}")
            }
            Condition::Is(it, value) => compare(it, "==", value),
            Condition::IsNot(it, value) => compare(it, "!=", value),
            Condition::AtLeast(it, value) => compare(it, ">=", value),
            Condition::AtMost(it, value) => compare(it, "<=", value),
            Condition::NotNegative(ref sum) => format!("{} >= 0", self.sum(sum)),
            Condition::All(ref parts) if parts.is_empty() => "true".to_owned(),
            Condition::Any(ref parts) if parts.is_empty() => "false".to_owned(),
            Condition::All(ref parts) => joined(parts, " && "),
            Condition::Any(ref parts) => joined(parts, " || "),
        }
    }

    fn operand(&self, condition: &Condition) -> String {
        match condition {
            Condition::All(_) | Condition::Any(_) => format!("({})", self.condition(condition)),
            _ => self.condition(condition),
        }
    }

    fn sum(&self, sum: &Sum) -> String {
        let terms = sum.terms.iter().map(|&(variable, factor)| match factor {
            1 => self.names[variable].clone(),
            -1 => format!("-{}", self.names[variable]),
            _ => format!("{} * {}", self.number(factor), self.names[variable]),
        });
        let constant = (sum.constant != 0 || sum.terms.is_empty())
            .then(|| self.number(sum.constant).to_string());
        Vec::from_iter(terms.chain(constant))
            .join(" + ")
            .replace("+ -", "- ")
    }

    fn number(&self, number: i64) -> i64 {
        if i32::try_from(number).is_err() {
            self.too_large.set(Some(number));
        }
        number
    }
}

fn choice(open: &str, close: &str, options: &[String]) -> String {
    match options {
        [] => "  false".to_owned(),
        _ => format!("  {open}\n  :: {}\n  {close}", options.join("\n  :: ")),
    }
}

fn identifier(prefix: &str, name: &str, taken: &mut FxHashSet<String>) -> String {
    let letters = name.chars().take(LONGEST_NAME);
    let plain: String = letters
        .map(|it| if it.is_ascii_alphanumeric() { it } else { '_' })
        .collect();
    let mut identifier = format!("{prefix}_{plain}");
    while !taken.insert(identifier.clone()) {
        identifier += &format!("_{}", taken.len());
    }
    identifier
}

fn comment(text: &str) -> String {
    let text = text
        .replace(char::is_control, " ")
        .replace("*/", "* /")
        .replace("/*", "/ *");
    match text.trim() {
        "" => String::new(),
        text => format!(" /* {text} */"),
    }
}
