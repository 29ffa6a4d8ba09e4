//! Makes a purpose that names only the actions which matter, or else one that spells the paths out.

use super::behaviour::{Behaviour, KindId};
use super::paths::{Paths, Stage};
use super::{Fate, Purpose, Refusal};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

struct Draft<'a> {
    behaviour: &'a Behaviour,
    paths: &'a Paths,
    purpose: Purpose,
    of_stages: BTreeMap<Stage, usize>,
    /// The states within chains.
    fresh: FxHashSet<usize>,
    /// The actions that sometimes leave a stage as it is.
    idle: FxHashSet<(Stage, KindId)>,
    /// For each change of stage, the actions that can cause it.
    causes: BTreeMap<(Stage, Stage), BTreeSet<KindId>>,
}

/// `None` if the names of actions cannot say where the formula accepts and refuses.
pub(super) fn synthesise(behaviour: &Behaviour, paths: &Paths) -> Option<Purpose> {
    let mut draft = Draft {
        behaviour,
        paths,
        purpose: Purpose::default(),
        of_stages: BTreeMap::new(),
        fresh: FxHashSet::default(),
        idle: FxHashSet::default(),
        causes: BTreeMap::new(),
    };
    draft.classify();
    draft.add_edges()?;
    draft.check()?;
    Some(draft.purpose)
}

impl Draft<'_> {
    fn classify(&mut self) {
        let nodes = &self.paths.nodes;
        for node in nodes {
            for &(kind, target) in &node.edges {
                match nodes[target].stage {
                    stage if stage == node.stage => self.idle.insert((stage, kind)),
                    stage => self
                        .causes
                        .entry((node.stage, stage))
                        .or_default()
                        .insert(kind),
                };
            }
        }
        // The first stage is the least, so it becomes state 0.
        for stage in BTreeSet::from_iter(nodes.iter().map(|it| it.stage)) {
            self.state_of(stage);
        }
        for stage in self.of_stages.clone().into_keys() {
            // A loop there would turn "next" into "eventually".
            if self.paths.single_steps.contains(&stage) {
                let (own, refuse) = (
                    self.state_of(stage),
                    self.state_of(Stage::Over(Fate::Refuse)),
                );
                self.purpose.states[own].otherwise = refuse;
            }
        }
    }

    /// An independent action is one edge. An interdependent one comes after those of its kind that
    /// precede it on the path.
    fn add_edges(&mut self) -> Option<()> {
        let paths = self.paths;
        for (id, node) in paths.nodes.iter().enumerate() {
            for &(kind, target) in &node.edges {
                let (from, to) = (node.stage, paths.nodes[target].stage);
                let Some(causes) = self.causes.get(&(from, to)) else {
                    continue;
                };
                let mut chain = Vec::new();
                if self.idle.contains(&(from, kind)) {
                    let before = paths
                        .back_from(id)
                        .take_while(|it| paths.nodes[it.1].stage == from);
                    chain.extend(before.map(|it| it.0).filter(|it| causes.contains(it)));
                }
                let mut at = self.of_stages[&from];
                for &link in chain.iter().rev() {
                    at = self.link(at, link)?;
                }
                self.connect(at, kind, self.of_stages[&to])?;
            }
        }
        Some(())
    }

    /// Runs the purpose beside the paths. A state within a chain also gets the independent actions
    /// that follow there, or its loop would swallow them.
    fn check(&mut self) -> Option<()> {
        let nodes = &self.paths.nodes;
        let (mut seen, mut pending) = (FxHashSet::from_iter([(0, 0)]), vec![(0, 0)]);
        while let Some((id, state)) = pending.pop() {
            let node = &nodes[id];
            (self.purpose.fate(state) == fate(node.stage)).then_some(())?;
            for &(kind, target) in &node.edges {
                if self.fresh.contains(&state) && !self.idle.contains(&(node.stage, kind)) {
                    self.connect(state, kind, self.of_stages[&nodes[target].stage])?;
                }
                let next = self
                    .purpose
                    .target(state, &self.behaviour.kinds[kind].label);
                let pair = (target, next.unwrap_or(self.purpose.states[state].otherwise));
                pending.extend(seen.insert(pair).then_some(pair));
            }
        }
        Some(())
    }

    fn link(&mut self, from: usize, kind: KindId) -> Option<usize> {
        if let Some(known) = self.purpose.target(from, &self.behaviour.kinds[kind].label) {
            return self.fresh.contains(&known).then_some(known);
        }
        let fresh = self.purpose.add_state(None);
        self.fresh.insert(fresh);
        self.connect(from, kind, fresh).map(|()| fresh)
    }

    /// `None` if the action leads elsewhere already.
    fn connect(&mut self, from: usize, kind: KindId, to: usize) -> Option<()> {
        let label = &self.behaviour.kinds[kind].label;
        let known = self.purpose.target(from, label);
        self.purpose.states[from]
            .edges
            .extend(known.is_none().then(|| (label.clone(), to)));
        known.is_none_or(|it| it == to).then_some(())
    }

    fn state_of(&mut self, stage: Stage) -> usize {
        *self
            .of_stages
            .entry(stage)
            .or_insert_with(|| self.purpose.add_state(fate(stage)))
    }
}

fn fate(stage: Stage) -> Option<Fate> {
    match stage {
        Stage::Phase(_) => None,
        Stage::Over(fate) => Some(fate),
    }
}

/// The paths that can still accept, determinised. Any other step refuses.
pub(super) fn path_graph(
    behaviour: &Behaviour,
    paths: &Paths,
    most_states: usize,
) -> Result<Purpose, Refusal> {
    let nodes = &paths.nodes;
    let is_accepting = |id: usize| nodes[id].stage == Stage::Over(Fate::Accept);
    let mut sources = vec![Vec::new(); nodes.len()];
    for (id, node) in nodes.iter().enumerate() {
        node.edges.iter().for_each(|it| sources[it.1].push(id));
    }
    let mut is_useful = vec![false; nodes.len()];
    let mut pending = Vec::from_iter((0..nodes.len()).filter(|&it| is_accepting(it)));
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_useful[id], true) {
            pending.extend(&sources[id]);
        }
    }
    let mut purpose = Purpose::default();
    let mut sets = vec![(BTreeSet::from([0]), purpose.add_state(None))];
    let [accept, refuse] = [Fate::Accept, Fate::Refuse].map(|it| purpose.add_state(Some(it)));
    let mut known: FxHashMap<_, _> = sets.iter().cloned().collect();
    purpose.states[0].fate = is_accepting(0).then_some(Fate::Accept);
    while let Some((set, state)) = sets.pop() {
        let mut targets: BTreeMap<KindId, BTreeSet<usize>> = BTreeMap::new();
        for &(kind, target) in set
            .iter()
            .flat_map(|&it| &nodes[it].edges)
            .filter(|it| is_useful[it.1])
        {
            targets.entry(kind).or_default().insert(target);
        }
        for (kind, set) in targets {
            let target = match set.iter().any(|&it| is_accepting(it)) {
                true => accept,
                false => *known.entry(set).or_insert_with_key(|set| {
                    sets.push((set.clone(), purpose.states.len()));
                    purpose.add_state(None)
                }),
            };
            purpose.states[state]
                .edges
                .push((behaviour.kinds[kind].label.clone(), target));
        }
        purpose.states[state].otherwise = refuse;
        if known.len() > most_states.max(nodes.len()) {
            return Err(Refusal::Limit(format!(
                "the purpose has more than {most_states} states; raise --max-states"
            )));
        }
    }
    Ok(purpose)
}
