//! PcML, the XML of the PerformCharts tools.

use super::xml::{Document, Element};
use crate::{Action, StateId, StateKind, Statechart, Transition};
use std::io::{self, Write};

/// `States`, `Root`, `State`, `Transitions` and `Transition` follow the published figure. The rest
/// is threadchart's own.
pub fn write_pcml(chart: &Statechart, out: impl Write) -> io::Result<()> {
    Document::write(out, Element::new("PcML"), |xml| {
        for note in chart.notes() {
            xml.leaf(Element::new("Note").with("Text", &note))?;
        }
        xml.nest(Element::new("States"), |xml| {
            state(xml, chart, Statechart::ROOT)
        })?;
        xml.list(Element::new("Variables"), &chart.variables, |xml, it| {
            let variable = Element::new("Variable")
                .with("Name", &it.name)
                .with("Initial", &it.initial.to_string())
                .with_some("Maximum", it.most)
                .with("Description", &it.description);
            xml.leaf(variable)
        })?;
        xml.list(Element::new("Events"), &chart.events, |xml, name| {
            xml.leaf(Element::new("Event").with("Name", name))
        })?;
        xml.list(
            Element::new("Transitions"),
            &chart.transitions,
            |xml, it| transition(xml, chart, it),
        )
    })
}

fn state(xml: &mut Document<impl Write>, chart: &Statechart, id: StateId) -> io::Result<()> {
    let own = &chart.states[id];
    let default = own.children.first().filter(|_| own.kind == StateKind::Xor);
    let source = own.source.as_ref();
    let element = Element::new(own.parent.map_or("Root", |_| "State"))
        .with("Name", &own.name)
        .with("Type", own.kind.name())
        .with_some("Default", default.map(|&it| &chart.states[it].name))
        .with_some("File", source.map(|it| &it.file))
        .with_some("Line", source.map(|it| it.line))
        .with("Description", &own.description);
    xml.list(element, &own.children, |xml, &it| state(xml, chart, it))
}

fn transition(
    xml: &mut Document<impl Write>,
    chart: &Statechart,
    own: &Transition,
) -> io::Result<()> {
    let effect = own.effect.as_ref();
    let element = Element::new("Transition")
        .with("Source", &chart.states[own.source].name)
        .with("Destination", &chart.states[own.target()].name)
        .with("Input", &chart.events[own.inputs[0]])
        .with_some("Output", own.output.map(|it| &chart.events[it]))
        .with_some("Condition", chart.condition_text(own))
        .with_some("Effect", effect.map(|it| it.kind.name()))
        .with_some("Subjects", effect.map(|it| it.subjects.join(" ")))
        .with("Description", &own.description);
    actions(xml, chart, element, &own.actions)
}

fn actions(
    xml: &mut Document<impl Write>,
    chart: &Statechart,
    parent: Element,
    list: &[Action],
) -> io::Result<()> {
    xml.list(parent, list, |xml, action| match action {
        Action::Assign(variable, value) => xml.leaf(
            Element::new("Assign")
                .with("Variable", &chart.variables[*variable].name)
                .with("Value", &chart.expression_text(value)),
        ),
        Action::Send(..) => Ok(()),
        Action::If {
            guard,
            then,
            otherwise,
        } => {
            let element = Element::new("If").with("Condition", &chart.guard_text(guard));
            actions(xml, chart, element, then)?;
            if !otherwise.is_empty() {
                actions(xml, chart, Element::new("Else"), otherwise)?;
            }
            Ok(())
        }
    })
}
