//! Definitions and references between the two ends of what threads do together.
//!
//! Anywhere else there are none, so that the language's own server has the last word.

use crate::graph::{self, Site, Subject};
use crate::view::View;
use gen_lsp_types::{self as lsp, Command};
use serde_json::json;
use threadchart_ir::Location;
use threadchart_pcfg::{ObjectId, Pcfg};

/// Has the client show the location that is its one argument.
pub const SHOW_COMMAND: &str = "threadchart.show";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The other ends.
    Peers,
    /// Every operation on the object or the thread.
    All,
    /// Also where the object is made, or the thread begins.
    AllAndOrigin,
}

pub fn show_command(title: String, place: lsp::Location) -> Command {
    Command {
        title,
        tooltip: None,
        command: SHOW_COMMAND.to_owned(),
        arguments: Some(vec![json!(place)]),
    }
}

pub fn places(view: &View, at: Location, reach: Reach) -> Option<Vec<lsp::Location>> {
    let site = Site::at(view.pcfg, at)?;
    let places = match reach {
        Reach::Peers => peers(view.pcfg, &site),
        _ => all(view.pcfg, &site, reach),
    };
    let places: Vec<_> = graph::sorted(places)
        .into_iter()
        .map(|it| view.place(it))
        .collect();
    (!places.is_empty()).then_some(places)
}

fn peers(pcfg: &Pcfg, site: &Site) -> Vec<Location> {
    match &site.subject {
        Subject::Operation(action, objects) if synchronise(pcfg, objects) => {
            let wanted = graph::counterpart(*action);
            let uses = graph::uses_of(pcfg, objects).into_iter();
            let peers = uses.filter(|it| it.usage == wanted && it.location != site.location);
            peers.map(|it| it.location).collect()
        }
        Subject::Start(threads) | Subject::Join(threads) => graph::entries(pcfg, threads),
        Subject::Entry(threads) => graph::starts(pcfg, threads),
        _ => Vec::new(),
    }
}

fn all(pcfg: &Pcfg, site: &Site, reach: Reach) -> Vec<Location> {
    let of_objects = |objects: &[ObjectId]| -> (Vec<_>, Vec<_>) {
        let uses = graph::uses_of(pcfg, objects);
        let made = objects.iter().map(|&it| pcfg.objects[it].created);
        (uses.iter().map(|it| it.location).collect(), made.collect())
    };
    let (places, origins) = match &site.subject {
        Subject::Operation(_, objects) | Subject::Creation(objects)
            if synchronise(pcfg, objects) =>
        {
            of_objects(objects)
        }
        Subject::Field(field) => of_objects(&graph::objects_in(pcfg, *field)),
        Subject::Start(threads) | Subject::Join(threads) | Subject::Entry(threads) => {
            let starts = graph::starts(pcfg, threads);
            if starts.is_empty() {
                return starts;
            }
            (
                [starts, graph::joins(pcfg, threads)].concat(),
                graph::entries(pcfg, threads),
            )
        }
        _ => return Vec::new(),
    };
    // From a start, the entry is what is looked for.
    match reach == Reach::AllAndOrigin
        || matches!(site.subject, Subject::Start(_) | Subject::Join(_))
    {
        true => [places, origins].concat(),
        false => places,
    }
}

fn synchronise(pcfg: &Pcfg, objects: &[ObjectId]) -> bool {
    objects
        .iter()
        .any(|&it| pcfg.objects[it].kind.synchronises())
}
