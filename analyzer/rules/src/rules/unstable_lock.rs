//! A lock that is not the same object for every thread, or is shared by accident.

use crate::Context;
use crate::body::{only_definition, subject_of};
use crate::rule::rule;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::{Flags, FunctionKind, InstructionRef, LocalId, Name, Op, Operand, TypeRef};
use threadchart_pcfg::{
    Action, Finding, FrameId, Hold, Instances, Modifiers, PathRoot, Pcfg, Step, Witness,
};
use threadchart_resolve::{FieldId, Flow, FunctionKey, Home, Making, Member, Ty};

rule! {
    /// The lock is a field that is reassigned, a fresh object, a boxed value or a string.
    ///
    /// A lock keeps threads apart only if all of them take the same object. After a field is
    /// reassigned, one thread holds the old object and the next takes the new one. An object made
    /// for the call, or a Rust `const`, is a new lock each time. Equal strings and boxed values may
    /// be different objects, or one object that unrelated code locks too.
    ///
    /// ## Reported
    ///
    /// ```java
    /// public class Tally {
    ///     private Integer count = 0;
    ///
    ///     public void add() {
    ///         synchronized (count) {
    ///             count++;
    ///         }
    ///     }
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```java
    /// public class Tally {
    ///     private final Object lock = new Object();
    ///     private int count;
    ///
    ///     public void add() {
    ///         synchronized (lock) {
    ///             count++;
    ///         }
    ///     }
    /// }
    /// ```
    "unstable-lock", Warning, find
}

enum Flaw {
    Reassigned(InstructionRef),
    Pooled(Name),
    Fresh,
}

/// The places that set each field that is locked.
type Stores = FxHashMap<FieldId, Vec<(FunctionKey, InstructionRef)>>;

fn find(cx: &Context) -> Vec<Finding> {
    let pcfg = cx.pcfg;
    let holds = || {
        cx.sections().flat_map(|(frame, it)| {
            it.holds
                .iter()
                .filter(move |it| it.taken.0 == frame)
                .map(move |it| (frame, it))
        })
    };
    let stores = stores_of(pcfg, &holds().filter_map(|it| field_of(it.1)).collect());
    let (mut findings, mut reported) = (Vec::new(), FxHashSet::default());
    for (frame, hold) in holds() {
        let cause = field_of(hold).map_or(pcfg.location(hold.taken), |it| {
            pcfg.declarations.fields[it].location
        });
        if reported.contains(&cause) {
            continue;
        }
        let own = field_of(hold)
            .and_then(|it| stores.get(&it))
            .map_or(&[][..], Vec::as_slice);
        let flaw = pooled_type(pcfg, frame, hold, own)
            .map(Flaw::Pooled)
            .or_else(|| reassignment(pcfg, frame, hold, own).map(Flaw::Reassigned))
            .or_else(|| is_fresh(cx, frame, hold).then_some(Flaw::Fresh));
        if let Some(flaw) = flaw {
            reported.insert(cause);
            findings.push(report(cx, hold, &flaw));
        }
    }
    findings
}

fn field_of(hold: &Hold) -> Option<FieldId> {
    let path = hold.path.as_ref()?;
    match (path.members.last(), path.root) {
        (Some(&Member::Field(field)), _) | (None, PathRoot::Static(field)) => Some(field),
        _ => None,
    }
}

fn stores_of(pcfg: &Pcfg, fields: &FxHashSet<FieldId>) -> Stores {
    let declarations = &pcfg.declarations;
    let in_function = |key: FunctionKey| {
        declarations.summaries[key]
            .statements
            .iter()
            .filter_map(move |it| match it.flow {
                Flow::Store {
                    member: Member::Field(field),
                    ..
                }
                | Flow::StoreStatic { field, .. }
                    if fields.contains(&field) =>
                {
                    Some((
                        field,
                        (
                            key,
                            InstructionRef {
                                function: declarations.functions[key].at,
                                instruction: it.at,
                            },
                        ),
                    ))
                }
                _ => None,
            })
    };
    let all = (0..declarations.summaries.len())
        .into_par_iter()
        .flat_map_iter(|key| in_function(key.into()));
    let mut stores = Stores::default();
    all.collect::<Vec<_>>()
        .into_iter()
        .for_each(|(field, store)| stores.entry(field).or_default().push(store));
    stores
}

/// The instruction that gives a store its value; `Err` with the value if that is a literal or a parameter.
fn stored(pcfg: &Pcfg, store: InstructionRef) -> Option<Result<&Op, Operand>> {
    let Op::Write { value, .. } = pcfg.workspace.instruction(store).op else {
        return None;
    };
    let body = &pcfg.workspace.function(store.function).body;
    Some(
        value
            .local()
            .and_then(|it| only_definition(body, it))
            .map(|it| it.1)
            .ok_or(value),
    )
}

fn pooled_type(
    pcfg: &Pcfg,
    frame: FrameId,
    hold: &Hold,
    stores: &[(FunctionKey, InstructionRef)],
) -> Option<Name> {
    let (body, string) = (pcfg.body(frame), Name::from("String"));
    let monitor = subject_of(&body.instructions[hold.opened].op)
        .filter(|_| hold.modifiers.contains(Modifiers::MONITOR))?;
    let values = || stores.iter().filter_map(|it| stored(pcfg, it.1));
    let name = match field_of(hold).map(|it| &pcfg.declarations.fields[it].declared.ty) {
        _ if values().any(|it| matches!(it, Err(Operand::Text(_)))) => string,
        // `new String(…)` is an object of its own.
        Some(_)
            if values().next().is_some() && values().all(|it| matches!(it, Ok(Op::New { .. }))) =>
        {
            return None;
        }
        Some(Ty::Plain(name)) => *name,
        Some(_) => return None,
        None => written_type(pcfg, frame, monitor).or_else(|| {
            match only_definition(body, monitor)?.1 {
                Op::Assign {
                    value: Operand::Text(_),
                    ..
                } => Some(string),
                Op::Assign {
                    value: Operand::Local(source),
                    ..
                } => written_type(pcfg, frame, *source),
                op => op
                    .called_name()
                    .filter(|it| it == "intern" || it == "toString")
                    .map(|_| string),
            }
        })?,
    };
    pcfg.library.pooled.contains(&name).then_some(name)
}

fn written_type(pcfg: &Pcfg, frame: FrameId, local: LocalId) -> Option<Name> {
    let ir = &pcfg.workspace.files[pcfg.frames[frame].function.file].ir;
    match &ir.type_refs[pcfg.body(frame).locals[local].declared?] {
        TypeRef::Named { path, .. } => path.last().copied(),
        _ => None,
    }
}

/// A store of another object, by a thread that holds the lock or can run beside one that takes it.
fn reassignment(
    pcfg: &Pcfg,
    frame: FrameId,
    hold: &Hold,
    stores: &[(FunctionKey, InstructionRef)],
) -> Option<InstructionRef> {
    let (body, field) = (pcfg.body(frame), field_of(hold)?);
    let subject = subject_of(&body.instructions[hold.opened].op)?;
    let read = match only_definition(body, subject) {
        Some((
            _,
            &Op::Assign {
                value: Operand::Local(source),
                ..
            },
        )) => source,
        _ => subject,
    };
    // Whoever copies the field to a variable first means that very object.
    if hold.modifiers.contains(Modifiers::GUARD) || body.locals[read].name.is_some() {
        return None;
    }
    let replaces = |&(key, store): &(FunctionKey, InstructionRef)| {
        let value = stored(pcfg, store);
        let is_later = matches!(
            pcfg.declarations.functions[key].kind,
            FunctionKind::Named | FunctionKind::Closure
        );
        let mut frames = pcfg.frames_of(store.function).iter();
        is_later
            && is_on_own_instance(pcfg, store)
            && !matches!(value, Some(Err(Operand::Null)))
            && !is_first_value(pcfg, store, field)
            && frames.any(|&it| {
                let held = pcfg.held_at((it, store.instruction)).unwrap_or_default();
                pcfg.holds(it, held.possibly)
                    .any(|it| field_of(it.hold) == Some(field))
                    || matches!(value, Some(Ok(Op::New { .. }))) && can_run_beside(pcfg, it, hold)
            })
    };
    stores.iter().find(|it| replaces(it)).map(|it| it.1)
}

/// A store to a copy, as in `clone`, replaces nobody's lock.
fn is_on_own_instance(pcfg: &Pcfg, store: InstructionRef) -> bool {
    let receiver = pcfg.workspace.function(store.function).body.receiver;
    matches!(pcfg.workspace.instruction(store).op, Op::Write { place, .. } if place.base().is_none() || place.base() == receiver)
}

/// Whether the function tests the field for null, as one that makes it on first use does.
fn is_first_value(pcfg: &Pcfg, store: InstructionRef, field: FieldId) -> bool {
    let (body, name) = (
        &pcfg.workspace.function(store.function).body,
        pcfg.declarations.fields[field].name,
    );
    let text = |span| pcfg.workspace.text(store.function.file, span);
    body.instructions.iter().any(|it| {
        matches!(
            it.op,
            Op::Compute {
                operands: [_, Operand::Null],
                ..
            }
        ) && threadchart_pcfg::tokens(text(it.span)).any(|it| it.text == name.as_str())
    })
}

/// Only threads that the source starts count, or a library's if the field has a value from the start.
fn can_run_beside(pcfg: &Pcfg, storing: FrameId, hold: &Hold) -> bool {
    let is_replaced = hold
        .objects
        .iter()
        .filter_map(|&it| pcfg.objects[it].made)
        .any(|it| pcfg.declarations.functions[pcfg.frames[it.0].key].kind != FunctionKind::Named);
    let mut pairs = pcfg.threads_of(storing).take(8).flat_map(|one| {
        pcfg.threads_of(hold.taken.0)
            .take(8)
            .map(move |two| (one, two))
    });
    is_replaced
        && pairs.any(|(one, two)| {
            hold.objects
                .iter()
                .any(|&it| pcfg.can_share(one, two, &pcfg.objects[it]))
        })
}

fn is_fresh(cx: &Context, frame: FrameId, hold: &Hold) -> bool {
    let (pcfg, Some(path)) = (cx.pcfg, &hold.path) else {
        return false;
    };
    let var = match path.root {
        PathRoot::Static(field) => {
            return hold.modifiers.contains(Modifiers::GUARD)
                && pcfg.declarations.fields[field]
                    .flags
                    .contains(Flags::CONSTANT)
                && !pcfg.declarations.fields[field].is_reference;
        }
        PathRoot::Variable(own, var)
            if own == frame && path.members.is_empty() && pcfg.parameter_under(path).is_none() =>
        {
            var
        }
        _ => return false,
    };
    let is_mere_lock = |&it: &threadchart_pcfg::ObjectId| {
        let (object, types) = (&pcfg.objects[it], &pcfg.declarations.types);
        object.stays_in_thread
            && object.ty.is_some_and(|it| {
                matches!(types[it].home, Home::Library(_))
                    && (types[it].name == "Object"
                        || types[it].kind == Some(threadchart_effects::Kind::Lock))
            })
    };
    let summary = pcfg.summary(frame);
    let is_made_here = summary
        .statements
        .iter()
        .any(|it| matches!(it.flow, Flow::Make { dest, what: Making::Instance(_) } if dest == var));
    let is_made_by_callee = summary.call_that_sets(var).is_some_and(|(at, _)| {
        let callees = pcfg.frames[frame]
            .events_at(at)
            .iter()
            .flat_map(|it| it.targets());
        hold.objects.iter().all(|&it| {
            pcfg.objects[it]
                .made
                .is_some_and(|made| callees.clone().any(|&it| it == made.0))
        })
    });
    let sleeps = pcfg.frames[frame].events.iter().any(|it| {
        matches!(
            it.kind,
            threadchart_pcfg::EventKind::Operation {
                action: Action::Wait(_),
                ..
            }
        )
    });
    let threads = pcfg.threads_running(pcfg.frames[frame].function);
    let is_shared = threads.len() > 1
        || threads
            .iter()
            .any(|&it| pcfg.threads[it].instances != Instances::One);
    !hold.modifiers.contains(Modifiers::GUARD)
        && (is_made_here || is_made_by_callee)
        && hold.objects.iter().all(is_mere_lock)
        && !sleeps
        && is_shared
}

fn report(cx: &Context, hold: &Hold, flaw: &Flaw) -> Finding {
    let (pcfg, field) = (
        cx.pcfg,
        field_of(hold).map(|it| &cx.pcfg.declarations.fields[it]),
    );
    let name = field.map_or_else(
        || cx.object_name(&hold.objects).to_owned(),
        |it| it.name.to_string(),
    );
    let mut notes = Vec::from_iter(
        field.map(|it| Step::note(it.location, format!("`{name}` is declared here"))),
    );
    let what = match *flaw {
        Flaw::Reassigned(store) => {
            notes.push(Step::note(
                pcfg.workspace.location(store),
                "it gets another object here",
            ));
            "is reassigned, so threads can lock different objects".to_owned()
        }
        Flaw::Pooled(ty) => {
            format!("is of type `{ty}`, whose equal values may or may not be one object")
        }
        Flaw::Fresh => "is a new object each time, so it keeps no thread out".to_owned(),
    };
    let subject = match field {
        Some(_) => name.clone(),
        None => format!("{name} in {}", cx.function_name(hold.taken.0)),
    };
    Finding {
        witness: Witness {
            traces: vec![cx.any_trace(&[], hold.taken, format!("locks `{name}`"))],
            notes,
        },
        help:
            "lock one object that is made once for that purpose, in a `final` field or a `static`"
                .to_owned(),
        ..RULE.finding(
            pcfg.location(hold.taken),
            subject,
            format!("the lock `{name}` {what}"),
        )
    }
}
