//! Dumps to the console of a debugger or an emulator. With neither attached, the core faults.

pub fn dump_by_semihosting() {
    let mut lines = crate::dump::Lines::new();
    while let Some(line) = lines.next_line() {
        // SAFETY: A zero follows the line.
        unsafe { write_until_zero(line.as_ptr()) };
    }
}

/// Stands around the status with which the firmware is about to exit, by semihosting of its own.
pub fn exiting<T>(status: T) -> T {
    dump_by_semihosting();
    status
}

/// It does nothing on other cores than Cortex-M and RISC-V.
#[allow(unused_variables)]
unsafe fn write_until_zero(text: *const u8) {
    #[allow(unused_macros)]
    macro_rules! sys_write0 {
        ($operation:tt, $parameter:tt, $($instruction:literal),+) => {
            core::arch::asm!(
                $($instruction,)+
                inout($operation) 4usize => _,
                inout($parameter) text => _,
                options(nostack, readonly),
            )
        };
    }
    #[cfg(cortex_m)]
    sys_write0!("r0", "r1", "bkpt #0xab");
    #[cfg(all(
        target_os = "none",
        any(target_arch = "riscv32", target_arch = "riscv64")
    ))]
    sys_write0!(
        "a0",
        "a1",
        ".balign 16",
        ".option push",
        ".option norvc",
        "slli x0, x0, 0x1f",
        "ebreak",
        "srai x0, x0, 7",
        ".option pop"
    );
}
