//! What a hover says of a thread's start, entry and join.

use super::card::{Card, code};
use super::objects::circumstances;
use crate::graph::{self, Site};
use threadchart_pcfg::{Pcfg, ThreadId, ThreadKind, Usage, series};

/// A start or a join.
pub fn operation(card: &mut Card, pcfg: &Pcfg, site: &Site, verb: &str, threads: &[ThreadId]) {
    card.heading(verb, &card.threads(threads.to_vec()));
    circumstances(card, pcfg, &site.moments);
    list_lives(card, pcfg, threads);
}

/// Says nothing of a `main` that is alone.
pub fn entry(card: &mut Card, pcfg: &Pcfg, threads: &[ThreadId]) {
    let threads = graph::without_tests(pcfg, threads.to_vec());
    let children = graph::children(pcfg, &threads);
    if children.is_empty()
        && threads
            .iter()
            .all(|&it| pcfg.threads[it].kind == ThreadKind::Main)
    {
        return;
    }
    card.heading("Entry of", &card.threads(threads.clone()));
    list_lives(card, pcfg, &threads);
    let used = graph::used_by(pcfg, &threads);
    let deeds = used.chunk_by(|a, b| a.0 == b.0).map(|alike| {
        let names = graph::sorted(alike.iter().map(|it| code(&pcfg.objects[it.1].name)));
        format!("{} {}", deed(alike[0].0), series(names.into_iter(), "and"))
    });
    let starts = (!children.is_empty()).then(|| format!("starts {}", card.threads(children)));
    card.list(
        "What runs from here",
        &Vec::from_iter(starts.into_iter().chain(deeds)),
        |_, it| it.clone(),
    );
}

fn list_lives(card: &mut Card, pcfg: &Pcfg, threads: &[ThreadId]) {
    let mut leaders = card.leaders(threads.to_vec());
    leaders.retain(|&it| pcfg.threads[it].start.is_some());
    card.list("Threads", &leaders, |card, &leader| {
        let group = card.group(leader);
        let ending = match &graph::joins(pcfg, &group.threads)[..] {
            _ if !group.can_end(pcfg) => "never ends".to_owned(),
            [] => "has no known join".to_owned(),
            joins => format!("is joined at {}", card.places(joins)),
        };
        let [start, entry] =
            [graph::starts, graph::entries].map(|find| card.places(&find(pcfg, &[leader])));
        format!(
            "{} is started at {start}, begins at {entry}, and {ending}",
            card.thread(leader)
        )
    });
}

fn deed(usage: Usage) -> &'static str {
    match usage {
        Usage::Acquire => "takes",
        other => other.verb(),
    }
}
