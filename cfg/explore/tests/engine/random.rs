//! Seeded random nets and processes.

use fastrand::Rng;
use threadchart_explore::*;
use threadchart_machine::{Net, NetArc, NetPlace, NetTransition, VariableId};

const SYMBOLS: usize = 3;
const COUNTERS: usize = 2;
const LOCATIONS: usize = 4;

pub fn net(seed: u64) -> Net {
    let rng = &mut Rng::with_seed(seed);
    let places = rng.usize(2..10);
    let arcs = |rng: &mut Rng, count| {
        let mut chosen = rng.choose_multiple(0..places, count);
        chosen.sort_unstable();
        let arc = |place: usize| NetArc {
            place: place.into(),
            weight: 1 + u32::from(rng.u8(..8) == 0),
        };
        chosen.into_iter().map(arc).collect()
    };
    let transitions = (0..rng.usize(2..10)).map(|index| {
        let inputs = rng.usize(1..3);
        let outputs = if rng.u8(..4) == 0 {
            rng.usize(..3)
        } else {
            inputs
        };
        NetTransition {
            name: format!("t{index}"),
            inputs: arcs(rng, inputs),
            outputs: arcs(rng, outputs),
        }
    });
    let transitions = transitions.collect();
    let places = (0..places).map(|index| NetPlace {
        name: format!("p{index}"),
        tokens: rng.u32(..3),
    });
    Net {
        name: String::new(),
        places: places.collect(),
        transitions,
    }
}

/// They use every kind of condition and update, and watch each other's locations.
pub fn processes(seed: u64) -> Commands {
    so_many_processes(seed, 2 + seed as usize % 2)
}

pub fn so_many_processes(seed: u64, processes: usize) -> Commands {
    let mut maker = Maker {
        rng: Rng::with_seed(seed),
        processes,
    };
    let declaration = Declaration {
        name: String::new(),
        initial: 0,
        most: None,
    };
    let mut commands = Commands {
        variables: vec![declaration; SYMBOLS + COUNTERS + maker.processes].into(),
        processes: (0..maker.processes)
            .map(|it| Process {
                control: control(it),
                locations: vec![String::new(); LOCATIONS],
            })
            .collect(),
        commands: Vec::new(),
        end: Condition::all(
            (0..maker.processes).map(|it| Condition::Is(control(it), LOCATIONS as i64 - 1)),
        ),
    };
    for process in commands.processes.indices() {
        let onward = (1..LOCATIONS).map(|to| (to - 1, to));
        let jumps = (0..maker.rng.usize(..3))
            .map(|_| (maker.rng.usize(..LOCATIONS), maker.rng.usize(..LOCATIONS)));
        for (from, to) in Vec::from_iter(onward.chain(jumps)) {
            let guard = if maker.rng.u8(..3) == 0 {
                maker.condition(1)
            } else {
                Condition::TRUE
            };
            let label = Label::new(commands.commands.len());
            let updates = if maker.rng.bool() {
                maker.updates(1)
            } else {
                Vec::new()
            };
            commands.commands.push(Command::new(
                label,
                Some(Move { process, from, to }),
                guard,
                updates,
            ));
        }
    }
    commands.limit_counters(2);
    commands
}

struct Maker {
    rng: Rng,
    processes: usize,
}

impl Maker {
    fn condition(&mut self, depth: usize) -> Condition {
        let value = self.rng.i64(0..3);
        let condition = match self.rng.usize(..6 + 2 * depth) {
            0..3 => Condition::Is(self.symbol(), value),
            3 => Condition::AtLeast(self.counter(), value),
            4 => Condition::Is(control(self.rng.usize(..self.processes)), value),
            5 => Condition::zero(
                Sum::of_variable(self.counter())
                    .minus(&Sum::of_variable(self.counter()))
                    .plus(&Sum::of_constant(value)),
            ),
            _ => Condition::all([self.condition(depth - 1), self.condition(depth - 1)]),
        };
        if self.rng.bool() {
            condition
        } else {
            !condition
        }
    }

    fn updates(&mut self, depth: usize) -> Vec<Update> {
        let updates =
            (0..self.rng.usize(depth..3)).map(|_| match self.rng.usize(..8 + 3 * depth) {
                0..4 => Update::Set(self.symbol(), self.rng.i64(0..3)),
                4 | 5 => Update::Add(self.counter(), 1),
                6 => Update::Add(self.counter(), -1),
                7 if self.rng.bool() => Update::Set(self.counter(), 0),
                7 => Update::assign(self.counter(), Sum::of_variable(self.counter())),
                _ => Update::If {
                    condition: self.condition(1),
                    then: self.updates(depth - 1),
                    otherwise: self.updates(depth - 1),
                },
            });
        updates.collect()
    }

    fn symbol(&mut self) -> VariableId {
        self.rng.usize(..SYMBOLS).into()
    }

    fn counter(&mut self) -> VariableId {
        (SYMBOLS + self.rng.usize(..COUNTERS)).into()
    }
}

fn control(process: usize) -> VariableId {
    (SYMBOLS + COUNTERS + process).into()
}
