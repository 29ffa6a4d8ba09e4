//! Probes on the reads and writes of fields.
//!
//! One probe opens an access and another closes it. In between the thread holds the datum's cell
//! in the runtime, so none of the program's own code may run there: where a right side or an
//! argument has some, a third probe after it takes the cell instead.

use super::calls::Call;
use super::survey::field_name;
use super::watcher::{Step, Watcher};
use crate::insertions::{Layer, Number};
use threadchart_ir::{Flags, Name, Op, Place, Span};
use threadchart_resolve::{FieldId, Flow, Member, Ty, Var};
use xxhash_rust::xxh3::xxh3_64;

// What the runtime's `Access` is told, beside its mode. The rest of the number tells fields apart.
pub const LATE: u32 = 8;
const STATIC: u32 = 16;
const KEY_SHIFT: u32 = 5;

/// In the order of the runtime's `Access.Mode`.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Read,
    Write,
    Observe,
    Set,
    Update,
    Attempt,
    Escape,
}

/// A read or a write of a field.
struct Access<'s, 'a> {
    step: &'s Step<'a>,
    name: Name,
    field: Option<FieldId>,
    /// None for a static.
    base: Option<Var>,
}

const BOXES: [&str; 7] = [
    "Byte",
    "Short",
    "Character",
    "Integer",
    "Long",
    "Float",
    "Double",
];
const IN_CONDITIONAL: &str = "a probe could change the type of its conditional expression";

impl<'a> Watcher<'_, 'a> {
    pub fn watch_memory(&mut self, steps: &[Step<'a>]) {
        let busy = self.watch_fields(steps, |_| true);
        for step in steps {
            let call = Call::new(self, step);
            self.watch_collection(step, call.as_ref());
            if let Some(call) = call {
                self.watch_atomic(&call, &busy);
            }
        }
    }

    /// Those at the wanted offsets. Gives the offsets at which code runs or an access is made.
    pub fn watch_fields(
        &mut self,
        steps: &[Step<'a>],
        is_wanted: impl Fn(u32) -> bool,
    ) -> Vec<u32> {
        let accesses: Vec<_> = steps.iter().filter_map(|step| self.access(step)).collect();
        let calls = steps.iter().filter(|step| step.instruction.op.can_throw());
        let mut busy: Vec<_> = calls
            .chain(accesses.iter().map(|it| it.step))
            .map(|it| it.instruction.at)
            .collect();
        busy.sort_unstable();
        // The read and the write of `x++` are at one offset, in this order.
        for same in accesses.chunk_by(|a, b| a.step.instruction.at == b.step.instruction.at) {
            let last = &same[same.len() - 1];
            let placed = match last.step.instruction.op {
                _ if !is_wanted(last.step.instruction.at) => continue,
                Op::Write { .. } => self.watch_write(last, &busy),
                _ => self.watch_read(last),
            };
            if let Err(reason) = placed {
                self.give_up(last.step.instruction.at, reason);
            }
        }
        busy
    }

    /// A read is watched if it is predicted; a write also if it can hide a predicted one.
    fn access<'s>(&self, step: &'s Step<'a>) -> Option<Access<'s, 'a>> {
        let (name, is_needed) = match step.instruction.op {
            Op::Read { place, .. } => (field_name(place)?, false),
            Op::Write { place, .. } => {
                let name = field_name(place)?;
                (name, self.survey.shared_fields.contains(&name))
            }
            _ => return None,
        };
        let (base, field) = step.flows().find_map(|flow| match *flow {
            Flow::Load { base, member, .. } | Flow::Store { base, member, .. } => match member {
                Member::Field(field) => Some((Some(base), Some(field))),
                Member::Named(_) => Some((Some(base), None)),
                Member::Outer => None,
            },
            Flow::LoadStatic { field, .. } | Flow::StoreStatic { field, .. } => {
                Some((None, Some(field)))
            }
            _ => None,
        })?;
        let is_final = field.is_some_and(|it| {
            self.pcfg.declarations.fields[it]
                .flags
                .contains(Flags::FINAL)
        });
        let is_predicted = step.operations(self.pcfg).next().is_some()
            || self.draft.lacks_gate(step.instruction.at);
        (!is_final && (is_needed || is_predicted)).then_some(Access {
            step,
            name,
            field,
            base,
        })
    }

    fn watch_read(&mut self, access: &Access) -> Result<(), &'static str> {
        let span = access.step.instruction.span;
        let declared = access
            .field
            .map(|it| &self.pcfg.declarations.fields[it].declared.ty);
        let is_boxed = matches!(declared, Some(Ty::Plain(name)) if BOXES.contains(&name.as_str()));
        if is_boxed && self.tokens.is_branch(span) {
            return Err(IN_CONDITIONAL);
        }
        if self
            .tokens
            .span(self.tokens.at(access.step.instruction.at))
            .end
            != span.end
        {
            return Err("it is part of the subject of a method reference");
        }
        self.bracket(access, span.start, Mode::Read as u32)
            .map(drop)
    }

    fn watch_write(&mut self, access: &Access, busy: &[u32]) -> Result<(), &'static str> {
        let (at, span) = (access.step.instruction.at, access.step.instruction.span);
        let declared_at = access
            .field
            .map(|it| self.pcfg.declarations.fields[it].location);
        if declared_at == Some(self.draft.location(at)) {
            return self.watch_initial_value(access);
        }
        let (tokens, name) = (&self.tokens, self.tokens.at(at));
        let range = tokens.within(span);
        let is_step = |index| matches!(tokens.text(index), "++" | "--");
        if name + 1 < range.end && tokens.text(name + 1) == ")" || !range.contains(&name) {
            return Err("its target is in brackets");
        }
        if is_step(range.start) || is_step(name + 1) {
            let target = tokens
                .span(range.start + usize::from(is_step(range.start)))
                .start;
            return self.bracket(access, target, Mode::Update as u32).map(drop);
        }
        let sign = tokens
            .next_outside(name, "=")
            .filter(|it| range.contains(it));
        let sign = sign.ok_or("it is no plain assignment")?;
        let right = tokens.stretch(sign + 1, range.end - 1);
        let is_late = self.is_busy(right, busy);
        let is_plain = sign == name + 1;
        let detail = match is_plain {
            true => Mode::Write as u32 | if is_late { LATE } else { 0 },
            false => Mode::Update as u32,
        };
        let site = self.bracket(access, span.start, detail)?;
        if is_late {
            let leading = if is_plain {
                site.to_string()
            } else {
                format!("{}.loaded({site})", self.stub)
            };
            self.pass(right, "storing", leading);
        }
        Ok(())
    }

    /// No other thread has the object yet, so an initialiser block after the field is soon enough.
    fn watch_initial_value(&mut self, access: &Access) -> Result<(), &'static str> {
        let at = access.step.instruction.at;
        let end = self.tokens.next_outside(self.tokens.at(at), ";");
        if let (Some(end), Some(_)) = (end, access.base) {
            let (site, detail) = (self.site(at), self.key(access) | Mode::Write as u32);
            let (stub, name, this) = (&self.stub, access.name, self.disguised("this"));
            let block = format!("{{{stub}.close({stub}.on({site},{detail},{this}),this.{name});}}");
            self.draft.wrap(
                self.tokens.span(end),
                Layer::Operation,
                String::new(),
                block,
            );
        }
        Ok(())
    }

    /// Puts the two probes around an access whose target begins at `start`.
    fn bracket(&mut self, access: &Access, start: u32, mode: u32) -> Result<Number, &'static str> {
        let at = access.step.instruction.at;
        let detail = self.key(access) | mode;
        let is_qualified = matches!(
            access.step.instruction.op,
            Op::Read {
                place: Place::Field { .. },
                ..
            } | Op::Write {
                place: Place::Field { .. },
                ..
            }
        );
        let qualifier = self
            .tokens
            .qualifier(start, self.tokens.at(at))
            .filter(|_| is_qualified);
        let is_own = |base: &str| base == "this" || base.ends_with("super");
        let owner = match (access.base, qualifier) {
            (None, _) => "null".to_owned(),
            (Some(_), Some(base)) if !is_own(base.text(&self.draft.file.text)) => {
                let site = self.site(at);
                self.pass_result(access.step, "close", site);
                self.pass(base, "of", format!("{site},{detail}"));
                return Ok(site);
            }
            (Some(base), _) => {
                let instance = self.instance(access.step, base);
                self.disguised(&instance.ok_or("no probe can name its object")?)
            }
        };
        let site = self.site(at);
        let open = match mode == Mode::Read as u32 {
            true => "reading",
            false => "on",
        };
        self.pass_result(
            access.step,
            "close",
            format!("{}.{open}({site},{detail},{owner})", self.stub),
        );
        Ok(site)
    }

    /// An object's fields are told apart by name, because a receiver's type may be unknown.
    fn key(&self, access: &Access) -> u32 {
        let declarations = &self.pcfg.declarations;
        let (place, flag) = match (access.base, access.field) {
            (None, Some(field)) => {
                let field = &declarations.fields[field];
                let owner = field
                    .owner
                    .map(|it| declarations.types[it].name)
                    .unwrap_or_default();
                let path = self.pcfg.workspace.files[field.location.file]
                    .path
                    .display();
                (format!("{path} {owner} {}", access.name), STATIC)
            }
            _ => (access.name.to_string(), 0),
        };
        (xxh3_64(place.as_bytes()) as u32 | 1) << KEY_SHIFT & i32::MAX as u32 | flag
    }

    /// Whether it runs code or makes accesses, and can be passed through a method.
    fn is_busy(&self, expression: Span, busy: &[u32]) -> bool {
        contains_any(expression, busy) && !self.tokens.is_choice(expression)
    }
}

pub fn contains_any(span: Span, offsets: &[u32]) -> bool {
    let first = offsets.partition_point(|&it| it < span.start);
    offsets.get(first).is_some_and(|&it| it < span.end)
}
