//! The rules, a file for each.

mod blocks_holding_lock;
mod data_race;
mod double_lock;
mod guard_across_await;
mod lock_not_released;
mod lock_order_cycle;
mod monitor_not_held;
mod never_signalled;
mod non_atomic_update;
mod thread_misuse;
mod unstable_lock;
mod wait_cycle;
mod wait_outside_loop;

/// In the order of the reference.
pub static RULES: &[&crate::Rule] = &[
    &lock_order_cycle::RULE,
    &double_lock::RULE,
    &blocks_holding_lock::RULE,
    &wait_cycle::RULE,
    &never_signalled::RULE,
    &guard_across_await::RULE,
    &lock_not_released::RULE,
    &wait_outside_loop::RULE,
    &monitor_not_held::RULE,
    &data_race::RULE,
    &non_atomic_update::RULE,
    &unstable_lock::RULE,
    &thread_misuse::RULE,
];
