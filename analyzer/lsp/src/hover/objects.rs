//! What a hover says of locks, channels, signals and shared fields.

use super::card::{Card, code, locks};
use crate::graph::{self, Relevance, Site, Use};
use std::cmp::Reverse;
use threadchart_pcfg::{
    Action, LockMode, Moment, ObjectId, ObjectKind, Origin, Pcfg, Usage, Waits, series,
};
use threadchart_resolve::FieldId;

pub fn operation(card: &mut Card, pcfg: &Pcfg, site: &Site, action: Action, objects: &[ObjectId]) {
    let (verb, manner) = words(action);
    let mode = match action {
        Action::Acquire(LockMode::Shared, _) => " for reading",
        _ => "",
    };
    if objects.is_empty() {
        card.heading(verb, "an object that the analysis could not find");
    } else {
        card.heading(
            verb,
            &format!("{}{mode}{manner}", described(card, pcfg, objects)),
        );
    }
    circumstances(card, pcfg, &site.moments);
    let wanted = graph::counterpart(action);
    let mut peers = graph::uses_of(pcfg, objects);
    peers.retain(|it| it.usage == wanted && it.location != site.location);
    // Where linking has merged many objects, the near ones are the likeliest.
    peers.sort_by_key(|it| it.location.file != site.location.file);
    if !peers.is_empty() {
        let title = if Usage::of(action) == Some(Usage::Acquire) {
            "Other sections"
        } else {
            title(wanted)
        };
        list_uses(card, pcfg, title, &peers);
    } else if !objects.is_empty() {
        let other = if wanted == Usage::Acquire {
            "other section"
        } else {
            wanted.name()
        };
        let unseen = match objects.iter().any(|&it| pcfg.objects[it].escapes) {
            true => ", but unseen code can reach it",
            false => "",
        };
        card.say(format!("No {other} was found{unseen}."));
    }
}

pub fn circumstances(card: &mut Card, pcfg: &Pcfg, moments: &[Moment]) {
    let threads = card.threads(graph::threads_at(pcfg, moments));
    card.say(format!(
        "Reached by {threads}, holding {}.",
        locks(&graph::held_at(pcfg, moments))
    ));
}

pub fn object(card: &mut Card, pcfg: &Pcfg, objects: &[ObjectId]) {
    card.heading("Shared", &described(card, pcfg, objects));
    list_by_usage(card, pcfg, &graph::uses_of(pcfg, objects));
}

/// Says nothing of a field that threads do not share.
pub fn field(card: &mut Card, pcfg: &Pcfg, id: FieldId) {
    let objects = graph::objects_in(pcfg, id);
    if !objects.is_empty() {
        object(card, pcfg, &objects);
    }
    let accesses = graph::accesses_of(pcfg, id);
    if graph::is_shared(pcfg, id, &accesses) {
        let field = &pcfg.declarations.fields[id];
        let owner = field
            .owner
            .map(|it| pcfg.declarations.types[it].name)
            .filter(|it| !it.is_empty());
        let name = owner.map_or(field.name.to_string(), |owner| {
            format!("{owner}.{}", field.name)
        });
        card.heading("Shared", &format!("field {}", code(&name)));
        list_by_usage(card, pcfg, &accesses);
    }
}

/// "channel `uplink` (ArrayBlockingQueue, capacity 4, made at Main.java:12)".
fn described(card: &Card, pcfg: &Pcfg, objects: &[ObjectId]) -> String {
    let all = || objects.iter().map(|&it| &pcfg.objects[it]);
    let (first, names) = (
        &pcfg.objects[objects[0]],
        graph::sorted(all().map(|it| code(&it.name))),
    );
    let mut details = Vec::new();
    // A channel with two ends goes by the type of one.
    let is_telling = !first.type_name.is_empty() && !first.type_name.ends_with("Receiver");
    if is_telling && all().all(|it| it.type_name == first.type_name) {
        details.push(code(&first.type_name));
    }
    if let Some(size) = first.size.filter(|_| all().all(|it| it.size == first.size)) {
        details.push(match first.kind {
            ObjectKind::Channel => format!("capacity {size}"),
            ObjectKind::Semaphore => format!("permits {size}"),
            ObjectKind::Barrier => format!("parties {size}"),
            _ => format!("count {size}"),
        });
    }
    let is_made = all().all(|it| matches!(it.origin, Origin::Once | Origin::Repeated));
    let places = card.places(&graph::sorted(all().map(|it| it.created)));
    details.push(format!(
        "{} at {places}",
        if is_made { "made" } else { "made or declared" }
    ));
    format!(
        "{} {} ({})",
        first.kind.name(),
        series(names.into_iter(), "or"),
        details.join(", ")
    )
}

fn list_by_usage(card: &mut Card, pcfg: &Pcfg, uses: &[Use]) {
    for alike in uses.chunk_by(|a, b| a.usage == b.usage) {
        list_uses(card, pcfg, title(alike[0].usage), alike);
    }
}

/// What only tests do, or nothing reaches, comes last.
fn list_uses(card: &mut Card, pcfg: &Pcfg, title: &str, uses: &[Use]) {
    let line = |it: &Use| (it.location.file, pcfg.show(it.location).line);
    let by_line = uses.chunk_by(|a, b| line(a) == line(b)).map(|same| Use {
        moments: same.iter().flat_map(|it| &it.moments).copied().collect(),
        ..same[0]
    });
    let mut uses: Vec<_> = by_line.collect();
    uses.sort_by_cached_key(|it| Reverse(Relevance::at(pcfg, &it.moments)));
    card.list(title, &uses, |card, it| {
        let (place, threads) = (
            card.place(it.location),
            card.threads(graph::threads_at(pcfg, &it.moments)),
        );
        let held = graph::held_at(pcfg, &it.moments);
        // For data, having no lock is the news.
        match it.usage < Usage::Write && held.always.is_empty() && held.sometimes.is_empty() {
            true => format!("{place} by {threads}"),
            false => format!("{place} by {threads}, holding {}", locks(&held)),
        }
    });
}

fn title(usage: Usage) -> &'static str {
    match usage {
        Usage::Acquire => "Sections",
        Usage::Send => "Sends",
        Usage::Receive => "Receives",
        Usage::Signal => "Signals",
        Usage::Wait => "Waits",
        Usage::Write => "Writes",
        Usage::Read => "Reads",
    }
}

/// What comes before the object, and after it.
fn words(action: Action) -> (&'static str, &'static str) {
    let patience = |waits| match waits {
        Waits::Forever => "",
        Waits::Timed => ", with a time-out",
        Waits::Never => ", without waiting",
    };
    match action {
        Action::Acquire(_, waits) => ("Takes", patience(waits)),
        Action::Reenter | Action::Resume => ("Takes again", ""),
        Action::Release(_) | Action::Leave | Action::Suspend => ("Releases", ""),
        Action::Send(waits) => ("Sends on", patience(waits)),
        Action::Receive(waits) | Action::Drain(waits) => ("Receives from", patience(waits)),
        Action::Signal(_) => ("Signals", ""),
        Action::Wait(waits) => ("Waits on", patience(waits)),
        Action::Read => ("Reads", ""),
        Action::Write => ("Writes", ""),
    }
}
