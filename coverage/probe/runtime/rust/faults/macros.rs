//! What is put around `assert!` and its relatives.

/// Takes the sort of the assertion, its number, whether it changes something, whether the build
/// has it, and the assertion as it was written. A failure panics with the original's message.
#[macro_export]
macro_rules! check {
    (truth $number:literal $changes:literal $built:expr;
     $($name:ident)::+ ! ($condition:expr $(,)?)) => {
        $crate::check!(truth $number $changes $built; assert!(
            $condition, "{}", ::core::concat!("assertion failed: ", ::core::stringify!($condition))
        ))
    };
    (truth $number:literal $changes:literal $built:expr;
     $($name:ident)::+ ! ($condition:expr, $($message:tt)+)) => {
        if let ::core::option::Option::Some(check) = $crate::faults::begin($number, $changes, $built) {
            if !check.lets_pass(if !$condition { false } else { true }) {
                ::core::panic!($($message)+)
            }
        }
    };
    (equal $($rest:tt)*) => {
        $crate::check!(@compare == assert_eq $($rest)*)
    };
    (unequal $($rest:tt)*) => {
        $crate::check!(@compare != assert_ne $($rest)*)
    };
    (@compare $operator:tt $fail:ident $number:literal $changes:literal $built:expr;
     $($name:ident)::+ ! ($left:expr, $right:expr $(, $($message:tt)*)?)) => {
        if let ::core::option::Option::Some(check) = $crate::faults::begin($number, $changes, $built) {
            match (&$left, &$right) {
                (left, right) => {
                    if !check.lets_pass(*left $operator *right) {
                        ::core::$fail!(*left, *right $(, $($message)*)?)
                    }
                }
            }
        }
    };
}
