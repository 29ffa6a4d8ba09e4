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

/// The locks of the shared resources, and the function that runs `init` and then starts the rest.
fn start_up<'a>(application: &Application<'_, 'a>, init: &Task<'_, 'a>) -> Vec<Token<'a>> {
    let (mut locks, mut starts) = (Vec::new(), Vec::new());
    for resource in application.shared.iter().filter(|it| !it.is_lock_free) {
        if let Some(ceiling) = application.ceiling(resource.name.text) {
            locks.extend(quote(
                "pub static $0: rtic::Mutex<$1> = rtic::Mutex::new(&mut __resources.0.$0, $2);",
                resource.name.offset,
                &[&[resource.name], resource.written_type, ceiling],
            ));
        }
    }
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
            #[rtic_init] fn $0() { __resources = super::$0(super::$0::CONTEXT); $2 }
        }",
        init.name.offset,
        &[&[init.name], &locks, &starts],
    )
}

/// The module that has a task's name: its context, and what spawns it.
fn task_module<'a>(application: &Application<'_, 'a>, task: &Task<'_, 'a>) -> Vec<Token<'a>> {
    let [shared, local] = [
        shared_fields(application, task),
        local_fields(application, task),
    ];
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
            pub struct SharedResources { $2 }
            pub struct LocalResources { $3 }
            pub static CONTEXT: Context = Context {
                shared: SharedResources { $4 },
                local: LocalResources { $5 },
                core: rtic::CORE,
                device: rtic::DEVICE,
                cs: rtic::CS
            };
            $6 $7
        }",
        at,
        &[
            &[task.name],
            &task.conditions,
            &shared.declarations,
            &local.declarations,
            &shared.values,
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
    /// Where the resources that the task declares for itself are kept.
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

fn shared_fields<'a>(application: &Application<'_, 'a>, task: &Task<'_, 'a>) -> Fields<'a> {
    let mut fields = Fields::default();
    for entry in &task.shared {
        let is_borrowed = entry.text_at(0) == "&";
        let name = entry.text_at(usize::from(is_borrowed));
        if let Some(resource) = application.shared.iter().find(|it| it.name.text == name) {
            let templates = match is_borrowed || resource.is_lock_free {
                true => ["$0: &$1,", "$0: &mut super::__rtic::__resources.0.$0,"],
                false => ["$0: rtic::Mutex<$1>,", "$0: &super::__rtic::$0,"],
            };
            fields.add(templates, resource.name, resource.written_type);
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
