//! The words and boxes that stand for threads, objects and places in every drawing.

use super::{Atlas, SharedId};
use crate::canvas::{Form, SourceLine, Tag, Tile};
use crate::legend::Mark;
use crate::text::{Face, NAME_LENGTH, Text};
use threadchart_ir::Location;
use threadchart_pcfg::{EdgeKind, Instances, ObjectKind, ThreadId, ThreadKind};

const SHORT_NAME: usize = 14;

/// The kind of its edges. Data has none.
pub fn edge_kind(kind: ObjectKind) -> Option<EdgeKind> {
    match kind {
        ObjectKind::Lock => Some(EdgeKind::Lock),
        ObjectKind::Channel => Some(EdgeKind::Channel),
        _ => kind.synchronises().then_some(EdgeKind::Signal),
    }
}

/// A long path gives its last field, above its owner. The two ends of a channel give their stem once.
pub fn object_lines(name: &str, what: &str) -> [Text; 2] {
    if let Some((sender, receiver)) = name.split_once('/')
        && let Some((stem, _)) = sender.rsplit_once('_')
        && let Some(end) = receiver
            .strip_prefix(stem)
            .and_then(|it| it.strip_prefix('_'))
    {
        return [Text::name(&format!("{sender}/{end}")), Text::small(what)];
    }
    match name.rsplit_once('.') {
        Some((owner, field))
            if name.len() > SHORT_NAME && field != "class" && !name.contains('/') =>
        {
            let below = Text::cut(
                Face::Small,
                format!("{what} in {owner}").trim_start(),
                NAME_LENGTH,
            );
            [Text::name(field), below]
        }
        _ => [Text::name(name), Text::small(what)],
    }
}

impl Atlas<'_> {
    pub(crate) fn line(&self, at: Location) -> SourceLine {
        SourceLine {
            file: at.file,
            line: self.pcfg.workspace.files[at.file].position(at.offset).line,
        }
    }

    /// `Name.java:12`.
    pub(crate) fn short_place(&self, at: SourceLine) -> String {
        let path = &self.pcfg.workspace.files[at.file].shown_path;
        format!("{}:{}", path.rsplit('/').next().unwrap_or(path), at.line)
    }

    /// For a tooltip.
    pub(crate) fn place(&self, at: SourceLine) -> String {
        match self.shows_paths {
            true => format!(
                "{}:{}",
                self.pcfg.workspace.files[at.file].shown_path, at.line
            ),
            false => self.short_place(at),
        }
    }

    /// Of something at this place.
    pub(crate) fn tag(&self, words: &str, at: Option<SourceLine>) -> Tag {
        let title = match at {
            Some(at) if words.is_empty() => self.place(at),
            Some(at) => format!("{words}\n{}", self.place(at)),
            None => words.to_owned(),
        };
        Tag {
            at,
            ..Tag::titled(title)
        }
    }

    pub(crate) fn thread_name(&self, thread: ThreadId) -> &str {
        &self.pcfg.threads[thread].name
    }

    /// Whether the source starts it.
    pub(crate) fn is_started(&self, thread: ThreadId) -> bool {
        let kind = self.pcfg.threads[thread].kind;
        !matches!(kind, ThreadKind::Caller | ThreadKind::Callback)
    }

    pub(crate) fn thread_noun(&self, thread: ThreadId) -> &'static str {
        match self.pcfg.threads[thread].kind {
            ThreadKind::Main => "main thread",
            ThreadKind::Spawned => "thread",
            ThreadKind::Task => "task",
            ThreadKind::Caller => "caller",
            ThreadKind::Callback => "callback",
            ThreadKind::Handler => "handler",
        }
    }

    pub(crate) fn thread_tile(&self, thread: ThreadId) -> Tile {
        let (group, name) = (self.groups.of(thread), self.thread_name(thread));
        let noun = self.thread_noun(thread);
        let is_one = |&it: &ThreadId| self.pcfg.threads[it].instances == Instances::One;
        let (form, what) = match group.threads.iter().all(is_one) {
            true => (Form::Thread, noun.to_owned()),
            false => (
                Form::Threads,
                format!("{} {noun}s", group.instances(self.pcfg)),
            ),
        };
        let at = group.place(self.pcfg).map(|it| self.line(it));
        let tag = Tag {
            thread: Some(group.leader()),
            mark: (!self.is_started(thread)).then_some(Mark::Assumed),
            ..self.tag(&format!("{name}\n{what}"), at)
        };
        Tile::new(form, [Text::name(name), Text::small(&what)], tag)
    }

    pub(crate) fn kind_of(&self, object: SharedId) -> Option<EdgeKind> {
        edge_kind(self.shared[object].row.object(self.pcfg).kind)
    }

    pub(crate) fn object_tile(&self, id: SharedId) -> Tile {
        let (row, name) = (self.shared[id].row, self.shared[id].name);
        let object = row.object(self.pcfg);
        let mut what = object.kind.name().to_owned();
        what.extend(row.size(self.pcfg).map(|it| format!("({it})")));
        what.extend(row.lacks.map(|it| format!(", {}", it.describe())));
        let tag = Tag {
            kind: edge_kind(object.kind),
            status: self.status(self.ties.blend(id, [true; 2], |_| true)),
            object: Some(row.objects[0]),
            ..self.tag(&format!("{name}\n{what}"), Some(self.line(object.created)))
        };
        Tile::new(Form::Pill, object_lines(name, &what), tag)
    }
}
