//! The places of operations.

use crate::fact;
use crate::log::Log;
use crate::seen::Key;
use crate::test;
use std::fmt;
use std::panic::Location;
use std::path::Path;

/// A probe's number, odd; or the low bits of a [`Location`]'s address, which a fork keeps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site(pub(crate) u32);

/// Where an object was made. A `const fn` can note it.
#[derive(Clone, Copy)]
pub struct Origin(Option<&'static Location<'static>>);

impl Site {
    pub const UNKNOWN: Self = Self(0);

    /// Logs that the caller begins an operation.
    #[track_caller]
    #[inline(never)]
    pub fn caller() -> Self {
        Self::reached(Location::caller())
    }

    /// Logs that an operation begins there.
    pub fn reached(location: &'static Location<'static>) -> Self {
        let (test, site) = (test::current(), Self::of(location));
        let key = Key::of([fact::REACH, fact::pair(test, site.0)]);
        fact::once(key, move |log| {
            Self::describe(location, log);
            log.write(format_args!("reach {test} {site}"));
        });
        site
    }

    pub fn numbered(number: u32) -> Self {
        Self(number << 1 | 1)
    }

    fn of(location: &'static Location<'static>) -> Self {
        Self(std::ptr::from_ref(location) as usize as u32)
    }

    fn describe(location: &'static Location<'static>, log: &mut Log) {
        let id = Self::of(location).0;
        if !Key::of([fact::PLACE, id.into()]).insert(0, log) {
            return;
        }
        // Cargo names the files of a workspace from its root, and all others in full.
        let path = Path::new(location.file());
        let copy = option_env!("THREADCHART_COPY").unwrap_or_default();
        let path = path.strip_prefix(copy).unwrap_or(path);
        if path.is_relative() {
            let (line, column, path) = (location.line(), location.column(), path.display());
            log.write(format_args!("place {id} {line} {column} {path}"));
        }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            id if id != 0 && id & 1 == 0 => write!(out, "@{id}"),
            number => write!(out, "{}", number >> 1),
        }
    }
}

impl Origin {
    pub const UNKNOWN: Self = Self(None);

    #[track_caller]
    pub const fn caller() -> Self {
        Self(Some(Location::caller()))
    }

    pub(crate) fn site(self) -> Site {
        self.0.map_or(Site::UNKNOWN, Site::of)
    }

    pub(crate) fn describe(self, log: &mut Log) {
        if let Some(location) = self.0 {
            Site::describe(location, log);
        }
    }
}
