//! Seeded random statecharts, as SCXML.
//!
//! They avoid what SCION does against the standard. It enters and leaves states in the order of their depth,
//! and it finds what a transition leaves from the first target alone, even if that is a history.

use fastrand::Rng;

const INPUTS: [&str; 5] = ["a", "b", "c", "a.x", "d"];
const DESCRIPTORS: [&str; 12] = [
    "a", "a", "b", "b", "c", "a.x", "a.*", "b c", "r", "s", "r c", "*",
];

struct Node {
    element: &'static str,
    parent: Option<usize>,
    children: Vec<usize>,
}

pub struct Generator {
    rng: Rng,
    nodes: Vec<Node>,
    /// What some of the last children are.
    ending: &'static str,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            nodes: Vec::new(),
            ending: "final",
        }
    }

    /// SCION halts in any final state, even a nested one, and its deep histories forget them.
    pub fn without_final_states(self) -> Self {
        Self {
            ending: "state",
            ..self
        }
    }

    pub fn chart(&mut self) -> String {
        self.grow("scxml", None, 0);
        let data = "<datamodel><data id='x' expr='1'/><data id='y' expr='-2'/><data id='on' expr='false'/></datamodel>\n";
        let states: String = self.nodes[0]
            .children
            .clone()
            .into_iter()
            .map(|it| self.state(it))
            .collect();
        crate::scxml(&format!("{data}{states}"))
    }

    pub fn inputs(&mut self) -> Vec<&'static str> {
        Vec::from_iter((0..25).map(|_| self.pick(&INPUTS)))
    }

    fn grow(&mut self, element: &'static str, parent: Option<usize>, depth: usize) {
        let id = self.nodes.len();
        self.nodes.push(Node {
            element,
            parent,
            children: Vec::new(),
        });
        if let Some(parent) = parent {
            self.nodes[parent].children.push(id);
        }
        let is_composite = matches!(element, "scxml" | "parallel")
            || element == "state" && self.rng.usize(..4) >= depth;
        if !is_composite {
            return;
        }
        for index in 0..self.rng.usize(2..4) {
            let child = match self.rng.usize(..8) {
                0 | 1 if depth < 3 && element != "parallel" => "parallel",
                2 if element == "state" && index > 0 => self.ending,
                _ => "state",
            };
            self.grow(child, Some(id), depth + 1);
        }
        if element == "state" && self.chance(3) {
            self.grow("history", Some(id), depth + 1);
        }
    }

    fn state(&mut self, id: usize) -> String {
        let (element, children) = (self.nodes[id].element, self.nodes[id].children.clone());
        if element == "history" {
            let default = self.nodes[self.nodes[id].parent.unwrap()].children[self.rng.usize(..2)];
            let depth = self.pick(&["shallow", "deep"]);
            return format!(
                "<history id='s{id}' type='{depth}'><transition target='s{default}'/></history>\n"
            );
        }
        let mut text = format!("<{element} id='s{id}'");
        if element == "state" && !children.is_empty() && self.chance(3) {
            text += &format!(" initial='s{}'", children[1]);
        }
        text += ">\n";
        for handler in ["onentry", "onexit"] {
            if self.chance(3) && self.is_in_first_regions(id) {
                text += &format!("<{handler}>{}</{handler}>\n", self.action(0));
            }
        }
        for _ in 0..if element == "final" {
            0
        } else {
            self.rng.usize(..4)
        } {
            text += &self.transition(id);
        }
        text.extend(children.into_iter().map(|it| self.state(it)));
        text + &format!("</{element}>\n")
    }

    fn transition(&mut self, source: usize) -> String {
        let mut attributes = match self.rng.usize(..14) {
            0 => format!(" cond='x == {}'", self.rng.usize(..7)),
            1 => format!(" event='done.state.s{source}'"),
            2..6 => format!(
                " event='{}' cond=\"{}\"",
                self.pick(&DESCRIPTORS),
                self.condition(0)
            ),
            _ => format!(" event='{}'", self.pick(&DESCRIPTORS)),
        };
        let is_eventless = !attributes.contains("event");
        if is_eventless || !self.nodes[source].children.is_empty() || !self.chance(6) {
            attributes += &format!(" target='{}'", self.targets(source));
        }
        if self.chance(5) {
            attributes += " type='internal'";
        }
        let progress = if is_eventless {
            "<assign location='x' expr='x + 7'/>"
        } else {
            ""
        };
        let actions: String = (0..self.rng.usize(..3)).map(|_| self.action(0)).collect();
        format!("<transition{attributes}>{actions}{progress}</transition>\n")
    }

    fn targets(&mut self, source: usize) -> String {
        let siblings = self.nodes[self.nodes[source].parent.unwrap()]
            .children
            .clone();
        let target = if self.chance(2) {
            self.pick(&siblings)
        } else {
            self.rng.usize(1..self.nodes.len())
        };
        if let Node {
            element: "history",
            parent: Some(parent),
            ..
        } = self.nodes[target]
            && self.lineage(source).any(|it| it == parent)
        {
            return format!("s{parent}");
        }
        if self.nodes[target].element != "parallel"
            || self.chance(2)
            || self.lineage(source).any(|it| it == target)
        {
            return format!("s{target}");
        }
        let regions = self.nodes[target].children[..2].iter();
        let inside = regions
            .map(|&region| format!("s{}", self.nodes[region].children.get(1).unwrap_or(&region)));
        Vec::from_iter(inside).join(" ")
    }

    fn action(&mut self, depth: usize) -> String {
        match self.rng.usize(..if depth < 2 { 12 } else { 10 }) {
            // The result depends on the order of the actions.
            0..3 => format!(
                "<assign location='x' expr='(x * 3 + {}) % 7'/>",
                self.rng.usize(..7)
            ),
            3 | 4 => format!("<assign location='y' expr=\"({}) % 5\"/>", self.number(0)),
            5 => format!("<assign location='on' expr=\"{}\"/>", self.comparison(1)),
            6 => format!("<raise event='{}'/>", self.pick(&["r", "s", "r.x"])),
            7..10 => format!(
                "<send event='out{}' target='#_parent'/>",
                self.rng.usize(..9)
            ),
            _ => {
                let [first, second] = [(); 2].map(|()| self.comparison(1));
                let [then, next, last] = [(); 3].map(|()| self.action(depth + 1));
                format!(
                    "<if cond=\"{first}\">{then}<elseif cond=\"{second}\"/>{next}<else/>{last}</if>"
                )
            }
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.rng.usize(..if depth < 2 { 8 } else { 5 }) {
            0 => "on".to_owned(),
            1 | 2 => format!("In('s{}')", self.rng.usize(1..self.nodes.len())),
            3 | 4 => self.comparison(depth),
            5 => format!("!({})", self.condition(depth + 1)),
            _ => format!(
                "{} {} {}",
                self.condition(depth + 1),
                self.pick(&["&amp;&amp;", "||"]),
                self.condition(depth + 1)
            ),
        }
    }

    fn comparison(&mut self, depth: usize) -> String {
        let operator = self.pick(&["==", "!==", "&lt;", "&lt;=", "&gt;", "&gt;="]);
        format!(
            "{} {operator} {}",
            self.number(depth + 1),
            self.number(depth + 1)
        )
    }

    fn number(&mut self, depth: usize) -> String {
        if depth > 2 || self.chance(3) {
            return self.pick(&["x", "y", "x", "2", "3", "(-1)"]).to_owned();
        }
        let [left, right] = [(); 2].map(|()| self.number(depth + 1));
        match self.rng.usize(..10) {
            0 => format!(
                "Math.{}(({left}) / {})",
                self.pick(&["floor", "ceil", "trunc"]),
                self.pick(&["2", "-3"])
            ),
            1 => format!("Math.{}({left}, {right})", self.pick(&["min", "max"])),
            2 => format!("Math.abs({left})"),
            3 => format!("(on ? {left} : {right})"),
            4 => format!(
                "({left} {} {right})",
                self.pick(&["&amp;", "|", "^", "&gt;&gt;"])
            ),
            5 => format!("({left} - {right})"),
            _ => format!("{left} {} {right}", self.pick(&["+", "-", "*"])),
        }
    }

    /// The state and its ancestors.
    fn lineage(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(id), |&it| self.nodes[it].parent)
    }

    fn is_in_first_regions(&self, id: usize) -> bool {
        self.lineage(id).all(|it| {
            self.nodes[it]
                .parent
                .is_none_or(|parent| self.nodes[parent].element != "parallel" || it == parent + 1)
        })
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn chance(&mut self, one_in: usize) -> bool {
        self.rng.usize(..one_in) == 0
    }
}
