//! The text of a hover, in Markdown or plain.

use crate::graph::{self, HeldLocks};
use crate::view::View;
use threadchart_ir::Location;
use threadchart_pcfg::{LockMode, ThreadGroup, ThreadGroups, ThreadId, ThreadKind, series};

/// The most items that one list shows.
const LISTED: usize = 8;

pub struct Card<'a> {
    view: &'a View<'a>,
    is_markdown: bool,
    groups: ThreadGroups,
    paragraphs: Vec<String>,
}

impl<'a> Card<'a> {
    pub fn new(view: &'a View, is_markdown: bool) -> Self {
        Self {
            view,
            is_markdown,
            groups: ThreadGroups::new(view.pcfg),
            paragraphs: Vec::new(),
        }
    }

    pub fn finish(self) -> Option<String> {
        (!self.paragraphs.is_empty()).then(|| self.paragraphs.join("\n\n"))
    }

    pub fn say(&mut self, paragraph: String) {
        self.paragraphs.push(paragraph);
    }

    pub fn heading(&mut self, title: &str, rest: &str) {
        let mark = if self.is_markdown { "**" } else { "" };
        self.say(format!("{mark}{title}{mark} {rest}").trim_end().to_owned());
    }

    /// Only the items that are shown are put into words.
    pub fn list<T>(&mut self, title: &str, items: &[T], describe: impl Fn(&Self, &T) -> String) {
        let shown = if items.len() <= LISTED + 1 {
            items.len()
        } else {
            LISTED
        };
        let mut lines: Vec<_> = items[..shown].iter().map(|it| describe(self, it)).collect();
        lines.extend((shown < items.len()).then(|| format!("and {} more", items.len() - shown)));
        if !lines.is_empty() {
            self.say(format!("{title}:\n- {}", lines.join("\n- ")));
        }
    }

    pub fn place(&self, at: Location) -> String {
        let (pcfg, place) = (self.view.pcfg, graph::short_place(self.view.pcfg, at));
        match self.is_markdown {
            true => {
                let target = self
                    .view
                    .uri(at.file)
                    .0
                    .replace('(', "%28")
                    .replace(')', "%29")
                    .replace(' ', "%20");
                format!("[{}]({target}#L{})", code(&place), pcfg.show(at).line)
            }
            false => place,
        }
    }

    pub fn places(&self, all: &[Location]) -> String {
        series(all.iter().map(|&it| self.place(it)), "and")
    }

    /// One for each start in the source.
    pub fn leaders(&self, threads: Vec<ThreadId>) -> Vec<ThreadId> {
        self.groups
            .leaders(graph::without_tests(self.view.pcfg, threads))
    }

    pub fn group(&self, leader: ThreadId) -> &ThreadGroup {
        self.groups.of(leader)
    }

    pub fn threads(&self, threads: Vec<ThreadId>) -> String {
        match &self.leaders(threads)[..] {
            [] => "no known thread".to_owned(),
            leaders => series(leaders.iter().map(|&it| self.thread(it)), "and"),
        }
    }

    pub fn thread(&self, id: ThreadId) -> String {
        let thread = &self.view.pcfg.threads[id];
        let name = code(&thread.name);
        match thread.kind {
            ThreadKind::Caller if let Some(owner) = thread.name.strip_prefix("callers of ") => {
                format!("callers of {}", code(owner))
            }
            ThreadKind::Callback => format!("callback {name}"),
            ThreadKind::Main if self.view.pcfg.is_test_thread(id) => format!("test {name}"),
            _ => name + &graph::traits(self.view.pcfg, &[id]),
        }
    }
}

/// "`a` and `b`; on some paths `c`".
pub fn locks(held: &HeldLocks) -> String {
    let [always, sometimes] = [&held.always, &held.sometimes].map(|locks| {
        let names = locks.iter().map(|it| match it.mode {
            LockMode::Exclusive => code(it.name()),
            LockMode::Shared => format!("{} for reading", code(it.name())),
        });
        series(names, "and")
    });
    let said = match (&*always, &*sometimes) {
        ("", "") => "no lock".to_owned(),
        (_, "") => always,
        ("", _) => format!("on some paths {sometimes}"),
        _ => format!("{always}; on some paths {sometimes}"),
    };
    match held.is_partial {
        true => format!("{said} (distant callers not searched)"),
        false => said,
    }
}

/// A name from the source, which must not be read as markup.
pub fn code(name: &str) -> String {
    format!(
        "`{}`",
        name.replace('`', "'").replace(char::is_control, " ")
    )
}
