//! The tasks and resources that an RTIC application declares.

use crate::scan::fragment;
use crate::scan::token::{Class, Token, Trees};

#[derive(Default)]
pub(super) struct Application<'t, 'a> {
    /// Without the `extern` blocks that only stand for tasks defined elsewhere.
    pub items: Vec<&'t [Token<'a>]>,
    pub tasks: Vec<Task<'t, 'a>>,
    pub shared: Vec<Resource<'t, 'a>>,
    pub local: Vec<Resource<'t, 'a>>,
}

pub(super) struct Task<'t, 'a> {
    pub name: Token<'a>,
    pub kind: TaskKind,
    pub priority: Vec<Token<'a>>,
    /// Its `#[cfg]` attributes.
    pub conditions: Vec<Token<'a>>,
    /// The entries of its lists: `name`, `&name` or `name: Type = value`.
    pub shared: Vec<&'t [Token<'a>]>,
    pub local: Vec<&'t [Token<'a>]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TaskKind {
    Init,
    Idle,
    Hardware,
    Software,
}

pub(super) struct Resource<'t, 'a> {
    pub name: Token<'a>,
    pub written_type: &'t [Token<'a>],
    pub is_lock_free: bool,
}

/// The outer attributes that a run of tokens starts with.
struct Attributes<'t, 'a> {
    /// Each from its `#` to its `]`.
    all: Vec<&'t [Token<'a>]>,
    end: usize,
}

impl<'t, 'a> Application<'t, 'a> {
    pub fn read(body: &'t [Token<'a>]) -> Self {
        let mut application = Self::default();
        for item in items(body) {
            let attributes = Attributes::of(item);
            let keyword = fragment::item_keyword(item, attributes.end);
            let braces = item.inside(item.until(keyword, &["{"]));
            match item.text_at(keyword) {
                "fn" => application.tasks.extend(Task::read(item)),
                "struct" if attributes.named("shared").is_some() => {
                    application.shared.extend(resources(braces));
                }
                "struct" if attributes.named("local").is_some() => {
                    application.local.extend(resources(braces));
                }
                "extern" if items(braces).any(|it| Task::read(it).is_some()) => {
                    application
                        .tasks
                        .extend(items(braces).filter_map(Task::read));
                    continue;
                }
                _ => {}
            }
            application.items.push(item);
        }
        application
    }

    /// The highest priority among the tasks that lock a resource.
    pub fn ceiling(&self, resource: &str) -> Option<&[Token<'a>]> {
        let locks = |task: &&Task| task.shared.iter().any(|it| it.text_at(0) == resource);
        let priorities = self.tasks.iter().filter(locks).map(|it| &it.priority[..]);
        // One that is no number may be the highest.
        priorities.max_by_key(|it| it.text_at(0).parse().unwrap_or(u32::MAX))
    }
}

impl<'t, 'a> Task<'t, 'a> {
    fn read(item: &'t [Token<'a>]) -> Option<Self> {
        let attributes = Attributes::of(item);
        let keyword = fragment::item_keyword(item, attributes.end);
        let name = *item.get(keyword + 1).filter(|it| it.is_name())?;
        let (role, arguments) = ["init", "idle", "task"]
            .into_iter()
            .find_map(|role| Some((role, attributes.named(role)?.inside(1))))?;
        let argument = |key: &str| {
            let found = arguments.separated(",").find(|it| it.text_at(0) == key);
            found.map(|it| it.starting_at(2))
        };
        let list = |key| argument(key).map_or(Vec::new(), |it| entries(it.inside(0)));
        let kind = match role {
            "init" => TaskKind::Init,
            "idle" => TaskKind::Idle,
            _ if argument("binds").is_some() => TaskKind::Hardware,
            _ => TaskKind::Software,
        };
        // The software tasks of RTIC 2 are async, and run in thread mode unless they say otherwise.
        let is_async = item[attributes.end..keyword]
            .iter()
            .any(|it| it.text == "async");
        let usual = if role == "task" && !is_async {
            "1"
        } else {
            "0"
        };
        let usual = Token::made_up(usual, Class::Literal, name.offset);
        let conditions = attributes.all.iter().filter(|it| it.text_at(2) == "cfg");
        Some(Self {
            name,
            kind,
            priority: argument("priority").map_or(vec![usual], <[_]>::to_vec),
            conditions: conditions.flat_map(|it| it.iter().copied()).collect(),
            shared: list("shared"),
            local: list("local"),
        })
    }
}

impl<'t, 'a> Attributes<'t, 'a> {
    fn of(tokens: &'t [Token<'a>]) -> Self {
        let (mut all, mut end) = (Vec::new(), 0);
        while tokens.text_at(end) == "#" {
            let start = end;
            end = tokens.after(tokens.until(end, &["["]));
            all.push(&tokens[start..end]);
        }
        Self { all, end }
    }

    /// The tokens between the brackets of the one with this name.
    fn named(&self, name: &str) -> Option<&'t [Token<'a>]> {
        let mut insides = self.all.iter().map(|&it| it.inside(1));
        insides.find(|it| it.text_at(0) == name)
    }
}

/// Close enough to items: what ends with braces is cut there, and leaves its `;` for the next.
fn items<'t, 'a>(mut tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    std::iter::from_fn(move || {
        tokens.first()?;
        let (item, rest) = tokens.split_at(tokens.after(tokens.until(0, &["{", ";"])));
        tokens = rest;
        Some(item)
    })
}

/// The parts of a list, without their attributes. A comma in `Queue<u8, 4>` ends none.
fn entries<'t, 'a>(list: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let bare = |entry: &'t [Token<'a>]| entry.starting_at(Attributes::of(entry).end);
    let entries = attributed_entries(list).map(bare);
    entries.filter(|it| !it.is_empty()).collect()
}

fn attributed_entries<'t, 'a>(mut list: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    std::iter::from_fn(move || {
        list.first()?;
        let mut end = list.until(0, &[":", ","]);
        if list.text_at(end) == ":" {
            end = fragment::written_type(list, end + 1).unwrap_or(end);
        }
        if list.text_at(end) == "=" {
            end = fragment::expression(list, end + 1).unwrap_or(end);
        }
        let entry = &list[..list.until(end, &[","])];
        list = list.starting_at(entry.len() + 1);
        Some(entry)
    })
}

fn resources<'t, 'a>(fields: &'t [Token<'a>]) -> impl Iterator<Item = Resource<'t, 'a>> {
    attributed_entries(fields).filter_map(|field| {
        let attributes = Attributes::of(field);
        let name = fragment::visibility(field, attributes.end);
        Some(Resource {
            name: *field.get(name).filter(|it| it.is_name())?,
            written_type: Some(field.starting_at(name + 2)).filter(|it| !it.is_empty())?,
            is_lock_free: attributes.named("lock_free").is_some(),
        })
    })
}
