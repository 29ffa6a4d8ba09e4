//! Reads the states, data and transitions of an SCXML file.

use super::content::{actions, elements, refusal, value};
use super::{OWN_NAMESPACE, root_name};
use crate::formats::reading::{Annotations, Declaration, Draft};
use crate::formats::unused;
use crate::formats::xml_tree::Tree;
use crate::{
    Action, ReadError, Recipient, StateId, StateKind, Statechart, Transition, TransitionKind,
};
use roxmltree::Node;
use rustc_hash::FxHashSet;

struct Reader<'a> {
    draft: Draft<'a>,
    /// The element of each state.
    nodes: Vec<Node<'a, 'a>>,
    data: Vec<Node<'a, 'a>>,
    /// The names that the file gives, which no state without one may get.
    ids: FxHashSet<&'a str>,
}

pub fn read_scxml(text: &str) -> Result<Statechart, ReadError> {
    let tree = Tree::parse(text)?;
    let document = tree.root();
    if document.tag_name().name() != "scxml" {
        return Err(tree.error(
            document,
            format!(
                "the root element is <{}>, not <scxml>",
                document.tag_name().name()
            ),
        ));
    }
    let mut reader = Reader {
        draft: Draft::new(&tree),
        nodes: Vec::new(),
        data: Vec::new(),
        ids: document
            .descendants()
            .filter(|it| state_kind(*it).is_some())
            .filter_map(|it| it.attribute("id"))
            .collect(),
    };
    reader.add_root(document)?;
    reader.declare_data(document)?;
    for (index, node) in std::mem::take(&mut reader.nodes).into_iter().enumerate() {
        reader.fill_state(StateId::new(index), node)?;
    }
    let mut draft = reader.draft;
    draft.set_semantics(document, own(document, "semantics"))?;
    draft.declare_inputs(own(document, "inputs"));
    let notes = document
        .children()
        .filter(|it| it.has_tag_name((OWN_NAMESPACE, "note")));
    draft.chart.remarks = notes
        .map(|it| Draft::one_line(it.attribute("text")))
        .collect();
    Ok(draft.finish())
}

impl<'a> Reader<'a> {
    /// A `<parallel>` that is the whole chart is its root. Otherwise `<scxml>` is.
    fn add_root(&mut self, document: Node<'a, 'a>) -> Result<(), ReadError> {
        let content = Vec::from_iter(elements(document).filter(|it| it.0 != "datamodel"));
        if let [("parallel", only)] = content[..]
            && document
                .attribute("initial")
                .is_none_or(|it| Some(it) == only.attribute("id"))
        {
            self.data.extend(
                elements(document)
                    .filter(|it| it.0 == "datamodel")
                    .map(|it| it.1),
            );
            return self.add_state(only, None, StateKind::And);
        }
        self.add_state(document, None, StateKind::Xor)?;
        match self.draft.chart.states[Statechart::ROOT]
            .children
            .is_empty()
        {
            true => Err(self.draft.error(document, "the chart has no state")),
            false => Ok(()),
        }
    }

    fn add_state(
        &mut self,
        node: Node<'a, 'a>,
        parent: Option<StateId>,
        kind: StateKind,
    ) -> Result<(), ReadError> {
        let element = node.tag_name().name();
        let is_taken = |name: &str| self.ids.contains(name);
        let given = |attribute| {
            node.attribute(attribute)
                .map(str::trim)
                .filter(|it| !it.is_empty())
        };
        let name = match element {
            "scxml" => given("name")
                .filter(|it| !is_taken(it))
                .map_or_else(|| root_name(is_taken), str::to_owned),
            _ => given("id").map_or_else(
                || unused(format!("{element}_{}", self.nodes.len()), is_taken),
                str::to_owned,
            ),
        };
        match (element, given("type")) {
            ("scxml", _) => {}
            ("history", None | Some("shallow" | "deep")) => {
                self.draft.allow_only(node, &["id", "type"])?
            }
            ("history", _) => {
                return Err(self
                    .draft
                    .error(node, "the type of a <history> is `shallow` or `deep`"));
            }
            _ => self.draft.allow_only(node, &["id", "initial"])?,
        }
        let annotations = Annotations {
            file: own(node, "file"),
            line: own(node, "line"),
            description: own(node, "description"),
        };
        let id = self
            .draft
            .add_state(node, parent, (&name, kind), annotations)?;
        self.nodes.push(node);
        let is_ordinary = matches!(element, "state" | "parallel");
        for (name, child) in elements(node) {
            match (name, state_kind(child)) {
                (_, Some(kind)) => self.add_state(child, Some(id), kind)?,
                ("datamodel", _) => self.data.push(child),
                ("transition", _) if element != "final" => {}
                ("onentry" | "onexit", _) if is_ordinary || element == "final" => {}
                ("initial", _) if is_ordinary || element == "scxml" => {}
                _ => return Err(refusal(&self.draft, child)),
            }
        }
        Ok(())
    }

    fn declare_data(&mut self, document: Node<'a, 'a>) -> Result<(), ReadError> {
        let draft = &mut self.draft;
        self.data.sort_by_key(|it| it.range().start);
        for (name, node) in self.data.iter().flat_map(|&it| elements(it)) {
            if name != "data" {
                return Err(draft.misplaced(node));
            }
            if let Some(model) = document
                .attribute("datamodel")
                .filter(|it| !it.eq_ignore_ascii_case("ecmascript"))
            {
                return Err(draft.error(
                    node,
                    format!(
                        "data of the model `{model}` are not supported, only those of `ecmascript`"
                    ),
                ));
            }
            if document.attribute("binding") == Some("late")
                && node.ancestors().nth(2) != Some(document)
            {
                return Err(draft.error(
                    node,
                    "late binding is not supported: assign the value in <onentry>",
                ));
            }
            if node.children().any(|it| it.is_element()) {
                return Err(draft.error(
                    node,
                    "XML data are not supported, only whole numbers and truth values",
                ));
            }
            draft.allow_only(node, &["id", "expr"])?;
            let declaration = Declaration {
                name: draft.required(node, "id")?,
                initial: value(node),
                least: own(node, "minimum"),
                most: own(node, "maximum"),
                description: own(node, "description"),
            };
            draft.declare(node, declaration)?;
        }
        let assignments = document
            .descendants()
            .filter(|it| it.tag_name().name() == "assign");
        draft.infer_sorts(assignments.filter_map(|it| it.attribute("location").zip(value(it))));
        Ok(())
    }

    fn fill_state(&mut self, id: StateId, node: Node<'a, 'a>) -> Result<(), ReadError> {
        if self.draft.chart.states[id].kind.is_history() {
            return self.read_initial(id, node);
        }
        let mut has_initial = node.has_attribute("initial");
        if has_initial {
            self.draft
                .set_initial(node, id, node.attribute("initial"), Vec::new())?;
        }
        for (name, child) in elements(node) {
            match name {
                "onentry" | "onexit" => {
                    let actions = actions(&mut self.draft, child)?;
                    let state = &mut self.draft.chart.states[id];
                    if name == "onentry" {
                        &mut state.entry
                    } else {
                        &mut state.exit
                    }
                    .extend(actions);
                }
                "initial" if std::mem::replace(&mut has_initial, true) => {
                    return Err(self
                        .draft
                        .error(child, "the state already says where it starts"));
                }
                "initial" => self.read_initial(id, child)?,
                "transition" => self.add_transition(id, child)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The one transition of an `<initial>` or a `<history>`.
    fn read_initial(&mut self, id: StateId, node: Node<'a, 'a>) -> Result<(), ReadError> {
        let draft = &mut self.draft;
        match Vec::from_iter(elements(node))[..] {
            [] => draft.set_initial(node, id, None, Vec::new()),
            [("transition", only)] => {
                draft.allow_only(only, &["target", "type"])?;
                let actions = actions(draft, only)?;
                draft.set_initial(only, id, Some(draft.required(only, "target")?), actions)
            }
            [.., (_, last)] => Err(draft.error(
                last,
                format!(
                    "<{}> holds one <transition> and nothing else",
                    node.tag_name().name()
                ),
            )),
        }
    }

    fn add_transition(&mut self, source: StateId, node: Node<'a, 'a>) -> Result<(), ReadError> {
        let draft = &mut self.draft;
        draft.allow_only(node, &["event", "cond", "target", "type"])?;
        let mut transition = Transition {
            source,
            targets: draft.targets(node, node.attribute("target"))?,
            inputs: draft.descriptors(node.attribute("event")),
            trigger: None,
            joined: Box::default(),
            kind: match node.attribute("type") {
                None | Some("external") => TransitionKind::External,
                Some("internal") => TransitionKind::Internal,
                Some(_) => {
                    return Err(draft.error(
                        node,
                        "the type of a <transition> is `internal` or `external`",
                    ));
                }
            },
            guard: draft.guard(node, node.attribute("cond"))?,
            actions: actions(draft, node)?,
            output: None,
            effect: draft.effect(node, own(node, "effect"), own(node, "subjects"))?,
            description: Draft::one_line(own(node, "description")),
            declared_at: Some(draft.line(node)),
        };
        if let Some(&Action::Send(event, Recipient::Internal)) = transition.actions.last() {
            transition.output = Some(event);
            transition.actions.pop();
        }
        draft.chart.transitions.push(transition);
        Ok(())
    }
}

/// A `<state>` with no children becomes basic later.
fn state_kind(node: Node) -> Option<StateKind> {
    Some(match node.tag_name().name() {
        "state" => StateKind::Xor,
        "parallel" => StateKind::And,
        "final" => StateKind::Final,
        "history" if node.attribute("type").map(str::trim) == Some("deep") => {
            StateKind::DeepHistory
        }
        "history" => StateKind::ShallowHistory,
        _ => return None,
    })
}

fn own<'a>(node: Node<'a, '_>, attribute: &str) -> Option<&'a str> {
    node.attribute((OWN_NAMESPACE, attribute))
}
