//! The probe that control passes.

use crate::fact;
use crate::log::Log;
use crate::seen::Key;
use crate::test;

/// Logs that this thread's test has passed the probe, the first time that it does.
#[inline(never)]
pub fn hit(number: u32) {
    if !test::table().has(number) {
        first_hit(number);
    }
}

#[cold]
#[inline(never)]
fn first_hit(number: u32) {
    if number as usize >= test::TABLE_SIZE {
        let test = test::current();
        let key = Key::of([fact::HIT, test.into(), number.into()]);
        return fact::once(key, |log| log.write(format_args!("hit {test} {number}")));
    }
    Log::with(|log| {
        let test = test::current();
        if test::table().add(number) {
            log.write(format_args!("hit {test} {number}"));
        }
    });
}
