//! From the JVM's list of its threads to their stands.

use super::{Spot, Stand, State};
use crate::Atlas;
use threadchart_ir::{FileId, Language, Location};
use threadchart_probe::messages::{Details, Ender, Listed, StackFrame};

/// They run none of the program's code, finalisers and cleaners aside.
const OF_THE_JVM: [&str; 9] = [
    "Attach Listener",
    "Common-Cleaner",
    "DestroyJavaVM",
    "Finalizer",
    "Notification Thread",
    "Reference Handler",
    "Signal Dispatcher",
    "junit-jupiter-timeout-watcher",
    "surefire-forkedjvm-",
];
/// What these do to a test that hangs is to fail it.
const HARNESSES: [&str; 5] = [
    "org.apache.maven.surefire.",
    "org.gradle.",
    "org.junit.",
    "org.testng.",
    "worker.org.gradle.",
];
const OF_THE_JDK: [&str; 3] = ["java.", "jdk.", "sun."];

pub fn stands(entries: &[Listed], atlas: &Atlas) -> Vec<Stand> {
    let mut stands: Vec<_> = entries.iter().filter_map(|it| stand(it, atlas)).collect();
    if entries.iter().any(serves_virtual_threads) {
        // No census lists them, and any of them may hold a lock or end a wait.
        let unlisted = stands.iter_mut().filter(|it| it.ender == Ender::Unlisted);
        unlisted.for_each(|it| it.ender = Ender::Unknown);
        stands.push(Stand {
            name: Some("virtual threads".to_owned()),
            ..Stand::new(State::Moves, 0)
        });
    }
    stands
}

fn serves_virtual_threads(entry: &Listed) -> bool {
    matches!(&entry.details, Details::Java { name, .. } if name.starts_with("VirtualThread-"))
}

/// `None` for a thread that has no part in the program.
fn stand(entry: &Listed, atlas: &Atlas) -> Option<Stand> {
    let Details::Java {
        state,
        name,
        frames,
    } = &entry.details
    else {
        return None;
    };
    let is_among = |text: &str, starts: &[&str]| starts.iter().any(|it| text.starts_with(it));
    let innermost = frames.iter().find(|it| !is_among(&it.class, &OF_THE_JDK));
    let mut places = frames.iter().filter_map(|it| place(it, atlas));
    let first = places.next();
    let is_harness = innermost.is_some_and(|it| is_among(&it.class, &HARNESSES));
    if is_harness && state != "RUNNABLE" || is_among(name, &OF_THE_JVM) && first.is_none() {
        return None;
    }
    let state = match state.as_str() {
        "BLOCKED" | "WAITING" => State::Waits,
        "TIMED_WAITING" if is_idle_worker(frames) => State::Waits,
        _ => State::Moves,
    };
    let listed = Stand::listed(entry, state);
    Some(Stand {
        name: Some(name.clone()),
        spot: listed.spot.or(first.map(Spot::Line)),
        callers: places.collect(),
        ..listed
    })
}

/// When its time is up it ends, unless it is waiting for a task's delay to pass.
fn is_idle_worker(frames: &[StackFrame]) -> bool {
    let has = |class: &str, method: &str| {
        let mut all = frames.iter();
        all.any(|it| it.class.ends_with(class) && it.method.starts_with(method))
    };
    let is_of_the_jdk = frames
        .iter()
        .all(|it| it.class.starts_with("java.") || it.class.starts_with("jdk."));
    (has(".ThreadPoolExecutor", "getTask") || has(".ForkJoinPool", "awaitWork"))
        && is_of_the_jdk
        && !has("DelayedWorkQueue", "")
        && !has(".DelayQueue", "")
}

/// `None` for a frame outside the source, or in a stub.
fn place(frame: &StackFrame, atlas: &Atlas) -> Option<Location> {
    let (name, line) = frame.source.as_ref()?;
    let package = frame.class.rsplit_once('.').map_or("", |it| it.0);
    let mut files = atlas.pcfg.workspace.files.iter_enumerated();
    let (file, _) = files.find(|(_, file)| {
        let words = package.split('.').filter(|it| !it.is_empty());
        file.language == Language::Java
            && file.path.ends_with(name)
            && file.ir.package.iter().map(|it| it.as_str()).eq(words)
    })?;
    (atlas.on_line(file, *line).next()).or_else(|| start_of_line(atlas, file, *line))
}

fn start_of_line(atlas: &Atlas, file: FileId, line: u32) -> Option<Location> {
    let mut lines = atlas.pcfg.workspace.files[file].text.split_inclusive('\n');
    let earlier = lines.by_ref().take(line.checked_sub(1)? as usize);
    let (start, own) = (earlier.map(str::len).sum::<usize>(), lines.next()?);
    let offset = (start + own.find(|it: char| !it.is_whitespace())?) as u32;
    Some(Location { file, offset })
}
