//! Where each real thread stands, in terms of the source.

use crate::output::{printable, to_stderr};
use serde::Serialize;
use threadchart_ir::Location;
use threadchart_pcfg::{Pcfg, ShownLocation};
use threadchart_steer::{Meeting, Stand, Whose};

const MOST_CALLERS: usize = 4;
const LONGEST_SOURCE: usize = 120;

#[derive(Serialize)]
pub struct Position<'a> {
    thread: String,
    #[serde(flatten)]
    at: ShownLocation<'a>,
    function: Option<String>,
    /// A phrase that follows the thread.
    message: String,
    /// The innermost first.
    callers: Vec<ShownLocation<'a>>,
    #[serde(skip)]
    source: &'a str,
}

/// Those that are in the source.
pub fn of_stands<'a>(stands: &[Stand], pcfg: &'a Pcfg) -> Vec<Position<'a>> {
    let title = |stand: &Stand| title(stand.name.as_deref(), stand.thread, pcfg);
    let position = |stand: &Stand| {
        let taken = stand.opened.map(|it| format!(" at {}", pcfg.show(it)));
        let message = match (stands.iter().find(|it| stand.waits_for(it)), taken) {
            _ if !stand.waits() => "is running, or in a timed wait".to_owned(),
            (Some(own), Some(at)) if own == stand => format!("waits for a lock that it took{at}"),
            (Some(other), Some(at)) => format!("waits for a lock that {} took{at}", title(other)),
            (Some(other), None) => format!("waits for {}", title(other)),
            (None, at) if stand.waits_for_ended_thread() => {
                let at = at.unwrap_or_default();
                format!("waits for a lock that a thread took{at}, and ended with")
            }
            (None, Some(at)) => format!("waits for a lock that was last taken{at}"),
            (None, None) => "waits with no time limit".to_owned(),
        };
        Some(Position {
            callers: stand.callers.iter().map(|&it| pcfg.show(it)).collect(),
            ..Position::new(title(stand), stand.place()?, message, pcfg)
        })
    };
    stands.iter().filter_map(position).collect()
}

pub fn of_meeting<'a>(meeting: &Meeting, pcfg: &'a Pcfg) -> Vec<Position<'a>> {
    let position = |member: &threadchart_steer::Member| {
        let test = member.test.map(|it| pcfg.workspace.function_name(it));
        let test = test.map(|it| format!(", in the test `{it}`"));
        let message = format!("is about to make its access{}", test.unwrap_or_default());
        Position::new(title(None, member.thread, pcfg), member.at, message, pcfg)
    };
    meeting.0.iter().map(position).collect()
}

fn title(name: Option<&str>, thread: Whose, pcfg: &Pcfg) -> String {
    match (name, thread) {
        (Some(name), _) => format!("thread `{name}`"),
        (None, Whose::Started(at, ordinal)) => {
            let ordinal = ordinal.filter(|&it| it > 1).map(|it| format!(" (#{it})"));
            let at = pcfg.show(at);
            let (file, line, ordinal) = (at.file_name(), at.line, ordinal.unwrap_or_default());
            format!("the thread from {file}:{line}{ordinal}")
        }
        (None, _) => "an initial thread".to_owned(),
    }
}

impl<'a> Position<'a> {
    fn new(thread: String, place: Location, message: String, pcfg: &'a Pcfg) -> Self {
        let (at, text) = (pcfg.show(place), &pcfg.workspace.files[place.file].text);
        let function = pcfg.function_at(place);
        Self {
            thread,
            source: (text.lines().nth(at.line as usize - 1)).map_or("", str::trim),
            at,
            function: function.map(|it| pcfg.workspace.function_name(it)),
            message,
            callers: Vec::new(),
        }
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        let function = self.function.as_ref().map(|it| format!(", in `{it}`"));
        let source: String = self.source.chars().take(LONGEST_SOURCE).collect();
        let own = [
            format!("  {} {}", self.thread, self.message),
            format!("      at {}{}", self.at, function.unwrap_or_default()),
            format!("      |  {source}"),
        ];
        let callers = self.callers.iter().take(MOST_CALLERS);
        let callers = callers.map(|it| format!("      called from {}:{}", it.file, it.line));
        own.into_iter().chain(callers)
    }
}

/// Each line ends in a line break.
pub fn text(positions: &[Position]) -> String {
    let lines = positions.iter().flat_map(Position::lines);
    lines.map(|it| printable(&it) + "\n").collect()
}

/// An error, with where the threads stand.
pub fn complain(about: &str, stands: &[Stand], pcfg: &Pcfg) {
    let message = format!("{}\n{}", printable(about), text(&of_stands(stands, pcfg)));
    to_stderr("error", message.trim_end());
}
