//! A finished suite, what it guarantees, and its text and JSON.

use super::Method;
use super::subject::Subject;
use super::tree::Walk;
use crate::{TestCase, write_json};
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use threadchart_machine::MealyTransition;
use threadchart_pcfg::amount;

/// Text is aligned up to this width.
const WIDEST_COLUMN: usize = 32;

/// No test is a prefix of another.
pub struct Suite<'a> {
    pub method: Method,
    pub guarantee: Guarantee,
    /// Sentences on how the model departs from the textbook case.
    pub notes: Vec<String>,
    /// What inputs stand for, where their names do not say.
    pub legend: BTreeMap<String, String>,
    pub(super) subject: Subject<'a>,
    pub(super) walks: Vec<Walk>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guarantee {
    /// Every reachable transition is taken.
    Transitions,
    /// So is every pair of adjacent ones.
    Switches,
    /// Every transition is followed by a check of its target, which a fault can fool.
    Targets,
    /// Any one wrong output or target shows, if the sequences that the machine defines can show it.
    SingleFaults,
    /// An implementation of at most this many states passes only if it conforms.
    Complete { states: usize },
}

#[derive(Serialize)]
struct Summary<'a> {
    method: &'static str,
    states: usize,
    transitions: usize,
    total_inputs: usize,
    complete_up_to_states: Option<usize>,
    guarantee: String,
    notes: &'a [String],
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    legend: &'a BTreeMap<String, String>,
}

impl Suite<'_> {
    /// Each covers the transitions that it takes; in a switch cover, the pairs of them.
    pub fn tests(&self) -> impl ExactSizeIterator<Item = TestCase<Cow<'_, str>>> {
        let machine = &self.subject.machine;
        self.walks.iter().map(move |walk| {
            let outputs =
                |it: &MealyTransition| machine.output_names(it.response).map(Cow::from).collect();
            let span = if self.method == Method::SwitchCover {
                walk.len().min(2)
            } else {
                1
            };
            let mut seen = FxHashSet::default();
            let covered = walk.windows(span).filter(|steps| seen.insert(*steps));
            TestCase {
                inputs: self
                    .steps(walk)
                    .map(|it| Cow::from(&machine.inputs[it.input]))
                    .collect(),
                outputs: self.steps(walk).map(outputs).collect(),
                covers: covered.map(|steps| self.id(steps).into()).collect(),
            }
        })
    }

    pub fn total_inputs(&self) -> usize {
        self.walks.iter().map(Vec::len).sum()
    }

    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let summary = Summary {
            method: self.method.name(),
            states: self.subject.machine.states.count(),
            transitions: self.subject.machine.transitions().len(),
            total_inputs: self.total_inputs(),
            complete_up_to_states: match self.guarantee {
                Guarantee::Complete { states } => Some(states),
                _ => None,
            },
            guarantee: self.guarantee_in_words(),
            notes: &self.notes,
            legend: &self.legend,
        };
        write_json(summary, self.tests(), out)
    }

    /// A line for each step. Every name goes through `printable`.
    pub fn write_text(&self, printable: fn(&str) -> String, mut out: impl Write) -> io::Result<()> {
        let machine = &self.subject.machine;
        writeln!(
            out,
            "{}: {}, {}, for {} and {}",
            self.method.name(),
            amount(self.walks.len(), "test"),
            amount(self.total_inputs(), "input"),
            amount(machine.states.count(), "state"),
            amount(machine.transitions().len(), "transition"),
        )?;
        writeln!(out, "{}", self.guarantee_in_words())?;
        for note in &self.notes {
            writeln!(out, "{}", printable(note))?;
        }
        let inputs = column(machine.inputs.iter().map(|it| printable(it)));
        let responses =
            column(machine.responses.indices().map(|response| {
                printable(&Vec::from_iter(machine.output_names(response)).join(", "))
            }));
        let states = machine.states.ids();
        let states = Vec::from_iter(states.map(|it| printable(&self.subject.name(it))));
        let meanings = Vec::from_iter(machine.inputs.iter().map(|input| {
            let meaning = self.legend.get(input);
            meaning.map_or(String::new(), |it| format!("   {}", printable(it)))
        }));
        for (number, walk) in (1..).zip(&self.walks) {
            writeln!(
                out,
                "\ntest {number}, from {}",
                states[machine.initial.index()]
            )?;
            for it in self.steps(walk) {
                let (input, outputs) = (&inputs[it.input.index()], &responses[it.response.index()]);
                let (target, meaning) = (&states[it.target.index()], &meanings[it.input.index()]);
                writeln!(out, "  {input} / {outputs} -> {target}{meaning}")?;
            }
        }
        Ok(())
    }

    fn steps(&self, walk: &[u32]) -> impl Iterator<Item = &MealyTransition> {
        let transitions = self.subject.machine.transitions();
        walk.iter().map(|&position| &transitions[position as usize])
    }

    /// `s1 -a-> s2`, or `s1 -a-> s2 -b-> s3`.
    fn id(&self, steps: &[u32]) -> String {
        let mut id = String::new();
        for (index, it) in self.steps(steps).enumerate() {
            if index == 0 {
                id.push_str(&self.subject.name(it.source));
            }
            let input = &self.subject.machine.inputs[it.input];
            id.extend([" -", input, "-> ", &self.subject.name(it.target)]);
        }
        id
    }

    fn guarantee_in_words(&self) -> String {
        let limit =
            "It finds every wrong output if all targets are right, and may miss a wrong target.";
        match self.guarantee {
            Guarantee::Transitions => format!("The suite takes every transition. {limit}"),
            Guarantee::Switches => {
                format!(
                    "The suite takes every transition, and every pair of adjacent ones. {limit}"
                )
            }
            Guarantee::Targets => format!("The suite takes every transition and checks its target. {limit}"),
            Guarantee::SingleFaults => "The suite finds any one wrong output, and any one wrong target that changes the outputs for an input sequence that the machine defines.".to_owned(),
            Guarantee::Complete { states } => format!(
                "A deterministic implementation of at most {} that passes gives the right outputs \
                 for every input sequence{}.",
                amount(states, "state"),
                if self.subject.free_inputs() > 0 {
                    " that the machine defines"
                } else {
                    ""
                }
            ),
        }
    }
}

/// Padded to one width.
fn column(cells: impl Iterator<Item = String>) -> Vec<String> {
    let cells = Vec::from_iter(cells);
    let widths = cells.iter().map(|cell| cell.chars().count());
    let width = widths.max().unwrap_or(0).min(WIDEST_COLUMN);
    cells.iter().map(|cell| format!("{cell:width$}")).collect()
}
