//! One command, as masks on the words of a state. What masks cannot say is interpreted.

use crate::layout::Field;
use crate::{Command, Commands, Condition, Label, Layout, Successors, Update};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use threadchart_machine::VariableId;

pub(super) struct Rule {
    label: Label,
    tests: Vec<Test>,
    /// Most commands change one word.
    patch: Patch,
    more_patches: Vec<Patch>,
    rest: Option<Box<Rest>>,
    /// All that the command does, for when a sum does not fit.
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

/// Changes several fields of one word at once.
#[derive(Clone, Copy, Default)]
struct Patch {
    word: usize,
    clear: u64,
    plus: u64,
    minus: u64,
    /// The highest bit of each field that is added to, which nothing may carry out of.
    tops: u64,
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
        let mut tests = Vec::new();
        let mut rest = Rest {
            cuts: command.cuts,
            ..Rest::default()
        };
        for condition in command.guard.conjuncts() {
            let (variable, least, most) = match *condition {
                Condition::Is(variable, value) => (variable, value, value),
                Condition::AtLeast(variable, value) => (variable, value, i64::MAX),
                Condition::AtMost(variable, value) => (variable, i64::MIN, value),
                Condition::IsNot(variable, value) => {
                    tests.extend(Test::differs(layout.field(variable), value));
                    continue;
                }
                _ => {
                    rest.conditions.push(condition.clone());
                    continue;
                }
            };
            Test::within(layout.field(variable), least, most).add_to(&mut tests);
        }
        let mut mentions: FxHashMap<_, usize> = FxHashMap::default();
        Update::each_variable(&effects, &mut |it| *mentions.entry(it).or_default() += 1);
        let mut patches: BTreeMap<usize, Patch> = BTreeMap::new();
        for update in &effects {
            let patch = match *update {
                Update::Set(it, value) if mentions[&it] == 1 => Patch::set(layout.field(it), value),
                Update::Add(it, amount) if mentions[&it] == 1 => {
                    Patch::add(layout.field(it), amount)
                }
                _ => None,
            };
            match patch {
                Some(patch) => patches.entry(patch.word).or_default().include(patch),
                None => rest.updates.push(update.clone()),
            }
        }
        let has_sums = patches.values().any(|it| it.tops != 0);
        let mut patches = patches.into_values();
        Self {
            label: command.label,
            tests,
            patch: patches.next().unwrap_or_default(),
            more_patches: patches.collect(),
            rest: (rest != Rest::default()).then(|| Box::new(rest)),
            effects: if has_sums { effects } else { Vec::new() },
        }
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
        if let Some(counter) = self.rest.as_ref().and_then(|it| it.cuts) {
            return out.cut(counter);
        }
        let next = out.push(self.label, state);
        let mut fits = self.patch.apply::<W>(next);
        for patch in if W == 1 { &[] } else { &self.more_patches[..] } {
            fits &= patch.apply::<W>(next);
        }
        let updates = match &self.rest {
            _ if !fits => {
                next.copy_from_slice(state);
                &self.effects
            }
            Some(rest) => &rest.updates,
            None => return,
        };
        if let Err(overflow) = Update::run(updates, layout, next) {
            out.overflow(overflow);
        }
    }
}

impl Patch {
    /// `None` if the value does not fit.
    fn set(field: Field, value: i64) -> Option<Self> {
        Some(Self {
            word: field.word,
            clear: field.mask << field.shift,
            plus: field.encode(value)? << field.shift,
            ..Self::default()
        })
    }

    /// `None` if the amount does not fit.
    fn add(field: Field, amount: i64) -> Option<Self> {
        let size = Some(amount.unsigned_abs()).filter(|&it| it <= field.mask)? << field.shift;
        let (plus, minus) = if amount > 0 { (size, 0) } else { (0, size) };
        let tops = (field.mask ^ field.mask >> 1) << field.shift;
        Some(Self {
            word: field.word,
            clear: 0,
            plus,
            minus,
            tops,
        })
    }

    /// The other must change other fields of the same word.
    fn include(&mut self, other: Self) {
        self.word = other.word;
        self.clear |= other.clear;
        self.plus |= other.plus;
        self.minus |= other.minus;
        self.tops |= other.tops;
    }

    /// False if a sum does not fit its field.
    #[inline(always)]
    fn apply<const W: usize>(&self, state: &mut [u64]) -> bool {
        let word = &mut state[if W == 1 { 0 } else { self.word }];
        let kept = *word & !self.clear;
        let sum = kept.wrapping_add(self.plus);
        *word = sum.wrapping_sub(self.minus);
        let carries = kept & self.plus | (kept | self.plus) & !sum;
        let borrows = !sum & self.minus | (!sum | self.minus) & *word;
        (carries | borrows) & self.tops == 0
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
