//! Replays cases on the SCXML that `--charts` writes, and works out from its effects what they cover.

use crate::common::{Tree, fixture};
use crate::{line, list, text};
use roxmltree::{Document, Node};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

const NAMESPACE: &str = "urn:threadchart:statechart:1";

/// A suite whose cases have all been replayed.
pub fn generated(tree: &Tree, criterion: &str) -> Value {
    let suite = tree.json(&["generate", "--criterion", criterion, "--charts", "charts"]);
    let listed = tree.json(&["requirements", "--criteria", criterion]);
    let listed: BTreeMap<_, _> = list(&listed["requirements"])
        .iter()
        .map(|it| (text(&it["id"]), it))
        .collect();
    for case in list(&suite["tests"]) {
        let scxml = tree.read(format!("charts/chart-{}.scxml", case["chart"]));
        let chart = Document::parse(&scxml).unwrap();
        let mut replay = Replay::new(&chart);
        assert_eq!(list(&case["inputs"]).len(), list(&case["outputs"]).len());
        for (input, outputs) in list(&case["inputs"]).iter().zip(list(&case["outputs"])) {
            assert_eq!(replay.send(text(input)), *list(outputs), "{input}");
        }
        for requirement in list(&case["covers"]).iter().map(|id| listed[text(id)]) {
            assert!(replay.meets(requirement), "{requirement}\n{case}");
        }
    }
    suite
}

#[test]
fn cases_for_the_examples_replay_and_leave_little_open() {
    for example in ["examples/obc-java", "examples/obc-rust"] {
        let tree = Tree::copy_of(&fixture(example));
        for criterion in ["all-nodes", "all-edges-s"] {
            let tally = &generated(&tree, criterion)["requirements"];
            assert!(
                tally["open"].as_u64().unwrap() * 10 <= tally["total"].as_u64().unwrap(),
                "{example} {criterion}: {tally}"
            );
        }
    }
}

/// A region and a line.
type Place<'a> = (&'a str, u64);

struct Replay<'a> {
    chart: &'a Document<'a>,
    active: Vec<Node<'a, 'a>>,
    values: BTreeMap<&'a str, i64>,
    /// The last section of each lock, and the messages of each channel.
    pending: BTreeMap<&'a str, VecDeque<Place<'a>>>,
    lines: BTreeSet<u64>,
    pairs: BTreeSet<(&'static str, u64, u64)>,
}

impl<'a> Replay<'a> {
    fn new(chart: &'a Document<'a>) -> Self {
        let data = chart.descendants().filter(|it| it.has_tag_name("data"));
        let mut replay = Self {
            chart,
            active: Vec::new(),
            values: data
                .map(|it| (attribute(it, "id"), attribute(it, "expr").parse().unwrap()))
                .collect(),
            pending: BTreeMap::new(),
            lines: BTreeSet::new(),
            pairs: BTreeSet::new(),
        };
        replay.enter("ROOT");
        replay
    }

    fn enter(&mut self, name: &str) {
        let mut states = self.chart.descendants().filter(|&it| is_state(it));
        let state = states.find(|it| it.attribute("id") == Some(name)).unwrap();
        match state.attribute("initial") {
            Some(initial) => self.enter(initial),
            None if state.has_tag_name("parallel") => state
                .children()
                .filter(|&it| is_state(it))
                .for_each(|it| self.enter(attribute(it, "id"))),
            None => self.active.push(state),
        }
    }

    /// Returns the events that it raises.
    fn send(&mut self, input: &str) -> Vec<Value> {
        let mut transitions = self.active.iter().flat_map(Node::children);
        let transition = transitions
            .find(|it| it.attribute("event") == Some(input))
            .expect(input);
        assert!(
            transition
                .attribute("cond")
                .is_none_or(|it| self.evaluate(it) != 0),
            "{input}"
        );
        let mut raised = Vec::new();
        self.perform(transition.children().collect(), &mut raised);
        self.watch(transition);
        self.active.retain(|&it| Some(it) != transition.parent());
        self.enter(attribute(transition, "target"));
        raised
    }

    fn perform(&mut self, actions: Vec<Node<'a, 'a>>, raised: &mut Vec<Value>) {
        for action in actions {
            match action.tag_name().name() {
                "raise" => raised.push(attribute(action, "event").into()),
                "assign" => drop(self.values.insert(
                    attribute(action, "location"),
                    self.evaluate(attribute(action, "expr")),
                )),
                "if" => {
                    let starts_arm =
                        |it: &Node| *it == action || it.tag_name().name().starts_with("else");
                    let holds =
                        |it: &Node| it.attribute("cond").is_none_or(|it| self.evaluate(it) != 0);
                    let parts = [action].into_iter().chain(action.children());
                    let arm = parts.skip_while(|it| !starts_arm(it) || !holds(it)).skip(1);
                    let arm = arm.take_while(|it| !starts_arm(it)).collect();
                    self.perform(arm, raised);
                }
                _ => {}
            }
        }
    }

    fn watch(&mut self, transition: Node<'a, 'a>) {
        let source = transition.parent().unwrap();
        let line = source
            .attribute((NAMESPACE, "line"))
            .map_or(0, |it| it.parse().unwrap());
        let own = (source.parent().unwrap().attribute("id").unwrap(), line);
        self.lines.insert(line);
        let pending = self
            .pending
            .entry(
                transition
                    .attribute((NAMESPACE, "subjects"))
                    .unwrap_or_default(),
            )
            .or_default();
        let (kind, first) = match transition.attribute((NAMESPACE, "effect")) {
            Some("acquire" | "acquire-shared") => {
                ("lock", std::mem::replace(pending, [own].into()).pop_front())
            }
            Some("receive") => ("channel", pending.pop_front()),
            Some("send") => return pending.push_back(own),
            _ => return,
        };
        self.pairs.extend(
            first
                .filter(|it| it.0 != own.0)
                .map(|it| (kind, it.1, line)),
        );
    }

    /// For other kinds the effects do not say enough; the random programs check those.
    fn meets(&self, requirement: &Value) -> bool {
        let from = line(&requirement["from"]);
        match text(&requirement["kind"]) {
            // A state has the line of its operation, which a long statement has further down.
            "node" => (from..from + 4).any(|it| self.lines.contains(&it)),
            kind @ ("lock" | "channel") => {
                let to = line(&requirement["to"]);
                self.pairs.iter().any(|it| *it == (kind, from, to))
            }
            _ => true,
        }
    }

    /// Splits at the loosest operator outside brackets.
    fn evaluate(&self, expression: &str) -> i64 {
        let expression = expression.trim();
        for operators in [
            &["||"][..],
            &["&&"],
            &["==", "!=", "<", "<=", ">", ">="],
            &["+", "-"],
        ] {
            let mut depth = 0;
            for (at, character) in expression.char_indices().rev() {
                depth += i32::from(character == ')') - i32::from(character == '(');
                let word = expression[at..]
                    .strip_prefix(' ')
                    .and_then(|it| it.split_once(' '));
                if let Some((operator, right)) =
                    word.filter(|it| depth == 0 && operators.contains(&it.0))
                {
                    return apply(
                        operator,
                        self.evaluate(&expression[..at]),
                        self.evaluate(right),
                    );
                }
            }
        }
        if let Some(state) = expression.strip_prefix("In('") {
            return self
                .active
                .iter()
                .any(|it| it.attribute("id") == state.strip_suffix("')"))
                .into();
        }
        match (expression.strip_prefix('!'), expression.strip_prefix('(')) {
            (Some(inner), _) => (self.evaluate(inner) == 0).into(),
            (_, Some(inner)) => self.evaluate(&inner[..inner.len() - 1]),
            _ => expression
                .parse()
                .unwrap_or_else(|_| self.values[expression]),
        }
    }
}

fn apply(operator: &str, left: i64, right: i64) -> i64 {
    match operator {
        "+" => left + right,
        "-" => left - right,
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        _ => (left >= right).into(),
    }
}

fn is_state(node: Node) -> bool {
    node.has_tag_name("state") || node.has_tag_name("parallel")
}

fn attribute<'a>(node: Node<'a, 'a>, name: &str) -> &'a str {
    node.attribute(name).unwrap()
}
