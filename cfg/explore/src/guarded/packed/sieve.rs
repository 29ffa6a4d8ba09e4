//! Finds the enabled ones among 64 commands without a branch: each byte's worth of fields looks up
//! which commands it allows.

use crate::layout::Field;
use crate::{Command, Condition, Layout};
use std::collections::BTreeMap;

pub(super) const SIEVE_COMMANDS: usize = u64::BITS as usize;
const WINDOW_BITS: u32 = u8::BITS;

pub(super) struct Sieve {
    /// The position of the command that each bit stands for.
    pub commands: Vec<u32>,
    /// The commands whose guards the windows do not settle.
    pub unsure: u64,
    all: u64,
    windows: Vec<Window>,
}

struct Window {
    word: usize,
    shift: u32,
    allowed: [u64; 1 << WINDOW_BITS],
}

impl Sieve {
    pub fn new(commands: &[(u32, &Command)], layout: &Layout) -> Self {
        let mut sieve = Self {
            commands: commands.iter().map(|it| it.0).collect(),
            unsure: 0,
            all: u64::MAX >> (SIEVE_COMMANDS - commands.len()),
            windows: Vec::new(),
        };
        let mut tests: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (bit, (_, command)) in commands.iter().enumerate() {
            for condition in command.guard.conjuncts() {
                match narrow_field(condition, layout) {
                    Some(field) => tests
                        .entry((field.word, field.shift))
                        .or_default()
                        .push((bit, field, condition)),
                    None => sieve.unsure |= 1 << bit,
                }
            }
        }
        for (bit, field, condition) in tests.into_values().flatten() {
            let window = sieve.window_over(field);
            for (byte, allowed) in (0_u64..).zip(&mut window.allowed) {
                let value =
                    field.least + (byte >> (field.shift - window.shift) & field.mask) as i64;
                *allowed &= !(u64::from(!condition.holds(&|_| value)) << bit);
            }
        }
        sieve
    }

    #[inline(always)]
    pub fn passing<const W: usize>(&self, state: &[u64]) -> u64 {
        self.windows.iter().fold(self.all, |passing, window| {
            let byte = (state[if W == 1 { 0 } else { window.word }] >> window.shift) as u8;
            passing & window.allowed[usize::from(byte)]
        })
    }

    /// Fields must come in the order in which they lie.
    fn window_over(&mut self, field: Field) -> &mut Window {
        let covers = |it: &Window| {
            it.word == field.word && field.shift + field.bits() <= it.shift + WINDOW_BITS
        };
        if !self.windows.last().is_some_and(covers) {
            self.windows.push(Window {
                word: field.word,
                shift: field.shift,
                allowed: [u64::MAX; _],
            });
        }
        let last = self.windows.len() - 1;
        &mut self.windows[last]
    }
}

/// The only field that the condition reads, if that fits in a window.
fn narrow_field(condition: &Condition, layout: &Layout) -> Option<Field> {
    let field = layout.field(condition.with_constant()?.0);
    (field.bits() <= WINDOW_BITS).then_some(field)
}
