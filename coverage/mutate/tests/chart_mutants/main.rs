//! Mutation of statecharts, through the library.

mod operators;
mod oracle;

use threadchart_machine::{Model, Statechart, read_les, read_scxml};
use threadchart_mutate::chart::Chart;
use threadchart_mutate::{Notation, choose_operators};

/// LES, or what an `<scxml>` element holds.
fn read(text: &str) -> Statechart {
    if text.trim_start().starts_with('<') {
        let text = format!("<scxml xmlns='http://www.w3.org/2005/07/scxml'>{text}</scxml>");
        return read_scxml(&text).unwrap();
    }
    match read_les(text) {
        Ok(Model::Statechart(chart)) => chart,
        other => panic!("{other:?}\n{text}"),
    }
}

fn operator(name: &str) -> usize {
    let found = choose_operators(Chart::OPERATORS, &[name.to_owned()]).unwrap();
    assert_eq!(found.len(), 1, "{name}");
    found[0]
}
