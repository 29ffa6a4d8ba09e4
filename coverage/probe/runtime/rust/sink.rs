//! The log file of this process.

use std::ffi::{c_char, CStr};
use std::fmt::{self, Write as _};
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::time::{SystemTime, UNIX_EPOCH};

const LONGEST_TEXT: usize = 2048;

/// A line or a path, built without the allocator.
pub struct Text {
    bytes: [u8; LONGEST_TEXT],
    length: usize,
}

pub struct Sink {
    path: Text,
    output: Output,
    is_broken: bool,
}

extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
}

/// Without the allocator, and without the lock of `std`.
pub fn variable(name: &CStr) -> Option<&'static str> {
    // SAFETY: the name ends in a zero, and so does a value.
    let value = unsafe { CStr::from_ptr(getenv(name.as_ptr()).as_ref()?) };
    value.to_str().ok()
}

impl Text {
    pub const fn new() -> Self {
        Self {
            bytes: [0; LONGEST_TEXT],
            length: 0,
        }
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    pub fn as_str(&self) -> Option<&str> {
        std::str::from_utf8(self.as_bytes()).ok()
    }
}

impl fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.length + text.len();
        let room = self.bytes.get_mut(self.length..end).ok_or(fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.length = end;
        Ok(())
    }
}

impl Sink {
    pub const fn new() -> Self {
        Self {
            path: Text::new(),
            output: Output::NONE,
            is_broken: false,
        }
    }

    pub fn append(&mut self, line: &[u8]) {
        self.is_broken = self.is_broken || self.try_append(line).is_none();
    }

    /// After a fork, what was reserved is the parent's.
    pub fn forget_reservation(&mut self) {
        self.output = Output::NONE;
    }

    fn try_append(&mut self, line: &[u8]) -> Option<()> {
        if self.path.length == 0 {
            self.choose_path()?;
        }
        let path = self.path.as_str()?;
        let mut options = OpenOptions::new();
        let open = || options.create(true).read(true).append(true).open(path);
        self.output.append(line, open).ok()
    }

    fn choose_path(&mut self) -> Option<()> {
        let path = &mut self.path;
        match variable(c"THREADCHART_RUST_LOGS") {
            Some(value) => path.write_str(value).ok()?,
            // The process was started with an empty environment.
            None => {
                let mut note = File::open(option_env!("THREADCHART_LOGS_NOTE")?).ok()?;
                path.length = note.read(&mut path.bytes).ok()?;
            }
        }
        // Process ids are used again, and each shared library has a runtime of its own.
        let time = SystemTime::now().duration_since(UNIX_EPOCH).ok()?;
        let (id, time, copy) = (std::process::id(), time.as_nanos(), path.bytes.as_ptr());
        write!(path, "/rust-{id}-{time:x}-{copy:p}.log").ok()
    }
}

/// The unused end of a mapped part of the file. A line costs no system call, and the program has no
/// descriptor of ours that it could close.
#[cfg(all(unix, target_pointer_width = "64"))]
struct Output {
    next: *mut u8,
    room: usize,
}

#[cfg(all(unix, target_pointer_width = "64"))]
impl Output {
    const NONE: Self = Self {
        next: std::ptr::null_mut(),
        room: 0,
    };
    /// A multiple of every page size.
    const PART: usize = 1 << 16;

    fn append(&mut self, line: &[u8], open: impl FnOnce() -> io::Result<File>) -> io::Result<()> {
        if self.room < line.len() {
            self.map_new_part(open()?)?;
        }
        // SAFETY: `room` bytes are mapped from `next` on, and a part is longer than any line.
        unsafe {
            self.next.copy_from(line.as_ptr(), line.len());
            self.next = self.next.add(line.len());
        }
        self.room -= line.len();
        Ok(())
    }

    fn map_new_part(&mut self, mut file: File) -> io::Result<()> {
        use std::io::Seek;
        use std::os::fd::AsRawFd;
        extern "C" {
            fn mmap(at: usize, size: usize, access: i32, kind: i32, fd: i32, from: i64) -> *mut u8;
            fn munmap(at: *mut u8, size: usize) -> i32;
        }
        const READ_WRITE: i32 = 3;
        const SHARED: i32 = 1;
        static ZEROS: [u8; Output::PART] = [0; Output::PART];

        // Written out, because a hole in the file would be a signal once the disk is full.
        if file.write(&ZEROS)? != Self::PART {
            return Err(io::ErrorKind::WriteZero.into());
        }
        let from = file.stream_position()? as i64 - Self::PART as i64;
        // SAFETY: the old part is mapped, and nothing else points into it.
        let part = unsafe {
            if !self.next.is_null() {
                munmap(self.next.sub(Self::PART - self.room), Self::PART);
            }
            mmap(0, Self::PART, READ_WRITE, SHARED, file.as_raw_fd(), from)
        };
        if part as isize == -1 {
            return Err(io::Error::last_os_error());
        }
        (self.next, self.room) = (part, Self::PART);
        Ok(())
    }
}

#[cfg(not(all(unix, target_pointer_width = "64")))]
struct Output(Option<File>);

#[cfg(not(all(unix, target_pointer_width = "64")))]
impl Output {
    const NONE: Self = Self(None);

    fn append(&mut self, line: &[u8], open: impl FnOnce() -> io::Result<File>) -> io::Result<()> {
        match &mut self.0 {
            Some(file) => file.write_all(line),
            none => none.insert(open()?).write_all(line),
        }
    }
}
