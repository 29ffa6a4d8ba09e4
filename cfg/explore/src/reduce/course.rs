//! The moves of one process, whatever their guards.

use crate::{Commands, Move, ProcessId};
use fixedbitset::FixedBitSet;
use threadchart_ir::IndexVec;

pub(super) struct Course {
    /// By location: where the moves into it come from.
    sources: Vec<Vec<usize>>,
    /// Each with the position of its command.
    moves: Vec<(usize, Move)>,
}

impl Commands {
    pub(super) fn courses(&self) -> IndexVec<ProcessId, Course> {
        let courses = self.processes.iter().map(|it| Course {
            sources: vec![Vec::new(); it.locations.len()],
            moves: Vec::new(),
        });
        let mut courses: IndexVec<ProcessId, _> = courses.collect();
        for (position, command) in self.commands.iter().enumerate() {
            if let Some(it) = command.movement {
                courses[it.process].sources[it.to].push(it.from);
                courses[it.process].moves.push((position, it));
            }
        }
        courses
    }
}

impl Course {
    /// These locations, and all from which one of them can be reached.
    pub fn leading_to(&self, mut pending: Vec<usize>) -> FixedBitSet {
        let mut found = FixedBitSet::with_capacity(self.sources.len());
        while let Some(location) = pending.pop() {
            if !found.put(location) {
                pending.extend(&self.sources[location]);
            }
        }
        found
    }

    /// The positions of the commands that lead out of these locations.
    pub fn exits_of(&self, locations: &FixedBitSet) -> impl Iterator<Item = usize> {
        let moves = self.moves.iter();
        let exits = moves.filter(|(_, it)| locations[it.from] && !locations[it.to]);
        exits.map(|it| it.0)
    }
}
