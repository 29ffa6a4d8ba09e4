//! Checks drop points against rustc: one program runs compiled, and interpreted from its IR.

use std::fmt::Write;
use std::process::Command;
use threadchart_ir::{Body, Callee, LocalId, Op, Operand, Pattern, Place, Terminator};
use threadchart_rust::Edition;

const PROGRAM: &str = include_str!("../fixtures/drop_order.rs");

#[test]
fn agrees_with_rustc_in_2021() {
    compare(Edition::E2021, "2021");
}

#[test]
fn agrees_with_rustc_in_2024() {
    compare(Edition::E2024, "2024");
}

fn compare(edition: Edition, year: &str) {
    let ir = crate::lower(PROGRAM, edition);
    let (mut main, mut interpreted) = (String::new(), String::new());
    for case in ir
        .functions
        .iter()
        .filter(|it| it.name.starts_with("case_"))
    {
        for flag in [false, true] {
            let call = format!("{}({flag})", case.name);
            writeln!(main, "print!(\"{call}\"); {call}; println!();").unwrap();
            writeln!(interpreted, "{call}{}", Machine::run(&case.body, flag)).unwrap();
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (
        folder.path().join("cases.rs"),
        folder.path().join("cases.exe"),
    );
    std::fs::write(&source, format!("{PROGRAM} fn main() {{ {main} }}")).unwrap();
    let mut rustc = Command::new("rustc");
    rustc
        .args(["-Awarnings", "--edition", year, "-o"])
        .args([&program, &source]);
    assert!(rustc.status().unwrap().success());
    let compiled = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    assert_eq!(compiled.lines().count(), 24);
    for (ours, theirs) in interpreted.lines().zip(compiled.lines()) {
        assert_eq!(ours, theirs);
    }
}

#[derive(Clone, Debug, Default)]
enum Value {
    /// Not set, moved, or `()`.
    #[default]
    Nothing,
    Boolean(bool),
    Integer(i32),
    Noisy(i32),
    /// A tuple, an array, or an option with one part or none.
    Parts(Vec<Value>),
    Reference(Box<Value>),
}

impl Value {
    fn take(&mut self) -> Self {
        match self {
            Self::Noisy(_) | Self::Parts(_) => std::mem::take(self),
            copied => copied.clone(),
        }
    }

    fn parts(&mut self) -> &mut Vec<Value> {
        match self {
            Self::Parts(parts) => parts,
            Self::Reference(inner) => inner.parts(),
            other => panic!("{other:?} has no parts"),
        }
    }
}

struct Machine {
    locals: Vec<Value>,
    log: String,
}

impl Machine {
    fn run(body: &Body, flag: bool) -> String {
        let mut machine = Self {
            locals: vec![Value::Nothing; body.locals.len()],
            log: String::new(),
        };
        *machine.local(body.parameters[0]) = Value::Boolean(flag);
        let mut block = Body::ENTRY;
        loop {
            for (_, instruction) in body.instructions_of(block) {
                let value = machine.execute(&instruction.op);
                if let Some(dest) = instruction.op.dest() {
                    *machine.local(dest) = value;
                }
            }
            block = match body.blocks[block].terminator {
                Terminator::Jump(target) => target,
                Terminator::Branch {
                    condition,
                    then,
                    otherwise,
                    ..
                } => match machine.operand(condition) {
                    Value::Boolean(true) => then,
                    _ => otherwise,
                },
                Terminator::Switch {
                    subject, ref arms, ..
                } => {
                    let subject = subject.local().unwrap();
                    let mut arms = arms.iter();
                    arms.find(|arm| machine.fits(subject, arm.patterns[0]))
                        .unwrap()
                        .target
                }
                Terminator::Return(value) => {
                    let value = machine.operand(value);
                    machine.drop(value);
                    return machine.log;
                }
                ref other => panic!("reached {other:?}"),
            };
        }
    }

    fn execute(&mut self, op: &Op) -> Value {
        match *op {
            Op::Assign { value, .. } => self.operand(value),
            Op::Read { place, .. } => self.place(place).take(),
            Op::Borrow { place, .. } => Value::Reference(Box::new(self.place(place).clone())),
            Op::Test { value, pattern, .. } => Value::Boolean(self.fits(value, pattern)),
            Op::Unwrap { value, .. } => self.local(value).parts()[0].take(),
            // The one computation of the program is a comparison that holds.
            Op::Compute { .. } => Value::Boolean(true),
            Op::Sequence { ref items, .. } => Value::Parts(self.operands(items)),
            Op::Call {
                callee,
                ref arguments,
                ..
            } => self.call(callee, arguments),
            Op::Next { more, source, .. } => {
                let items = self.local(source).parts();
                let item = (!items.is_empty()).then(|| items.remove(0));
                *self.local(more) = Value::Boolean(item.is_some());
                item.unwrap_or_default()
            }
            Op::Drop { local } => {
                let value = self.local(local).take();
                self.drop(value)
            }
            ref other => panic!("reached {other:?}"),
        }
    }

    fn call(&mut self, callee: Callee, arguments: &[Operand]) -> Value {
        let name = match callee {
            Callee::Method { name, .. } => name,
            Callee::Named(path) => path.name,
            other => panic!("reached {other:?}"),
        };
        match (name.as_str(), self.operands(arguments).as_slice()) {
            ("make", &[Value::Integer(id)]) => self.make(id),
            ("step", &[Value::Integer(id)]) => self.note("step", id),
            ("is", [flag]) => flag.clone(),
            ("then", &[Value::Boolean(flag), Value::Integer(id)]) => {
                Value::Parts(flag.then(|| self.make(id)).into_iter().collect())
            }
            ("consume", [value]) => self.drop(value.clone()),
            other => panic!("reached {other:?}"),
        }
    }

    fn make(&mut self, id: i32) -> Value {
        self.note("make", id);
        Value::Noisy(id)
    }

    fn drop(&mut self, value: Value) -> Value {
        match value {
            Value::Noisy(id) => self.note("drop", id),
            Value::Parts(parts) => parts
                .into_iter()
                .fold(Value::Nothing, |_, part| self.drop(part)),
            _ => Value::Nothing,
        }
    }

    fn note(&mut self, event: &str, id: i32) -> Value {
        write!(self.log, " {event}{id}").unwrap();
        Value::Nothing
    }

    fn fits(&mut self, value: LocalId, pattern: Pattern) -> bool {
        match (pattern, self.local(value)) {
            (Pattern::Literal(Operand::Boolean(wanted)), Value::Boolean(flag)) => wanted == *flag,
            (Pattern::Named(path), option) if path.name == "None" => option.parts().is_empty(),
            (_, option) => !option.parts().is_empty(),
        }
    }

    fn place(&mut self, place: Place) -> &mut Value {
        match place {
            Place::Local(local) => self.local(local),
            Place::Field { base, name } | Place::Variant { base, name, .. } => {
                &mut self.local(base).parts()[name.parse::<usize>().unwrap()]
            }
            other => panic!("reached {other:?}"),
        }
    }

    fn operands(&mut self, operands: &[Operand]) -> Vec<Value> {
        operands
            .iter()
            .map(|&operand| self.operand(operand))
            .collect()
    }

    fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Local(local) => self.local(local).take(),
            Operand::Integer(number) => Value::Integer(number),
            Operand::Boolean(flag) => Value::Boolean(flag),
            _ => Value::Nothing,
        }
    }

    fn local(&mut self, local: LocalId) -> &mut Value {
        &mut self.locals[local.index()]
    }
}
