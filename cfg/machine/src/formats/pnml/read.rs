//! Reads a place/transition net: its pages, references, weights and names.

use crate::formats::xml_tree::Tree;
use crate::{Net, NetArc, NetPlace, NetTransition, NetTransitionId, PlaceId, ReadError};
use roxmltree::Node;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

const COLOURED_TYPES: [&str; 4] = ["symmetricnet", "highlevelnet", "hlpng", "hlcore"];
const COLOURED_LABELS: [&str; 3] = ["hlinitialMarking", "hlinscription", "condition"];

#[derive(Clone, Copy)]
enum Vertex<'a> {
    Place(PlaceId),
    Transition(NetTransitionId),
    Reference(&'a str),
}

/// The elements of all pages, in the file's order.
#[derive(Default)]
struct Parts<'a, 'input> {
    places: Vec<Node<'a, 'input>>,
    transitions: Vec<Node<'a, 'input>>,
    references: Vec<Node<'a, 'input>>,
    arcs: Vec<Node<'a, 'input>>,
    vertices: FxHashMap<&'a str, Vertex<'a>>,
}

/// A place or transition goes by its name, with its id if another has that name too.
pub fn read_pnml(text: &str) -> Result<Net, ReadError> {
    let tree = Tree::parse(text)?;
    let element = only_net(&tree)?;
    let mut parts = Parts::default();
    parts.collect(&tree, element)?;
    for reference in std::mem::take(&mut parts.references) {
        parts.resolve(&tree, reference)?;
    }
    let mut net = Net {
        name: name(element).unwrap_or_else(|| element.attribute("id").unwrap_or("net").to_owned()),
        ..Net::default()
    };
    for (&place, name) in parts.places.iter().zip(distinct_names(&parts.places)) {
        if number(&tree, place, "capacity")?.is_some_and(|it| it > 0) {
            return Err(tree.error(
                place,
                "a place's capacity is not supported; add a complementary place",
            ));
        }
        let tokens = number(&tree, place, "initialMarking")?.unwrap_or(0);
        net.places.push(NetPlace { name, tokens });
    }
    let mut weights = vec![[BTreeMap::new(), BTreeMap::new()]; parts.transitions.len()];
    for &arc in &parts.arcs {
        let (transition, side, place) = match [
            parts.end(&tree, arc, "source")?,
            parts.end(&tree, arc, "target")?,
        ] {
            [Vertex::Place(place), Vertex::Transition(it)] => (it, 0, place),
            [Vertex::Transition(it), Vertex::Place(place)] => (it, 1, place),
            _ => return Err(tree.error(arc, "an arc must join a place and a transition")),
        };
        let total: &mut u32 = weights[transition.index()][side].entry(place).or_default();
        let sum = total.checked_add(weight(&tree, arc)?);
        *total = sum.ok_or_else(|| too_large(&tree, arc, "weight of parallel arcs"))?;
    }
    for (name, sides) in distinct_names(&parts.transitions).into_iter().zip(weights) {
        let arcs = |side: BTreeMap<_, _>| {
            side.into_iter()
                .map(|(place, weight)| NetArc { place, weight })
                .collect()
        };
        let [inputs, outputs] = sides.map(arcs);
        net.transitions.push(NetTransition {
            name,
            inputs,
            outputs,
        });
    }
    Ok(net)
}

impl<'a, 'input> Parts<'a, 'input> {
    fn collect(&mut self, tree: &Tree, page: Node<'a, 'input>) -> Result<(), ReadError> {
        for node in page.children().filter(Node::is_element) {
            let (list, vertex) = match &*node.tag_name().name().to_ascii_lowercase() {
                "page" => {
                    self.collect(tree, node)?;
                    continue;
                }
                "arc" => (&mut self.arcs, None),
                "place" => {
                    let id = self.places.len().into();
                    (&mut self.places, Some(Vertex::Place(id)))
                }
                "transition" => {
                    let id = self.transitions.len().into();
                    (&mut self.transitions, Some(Vertex::Transition(id)))
                }
                "referenceplace" | "referencetransition" => (
                    &mut self.references,
                    Some(Vertex::Reference(attribute(tree, node, "ref")?)),
                ),
                _ => continue,
            };
            list.push(node);
            if let Some(label) = COLOURED_LABELS.iter().find_map(|it| child(node, it)) {
                return Err(coloured(
                    tree,
                    label,
                    &format!("<{}>", label.tag_name().name()),
                ));
            }
            if let Some(vertex) = vertex {
                let id = attribute(tree, node, "id")?;
                if self.vertices.insert(id, vertex).is_some() {
                    return Err(tree.error(node, format!("the id `{id}` is used twice")));
                }
            }
        }
        Ok(())
    }

    /// Makes the reference, and each that it leads through, stand for its place or transition.
    fn resolve(&mut self, tree: &Tree, reference: Node<'a, 'input>) -> Result<(), ReadError> {
        let mut chain = Vec::new();
        let mut id = attribute(tree, reference, "id")?;
        let end = loop {
            match self.vertex(tree, reference, id)? {
                Vertex::Reference(_) if chain.len() > self.vertices.len() => {
                    return Err(tree.error(reference, "this reference leads round in a circle"));
                }
                Vertex::Reference(next) => chain.push(std::mem::replace(&mut id, next)),
                end => break end,
            }
        };
        let tag = reference.tag_name().name();
        if matches!(end, Vertex::Place(_)) != tag.eq_ignore_ascii_case("referencePlace") {
            return Err(tree.error(
                reference,
                format!("<{tag}> leads to a node of the other kind"),
            ));
        }
        self.vertices.extend(chain.into_iter().map(|id| (id, end)));
        Ok(())
    }

    fn end(&self, tree: &Tree, arc: Node, which: &str) -> Result<Vertex<'a>, ReadError> {
        self.vertex(tree, arc, attribute(tree, arc, which)?)
    }

    fn vertex(&self, tree: &Tree, user: Node, id: &str) -> Result<Vertex<'a>, ReadError> {
        let vertex = self.vertices.get(id).copied();
        vertex.ok_or_else(|| tree.error(user, format!("no place or transition has the id `{id}`")))
    }
}

fn only_net<'a, 'input>(tree: &'a Tree<'input>) -> Result<Node<'a, 'input>, ReadError> {
    let root = tree.root();
    if root.tag_name().name() != "pnml" {
        let cause = format!(
            "the root element is <{}>, and not <pnml>",
            root.tag_name().name()
        );
        return Err(tree.error(root, cause));
    }
    let mut nets = root.children().filter(|it| it.tag_name().name() == "net");
    let net = nets
        .next()
        .ok_or_else(|| tree.error(root, "<pnml> holds no <net>"))?;
    if let Some(second) = nets.next() {
        return Err(tree.error(
            second,
            "this is a second <net>; give each net a file of its own",
        ));
    }
    let kind = net
        .attribute("type")
        .and_then(|it| it.rsplit('/').next())
        .unwrap_or_default();
    match COLOURED_TYPES
        .iter()
        .any(|it| kind.to_ascii_lowercase().contains(it))
    {
        true => Err(coloured(tree, net, &format!("the type `{kind}`"))),
        false => Ok(net),
    }
}

fn weight(tree: &Tree, arc: Node) -> Result<u32, ReadError> {
    // Editors mark special arcs in several ways, none of them standard.
    let marked = child(arc, "type")
        .and_then(|it| it.attribute("value"))
        .or(arc.attribute("type"));
    let kind = marked
        .map(str::to_owned)
        .or_else(|| text(arc, "arctype"))
        .or_else(|| text(arc, "type"));
    if let Some(kind) = kind.filter(|it| !it.eq_ignore_ascii_case("normal")) {
        return Err(tree.error(arc, format!("arcs of the type `{kind}` are not supported")));
    }
    match number(tree, arc, "inscription")? {
        Some(0) => Err(tree.error(arc, "an arc's weight must be at least 1")),
        weight => Ok(weight.unwrap_or(1)),
    }
}

fn number(tree: &Tree, node: Node, label: &str) -> Result<Option<u32>, ReadError> {
    let (Some(element), Some(text)) = (child(node, label), text(node, label)) else {
        return Ok(None);
    };
    // PIPE names the only colour.
    let digits = text.strip_prefix("Default,").unwrap_or(&text);
    digits
        .parse()
        .map(Some)
        .map_err(|error: std::num::ParseIntError| match error.kind() {
            std::num::IntErrorKind::PosOverflow => too_large(tree, element, &format!("<{label}>")),
            _ => tree.error(
                element,
                format!("<{label}> must be a whole number of 0 or more, and is `{text}`"),
            ),
        })
}

fn distinct_names(nodes: &[Node]) -> Vec<String> {
    let id = |node: &Node| node.attribute("id").unwrap_or_default().to_owned();
    let wanted: Vec<_> = nodes
        .iter()
        .map(|it| name(*it).unwrap_or_else(|| id(it)))
        .collect();
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for name in &wanted {
        *counts.entry(name).or_default() += 1;
    }
    let names = nodes
        .iter()
        .zip(&wanted)
        .map(|(node, name)| match counts[name.as_str()] {
            1 => name.clone(),
            _ => format!("{name} ({})", id(node)),
        });
    let names: Vec<_> = names.collect();
    match FxHashSet::from_iter(&names).len() == names.len() {
        true => names,
        false => nodes.iter().map(id).collect(),
    }
}

fn name(node: Node) -> Option<String> {
    text(node, "name")
}

/// The text of a label, on one line. `None` if it has none.
fn text(node: Node, label: &str) -> Option<String> {
    let label = child(node, label)?;
    let holder = child(label, "text")
        .or_else(|| child(label, "value"))
        .unwrap_or(label);
    let text: String = holder
        .children()
        .filter(Node::is_text)
        .filter_map(|it| it.text())
        .collect();
    Some(Vec::from_iter(text.split_whitespace()).join(" ")).filter(|it| !it.is_empty())
}

/// In any letter case: an unknown label is passed over, which would make another net.
fn child<'a, 'input>(node: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    node.children()
        .find(|it| it.tag_name().name().eq_ignore_ascii_case(name))
}

fn attribute<'a>(tree: &Tree, node: Node<'a, '_>, name: &str) -> Result<&'a str, ReadError> {
    let missing = || {
        tree.error(
            node,
            format!("<{}> needs the attribute `{name}`", node.tag_name().name()),
        )
    };
    node.attribute(name).ok_or_else(missing)
}

fn coloured(tree: &Tree, node: Node, sign: &str) -> ReadError {
    tree.error(node, format!("{sign} belongs to a coloured net, which is not supported; unfold it to a place/transition net"))
}

fn too_large(tree: &Tree, node: Node, what: &str) -> ReadError {
    tree.error(
        node,
        format!("the {what} is above the limit of {}", u32::MAX),
    )
    .into_limit()
}
