//! Reads attributes from their tokens.

use super::fragment;
use super::token::{Class, Token, Trees};
use crate::Configuration;
use crate::configuration::{Predicate, Setting};
use threadchart_ir::{Flags, Name};

/// All the attributes of one construct, and its visibility.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    /// The last segment of each attribute and derived trait.
    pub names: Vec<Name>,
    pub flags: Flags,
    /// The `cfg` predicates that the configuration leaves open.
    pub conditions: Vec<Predicate>,
    /// What `#[path]` says.
    pub paths: Vec<String>,
    pub visibility: Visibility,
    /// What `#[task]` says, if that is a number.
    pub pool_size: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Unwritten,
    /// `pub(crate)` and its kin.
    Restricted,
    Public,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Built {
    Always,
    Sometimes,
    Never,
}

/// Predicates and `cfg_attr`s that nest deeper than this are unknown.
const MAX_NESTING: usize = 32;

impl Attributes {
    pub fn built(&self) -> Built {
        if self.flags.contains(Flags::NOT_BUILT) {
            Built::Never
        } else if self.conditions.is_empty() {
            Built::Always
        } else {
            Built::Sometimes
        }
    }

    /// Adds the attribute that has these tokens between its brackets.
    pub(super) fn read(&mut self, tokens: &[Token], configuration: &Configuration) {
        self.read_nested(tokens, configuration, 0);
    }

    pub(super) fn require(&mut self, predicate: Predicate, configuration: &Configuration) {
        if predicate.needs_test() {
            self.flags |= Flags::TEST_CODE;
        }
        match configuration.decides(&predicate) {
            Some(true) => {}
            Some(false) => self.flags |= Flags::NOT_BUILT,
            None => self.conditions.push(predicate),
        }
    }

    fn read_nested(&mut self, tokens: &[Token], configuration: &Configuration, nesting: usize) {
        let start = if tokens.text_at(0) == "unsafe" { 2 } else { 0 };
        let Some(end) = fragment::path(tokens, start).filter(|_| nesting < MAX_NESTING) else {
            return;
        };
        let mut arguments = tokens.inside(end).separated(",");
        match tokens.text_at(end - 1) {
            "doc" | "allow" | "expect" | "warn" | "deny" | "forbid" => {}
            "cfg" => self.require(predicate(tokens.inside(end)), configuration),
            "cfg_attr" => {
                let condition = predicate(arguments.next().unwrap_or(&[]));
                let holds = configuration.decides(&condition);
                for attribute in arguments.filter(|_| holds != Some(false)) {
                    if holds.is_some() || attribute.text_at(0) != "cfg" {
                        self.read_nested(attribute, configuration, nesting + 1);
                    }
                }
            }
            "derive" => {
                let traits = arguments.filter_map(|path| path.last());
                self.names.extend(traits.map(|last| Name::from(last.text)));
            }
            "threadchart_generated" => self.flags |= Flags::GENERATED | Flags::SYNTHETIC,
            "task" => {
                let size = arguments.find(|it| it.text_at(0) == "pool_size");
                self.pool_size = size.map_or(Some(1), |it| {
                    it.text_at(2).parse().ok().filter(|_| it.len() == 3)
                });
                self.names.push("task".into());
            }
            "path" => self
                .paths
                .extend(tokens.get(end + 1).map(|path| path.content().to_owned())),
            name => {
                if name.ends_with("test") || matches!(name, "test_case" | "bench") {
                    self.flags |= Flags::TEST | Flags::TEST_CODE;
                }
                self.names.push(name.into());
            }
        }
    }
}

/// The predicate that has these tokens between the parentheses of `cfg`.
pub fn predicate(tokens: &[Token]) -> Predicate {
    nested_predicate(tokens, 0)
}

fn nested_predicate(tokens: &[Token], nesting: usize) -> Predicate {
    let parts = || {
        let parts = tokens.inside(1).separated(",");
        parts
            .map(|part| nested_predicate(part, nesting + 1))
            .collect()
    };
    match tokens.text_at(0) {
        "true" => Predicate::All(Vec::new()),
        "false" => Predicate::Any(Vec::new()),
        "all" if nesting < MAX_NESTING => Predicate::All(parts()),
        "any" if nesting < MAX_NESTING => Predicate::Any(parts()),
        "not" if nesting < MAX_NESTING => Predicate::All(parts()).negated(),
        key => {
            let value = tokens.get(2).filter(|value| value.class == Class::Text);
            Predicate::Set(Setting {
                key: key.into(),
                value: value.map(|value| value.content().into()),
            })
        }
    }
}
