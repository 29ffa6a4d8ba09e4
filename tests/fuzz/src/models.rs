//! Models, and the files of a session of `mutate` on one.

use crate::fixture;
use std::io::sink;
use std::sync::LazyLock;
use threadchart_machine::{self as machine, Model, ModelFormat, Statechart};
use threadchart_mutate::chart::Chart;
use threadchart_mutate::session::{Edit, Results, Roster};
use threadchart_mutate::{FreeInputs, Machine, Marks, Notation, PetriNet, read_tests};

pub fn les(text: &str) {
    read_and_write(text, ModelFormat::Les);
}

/// SCXML, PcML and PNML.
pub fn xml(text: &str) {
    read_and_write(text, ModelFormat::Xml);
}

pub fn machines(text: &str) {
    read_and_write(text, ModelFormat::Dot);
    read_and_write(text, ModelFormat::Aut);
}

/// The writers follow every id in the model that a reader has made.
fn read_and_write(text: &str, format: ModelFormat) {
    let _ = match Model::read(text, format) {
        Ok(Model::Statechart(chart)) => {
            let _ = machine::write_pcml(&chart, sink());
            let _ = machine::write_dot(&chart, sink());
            machine::write_scxml(&chart, sink())
        }
        Ok(Model::Mealy(mealy)) => machine::write_mealy_dot(&mealy, sink()),
        Ok(Model::Lts(system)) => machine::write_aut(&system, sink()),
        Ok(Model::Net(net)) => machine::write_pnml(&net, sink()),
        Err(_) => Ok(()),
    };
}

pub fn sessions(text: &str) {
    static MACHINE: LazyLock<Machine> = LazyLock::new(|| {
        let mealy = machine::read_mealy_dot(&fixture("models/iso_transport.dot")).unwrap();
        Machine::new(mealy, FreeInputs::Ignored).unwrap()
    });
    static NET: LazyLock<PetriNet> = LazyLock::new(|| {
        PetriNet::new(machine::read_pnml(&fixture("models/protocol3.pnml")).unwrap())
    });
    static STATECHART: LazyLock<Statechart> = LazyLock::new(|| {
        let Ok(Model::Statechart(chart)) = machine::read_les(&fixture("models/processors.les"))
        else {
            panic!("the fixture is a statechart");
        };
        chart
    });
    thread_local!(static CHART: Chart<'static> = Chart::new(&STATECHART, Default::default()));
    tests(&*MACHINE, text);
    tests(&*NET, text);
    CHART.with(|chart| tests(chart, text));
    let _ = Marks::read(text);
    let _ = Results::new("").read(text);
}

fn tests(model: &impl Notation, text: &str) {
    let _ = read_tests(model, text);
    if let Ok(mut roster) = Roster::read(text) {
        let _ = roster.edit(model, [(Edit::Disable, "2"), (Edit::Enable, "3")]);
    }
}
