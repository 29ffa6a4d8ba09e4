//! What must happen in a function's blocks for a real run to meet a requirement.

use crate::Logic;
use std::sync::Arc;
use threadchart_ir::{FunctionRef, Spot};

#[derive(Clone, Debug)]
pub enum Aim {
    /// Control passes one of the spots.
    Pass {
        function: FunctionRef,
        spots: Vec<Spot>,
    },
    /// Two evaluations show that the condition with this index decides alone.
    Independence { logic: Arc<Logic>, condition: usize },
}

impl Aim {
    /// The functions that need probes for it.
    pub fn functions(&self) -> Vec<FunctionRef> {
        match self {
            Self::Pass { function, .. } => vec![*function],
            Self::Independence { logic, .. } => vec![logic.function],
        }
    }
}
