//! A chart that is being read: its names so far, and the checks that make it one that can run.

use super::quoted;
use crate::formats::xml_tree::Tree;
use crate::step::ANY_EVENT;
use crate::{
    Action, Effect, EffectKind, EventId, Initial, NameTable, ReadError, Semantics, Source, State,
    StateId, StateKind, Statechart, VariableId,
};
use roxmltree::Node;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::str::FromStr;

/// States are added first, in document order; then variables; then all that refers to them.
pub(in crate::formats) struct Draft<'a> {
    tree: &'a Tree<'a>,
    pub chart: Statechart,
    states: FxHashMap<String, StateId>,
    pub(super) variables: FxHashMap<&'a str, VariableId>,
    events: NameTable<EventId>,
}

/// What a state says of the code that it stands for.
pub(in crate::formats) struct Annotations<'a> {
    pub file: Option<&'a str>,
    pub line: Option<&'a str>,
    pub description: Option<&'a str>,
}

impl<'a> Draft<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        let mut chart = Statechart::default();
        chart.states.clear();
        Self {
            tree,
            chart,
            states: FxHashMap::default(),
            variables: FxHashMap::default(),
            events: NameTable::default(),
        }
    }

    /// The first has no parent.
    pub fn add_state(
        &mut self,
        node: Node,
        parent: Option<StateId>,
        (name, kind): (&str, StateKind),
        annotations: Annotations,
    ) -> Result<StateId, ReadError> {
        let line = self.number(node, annotations.line)?;
        let state = State {
            declared_at: Some(self.line(node)),
            source: annotations.file.zip(line).map(|(file, line)| Source {
                file: Self::one_line(Some(file)),
                line,
                function: None,
                node: None,
            }),
            ..State::new(
                one_word(name),
                kind,
                Self::one_line(annotations.description),
            )
        };
        let id = self.chart.states.next_idx();
        if let Some(first) = self.states.insert(state.name.clone(), id) {
            let line = self.chart.states[first].declared_at.unwrap_or(1);
            return Err(self.error(
                node,
                format!(
                    "a second state is called {}; the first is on line {line}",
                    quoted(name)
                ),
            ));
        }
        let Some(parent) = parent else {
            return Ok(self.chart.states.push(state));
        };
        match (self.chart.states[parent].kind, kind) {
            (StateKind::And, StateKind::Final) => {
                Err(self.error(node, "a final state cannot be a region; put it inside one"))
            }
            (StateKind::Xor | StateKind::And, _) => Ok(self.chart.add_state(parent, state)),
            _ => Err(self.error(node, format!("{} cannot hold states", self.name(parent)))),
        }
    }

    /// States that can be active together, by their names.
    pub fn targets(
        &self,
        node: Node,
        names: Option<&str>,
    ) -> Result<SmallVec<[StateId; 2]>, ReadError> {
        let names = names.unwrap_or_default();
        let mut targets = SmallVec::new();
        match self.states.get(&one_word(names)) {
            Some(&only) => targets.push(only),
            None => {
                for name in names.split_whitespace() {
                    targets.push(
                        self.state_named(name)
                            .map_err(|cause| self.error(node, cause))?,
                    );
                }
            }
        }
        if targets.contains(&Statechart::ROOT)
            && self.chart.states[Statechart::ROOT].kind == StateKind::Xor
        {
            return Err(self.error(
                node,
                format!(
                    "the root {} cannot be a target",
                    self.name(Statechart::ROOT)
                ),
            ));
        }
        let mut sorted = targets.clone();
        sorted.sort_unstable_by_key(|&it| self.extent(it));
        match sorted
            .windows(2)
            .find(|pair| !self.are_parallel(pair[0], pair[1]))
        {
            Some(pair) => {
                let [first, second] = [pair[0], pair[1]].map(|it| self.name(it));
                Err(self.error(
                    node,
                    format!("the targets {first} and {second} are not in parallel regions"),
                ))
            }
            None => Ok(targets),
        }
    }

    /// Where an XOR state starts, or the default of a history.
    pub fn set_initial(
        &mut self,
        node: Node,
        id: StateId,
        names: Option<&str>,
        actions: Vec<Action>,
    ) -> Result<(), ReadError> {
        let mut targets = self.targets(node, names)?.into_vec();
        let (state, owner) = (&self.chart.states[id], self.extent(id));
        let around = &self.chart.states[owner];
        if state.kind.is_history() && around.children.is_empty() {
            return Err(self.error(
                node,
                format!("the history {} has no states beside it", self.name(id)),
            ));
        }
        for &target in &targets {
            if !self.chart.ancestors(target).any(|it| it == owner) {
                return Err(self.error(
                    node,
                    format!(
                        "the initial state {} is not within {}",
                        self.name(target),
                        self.name(owner)
                    ),
                ));
            }
            if state.kind.is_history() && self.extent(target) == owner {
                return Err(self.error(
                    node,
                    format!(
                        "the default of {} is a history of the same state",
                        self.name(id)
                    ),
                ));
            }
        }
        if targets.is_empty() {
            targets = match around.kind {
                StateKind::And => around.children.clone(),
                _ if around.starts().iter().all(|&it| self.extent(it) != owner) => {
                    around.starts().to_vec()
                }
                _ => around.children[..1].to_vec(),
            };
        }
        if state.kind != StateKind::And && (targets != state.starts() || !actions.is_empty()) {
            self.chart.states[id].initial = Some(Box::new(Initial { targets, actions }));
        }
        Ok(())
    }

    /// `a.*` and `a.` mean the same as `a`.
    pub fn descriptors(&mut self, list: Option<&str>) -> SmallVec<[EventId; 2]> {
        let names = list.unwrap_or_default().split_whitespace();
        let names = names.map(
            |name| match name.trim_end_matches(".*").trim_end_matches('.') {
                "" => ANY_EVENT,
                name => name,
            },
        );
        names.map(|name| self.events.intern(name)).collect()
    }

    pub fn declare_inputs(&mut self, list: Option<&str>) {
        let mut inputs = self.descriptors(list).into_vec();
        let mut seen = rustc_hash::FxHashSet::default();
        inputs.retain(|&it| seen.insert(it));
        self.chart.declared_inputs = Some(inputs).filter(|it| !it.is_empty());
    }

    pub fn set_semantics(&mut self, node: Node, name: Option<&str>) -> Result<(), ReadError> {
        self.chart.semantics = match name.map(|it| it.trim().to_ascii_lowercase()).as_deref() {
            None | Some("scion") => Semantics::Scion,
            Some("w3c") => Semantics::W3c,
            Some(_) => return Err(self.error(node, "the semantics are `scion` or `w3c`")),
        };
        Ok(())
    }

    pub fn event(&mut self, node: Node, name: &str) -> Result<EventId, ReadError> {
        match name.split_whitespace().count() {
            1 => Ok(self.events.intern(name.trim())),
            _ => Err(self.error(
                node,
                format!(
                    "the name of an event is one word, and {} is not",
                    quoted(name)
                ),
            )),
        }
    }

    pub fn effect(
        &self,
        node: Node,
        name: Option<&str>,
        subjects: Option<&str>,
    ) -> Result<Option<Effect>, ReadError> {
        let Some(name) = name else { return Ok(None) };
        let kind = EffectKind::ALL.into_iter().find(|it| it.name() == name);
        Ok(Some(Effect {
            kind: kind
                .ok_or_else(|| self.error(node, format!("no effect is called {}", quoted(name))))?,
            subjects: subjects
                .unwrap_or_default()
                .split_whitespace()
                .map(str::to_owned)
                .collect(),
        }))
    }

    pub fn required<'n>(&self, node: Node<'n, '_>, attribute: &str) -> Result<&'n str, ReadError> {
        let value = node.attribute(attribute).filter(|it| !it.trim().is_empty());
        value.ok_or_else(|| {
            self.error(
                node,
                format!(
                    "<{}> needs the attribute `{attribute}`",
                    node.tag_name().name()
                ),
            )
        })
    }

    /// A misspelt attribute would silently change the chart. Those in a namespace are free.
    pub fn allow_only(&self, node: Node, known: &[&str]) -> Result<(), ReadError> {
        let mut attributes = node.attributes().filter(|it| it.namespace().is_none());
        attributes
            .find(|it| !known.contains(&it.name()))
            .map_or(Ok(()), |other| {
                let (name, element) = (quoted(other.name()), node.tag_name().name());
                Err(self.error(
                    node,
                    format!(
                        "the attribute {name} of <{element}> is not supported; it takes {}",
                        known.join(", ")
                    ),
                ))
            })
    }

    pub fn misplaced(&self, node: Node) -> ReadError {
        let parent = node.parent_element().map_or("", |it| it.tag_name().name());
        self.error(
            node,
            format!("<{}> is not expected in <{parent}>", node.tag_name().name()),
        )
    }

    pub fn line(&self, node: Node) -> u32 {
        self.tree.line(node)
    }

    pub fn error(&self, node: Node, cause: impl ToString) -> ReadError {
        self.tree.error(node, cause)
    }

    pub fn one_line(text: Option<&str>) -> String {
        text.unwrap_or_default().replace(char::is_control, " ")
    }

    pub fn finish(mut self) -> Statechart {
        self.chart.events = self.events.into_names();
        self.chart.transitions.sort_by_key(|it| it.source);
        for state in self.chart.states.iter_mut().skip(1) {
            if state.children.is_empty() && matches!(state.kind, StateKind::Xor | StateKind::And) {
                state.kind = StateKind::Basic;
            }
        }
        self.chart
    }

    pub fn state_named(&self, name: &str) -> Result<StateId, String> {
        let state = self.states.get(&one_word(name)).copied();
        state.ok_or_else(|| format!("no state is called {}", quoted(name)))
    }

    pub(super) fn number<T: FromStr>(
        &self,
        node: Node,
        text: Option<&str>,
    ) -> Result<Option<T>, ReadError> {
        let parse = |text: &str| {
            text.trim()
                .parse()
                .map_err(|_| self.error(node, format!("{} is not a whole number", quoted(text))))
        };
        text.map(parse).transpose()
    }

    fn name(&self, state: StateId) -> String {
        quoted(&self.chart.states[state].name)
    }

    /// A history may lead anywhere within its parent.
    fn extent(&self, id: StateId) -> StateId {
        let state = &self.chart.states[id];
        state
            .parent
            .filter(|_| state.kind.is_history())
            .unwrap_or(id)
    }

    fn are_parallel(&self, first: StateId, second: StateId) -> bool {
        self.chart
            .are_orthogonal(self.extent(first), self.extent(second))
    }
}

fn one_word(name: &str) -> String {
    name.trim()
        .replace(|it: char| it.is_whitespace() || it.is_control(), "_")
}
