//! Writes a statechart as SCXML.

use super::{NAMESPACE, OWN_NAMESPACE, root_name};
use crate::formats::xml::{Document, Element};
use crate::{Action, Recipient, State, StateId, StateKind, Statechart, Transition, TransitionKind};
use std::io::{self, Write};

pub fn write_scxml(chart: &Statechart, out: impl Write) -> io::Result<()> {
    chart.refuse_sets_of_events()?;
    let root = &chart.states[Statechart::ROOT];
    let is_document = root.kind == StateKind::Xor;
    let mut element = Element::new("scxml")
        .with("xmlns", NAMESPACE)
        .with("xmlns:tc", OWN_NAMESPACE)
        .with("version", "1.0")
        .with("datamodel", "ecmascript");
    element = if is_document {
        let default = root_name(|name| chart.states.iter().skip(1).any(|it| it.name == name));
        let named = element.with_some("name", Some(&root.name).filter(|it| **it != default));
        annotated(named.with("initial", &initial_attribute(chart, root)), root)
    } else {
        element.with("initial", &root.name)
    };
    element = element.with_some("tc:semantics", chart.semantics_text());
    let inputs = chart
        .declared_inputs
        .as_ref()
        .map(|it| chart.event_names(it));
    Document::write(out, element.with_some("tc:inputs", inputs), |xml| {
        for note in chart.notes() {
            xml.leaf(Element::new("tc:note").with("text", &note))?;
        }
        if !chart.variables.is_empty() {
            xml.list(Element::new("datamodel"), &chart.variables, |xml, it| {
                let data = Element::new("data")
                    .with("id", &it.name)
                    .with_some("expr", it.initial_text())
                    .with_some("tc:minimum", it.least_text())
                    .with_some("tc:maximum", it.most)
                    .with("tc:description", &it.description);
                xml.leaf(data)
            })?;
        }
        match is_document {
            true => content(xml, chart, Statechart::ROOT),
            false => state(xml, chart, Statechart::ROOT),
        }
    })
}

fn annotated(element: Element, state: &State) -> Element {
    element
        .with_some("tc:file", state.source.as_ref().map(|it| &it.file))
        .with_some("tc:line", state.source.as_ref().map(|it| it.line))
        .with("tc:description", &state.description)
}

/// Empty where an `<initial>` element is needed, or nothing.
fn initial_attribute(chart: &Statechart, state: &State) -> String {
    match state.kind == StateKind::Xor && state.initial_actions().is_empty() {
        true => chart.state_names(state.starts()),
        false => String::new(),
    }
}

fn state(xml: &mut Document<impl Write>, chart: &Statechart, id: StateId) -> io::Result<()> {
    let own = &chart.states[id];
    let name = match own.kind {
        StateKind::Basic | StateKind::Xor => "state",
        StateKind::And => "parallel",
        StateKind::Final => "final",
        StateKind::ShallowHistory | StateKind::DeepHistory => "history",
    };
    let element = Element::new(name)
        .with("id", &own.name)
        .with("initial", &initial_attribute(chart, own))
        .with_some(
            "type",
            (own.kind == StateKind::DeepHistory).then_some("deep"),
        );
    xml.nest(annotated(element, own), |xml| content(xml, chart, id))
}

fn content(xml: &mut Document<impl Write>, chart: &Statechart, id: StateId) -> io::Result<()> {
    let own = &chart.states[id];
    let initial = |xml: &mut Document<_>| {
        let element = Element::new("transition").with("target", &chart.state_names(own.starts()));
        xml.nest(element, |xml| actions(xml, chart, own.initial_actions()))
    };
    if own.kind.is_history() {
        return initial(xml);
    }
    if !own.initial_actions().is_empty() {
        xml.nest(Element::new("initial"), initial)?;
    }
    for (name, list) in [("onentry", &own.entry), ("onexit", &own.exit)] {
        if !list.is_empty() {
            xml.nest(Element::new(name), |xml| actions(xml, chart, list))?;
        }
    }
    for it in chart.transitions_from(id) {
        transition(xml, chart, it)?;
    }
    // Some interpreters start in the first child, whatever it is.
    let mut children = own.children.iter().chain(&own.histories);
    children.try_for_each(|&child| state(xml, chart, child))
}

fn transition(
    xml: &mut Document<impl Write>,
    chart: &Statechart,
    own: &Transition,
) -> io::Result<()> {
    let effect = own.effect.as_ref();
    let element = Element::new("transition")
        .with("event", &chart.event_names(&own.inputs))
        .with_some("cond", chart.condition_text(own))
        .with("target", &chart.state_names(&own.targets))
        .with_some(
            "type",
            (own.kind == TransitionKind::Internal).then_some("internal"),
        )
        .with_some("tc:effect", effect.map(|it| it.kind.name()))
        .with_some("tc:subjects", effect.map(|it| it.subjects.join(" ")))
        .with("tc:description", &own.description);
    xml.nest(element, |xml| {
        actions(xml, chart, &own.actions)?;
        let output = own.output.map(|it| Action::Send(it, Recipient::Internal));
        actions(xml, chart, output.as_slice())
    })
}

fn actions(xml: &mut Document<impl Write>, chart: &Statechart, list: &[Action]) -> io::Result<()> {
    list.iter().try_for_each(|action| match action {
        Action::Assign(variable, value) => xml.leaf(
            Element::new("assign")
                .with("location", &chart.variables[*variable].name)
                .with("expr", &chart.value_text(*variable, value)),
        ),
        Action::Send(event, Recipient::Internal) => {
            xml.leaf(Element::new("raise").with("event", &chart.events[*event]))
        }
        Action::Send(event, recipient) => xml.leaf(
            Element::new("send")
                .with("event", &chart.events[*event])
                .with("target", recipient.address()),
        ),
        Action::Clear { .. } => unreachable!("a LES chart is refused"),
        Action::If {
            guard,
            then,
            otherwise,
        } => xml.nest(
            Element::new("if").with("cond", &chart.guard_text(guard)),
            |xml| {
                actions(xml, chart, then)?;
                let mut rest = otherwise;
                while let [
                    Action::If {
                        guard,
                        then,
                        otherwise,
                    },
                ] = &rest[..]
                {
                    xml.leaf(Element::new("elseif").with("cond", &chart.guard_text(guard)))?;
                    actions(xml, chart, then)?;
                    rest = otherwise;
                }
                if !rest.is_empty() {
                    xml.leaf(Element::new("else"))?;
                }
                actions(xml, chart, rest)
            },
        ),
    })
}
