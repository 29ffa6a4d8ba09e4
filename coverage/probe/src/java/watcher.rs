//! The state that is shared while the operations of one file get their probes.

use super::Survey;
use super::calls::Call;
use super::tokens::Tokens;
use crate::draft::{Draft, Meaning};
use crate::insertions::{Layer, Number};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::fmt::Display;
use threadchart_ir::{Flags, ScopeKind, TypeDecl, TypeDeclId};
use threadchart_ir::{Function, FunctionId, FunctionKind, Instruction, InstructionId, Op, Span};
use threadchart_pcfg::{Action, Event, EventKind, Object, Pcfg};
use threadchart_resolve::{Flow, Home, Source, Summary, Var};

pub struct Watcher<'d, 'a> {
    pub draft: &'d mut Draft<'a>,
    pub survey: &'d Survey,
    pub pcfg: &'a Pcfg,
    pub tokens: Tokens<'a>,
    pub stub: String,
    /// The lambdas whose start is noted by the call that they are written in.
    pub announced: FxHashSet<FunctionId>,
    summaries: Vec<&'a Summary>,
}

/// An instruction, with what is known of it in all its contexts and in all copies of its `finally`.
pub struct Step<'a> {
    pub function: &'a Function,
    pub id: InstructionId,
    pub instruction: &'a Instruction,
    pub summary: &'a Summary,
    pub events: Vec<&'a Event>,
}

impl<'d, 'a> Watcher<'d, 'a> {
    pub fn new(draft: &'d mut Draft<'a>, survey: &'d Survey) -> Self {
        let declarations = &draft.pcfg.declarations;
        let first = (declarations.functions.raw).partition_point(|it| it.at.file < draft.id);
        let summaries = declarations.summaries.raw[first..].iter();
        Self {
            survey,
            pcfg: draft.pcfg,
            tokens: Tokens::new(&draft.file.text),
            stub: super::stub_name(draft),
            announced: FxHashSet::default(),
            summaries: summaries.take(draft.file.ir.functions.len()).collect(),
            draft,
        }
    }

    /// Those that can be operations, in the order of the text.
    pub fn steps(&self, owner: FunctionId) -> Vec<Step<'a>> {
        let (pcfg, function) = (self.pcfg, &self.draft.file.ir.functions[owner]);
        let frames = pcfg.frames_of(self.draft.function(owner));
        let mut steps = BTreeMap::new();
        for (id, instruction) in function.body.instructions.iter_enumerated() {
            let sort = match instruction.op {
                Op::Read { .. } => 0,
                Op::Write { .. } => 1,
                Op::Call { .. } | Op::New { .. } | Op::MonitorEnter { .. } | Op::Next { .. } => 2,
                _ => continue,
            };
            let step = steps
                .entry((instruction.at, sort, instruction.span))
                .or_insert(Step {
                    function,
                    id,
                    instruction,
                    summary: self.summaries[owner.index()],
                    events: Vec::new(),
                });
            (step.events).extend(frames.iter().flat_map(|&it| pcfg.frames[it].events_at(id)));
        }
        steps.into_values().collect()
    }

    pub fn watch_step(&mut self, step: &Step<'a>) {
        match step.instruction.op {
            Op::MonitorEnter { .. } => self.watch_section(step),
            Op::New { .. } => {
                self.watch_creation(step);
                self.watch_constructor(step);
            }
            _ => {
                if let Some(call) = Call::new(self, step) {
                    self.watch_wait_or_notify(&call);
                    self.watch_through_facade(&call);
                    self.watch_channel(&call);
                    self.watch_task(&call);
                } else if step.joins() {
                    self.watch_resource(step);
                }
            }
        }
    }

    /// A new number for the operation at an offset, which is thereby watched.
    pub fn site(&mut self, at: u32) -> Number {
        self.draft.note_end(at, Ok(()));
        self.draft.number(Meaning::Site(at))
    }

    pub fn give_up(&mut self, at: u32, reason: &'static str) {
        self.draft.note_end(at, Err(reason.into()));
    }

    /// Makes a receiver, an argument or a right side the last argument of one of the stub's methods.
    pub fn pass(&mut self, operand: Span, method: &str, leading: impl Display) {
        self.call_with(operand, Layer::Condition, method, leading);
    }

    /// The same for a whole operation, which comes before whatever has it as an operand.
    pub fn pass_result(&mut self, step: &Step, method: &str, leading: impl Display) {
        self.call_with(step.instruction.span, Layer::Operation, method, leading);
    }

    fn call_with(&mut self, span: Span, layer: Layer, method: &str, leading: impl Display) {
        let before = format!("{}.{method}({leading},", self.stub);
        self.draft.wrap(span, layer, before, ")".to_owned());
    }

    /// Runs `closing` however the block is left, with what `opening` gave before it.
    pub fn enclose(&mut self, block: Span, layer: Layer, opening: &str, closing: &str) {
        let (stub, token) = (&self.stub, format!("$tc{closing}{}", block.start));
        let java_lang = self.draft.java_lang;
        let before = format!("{{final {java_lang}Object {token}={stub}.{opening};try{{");
        let after = format!("}}finally{{{stub}.{closing}({token});}}}}");
        self.draft.wrap(block, layer, before, after);
    }

    /// The same object, in a form that javac's `this-escape` lint does not follow into the stub.
    pub fn disguised(&self, object: &str) -> String {
        let is_checked =
            |it: &TypeDecl| it.flags.contains(Flags::PUBLIC) && !it.flags.contains(Flags::FINAL);
        match self.draft.file.ir.types.iter().any(is_checked) {
            true => format!("(new {}Object[1])[0]={object}", self.draft.java_lang),
            false => object.to_owned(),
        }
    }

    /// A method's body, with its braces.
    pub fn block_of(&self, method: &Function) -> Option<Span> {
        let close = self.tokens.at(method.span.end).checked_sub(1)?;
        let open = self.tokens.partner(close, "}")?;
        let block = self.tokens.stretch(open, close);
        (method.kind == FunctionKind::Named && method.name_span.end <= block.start).then_some(block)
    }

    /// Runs statements before and after a call that gives no value, if it stands where they can.
    pub fn surround(&mut self, step: &Step, before: &str, after: &str) -> bool {
        let (span, function) = (step.instruction.span, step.function);
        let range = self.tokens.within(span);
        let statement = span.to(self.tokens.span(range.end));
        let mut statements = function.body.anatomy.iter().flat_map(|it| &it.statements);
        let is_after_arrow = self.tokens.text_before(range.start) == "->";
        let (span, end) = match function.kind {
            FunctionKind::Closure if is_after_arrow && function.span.end == span.end => (span, ";"),
            _ if statements.any(|it| it.span == statement) => (statement, ""),
            _ => return false,
        };
        let (before, after) = (format!("{{{before}"), format!("{end}{after}}}"));
        self.draft.wrap(span, Layer::Operation, before, after);
        true
    }

    /// How to write the instance that an unqualified name belongs to.
    pub fn instance(&self, step: &Step, var: Var) -> Option<String> {
        let variable = &step.summary.variables[var];
        if !matches!(variable.source, Source::Member(..)) {
            return Some("this".to_owned());
        }
        match self.pcfg.declarations.types[variable.declared.ty.head()?].home {
            Home::Source(file, class) if file == self.draft.id => {
                Some(self.class_name(class)? + ".this")
            }
            _ => None,
        }
    }

    /// With the classes around it, since an inherited member can hide a simple name.
    pub fn class_name(&self, class: TypeDeclId) -> Option<String> {
        let ir = &self.draft.file.ir;
        let outer = |&inner: &TypeDeclId| match ir.scopes[ir.types[inner].scope].kind {
            ScopeKind::Type(outer) => Some(outer),
            _ => None,
        };
        let names = std::iter::successors(Some(class), outer).map(|it| ir.types[it].name.as_str());
        let mut names: Vec<_> = names.take_while(|name| !name.is_empty()).collect();
        names.reverse();
        (!names.is_empty()).then(|| names.join("."))
    }
}

impl<'a> Step<'a> {
    pub fn flows(&self) -> impl Iterator<Item = &'a Flow> + use<'a> {
        let (statements, id) = (&self.summary.statements, self.id);
        let own = &statements[statements.partition_point(|it| it.at < id)..];
        own.iter()
            .take_while(move |it| it.at == id)
            .map(|it| &it.flow)
    }

    /// What the graph says it does to which objects.
    pub fn operations(&self, pcfg: &'a Pcfg) -> impl Iterator<Item = (Action, &'a Object)> {
        self.events.iter().flat_map(move |event| {
            let (action, objects) = match &event.kind {
                EventKind::Operation { action, objects } => (*action, &objects[..]),
                _ => (Action::Read, &[][..]),
            };
            objects.iter().map(move |&it| (action, &pcfg.objects[it]))
        })
    }

    pub fn spawns(&self) -> bool {
        (self.events.iter()).any(|it| matches!(it.kind, EventKind::Spawn { .. }))
    }

    pub fn joins(&self) -> bool {
        (self.events.iter()).any(|it| matches!(it.kind, EventKind::Join { .. }))
    }

    pub fn calls_source(&self) -> bool {
        self.events.iter().any(|it| !it.targets().is_empty())
    }
}
