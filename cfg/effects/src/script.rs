//! What one library method does: a few steps over its receiver and arguments.

use crate::syntax::{self, Clause, Term};
use threadchart_ir::Name;

#[derive(Debug, Default)]
pub struct Script {
    pub steps: Vec<Step>,
    pub variables: usize,
    /// Each receiver then needs its own run, so that their threads stay apart.
    pub spawns: bool,
    /// It calls a closure.
    pub calls: bool,
    /// What becomes of a guard inside the receiver.
    pub carries: Option<Carries>,
    /// The lock of a guard in the first argument is free while it runs.
    pub unlocks: bool,
    pub(crate) type_names: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carries {
    /// The result is the guard that the receiver wrapped.
    Unwrapped,
    /// The result wraps it again.
    Wrapped,
}

#[derive(Debug)]
pub enum Step {
    Return(Value),
    Bind(usize, Value),
    Store {
        base: Value,
        slot: Name,
        value: Value,
    },
    /// Writes to the place that the receiver or an argument refers to.
    Replace {
        reference: Value,
        value: Value,
    },
    Act {
        verb: Verb,
        on: Value,
        modifiers: Modifiers,
    },
    Size {
        of: Value,
        size: Value,
    },
    Label {
        of: Value,
        name: Value,
    },
    /// That of an executor's tasks, or a lock's ceiling.
    Priority {
        of: Value,
        level: Value,
    },
    Evaluate(Value),
}

#[derive(Debug)]
pub enum Value {
    This,
    Argument(usize),
    LastArgument,
    AnyArgument,
    Variable(usize),
    Number(u32),
    /// Something that the table does not follow.
    Unknown,
    /// The default value of whatever type it turns out to have.
    Default,
    Slot(Box<Self>, Name),
    /// `None` is the type that the function was called on.
    New(Option<Name>),
    /// The one object of this type that a program has.
    Global(Name),
    /// The same object with other methods: a channel's sender, a lock's read half.
    View(Box<Self>, Name),
    Tuple(Vec<Self>),
    Either(Vec<Self>),
    Call {
        callee: Box<Self>,
        arguments: Vec<Self>,
        modifiers: Modifiers,
    },
    /// Nothing happens for a receiver that lacks the method.
    Method {
        receiver: Box<Self>,
        name: Name,
        arguments: Vec<Self>,
    },
    /// Evaluates `body` in a new thread.
    Spawn {
        handle: Box<Self>,
        body: Box<Self>,
        group: Option<Box<Self>>,
        modifiers: Modifiers,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verb {
    Acquire,
    Release,
    Send,
    Receive,
    Drain,
    Signal,
    Wait,
    Suspend,
    Resume,
    Join,
    /// Ends the waits on an object, or those of a thread, with no signal.
    Interrupt,
    Read,
    Write,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Modifiers: u32 {
        const SHARED = 1;
        const TRY = 1 << 1;
        const TIMED = 1 << 2;
        const ALL = 1 << 3;
        /// The result holds the lock until it is dropped.
        const GUARD = 1 << 4;
        /// That guard comes inside a `Result` or an `Option`.
        const WRAPPED = 1 << 5;
        /// The object's monitor, not the lock that it may be.
        const MONITOR = 1 << 6;
        const TASK = 1 << 7;
        const MANY = 1 << 8;
        const MAYBE = 1 << 9;
        /// A time-out of 0 means none.
        const ZERO_IS_FOREVER = 1 << 15;
        /// A thread that holds the lock can take it again.
        const REENTRANT = 1 << 10;
        /// A task that waits for the lock yields its thread, so its guard may cross an `await`.
        const ASYNC = 1 << 11;
        /// It keeps out writers and its own kind, but not readers.
        const UPGRADABLE = 1 << 13;
        /// Nothing that can want the lock runs while it is held, so taking it never waits.
        const MASKS = 1 << 16;
        /// A task that its executor sets aside only where it awaits.
        const COOPERATIVE = 1 << 17;
        /// An interrupt handler, which runs any number of times from here on.
        const HANDLER = 1 << 18;
        /// One thread, however many places start it.
        const SINGLE = 1 << 19;
        /// The channel stays open when its ends are dropped.
        const LASTING = 1 << 20;
    }
}

const VERBS: [(&str, Verb); 13] = [
    ("acquire", Verb::Acquire),
    ("release", Verb::Release),
    ("send", Verb::Send),
    ("receive", Verb::Receive),
    ("drain", Verb::Drain),
    ("signal", Verb::Signal),
    ("wait", Verb::Wait),
    ("suspend", Verb::Suspend),
    ("resume", Verb::Resume),
    ("join", Verb::Join),
    ("interrupt", Verb::Interrupt),
    ("read", Verb::Read),
    ("write", Verb::Write),
];

impl Script {
    pub fn compile(text: &str) -> Result<Self, String> {
        let mut compiler = Compiler::default();
        for clause in syntax::parse(text)? {
            compiler.clause(&clause)?;
        }
        compiler.script.variables = compiler.variables.len();
        Ok(compiler.script)
    }

    pub fn result(&self) -> Option<&Value> {
        self.steps.iter().find_map(|step| match step {
            Step::Return(value) => Some(value),
            _ => None,
        })
    }

    /// The operations on locks, channels and signals among its steps.
    pub fn operations(&self) -> impl Iterator<Item = (Verb, Modifiers)> {
        self.steps.iter().filter_map(|step| match *step {
            Step::Act {
                verb, modifiers, ..
            } if verb <= Verb::Wait => Some((verb, modifiers)),
            _ => None,
        })
    }
}

#[derive(Default)]
struct Compiler<'text> {
    script: Script,
    variables: Vec<&'text str>,
}

impl<'text> Compiler<'text> {
    fn clause(&mut self, clause: &Clause<'text>) -> Result<(), String> {
        let step = match clause {
            Clause::Return(term) => Step::Return(self.value(term)?),
            Clause::Assign(Term::Member(base, slot, None), term) => Step::Store {
                base: self.value(base)?,
                slot: Name::from(slot),
                value: self.value(term)?,
            },
            Clause::Assign(Term::Word(name), term) => {
                let value = self.value(term)?;
                match self.word(name) {
                    Ok(reference @ (Value::This | Value::Argument(_))) => {
                        Step::Replace { reference, value }
                    }
                    Ok(_) => return Err(format!("`{name}` already has a meaning")),
                    Err(_) => {
                        self.variables.push(name);
                        Step::Bind(self.variables.len() - 1, value)
                    }
                }
            }
            Clause::Assign(..) => return Err("only a name or a slot can be assigned".to_owned()),
            Clause::Evaluate(Term::Word("unlocks")) => {
                self.script.unlocks = true;
                return Ok(());
            }
            Clause::Evaluate(Term::Word(word @ ("unwraps" | "rewraps"))) => {
                let unwraps = *word == "unwraps";
                self.script.carries = Some(if unwraps {
                    Carries::Unwrapped
                } else {
                    Carries::Wrapped
                });
                return Ok(());
            }
            Clause::Evaluate(term @ Term::Apply(name, terms)) => {
                let verb = VERBS.iter().find(|(word, _)| word == name);
                match (verb, *name, terms.as_slice()) {
                    (Some(&(_, verb)), ..) => match self.operands(terms)? {
                        (mut on, modifiers) if on.len() == 1 => Step::Act {
                            verb,
                            on: on.remove(0),
                            modifiers,
                        },
                        _ => return Err(format!("`{name}` takes one object")),
                    },
                    (_, "size", [of, size]) => Step::Size {
                        of: self.value(of)?,
                        size: self.value(size)?,
                    },
                    (_, "name", [of, name]) => Step::Label {
                        of: self.value(of)?,
                        name: self.value(name)?,
                    },
                    (_, "priority", [of, level]) => Step::Priority {
                        of: self.value(of)?,
                        level: self.value(level)?,
                    },
                    _ => Step::Evaluate(self.value(term)?),
                }
            }
            Clause::Evaluate(term) => Step::Evaluate(self.value(term)?),
        };
        self.script.steps.push(step);
        Ok(())
    }

    fn value(&mut self, term: &Term<'text>) -> Result<Value, String> {
        Ok(match term {
            Term::Word(word) => self.word(word)?,
            Term::Either(terms) => Value::Either(self.values(terms)?),
            Term::Member(base, slot, None) => {
                Value::Slot(Box::new(self.value(base)?), Name::from(slot))
            }
            Term::Member(receiver, name, Some(arguments)) => Value::Method {
                receiver: Box::new(self.value(receiver)?),
                name: Name::from(name),
                arguments: self.values(arguments)?,
            },
            Term::Apply(name, terms) => self.application(name, terms)?,
        })
    }

    fn application(&mut self, name: &str, terms: &[Term<'text>]) -> Result<Value, String> {
        let misused = || format!("`{name}` is not an effect, or does not take these arguments");
        Ok(match (name, terms) {
            ("new", [Term::Word("Self")]) => Value::New(None),
            ("new", [Term::Word(made)]) => Value::New(Some(self.type_name(made))),
            ("view", [of, Term::Word(seen)]) => {
                Value::View(Box::new(self.value(of)?), self.type_name(seen))
            }
            ("global", [Term::Word(made)]) => Value::Global(self.type_name(made)),
            ("tuple", _) => Value::Tuple(self.values(terms)?),
            ("call" | "spawn", _) => {
                let (operands, modifiers) = self.operands(terms)?;
                let mut operands = operands.into_iter();
                let first = Box::new(operands.next().ok_or_else(misused)?);
                if name == "call" {
                    self.script.calls = true;
                    return Ok(Value::Call {
                        callee: first,
                        arguments: operands.collect(),
                        modifiers,
                    });
                }
                self.script.spawns = true;
                let body = Box::new(operands.next().ok_or_else(misused)?);
                Value::Spawn {
                    handle: first,
                    body,
                    group: operands.next().map(Box::new),
                    modifiers,
                }
            }
            _ => return Err(misused()),
        })
    }

    fn word(&self, word: &str) -> Result<Value, String> {
        let argument = word
            .strip_prefix("arg")
            .and_then(|index| index.parse().ok());
        let variable = || self.variables.iter().position(|&name| name == word);
        match word {
            "this" => Some(Value::This),
            "last" => Some(Value::LastArgument),
            "args" => Some(Value::AnyArgument),
            "unknown" => Some(Value::Unknown),
            "default" => Some(Value::Default),
            _ => argument.map(Value::Argument),
        }
        .or_else(|| word.parse().ok().map(Value::Number))
        .or_else(|| variable().map(Value::Variable))
        .ok_or_else(|| format!("`{word}` is not `this`, an argument or a name set earlier"))
    }

    fn values(&mut self, terms: &[Term<'text>]) -> Result<Vec<Value>, String> {
        terms.iter().map(|term| self.value(term)).collect()
    }

    fn operands(&mut self, terms: &[Term<'text>]) -> Result<(Vec<Value>, Modifiers), String> {
        let (mut values, mut modifiers) = (Vec::new(), Modifiers::empty());
        for term in terms {
            let modifier = match term {
                Term::Word(word) => Modifiers::all()
                    .iter_names()
                    .find(|(name, _)| name.eq_ignore_ascii_case(word)),
                _ => None,
            };
            match modifier {
                Some((_, modifier)) => modifiers |= modifier,
                None => values.push(self.value(term)?),
            }
        }
        Ok((values, modifiers))
    }

    fn type_name(&mut self, name: &str) -> Name {
        let name = Name::from(name);
        self.script.type_names.push(name);
        name
    }
}
