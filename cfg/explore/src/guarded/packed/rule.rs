//! One command, as masks on the words of a state. What masks cannot say is interpreted.

use crate::layout::Field;
use crate::{Command, Commands, Condition, Label, Layout, Successors, Update};
use rustc_hash::FxHashMap;
use threadchart_machine::VariableId;

pub(super) struct Rule {
    label: Label,
    tests: Vec<Test>,
    /// Hold if each sum of the patches fits its field.
    room: Vec<Test>,
    patches: Vec<Patch>,
    rest: Option<Box<Rest>>,
    /// All that the command does, for when there is no room.
    effects: Vec<Update>,
}

/// Holds if the masked word lies at most `span` above `low`, counting round the end.
#[derive(Clone, Copy)]
struct Test {
    word: usize,
    mask: u64,
    low: u64,
    span: u64,
}

#[derive(Clone, Copy)]
struct Patch {
    word: usize,
    keep: u64,
    add: u64,
}

#[derive(Default, PartialEq)]
struct Rest {
    conditions: Vec<Condition>,
    updates: Vec<Update>,
    cuts: Option<VariableId>,
}

impl Rule {
    pub fn new(commands: &Commands, command: &Command, layout: &Layout) -> Self {
        let effects = commands.effects(command);
        let mut rule = Self {
            label: command.label,
            tests: Vec::new(),
            room: Vec::new(),
            patches: Vec::new(),
            rest: None,
            effects: Vec::new(),
        };
        let mut rest = Rest {
            cuts: command.cuts,
            ..Rest::default()
        };
        // The values that the guard leaves each variable.
        let mut ranges = FxHashMap::default();
        for condition in command.guard.conjuncts() {
            let (variable, least, most) = match *condition {
                Condition::Is(variable, value) => (variable, value, value),
                Condition::AtLeast(variable, value) => (variable, value, i64::MAX),
                Condition::AtMost(variable, value) => (variable, i64::MIN, value),
                Condition::IsNot(variable, value) => {
                    rule.tests
                        .extend(Test::differs(layout.field(variable), value));
                    continue;
                }
                _ => {
                    rest.conditions.push(condition.clone());
                    continue;
                }
            };
            ranges.insert(variable, (least, most));
            Test::within(layout.field(variable), least, most).add_to(&mut rule.tests);
        }
        let mut mentions: FxHashMap<_, usize> = FxHashMap::default();
        Update::each_variable(&effects, &mut |it| *mentions.entry(it).or_default() += 1);
        for update in &effects {
            let is_patched = match *update {
                Update::Set(it, value) => mentions[&it] == 1 && rule.set(layout.field(it), value),
                Update::Add(it, amount) if mentions[&it] == 1 => {
                    let range = ranges.get(&it).copied().unwrap_or((i64::MIN, i64::MAX));
                    rule.add(layout.field(it), amount, range);
                    true
                }
                _ => false,
            };
            rest.updates.extend((!is_patched).then(|| update.clone()));
        }
        rule.rest = (rest != Rest::default()).then(|| Box::new(rest));
        rule.effects = if rule.room.is_empty() {
            Vec::new()
        } else {
            effects
        };
        rule
    }

    #[inline(always)]
    pub fn admits<const W: usize>(&self, layout: &Layout, state: &[u64]) -> bool {
        self.tests.iter().all(|it| it.holds::<W>(state))
            && self.rest.as_ref().is_none_or(|rest| {
                let mut conditions = rest.conditions.iter();
                conditions.all(|it| it.holds(&|variable| layout.read(state, variable)))
            })
    }

    #[inline(always)]
    pub fn fire<const W: usize>(&self, layout: &Layout, state: &[u64], out: &mut Successors) {
        if !self.room.iter().all(|it| it.holds::<W>(state)) {
            return self.interpret(layout, state, out);
        }
        if let Some(counter) = self.rest.as_ref().and_then(|it| it.cuts) {
            return out.cut(counter);
        }
        let next = out.push(self.label, state);
        for patch in &self.patches {
            next[patch.word] = (next[patch.word] & patch.keep).wrapping_add(patch.add);
        }
        if let Some(rest) = &self.rest
            && let Err(overflow) = Update::run(&rest.updates, layout, next)
        {
            out.overflow(overflow);
        }
    }

    #[cold]
    fn interpret(&self, layout: &Layout, state: &[u64], out: &mut Successors) {
        if let Err(overflow) = Update::run(&self.effects, layout, out.push(self.label, state)) {
            out.overflow(overflow);
        }
    }

    /// False if the value does not fit.
    fn set(&mut self, field: Field, value: i64) -> bool {
        let raw = field.encode(value);
        raw.inspect(|raw| self.patch(field.word, field.mask << field.shift, raw << field.shift))
            .is_some()
    }

    fn add(&mut self, field: Field, amount: i64, (least, most): (i64, i64)) {
        let fitting = (
            field.least.saturating_sub(amount),
            field.most().saturating_sub(amount),
        );
        if least.max(field.least) < fitting.0 || most.min(field.most()) > fitting.1 {
            Test::within(field, fitting.0, fitting.1).add_to(&mut self.room);
        }
        self.patch(field.word, 0, (amount as u64) << field.shift);
    }

    fn patch(&mut self, word: usize, clear: u64, add: u64) {
        match self.patches.iter_mut().find(|it| it.word == word) {
            Some(patch) => {
                (patch.keep, patch.add) = (patch.keep & !clear, patch.add.wrapping_add(add))
            }
            None => self.patches.push(Patch {
                word,
                keep: !clear,
                add,
            }),
        }
    }
}

impl Test {
    const NEVER: Self = Self {
        word: 0,
        mask: 0,
        low: 1,
        span: 0,
    };

    fn within(field: Field, least: i64, most: i64) -> Self {
        let (least, most) = (least.max(field.least), most.min(field.most()));
        if least > most {
            return Self::NEVER;
        }
        Self {
            word: field.word,
            mask: field.mask << field.shift,
            low: ((least - field.least) as u64) << field.shift,
            span: ((most - least) as u64) << field.shift,
        }
    }

    /// `None` if the field cannot have the value.
    fn differs(field: Field, value: i64) -> Option<Self> {
        Some(Self {
            word: field.word,
            mask: field.mask << field.shift,
            low: (field.encode(value)? << field.shift).wrapping_add(1),
            span: u64::MAX - 1,
        })
    }

    /// Tests for equality on one word become one.
    fn add_to(self, tests: &mut Vec<Self>) {
        let is_equality = |it: &Self| it.span == 0 && it.mask != 0;
        let joins =
            |it: &&mut Self| is_equality(it) && it.word == self.word && it.mask & self.mask == 0;
        match tests.iter_mut().find(joins).filter(|_| is_equality(&self)) {
            Some(test) => (test.mask, test.low) = (test.mask | self.mask, test.low | self.low),
            None => tests.push(self),
        }
    }

    #[inline(always)]
    fn holds<const W: usize>(&self, state: &[u64]) -> bool {
        let word = state[if W == 1 { 0 } else { self.word }];
        (word & self.mask).wrapping_sub(self.low) <= self.span
    }
}
