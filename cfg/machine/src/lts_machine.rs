//! A labelled transition system as a Mealy machine, and back.

use crate::formats::mealy_label::{Label, write_label};
use crate::{
    FlatStateId, FlatStates, LabelId, Lts, LtsTransition, Mealy, MealyBuilder, MealyTransition,
    NameTable,
};
use rustc_hash::FxHashMap;
use threadchart_ir::IndexVec;

/// How many steps may follow runs of outputs: this for each transition, and a million.
const STEPS_FOR_EACH: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction<'a> {
    Input(&'a str),
    Output(&'a str),
    Internal,
}

impl Lts {
    /// An input `?a` takes the outputs `!x` that follow it; a label `a/x` has both; any other
    /// label is an input with no output.
    pub fn to_mealy(&self) -> Mealy {
        self.to_mealy_with_note().0
    }

    /// The note says why `?` and `!` could not be read as inputs and outputs.
    pub fn to_mealy_with_note(&self) -> (Mealy, Option<String>) {
        let directions = IndexVec::from_iter(self.labels.iter().map(|it| Direction::of(it)));
        let is_marked = |it: &Option<_>| it.is_some_and(|it| it != Direction::Internal);
        if !directions.iter().any(is_marked) {
            return (self.by_labels(), None);
        }
        match self.by_directions(&directions) {
            Ok(machine) => (machine, None),
            Err(why) => {
                let note = format!("`?` and `!` are read as parts of inputs, because {why}.");
                (self.by_labels(), Some(note))
            }
        }
    }

    /// The input and the outputs of a label that is written `a/x,y`.
    pub fn reaction(label: &str) -> Option<(String, Vec<String>)> {
        let [only] = Label::plain(label).exchanges().ok()?.try_into().ok()?;
        Some(only)
    }

    fn by_labels(&self) -> Mealy {
        let mut builder = MealyBuilder::default();
        let exchanges = IndexVec::<LabelId, _>::from_iter(self.labels.iter().map(|label| {
            let read = Label::plain(label).exchanges();
            builder.exchanges(read.unwrap_or_else(|_| vec![(label.clone(), Vec::new())]))
        }));
        for it in &self.transitions {
            for &(input, response) in &exchanges[it.label] {
                builder.add(MealyTransition {
                    source: it.source,
                    input,
                    response,
                    target: it.target,
                });
            }
        }
        builder.finish(FlatStates::Numbered(self.states), self.initial)
    }

    /// The machine's states are those that wait for an input, as far as they are reachable.
    fn by_directions(
        &self,
        directions: &IndexVec<LabelId, Option<Direction>>,
    ) -> Result<Mealy, String> {
        if let Some(label) = directions.position(Option::is_none) {
            return Err(format!("`{}` has neither", self.labels[label]));
        }
        let input_of = |it: &LtsTransition| match directions[it.label] {
            Some(Direction::Input(name)) => Some(name),
            _ => None,
        };
        let waits = |state: FlatStateId| {
            let leaving = self.transitions_from(state);
            match leaving.iter().filter_map(input_of).count() {
                inputs if inputs == leaving.len() => Ok(true),
                0 => Ok(false),
                _ => Err(format!(
                    "s{} can both take an input and act by itself",
                    state.index()
                )),
            }
        };
        if !waits(self.initial)? {
            return Err("the initial state acts before any input".to_owned());
        }
        let mut builder = MealyBuilder::default();
        let mut states = IndexVec::<FlatStateId, _>::from_vec(vec![self.initial]);
        let mut ids = FxHashMap::from_iter([(self.initial, FlatStateId::new(0))]);
        let mut steps = self.transitions.len() * STEPS_FOR_EACH + 1_000_000;
        let mut source = FlatStateId::new(0);
        while let Some(&state) = states.get(source) {
            for first in self.transitions_from(state) {
                let input = builder.input(input_of(first).unwrap_or_default());
                let (mut outputs, mut open) = (Vec::new(), vec![(first, 0)]);
                while let Some((it, depth)) = open.pop() {
                    outputs.truncate(depth);
                    if let Some(Direction::Output(name)) = directions[it.label] {
                        outputs.push(name);
                    }
                    let leaving = self.transitions_from(it.target);
                    let cost = if waits(it.target)? {
                        let response = builder.response(&outputs);
                        let target = *ids
                            .entry(it.target)
                            .or_insert_with(|| states.push(it.target));
                        builder.add(MealyTransition {
                            source,
                            input,
                            response,
                            target,
                        });
                        outputs.len()
                    } else {
                        open.extend(leaving.iter().map(|next| (next, outputs.len())));
                        leaving.len()
                    };
                    steps = steps.checked_sub(cost).ok_or_else(|| {
                        format!(
                            "the outputs after s{} go round, or branch too much",
                            state.index()
                        )
                    })?;
                }
            }
            source += 1;
        }
        let names = states.iter().map(|state| format!("s{}", state.index()));
        Ok(builder.finish(FlatStates::Named(names.collect()), FlatStateId::new(0)))
    }
}

impl Mealy {
    /// Labels are `input/output`, or bare inputs if the machine has no output at all.
    pub fn to_lts(&self) -> Lts {
        let is_bare = |input: &String| {
            Label::plain(input).exchanges().is_err() && !input.contains(['?', '!'])
        };
        let are_bare = self.outputs.is_empty() && self.inputs.iter().all(is_bare);
        let mut labels = NameTable::default();
        let mut known = FxHashMap::default();
        let transitions = Vec::from_iter(self.transitions().iter().map(|it| LtsTransition {
            source: it.source,
            label: *known.entry((it.input, it.response)).or_insert_with(|| {
                let input = &self.inputs[it.input];
                if are_bare {
                    labels.intern(input)
                } else {
                    labels.intern(&write_label(input, self.output_names(it.response)))
                }
            }),
            target: it.target,
        }));
        Lts::new(self.states.count(), self.initial, labels, transitions)
    }
}

impl<'a> Direction<'a> {
    /// The mark may come first or last.
    fn of(label: &'a str) -> Option<Self> {
        let marked = |mark| {
            let name = label
                .strip_prefix(mark)
                .or(label.strip_suffix(mark))?
                .trim();
            (!name.is_empty() && Label::plain(label).exchanges().is_err()).then_some(name)
        };
        let internal = matches!(label, "i" | "tau").then_some(Self::Internal);
        let input = marked('?').map(Self::Input);
        input.or(marked('!').map(Self::Output)).or(internal)
    }
}
