//! One kind of model as another with the same behaviour.

mod flat;
mod regions;

/// Why a model has no exact counterpart of another kind.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Inexact(String);
