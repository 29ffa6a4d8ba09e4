//! Puts operations, entries and exits into words.

use super::Row;
use crate::atlas::Atlas;
use threadchart_ir::{FunctionRef, InstructionRef};
use threadchart_pcfg::{EdgeKind, Event, EventKind, Point, Site, ThreadId, Usage, series};

impl Row {
    /// The entry or the exit of a thread.
    pub fn terminal(site: Site) -> Self {
        let (kind, deed) = match site.point {
            Point::Entry => (EdgeKind::Spawn, "begins"),
            _ => (EdgeKind::Join, "ends"),
        };
        Self {
            site,
            kind: Some(kind),
            deed: deed.to_owned(),
            object: None,
        }
    }
}

impl Atlas<'_> {
    pub(super) fn site(&self, function: FunctionRef, event: &Event) -> Site {
        let instruction = event.at;
        Site {
            location: self.pcfg.workspace.location(InstructionRef {
                function,
                instruction,
            }),
            function,
            point: Point::Instruction(instruction),
        }
    }

    /// Those that an edge has as its end.
    pub(super) fn entry_and_exit(
        &self,
        thread: ThreadId,
        function: FunctionRef,
    ) -> impl Iterator<Item = Row> {
        let workspace = &self.pcfg.workspace;
        let ends = [
            (workspace.entry(function), Point::Entry),
            (workspace.exit(function), Point::Exit),
        ];
        ends.into_iter().filter_map(move |(place, point)| {
            let mut ties = self.ties.at(place);
            let (tie, end) =
                ties.find(|(tie, end)| tie.site(*end).point == point && tie.has(*end, thread))?;
            Some(Row::terminal(tie.site(end)))
        })
    }

    /// `None` if the selection leaves it out.
    pub(super) fn operation_row(&self, function: FunctionRef, event: &Event) -> Option<Row> {
        let names = |threads: &[ThreadId]| {
            let leaders = self.groups.leaders(threads.iter().copied()).into_iter();
            series(leaders.map(|it| self.thread_name(it).to_owned()), "or")
        };
        let (deed, object) = match &event.kind {
            EventKind::Operation { action, objects } => {
                let first = *objects.iter().find(|&&it| self.selection.has_object(it))?;
                let (verb, name) = (Usage::of(*action)?.verb(), &self.pcfg.objects[first].name);
                let others = if objects.len() > 1 { " or another" } else { "" };
                (
                    format!("{verb} {name}{others}"),
                    objects.iter().find_map(|&it| self.shared_id(it)),
                )
            }
            _ if self.selection.names_objects() => return None,
            EventKind::Spawn { threads } => (format!("starts {}", names(threads)), None),
            EventKind::Join { threads, .. } => (format!("joins {}", names(threads)), None),
            EventKind::Call { .. } => return None,
        };
        Some(Row {
            site: self.site(function, event),
            kind: self.event_kind(&event.kind),
            deed,
            object,
        })
    }
}
