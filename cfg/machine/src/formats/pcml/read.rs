//! Reads PcML: threadchart's own, and the bare form of the paper.

use crate::formats::reading::{Annotations, Declaration, Draft};
use crate::formats::xml_tree::{Tree, root_name};
use crate::{
    Action, ReadError, Recipient, StateId, StateKind, Statechart, Transition, TransitionKind,
};
use roxmltree::Node;
use rustc_hash::FxHashSet;
use std::borrow::Cow;

const SECTIONS: [&str; 6] = [
    "Info",
    "Note",
    "States",
    "Variables",
    "Events",
    "Transitions",
];

pub fn read_pcml(text: &str) -> Result<Statechart, ReadError> {
    // The paper's figure has no element around its two lists.
    let text = match root_name(text) {
        Some(("States", at)) => Cow::Owned(format!(
            "{}<PcML>{}</PcML>",
            &text[..at],
            text[at..].trim_end()
        )),
        _ => Cow::Borrowed(text),
    };
    let tree = Tree::parse(&text)?;
    let document = tree.root();
    let mut draft = Draft::new(&tree);
    check_document(&draft, document)?;
    let roots = items(&draft, document, "States", "Root")?;
    let [root] = roots[..] else {
        return Err(draft.error(
            *roots.last().unwrap_or(&document),
            "a chart has one <Root>, in <States>",
        ));
    };
    let mut states = Vec::new();
    add_state(&mut draft, root, None, &mut states)?;
    declare_variables(&mut draft, document)?;
    for node in items(&draft, document, "Events", "Event")? {
        draft.event(node, draft.required(node, "Name")?)?;
    }
    for (id, node) in states {
        fill_state(&mut draft, id, node)?;
    }
    let attributes = document
        .descendants()
        .flat_map(|it| ["Input", "Output", "Event"].map(|name| it.attribute(name)));
    let taken = FxHashSet::from_iter(attributes.flatten().flat_map(str::split_whitespace));
    for node in items(&draft, document, "Transitions", "Transition")? {
        add_transition(&mut draft, node, &taken)?;
    }
    draft.set_semantics(document, document.attribute("Semantics"))?;
    draft.declare_inputs(document.attribute("Inputs"));
    draft.chart.remarks = children(document, "Note")
        .map(|it| Draft::one_line(it.attribute("Text")))
        .collect();
    Ok(draft.finish())
}

fn check_document(draft: &Draft, document: Node) -> Result<(), ReadError> {
    let name = document.tag_name().name();
    if name == "xpcml" || name == "pcml" && children(document, "States").next().is_none() {
        return Err(draft.error(
            document,
            "this is IBM's PCML (Program Call Markup Language), not a PerformCharts statechart",
        ));
    }
    if !name.eq_ignore_ascii_case("PcML") {
        return Err(draft.error(
            document,
            format!("the root element is <{name}>, not <PcML> or <States>"),
        ));
    }
    let mut sections = document.children().filter(Node::is_element);
    sections
        .find(|it| !SECTIONS.contains(&it.tag_name().name()))
        .map_or(Ok(()), |it| Err(draft.misplaced(it)))
}

fn children<'a>(parent: Node<'a, 'a>, name: &str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent
        .children()
        .filter(move |it| it.tag_name().name() == name)
}

/// What the sections of this name hold.
fn items<'a>(
    draft: &Draft,
    document: Node<'a, 'a>,
    section: &str,
    item: &str,
) -> Result<Vec<Node<'a, 'a>>, ReadError> {
    let nodes = children(document, section)
        .flat_map(|it| it.children())
        .filter(Node::is_element);
    nodes
        .map(|it| {
            if it.tag_name().name() == item {
                Ok(it)
            } else {
                Err(draft.misplaced(it))
            }
        })
        .collect()
}

fn add_state<'a>(
    draft: &mut Draft<'a>,
    node: Node<'a, 'a>,
    parent: Option<StateId>,
    states: &mut Vec<(StateId, Node<'a, 'a>)>,
) -> Result<(), ReadError> {
    draft.allow_only(
        node,
        &["Name", "Type", "Default", "File", "Line", "Description"],
    )?;
    let is_composite = children(node, "State").next().is_some();
    let written = if is_composite {
        draft.required(node, "Type")?
    } else {
        node.attribute("Type").unwrap_or("BASIC")
    };
    let kind = match StateKind::ALL
        .into_iter()
        .find(|it| it.name().eq_ignore_ascii_case(written.trim()))
    {
        Some(_) if parent.is_none() && !is_composite => StateKind::And,
        Some(kind) => kind,
        None => {
            let kinds = StateKind::ALL.map(StateKind::name).join(", ");
            return Err(draft.error(node, format!("the type of a state is one of {kinds}")));
        }
    };
    let annotations = Annotations {
        file: node.attribute("File"),
        line: node.attribute("Line"),
        description: node.attribute("Description"),
    };
    let id = draft.add_state(
        node,
        parent,
        (draft.required(node, "Name")?, kind),
        annotations,
    )?;
    states.push((id, node));
    children(node, "State").try_for_each(|child| add_state(draft, child, Some(id), states))
}

fn declare_variables<'a>(draft: &mut Draft<'a>, document: Node<'a, 'a>) -> Result<(), ReadError> {
    for node in items(draft, document, "Variables", "Variable")? {
        draft.allow_only(
            node,
            &["Name", "Initial", "Minimum", "Maximum", "Description"],
        )?;
        let declaration = Declaration {
            name: draft.required(node, "Name")?,
            initial: node.attribute("Initial"),
            least: node.attribute("Minimum"),
            most: node.attribute("Maximum"),
            description: node.attribute("Description"),
        };
        draft.declare(node, declaration)?;
    }
    draft.infer_sorts(
        document
            .descendants()
            .filter_map(|it| it.attribute("Variable").zip(it.attribute("Value"))),
    );
    Ok(())
}

fn fill_state<'a>(draft: &mut Draft<'a>, id: StateId, node: Node<'a, 'a>) -> Result<(), ReadError> {
    let kind = draft.chart.states[id].kind;
    let is_ever_left = !(kind.is_history() || id == Statechart::ROOT && kind == StateKind::Xor);
    let mut initial = Vec::new();
    for child in node.children().filter(Node::is_element) {
        match child.tag_name().name() {
            "State" => {}
            "Initial" if kind == StateKind::Xor || kind.is_history() => {
                initial.extend(actions(draft, child)?)
            }
            name @ ("Entry" | "Exit") if is_ever_left => {
                let actions = actions(draft, child)?;
                let state = &mut draft.chart.states[id];
                if name == "Entry" {
                    &mut state.entry
                } else {
                    &mut state.exit
                }
                .extend(actions);
            }
            _ => return Err(draft.misplaced(child)),
        }
    }
    draft.set_initial(node, id, node.attribute("Default"), initial)
}

/// One that names no input gets labels of its own, as in the paper.
fn add_transition<'a>(
    draft: &mut Draft<'a>,
    node: Node<'a, 'a>,
    taken: &FxHashSet<&str>,
) -> Result<(), ReadError> {
    let known = [
        "Source",
        "Destination",
        "Input",
        "Output",
        "Condition",
        "Eventless",
        "Internal",
        "Effect",
        "Subjects",
        "Description",
    ];
    draft.allow_only(node, &known)?;
    let source = draft
        .state_named(draft.required(node, "Source")?)
        .map_err(|cause| draft.error(node, cause))?;
    let kind = draft.chart.states[source].kind;
    if kind.is_history() || kind == StateKind::Final {
        return Err(draft.error(
            node,
            format!("no transition can leave a state of type {}", kind.name()),
        ));
    }
    let flag = |name| {
        node.attribute(name)
            .is_some_and(|it| it.trim().eq_ignore_ascii_case("true"))
    };
    let mut inputs = draft.descriptors(node.attribute("Input"));
    let mut output = node
        .attribute("Output")
        .map(|it| draft.event(node, it))
        .transpose()?;
    if inputs.is_empty() && !flag("Eventless") {
        draft.required(node, "Destination")?;
        let number = draft.chart.transitions.len() + 1;
        let label =
            |letter| crate::formats::unused(format!("{letter}{number}"), |it| taken.contains(it));
        inputs.push(draft.event(node, &label('i'))?);
        if output.is_none() {
            output = Some(draft.event(node, &label('o'))?);
        }
    }
    let transition = Transition {
        source,
        targets: draft.targets(node, node.attribute("Destination"))?,
        inputs,
        trigger: None,
        joined: Box::default(),
        kind: if flag("Internal") {
            TransitionKind::Internal
        } else {
            TransitionKind::External
        },
        guard: draft.guard(node, node.attribute("Condition"))?,
        actions: actions(draft, node)?,
        output,
        effect: draft.effect(node, node.attribute("Effect"), node.attribute("Subjects"))?,
        description: Draft::one_line(node.attribute("Description")),
        declared_at: Some(draft.line(node)),
    };
    draft.chart.transitions.push(transition);
    Ok(())
}

fn actions<'a>(draft: &mut Draft<'a>, parent: Node<'a, 'a>) -> Result<Vec<Action>, ReadError> {
    let mut nodes = parent.children().filter(Node::is_element).peekable();
    let mut list = Vec::new();
    while let Some(node) = nodes.next() {
        list.push(match node.tag_name().name() {
            "Assign" => draft.assignment(
                node,
                draft.required(node, "Variable")?,
                draft.required(node, "Value")?,
            )?,
            name @ ("Raise" | "Send") => {
                let recipient = match name {
                    "Raise" => Recipient::Internal,
                    _ => Recipient::at(node.attribute("Target").unwrap_or_default()),
                };
                Action::Send(
                    draft.event(node, draft.required(node, "Event")?)?,
                    recipient,
                )
            }
            "If" => Action::If {
                guard: draft.guard(node, Some(draft.required(node, "Condition")?))?,
                then: actions(draft, node)?,
                otherwise: match nodes.next_if(|it| it.tag_name().name() == "Else") {
                    Some(other) => actions(draft, other)?,
                    None => Vec::new(),
                },
            },
            _ => return Err(draft.misplaced(node)),
        });
    }
    Ok(list)
}
