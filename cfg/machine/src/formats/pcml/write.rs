//! Writes a statechart as PcML.

use crate::formats::xml::{Document, Element};
use crate::{Action, Recipient, StateId, StateKind, Statechart, Transition, TransitionKind};
use std::io::{self, Write};

pub fn write_pcml(chart: &Statechart, out: impl Write) -> io::Result<()> {
    chart.refuse_sets_of_events()?;
    let inputs = chart
        .declared_inputs
        .as_ref()
        .map(|it| chart.event_names(it));
    Document::write(
        out,
        Element::new("PcML")
            .with_some("Inputs", inputs)
            .with_some("Semantics", chart.semantics_text()),
        |xml| {
            for note in chart.notes() {
                xml.leaf(Element::new("Note").with("Text", &note))?;
            }
            xml.nest(Element::new("States"), |xml| {
                state(xml, chart, Statechart::ROOT)
            })?;
            xml.list(Element::new("Variables"), &chart.variables, |xml, it| {
                let variable = Element::new("Variable")
                    .with("Name", &it.name)
                    .with_some("Initial", it.initial_text())
                    .with_some("Minimum", it.least_text())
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
        },
    )
}

fn state(xml: &mut Document<impl Write>, chart: &Statechart, id: StateId) -> io::Result<()> {
    let own = &chart.states[id];
    let default = (own.kind != StateKind::And).then(|| chart.state_names(own.starts()));
    let source = own.source.as_ref();
    let element = Element::new(own.parent.map_or("Root", |_| "State"))
        .with("Name", &own.name)
        .with("Type", own.kind.name())
        .with_some("Default", default)
        .with_some("File", source.map(|it| &it.file))
        .with_some("Line", source.map(|it| it.line))
        .with("Description", &own.description);
    xml.nest(element, |xml| {
        for (name, list) in [
            ("Entry", &own.entry[..]),
            ("Exit", &own.exit),
            ("Initial", own.initial_actions()),
        ] {
            if !list.is_empty() {
                actions(xml, chart, Element::new(name), list)?;
            }
        }
        let mut children = own.children.iter().chain(&own.histories);
        children.try_for_each(|&it| state(xml, chart, it))
    })
}

fn transition(
    xml: &mut Document<impl Write>,
    chart: &Statechart,
    own: &Transition,
) -> io::Result<()> {
    let effect = own.effect.as_ref();
    let flag = |is_set: bool| is_set.then_some("true");
    let element = Element::new("Transition")
        .with("Source", &chart.states[own.source].name)
        .with("Destination", &chart.state_names(&own.targets))
        .with("Input", &chart.event_names(&own.inputs))
        .with_some("Eventless", flag(own.inputs.is_empty()))
        .with_some("Internal", flag(own.kind == TransitionKind::Internal))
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
                .with("Value", &chart.value_text(*variable, value)),
        ),
        Action::Send(event, Recipient::Internal) => {
            xml.leaf(Element::new("Raise").with("Event", &chart.events[*event]))
        }
        Action::Send(event, recipient) => xml.leaf(
            Element::new("Send")
                .with("Event", &chart.events[*event])
                .with("Target", recipient.address()),
        ),
        Action::Clear { .. } => unreachable!("a LES chart is refused"),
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
