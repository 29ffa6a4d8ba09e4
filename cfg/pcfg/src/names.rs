//! The words that output uses for kinds of programs, threads and gaps.

use crate::{GapKind, ProgramKind, ThreadKind};

impl ProgramKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Test => "test",
            Self::Library => "library",
        }
    }
}

impl ThreadKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Spawned => "spawned",
            Self::Task => "task",
            Self::Handler => "handler",
            Self::Caller => "caller",
            Self::Callback => "callback",
        }
    }
}

impl GapKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Unresolved => "unresolved",
            Self::Thread => "thread",
            Self::Callback => "callback",
            Self::Bound => "bound",
        }
    }
}
