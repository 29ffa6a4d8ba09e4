//! Who waits for whom: what `blocks-holding-lock`, `wait-cycle` and `never-signalled` rest on.
//!
//! [`gates`] says what each wait needs. [`hangs`] lets every thread run as far as it can, on all
//! its paths at once, and opens each gate whose need is met. What stays shut is a hang whatever the
//! schedule. [`lock_need`] finds the waits that only a held lock keeps from ending, and
//! [`schedules`] those that hang in some schedules only.

mod blocking;
mod code;
mod counts;
mod demand;
mod disconnection;
mod gates;
mod hangs;
mod lock_need;
mod lock_paths;
mod numbers;
mod ownership;
mod past;
mod schedules;
mod senders;
mod stuck_joins;
mod supply;
mod survey;
mod walk;
mod wording;

pub(crate) use gates::{Need, Want};
pub(crate) use hangs::{Cause, Hang, hangs};
pub(crate) use lock_need::{Standoff, standoffs};
pub(crate) use schedules::{Knot, knots};
pub(crate) use supply::Lack;
pub(crate) use survey::Side;
