//! Writes the items that stand for what RTIC generates.

use super::application::{Application, Task, TaskKind};
use crate::scan::quote::quote;
use crate::scan::token::{Token, Trees};

pub(super) fn write<'a>(application: &Application<'_, 'a>, output: &mut Vec<Token<'a>>) {
    for item in &application.items {
        write_item(item, output);
    }
    for task in &application.tasks {
        output.extend(task_module(application, task));
    }
    let mut inits = application
        .tasks
        .iter()
        .filter(|it| it.kind == TaskKind::Init);
    output.extend(
        inits
            .next()
            .map_or(Vec::new(), |it| start_up(application, it)),
    );
}

/// Copies an item, with `task::spawn` for each `context.local_spawner.task`.
fn write_item<'a>(mut item: &[Token<'a>], output: &mut Vec<Token<'a>>) {
    while let [first, rest @ ..] = item {
        item = match rest {
            [_, field, dot, task, after @ ..]
                if first.is_name() && field.text == "local_spawner" && dot.text == "." =>
            {
                let module = Token::made_up(task.text, task.class, first.offset);
                output.extend(quote("$0::spawn", task.offset, &[&[module]]));
                after
            }
            _ => {
                output.push(*first);
                rest
            }
        };
    }
}

/// The shared resources, and the function that runs `init` and then starts the rest.
fn start_up<'a>(application: &Application<'_, 'a>, init: &Task<'_, 'a>) -> Vec<Token<'a>> {
    let (shared, mut starts) = (shared_fields(application), Vec::new());
    for task in &application.tasks {
        let start = match task.kind {
            TaskKind::Hardware => "$1 { super::$0::spawn.bind(); }",
            TaskKind::Idle => "$1 { super::$0::spawn(); }",
            TaskKind::Init | TaskKind::Software => continue,
        };
        starts.extend(quote(
            start,
            task.name.offset,
            &[&[task.name], &task.conditions],
        ));
    }
    quote(
        "#[threadchart_generated] mod __rtic {
            use super::*;
            pub static __resources: _;
            $1
            pub struct SharedResources { $3 }
            pub static __shared: SharedResources = SharedResources { $4 };
            #[rtic_init] fn $0() { __resources = super::$0(super::$0::CONTEXT); $2 }
        }",
        init.name.offset,
        &[
            &[init.name],
            &shared.statics,
            &starts,
            &shared.declarations,
            &shared.values,
        ],
    )
}

/// The module that has a task's name: its context, and what spawns it.
fn task_module<'a>(application: &Application<'_, 'a>, task: &Task<'_, 'a>) -> Vec<Token<'a>> {
    let local = local_fields(application, task);
    let at = task.name.offset;
    let mut spawners = Vec::new();
    let names: &[_] = match task.kind {
        TaskKind::Init => &[],
        TaskKind::Idle | TaskKind::Hardware => &[("spawn", "Task")],
        TaskKind::Software => &[
            ("spawn", "Task"),
            ("spawn_after", "Timed"),
            ("spawn_at", "Timed"),
        ],
    };
    for &(name, ty) in names {
        spawners.extend(quote(
            "pub static $0: rtic::export::$1 = rtic::export::$1::new(super::$2, CONTEXT, $3);",
            at,
            &[
                &quote(name, at, &[]),
                &quote(ty, at, &[]),
                &[task.name],
                &task.priority,
            ],
        ));
    }
    quote(
        "$1 #[threadchart_generated] pub mod $0 {
            use super::*;
            pub struct Context {
                shared: SharedResources, local: LocalResources, core: _, device: _, cs: _
            }
            pub use super::__rtic::SharedResources;
            pub struct LocalResources { $2 }
            pub static CONTEXT: Context = Context {
                shared: &super::__rtic::__shared,
                local: LocalResources { $3 },
                core: rtic::CORE,
                device: rtic::DEVICE,
                cs: rtic::CS
            };
            $4 $5
        }",
        at,
        &[
            &[task.name],
            &task.conditions,
            &local.declarations,
            &local.values,
            &local.statics,
            &spawners,
        ],
    )
}

/// The fields of one part of a context.
#[derive(Default)]
struct Fields<'a> {
    declarations: Vec<Token<'a>>,
    values: Vec<Token<'a>>,
    /// The locks of shared resources, or the resources that a task declares for itself.
    statics: Vec<Token<'a>>,
}

impl<'a> Fields<'a> {
    /// In the templates, `$0` is the name and `$1` the type.
    fn add(&mut self, [declaration, value]: [&'static str; 2], name: Token<'a>, ty: &[Token<'a>]) {
        let parts = [&[name], ty];
        self.declarations
            .extend(quote(declaration, name.offset, &parts));
        self.values.extend(quote(value, name.offset, &parts));
    }
}

/// All tasks have the same ones, so that each sees what another stores in a lock-free resource.
fn shared_fields<'a>(application: &Application<'_, 'a>) -> Fields<'a> {
    let mut fields = Fields::default();
    for resource in &application.shared {
        let (name, ty) = (resource.name, resource.written_type);
        match application
            .ceiling(name.text)
            .filter(|_| !resource.is_lock_free)
        {
            Some(ceiling) => {
                fields.add(["$0: rtic::Mutex<$1>,", "$0: &$0,"], name, ty);
                fields.statics.extend(quote(
                    "static $0: rtic::Mutex<$1> = rtic::Mutex::new(&mut __resources.0.$0, $2);",
                    name.offset,
                    &[&[name], ty, ceiling],
                ));
            }
            None => fields.add(["$0: &$1,", "$0: &mut __resources.0.$0,"], name, ty),
        }
    }
    fields
}

fn local_fields<'a>(application: &Application<'_, 'a>, task: &Task<'_, 'a>) -> Fields<'a> {
    let mut fields = Fields::default();
    for &entry in &task.local {
        let name = entry[0];
        if let Some(ty) = entry.get(2..entry.until(0, &["="])) {
            fields.add(["$0: &$1,", "$0: &mut $0,"], name, ty);
            fields
                .statics
                .extend(quote("static $0;", name.offset, &[entry]));
        } else if let Some(resource) = application
            .local
            .iter()
            .find(|it| it.name.text == name.text)
        {
            let templates = ["$0: &$1,", "$0: &mut super::__rtic::__resources.1.$0,"];
            fields.add(templates, resource.name, resource.written_type);
        }
    }
    fields
}
