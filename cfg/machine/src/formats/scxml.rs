//! W3C SCXML with the ECMAScript data model.

use super::xml::{Document, Element};
use crate::{Action, StateId, StateKind, Statechart, Transition};
use std::io::{self, Write};

/// A transition takes its input label as its event, and raises its output label. Source lines,
/// effects and descriptions are in a namespace of their own, which interpreters ignore.
pub fn write_scxml(chart: &Statechart, out: impl Write) -> io::Result<()> {
    let root = Element::new("scxml")
        .with("xmlns", "http://www.w3.org/2005/07/scxml")
        .with("xmlns:tc", "urn:threadchart:statechart:1")
        .with("version", "1.0")
        .with("datamodel", "ecmascript")
        .with("initial", &chart.states[Statechart::ROOT].name);
    Document::write(out, root, |xml| {
        for note in chart.notes() {
            xml.leaf(Element::new("tc:note").with("text", &note))?;
        }
        if !chart.variables.is_empty() {
            xml.list(Element::new("datamodel"), &chart.variables, |xml, it| {
                let data = Element::new("data")
                    .with("id", &it.name)
                    .with("expr", &it.initial.to_string())
                    .with_some("tc:maximum", it.most)
                    .with("tc:description", &it.description);
                xml.leaf(data)
            })?;
        }
        state(xml, chart, Statechart::ROOT)
    })
}

fn state(xml: &mut Document<impl Write>, chart: &Statechart, id: StateId) -> io::Result<()> {
    let own = &chart.states[id];
    let (name, initial) = match (own.kind, own.children.first()) {
        (StateKind::And, Some(_)) => ("parallel", None),
        (_, first) => ("state", first.map(|&it| &chart.states[it].name)),
    };
    let element = Element::new(name)
        .with("id", &own.name)
        .with_some("initial", initial)
        .with_some("tc:file", own.source.as_ref().map(|it| &it.file))
        .with_some("tc:line", own.source.as_ref().map(|it| it.line))
        .with("tc:description", &own.description);
    let leaving = chart.transitions_from(id);
    if leaving.is_empty() && own.children.is_empty() {
        return xml.leaf(element);
    }
    xml.nest(element, |xml| {
        for it in leaving {
            transition(xml, chart, it)?;
        }
        let mut children = own.children.iter();
        children.try_for_each(|&child| state(xml, chart, child))
    })
}

fn transition(
    xml: &mut Document<impl Write>,
    chart: &Statechart,
    own: &Transition,
) -> io::Result<()> {
    let mut element = Element::new("transition")
        .with("event", &chart.events[own.inputs[0]])
        .with_some("cond", chart.condition_text(own))
        .with("target", &chart.states[own.target()].name);
    if let Some(effect) = &own.effect {
        element = element
            .with("tc:effect", effect.kind.name())
            .with("tc:subjects", &effect.subjects.join(" "));
    }
    xml.nest(element.with("tc:description", &own.description), |xml| {
        actions(xml, chart, &own.actions)?;
        xml.leaf(Element::new("raise").with_some("event", own.output.map(|it| &chart.events[it])))
    })
}

fn actions(xml: &mut Document<impl Write>, chart: &Statechart, list: &[Action]) -> io::Result<()> {
    list.iter().try_for_each(|action| match action {
        Action::Assign(variable, value) => xml.leaf(
            Element::new("assign")
                .with("location", &chart.variables[*variable].name)
                .with("expr", &chart.expression_text(value)),
        ),
        Action::Send(..) => Ok(()),
        Action::If {
            guard,
            then,
            otherwise,
        } => {
            let element = Element::new("if").with("cond", &chart.guard_text(guard));
            xml.nest(element, |xml| {
                actions(xml, chart, then)?;
                if !otherwise.is_empty() {
                    xml.leaf(Element::new("else"))?;
                }
                actions(xml, chart, otherwise)
            })
        }
    })
}
