//! Notes a function's [`Anatomy`] while its blocks are written.

use crate::{
    Anatomy, BlockId, BodyBuilder, Braces, Choice, Condition, Decision, DecisionShape, Hook,
    HookForm, Outcome, Sequel, Span, Spot, Statement,
};

#[derive(Debug, Default)]
pub(crate) struct Recorder {
    pub anatomy: Anatomy,
    /// The blocks in the order in which they were ended.
    pub ended: Vec<BlockId>,
    /// The decisions that are being lowered, one inside a condition of the other.
    open: Vec<OpenDecision>,
}

#[derive(Debug, Default)]
struct OpenDecision {
    conditions: Vec<Condition>,
    operands: Vec<Operand>,
}

/// A part of a decision, whose own outcomes do not lead anywhere yet.
#[derive(Debug)]
struct Operand {
    first: usize,
    /// The conditions and outcomes that make it false, and those that make it true.
    exits: [Vec<(usize, bool)>; 2],
}

/// How the last operands of a decision are put together.
#[derive(Clone, Copy, Debug)]
pub enum Connective {
    Not,
    And,
    Or,
    /// `a ? b : c`.
    Conditional,
}

/// How far lowering had come.
#[derive(Clone, Copy, Debug)]
pub struct Progress(usize);

impl OpenDecision {
    fn lead(&mut self, exits: &[(usize, bool)], sequel: Sequel) {
        for &(condition, value) in exits {
            self.conditions[condition].outcomes[usize::from(value)].sequel = sequel;
        }
    }

    fn combine(&mut self, connective: Connective) -> Option<()> {
        let mut last = self.operands.pop()?;
        match connective {
            Connective::Not => last.exits.reverse(),
            Connective::And | Connective::Or => {
                let mut left = self.operands.pop()?;
                let goes_on = usize::from(matches!(connective, Connective::And));
                self.lead(&left.exits[goes_on], Sequel::Condition(last.first));
                left.exits[goes_on] = std::mem::take(&mut last.exits[goes_on]);
                left.exits[1 - goes_on].append(&mut last.exits[1 - goes_on]);
                last = left;
            }
            Connective::Conditional => {
                let (then, test) = (self.operands.pop()?, self.operands.pop()?);
                self.lead(&test.exits[0], Sequel::Condition(last.first));
                self.lead(&test.exits[1], Sequel::Condition(then.first));
                for (all, own) in last.exits.iter_mut().zip(then.exits) {
                    all.extend(own);
                }
                last.first = test.first;
            }
        }
        self.operands.push(last);
        Some(())
    }
}

/// Each of these does nothing unless the builder was asked to [record](Self::record).
impl BodyBuilder {
    pub fn record(&mut self) {
        self.recorder = Some(Box::default());
    }

    pub fn anatomy(&mut self) -> Option<&mut Anatomy> {
        self.recorder.as_mut().map(|it| &mut it.anatomy)
    }

    /// Where the next instruction goes; `None` after a terminator.
    pub fn spot(&self) -> Option<Spot> {
        let next = self.body.instructions.len() as u32;
        self.current().map(|block| Spot::Step(block, next))
    }

    pub fn note_statement(&mut self, span: Span) {
        if let (Some(spot), Some(anatomy)) = (self.spot(), self.anatomy()) {
            anatomy.statements.push(Statement { span, spot });
        }
    }

    pub fn note_hook(&mut self, span: Span, form: HookForm) {
        self.note_hook_at(self.spot().as_slice(), span, form);
    }

    pub fn note_hook_at(&mut self, spots: &[Spot], span: Span, form: HookForm) {
        if let Some(anatomy) = self.anatomy() {
            anatomy.hooks.extend(spots.iter().map(|&spot| Hook {
                spot,
                span,
                form,
                attributes: Box::default(),
            }));
        }
    }

    pub fn note_braces(&mut self, span: Span, braces: Braces) {
        if let Some(anatomy) = self.anatomy() {
            anatomy.braces.push((span, braces));
        }
    }

    pub fn note_scope(&mut self, span: Span) {
        if let Some(anatomy) = self.anatomy() {
            anatomy.scopes.push(span);
        }
    }

    pub fn note_arms(&mut self, span: Span, arms: Vec<Choice>) {
        if let Some(anatomy) = self.anatomy() {
            let shape = DecisionShape::Arms(arms);
            anatomy.decisions.push(Decision { span, shape });
        }
    }

    pub fn progress(&self) -> Progress {
        Progress(self.recorder.as_ref().map_or(0, |it| it.ended.len()))
    }

    /// The edges into `target` from the blocks that were ended `since`.
    pub fn edges_into(&self, target: BlockId, since: Progress) -> Vec<Spot> {
        let ended = self.recorder.iter().flat_map(|it| &it.ended[since.0..]);
        ended
            .filter(|&&block| self.body.blocks[block].successors().any(|it| it == target))
            .map(|&block| Spot::Edge(block, target))
            .collect()
    }

    /// Its conditions and connectives follow in postfix order, and then [`Self::end_decision`].
    pub fn begin_decision(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.open.push(OpenDecision::default());
        }
    }

    /// `spots` are those of its being false, and of its being true.
    pub fn note_condition(&mut self, span: Span, spots: [Vec<Spot>; 2]) {
        if let Some(decision) = self.open_decision() {
            let first = decision.conditions.len();
            let outcomes = spots.map(|spots| Outcome {
                sequel: Sequel::Verdict(false),
                spots,
            });
            decision.conditions.push(Condition { span, outcomes });
            let exits = [false, true].map(|value| vec![(first, value)]);
            decision.operands.push(Operand { first, exits });
        }
    }

    pub fn note_connective(&mut self, connective: Connective) {
        if let Some(decision) = self.open_decision() {
            decision.combine(connective);
        }
    }

    /// With no span it is no decision that a tester must exercise, such as an assertion.
    pub fn end_decision(&mut self, span: Option<Span>) {
        let Some(recorder) = &mut self.recorder else {
            return;
        };
        if let (Some(mut decision), Some(span)) = (recorder.open.pop(), span)
            && let Some(whole) = decision.operands.pop()
            && decision.operands.is_empty()
        {
            decision.lead(&whole.exits[1], Sequel::Verdict(true));
            let shape = DecisionShape::Conditions(decision.conditions);
            recorder.anatomy.decisions.push(Decision { span, shape });
        }
    }

    /// Notes a decision of one condition that was lowered `since`, and leads to `targets` when
    /// false and when true.
    pub fn note_simple_decision(&mut self, span: Span, targets: [BlockId; 2], since: Progress) {
        self.begin_decision();
        self.note_condition(span, targets.map(|target| self.edges_into(target, since)));
        self.end_decision(Some(span));
    }

    fn open_decision(&mut self) -> Option<&mut OpenDecision> {
        self.recorder.as_mut()?.open.last_mut()
    }
}
