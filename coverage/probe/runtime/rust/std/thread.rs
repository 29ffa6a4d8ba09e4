//! `std::thread`.

pub use std::thread::*;

use __threadchart::{steer, Group, Site, Task};
use std::marker::PhantomData;
use std::thread as real;
use std::{fmt, io};

#[must_use = "must eventually spawn the thread"]
pub struct Builder(real::Builder);

pub struct JoinHandle<T>(real::JoinHandle<T>, Task);

pub struct ScopedJoinHandle<'scope, T>(real::ScopedJoinHandle<'scope, T>, Task);

pub struct Scope<'scope, 'env: 'scope> {
    /// Set as soon as the real scope exists, which this one outlives.
    real: std::sync::atomic::AtomicPtr<()>,
    group: Group,
    lifetimes: PhantomData<&'scope real::Scope<'scope, 'env>>,
}

#[track_caller]
pub fn spawn<F, T>(work: F) -> JoinHandle<T>
where
    F: FnOnce() -> T + Send + 'static,
    T: Send + 'static,
{
    Builder::new().spawn(work).expect("failed to spawn thread")
}

#[track_caller]
pub fn scope<'env, F, T>(work: F) -> T
where
    F: for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> T,
{
    let site = Site::caller();
    let scope = Scope {
        real: Default::default(),
        group: Group::default(),
        lifetimes: PhantomData,
    };
    let mut joining = None;
    let result = real::scope(|real| {
        let address = std::ptr::from_ref(real).cast_mut().cast();
        (scope.real).store(address, std::sync::atomic::Ordering::Relaxed);
        let result = work(&scope);
        joining = Some(steer::step(site));
        result
    });
    drop(joining);
    scope.group.joined(site);
    result
}

#[track_caller]
fn watched<T>(work: impl FnOnce() -> T, group: Option<&Group>) -> (impl FnOnce() -> T, Task) {
    let site = Site::caller();
    let _step = steer::step(site);
    let task = Task::new(site, group);
    let handle = task.clone();
    // In a box, so that what it captures is not copied from frame to frame of a small stack.
    let work = Box::new(work);
    (move || task.run_as_thread(work), handle)
}

#[allow(clippy::new_without_default)]
impl Builder {
    pub fn new() -> Self {
        Self(real::Builder::new())
    }

    pub fn name(self, name: String) -> Self {
        Self(self.0.name(name))
    }

    pub fn stack_size(self, size: usize) -> Self {
        Self(self.0.stack_size(size))
    }

    #[track_caller]
    pub fn spawn<F, T>(self, work: F) -> io::Result<JoinHandle<T>>
    where
        F: FnOnce() -> T + Send + 'static,
        T: Send + 'static,
    {
        let (work, handle) = watched(work, None);
        Ok(JoinHandle(self.0.spawn(work)?, handle))
    }

    /// # Safety
    /// As for the real one.
    #[cfg(has_spawn_unchecked)]
    #[track_caller]
    pub unsafe fn spawn_unchecked<F, T>(self, work: F) -> io::Result<JoinHandle<T>>
    where
        F: FnOnce() -> T + Send,
        T: Send,
    {
        let (work, handle) = watched(work, None);
        Ok(JoinHandle(self.0.spawn_unchecked(work)?, handle))
    }

    #[track_caller]
    pub fn spawn_scoped<'scope, 'env, F, T>(
        self,
        scope: &'scope Scope<'scope, 'env>,
        work: F,
    ) -> io::Result<ScopedJoinHandle<'scope, T>>
    where
        F: FnOnce() -> T + Send + 'scope,
        T: Send + 'scope,
    {
        let (work, handle) = watched(work, Some(&scope.group));
        let thread = self.0.spawn_scoped(scope.real(), work)?;
        Ok(ScopedJoinHandle(thread, handle))
    }
}

impl<'scope, 'env> Scope<'scope, 'env> {
    #[track_caller]
    pub fn spawn<F, T>(&'scope self, work: F) -> ScopedJoinHandle<'scope, T>
    where
        F: FnOnce() -> T + Send + 'scope,
        T: Send + 'scope,
    {
        let thread = Builder::new().spawn_scoped(self, work);
        thread.expect("failed to spawn thread")
    }

    fn real(&self) -> &'scope real::Scope<'scope, 'env> {
        // SAFETY: only the closure of `scope` and its threads can have `self`, and the real scope
        // outlives them.
        unsafe { &*self.real.load(std::sync::atomic::Ordering::Relaxed).cast() }
    }
}

macro_rules! handle {
    ($name:ident $(<$life:lifetime>)?) => {
        impl<T> $name<$($life,)? T> {
            #[must_use]
            pub fn thread(&self) -> &Thread {
                self.0.thread()
            }

            #[track_caller]
            pub fn join(self) -> Result<T> {
                let site = Site::caller();
                let _step = steer::join_step(site, &self.1);
                let result = self.0.join();
                self.1.joined(site);
                result
            }

            pub fn is_finished(&self) -> bool {
                self.0.is_finished()
            }
        }

        impl<T> fmt::Debug for $name<$($life,)? T> {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(out)
            }
        }
    };
}

handle!(JoinHandle);
handle!(ScopedJoinHandle<'_>);

impl fmt::Debug for Builder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.real().fmt(out)
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::thread::{JoinHandleExt, RawPthread};

    impl<T> JoinHandleExt for super::JoinHandle<T> {
        fn as_pthread_t(&self) -> RawPthread {
            self.0.as_pthread_t()
        }

        fn into_pthread_t(self) -> RawPthread {
            self.0.into_pthread_t()
        }
    }
}

#[cfg(windows)]
mod windows {
    use super::JoinHandle;
    use std::os::windows::io::*;

    impl<T> AsRawHandle for JoinHandle<T> {
        fn as_raw_handle(&self) -> RawHandle {
            self.0.as_raw_handle()
        }
    }

    impl<T> IntoRawHandle for JoinHandle<T> {
        fn into_raw_handle(self) -> RawHandle {
            self.0.into_raw_handle()
        }
    }

    impl<T> AsHandle for JoinHandle<T> {
        fn as_handle(&self) -> BorrowedHandle<'_> {
            self.0.as_handle()
        }
    }

    impl<T> From<JoinHandle<T>> for OwnedHandle {
        fn from(handle: JoinHandle<T>) -> Self {
            handle.0.into()
        }
    }
}
