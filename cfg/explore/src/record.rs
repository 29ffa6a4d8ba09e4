//! What an exploration keeps beside its states.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Keep {
    #[default]
    Counts,
    /// Which states are dead, and which have a step that was cut.
    Ends,
    /// Those, and the target of each firing: four bytes, as its label can be found again.
    Edges,
}

pub(crate) struct Record {
    pub keep: Keep,
    /// Both are sorted.
    pub dead: Vec<u32>,
    pub cut: Vec<u32>,
    pub edges: Edges,
}

/// The neighbours of each of the first states, side by side.
pub(crate) struct Edges {
    /// Where each state's begin, and where those of the last end.
    starts: Vec<usize>,
    targets: Vec<u32>,
}

/// One thread's part of a round.
#[derive(Default)]
pub(crate) struct Notes {
    pub keep: Keep,
    dead: Vec<u32>,
    cut: Vec<u32>,
    firings: Vec<u32>,
}

impl Record {
    pub fn new(keep: Keep) -> Self {
        Self {
            keep,
            dead: Vec::new(),
            cut: Vec::new(),
            edges: Edges {
                starts: vec![0],
                targets: Vec::new(),
            },
        }
    }

    /// With room to turn the edges round, and for the checker's marks.
    pub fn bytes(&self) -> usize {
        2 * size_of_val(&*self.edges.targets) + 4 * size_of_val(&self.edges.starts[1..])
    }

    pub fn add<'a>(&mut self, notes: impl Iterator<Item = &'a Notes>, targets: &[u32]) {
        let mut end = self.edges.targets.len();
        for notes in notes {
            self.dead.extend(&notes.dead);
            self.cut.extend(&notes.cut);
            self.edges.starts.extend(notes.firings.iter().map(|&it| {
                end += it as usize;
                end
            }));
        }
        if self.keep == Keep::Edges {
            self.edges.targets.extend_from_slice(targets);
        }
    }
}

impl Edges {
    pub fn count(&self) -> usize {
        self.targets.len()
    }

    /// In the order of the system's successors. None for a state that was not expanded.
    #[inline]
    pub fn of(&self, state: usize) -> &[u32] {
        match self.starts.get(state..state + 2) {
            Some(&[start, end]) => &self.targets[start..end],
            _ => &[],
        }
    }

    pub fn reversed(&self, states: usize) -> Self {
        let mut starts = vec![0; states + 1];
        for &target in &self.targets {
            starts[target as usize] += 1;
        }
        for state in 0..states {
            starts[state + 1] += starts[state];
        }
        let mut targets = vec![0; self.count()];
        for source in 0..states {
            for &target in self.of(source) {
                starts[target as usize] -= 1;
                targets[starts[target as usize]] = source as u32;
            }
        }
        Self { starts, targets }
    }
}

impl Notes {
    pub fn start(&mut self, keep: Keep) {
        self.keep = keep;
        for list in [&mut self.dead, &mut self.cut, &mut self.firings] {
            list.clear();
        }
    }

    /// `steps` includes those that were cut.
    #[inline(always)]
    pub fn add(&mut self, state: usize, firings: usize, steps: usize) {
        if self.keep == Keep::Counts {
            return;
        }
        if steps == 0 {
            self.dead.push(state as u32);
        } else if steps > firings {
            self.cut.push(state as u32);
        }
        if self.keep == Keep::Edges {
            self.firings.push(firings as u32);
        }
    }
}
