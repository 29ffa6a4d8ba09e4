//! An edit that changes no declaration, block or instruction: it moves them, renames locals, or
//! changes numbers and strings.

use threadchart_ir::{Detail, FileIr, Name, Offsets, Op, Operand, SourceFile, Span, Terminator};

pub struct Shift {
    starts: Moves,
    ends: Moves,
    /// The old spans of the locals that have new names.
    renamed: Vec<Span>,
    /// The old spans of the functions that have new numbers.
    renumbered: Vec<Span>,
}

/// Old offsets and their new ones, both strictly rising.
struct Moves(Vec<(u32, u32)>);

/// A file's IR, with all that a shift may change taken out of it.
struct Shape {
    ir: FileIr,
    starts: Vec<u32>,
    ends: Vec<u32>,
    /// Of each span but those of strings.
    is_empty: Vec<bool>,
    names: Vec<(Span, Name)>,
    numbers: Vec<(Span, i32)>,
}

impl Shift {
    /// `None` if the edit did more, or changed the order of two places.
    pub fn between(old: &FileIr, new: &FileIr) -> Option<Self> {
        let sizes = |ir: &FileIr| {
            let bodies = ir.functions.iter().map(|it| &it.body);
            bodies.map(|it| it.instructions.len()).collect::<Vec<_>>()
        };
        if sizes(old) != sizes(new) {
            return None;
        }
        let (old, new) = (Shape::of(old), Shape::of(new));
        if old.ir != new.ir || old.is_empty != new.is_empty {
            return None;
        }
        Some(Self {
            starts: Moves::new(old.starts, new.starts)?,
            ends: Moves::new(old.ends, new.ends)?,
            renamed: differing(&old.names, &new.names),
            renumbered: differing(&old.numbers, &new.numbers),
        })
    }

    /// `None` for an offset that the IR does not hold.
    pub fn offset(&self, old: u32) -> Option<u32> {
        self.starts.of(old)
    }

    /// The same detail in the new text, unless the edit changed it.
    pub fn detail(&self, detail: Detail, old: &str, new: &SourceFile) -> Option<Detail> {
        match detail {
            Detail::Text(span, bytes) => {
                let moved = self.span(span)?;
                let texts = [span.closed_text(old), moved.closed_text(&new.text)];
                let [old, new] = texts.map(|it| &it.as_bytes()[..it.len().min(bytes as usize)]);
                (old == new).then_some(Detail::Text(moved, bytes))
            }
            Detail::Name(span) if self.renamed.contains(&span) => None,
            Detail::Name(span) => self.span(span).map(Detail::Name),
            // A closure has the numbers that it captures.
            Detail::Numbers(span) if self.renumbered.iter().any(|it| it.contains(span)) => None,
            Detail::Numbers(span) => self.span(span).map(Detail::Numbers),
        }
    }

    fn span(&self, old: Span) -> Option<Span> {
        let end = match old.end {
            Span::OPEN => Span::OPEN,
            // What comes before a method's name ends where that starts.
            end => match (self.ends.of(end), self.starts.of(end)) {
                (Some(one), Some(other)) if one != other => return None,
                (one, other) => one.or(other)?,
            },
        };
        Some(Span::new(self.starts.of(old.start)?, end))
    }
}

impl Moves {
    fn new(old: Vec<u32>, new: Vec<u32>) -> Option<Self> {
        // Offset 0 also stands for "nowhere".
        let mut pairs: Vec<_> = old.into_iter().zip(new).chain([(0, 0)]).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let rises = pairs.is_sorted_by(|one, next| one.0 < next.0 && one.1 < next.1);
        rises.then_some(Self(pairs))
    }

    fn of(&self, old: u32) -> Option<u32> {
        let index = self.0.binary_search_by_key(&old, |it| it.0).ok()?;
        Some(self.0[index].1)
    }
}

impl Shape {
    fn of(ir: &FileIr) -> Self {
        let mut ir = ir.clone();
        let (mut names, mut numbers, nameless) = (Vec::new(), Vec::new(), Name::default());
        let mut exits = Vec::new();
        for function in &mut ir.functions {
            let (span, body) = (function.span, &mut function.body);
            exits.push(span.end.saturating_sub(1));
            body.anatomy = None;
            for local in &mut body.locals {
                let name = local
                    .name
                    .as_mut()
                    .map(|it| std::mem::replace(it, nameless));
                names.extend(name.map(|name| (local.span, name)));
            }
            let mut take = |operand: &mut Operand| match operand {
                // Code asks for these two by name: they are `false`, and a counter's step.
                Operand::Integer(0 | 1) => {}
                Operand::Integer(number) => numbers.push((span, std::mem::replace(number, 2))),
                _ => {}
            };
            for instruction in &mut body.instructions {
                operands(&mut instruction.op).iter_mut().for_each(&mut take);
            }
            for block in &mut body.blocks {
                if let Terminator::Return(value) = &mut block.terminator {
                    take(value);
                }
            }
        }
        let strings = std::mem::take(&mut ir.texts);
        let mut starts: Vec<_> = strings.iter().map(|it| it.start).chain(exits).collect();
        let mut ends: Vec<_> = strings.iter().map(|it| it.end).collect();
        let mut is_empty = vec![false; strings.len()];
        ir.for_each_offset(&mut |offsets| match offsets {
            Offsets::Point(point) => starts.push(std::mem::take(point)),
            Offsets::Span(span) => {
                let span = std::mem::take(span);
                is_empty.push(span.is_empty());
                starts.push(span.start);
                ends.push(span.end);
            }
        });
        Self {
            ir,
            starts,
            ends,
            is_empty,
            names,
            numbers,
        }
    }
}

/// A number anywhere else is part of the shape.
fn operands(op: &mut Op) -> &mut [Operand] {
    match op {
        Op::Assign { value, .. } | Op::Write { value, .. } => std::slice::from_mut(value),
        Op::Compute { operands, .. } => operands,
        Op::Call { arguments, .. } | Op::New { arguments, .. } => arguments,
        Op::Sequence { items, .. } => items,
        _ => &mut [],
    }
}

fn differing<T: PartialEq>(old: &[(Span, T)], new: &[(Span, T)]) -> Vec<Span> {
    let pairs = old.iter().zip(new).filter(|(old, new)| old.1 != new.1);
    pairs.map(|(old, _)| old.0).collect()
}
