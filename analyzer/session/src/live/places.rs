//! The places that a graph and a finding hold themselves, and do not look up in the IR.

use threadchart_ir::Location;
use threadchart_pcfg::{Finding, Pcfg};

/// In the same order each time. The edges, which have places too, are forgotten.
pub fn of_graph(pcfg: &mut Pcfg) -> impl Iterator<Item = &mut Location> {
    pcfg.bundles.take();
    pcfg.edges.take();
    let of_data = pcfg.sharing.data.iter_mut().map(|it| &mut it.object);
    let objects = pcfg.objects.iter_mut().chain(of_data);
    (objects.map(|it| &mut it.created))
        .chain(pcfg.gaps.iter_mut().map(|it| &mut it.location))
        .chain(
            pcfg.declarations
                .fields
                .iter_mut()
                .map(|it| &mut it.location),
        )
}

pub fn of_finding(finding: &mut Finding) -> impl Iterator<Item = &mut Location> {
    let traced = finding
        .witness
        .traces
        .iter_mut()
        .flat_map(|it| &mut it.steps);
    let steps = traced.chain(&mut finding.witness.notes);
    steps
        .map(|it| &mut it.location)
        .chain([&mut finding.location])
}
