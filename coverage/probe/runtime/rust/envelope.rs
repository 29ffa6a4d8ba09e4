//! A message with its sender, and what follows its value from one thread into the other.

use crate::fact::{self, pair};
use crate::log::Log;
use crate::seen::{leak, Key};
use crate::{test, Kind, Origin, Site, Stamp};
use std::cell::Cell;

/// The key of the tag that a send takes along.
pub(crate) const SEND: u32 = 0;

/// What a watched channel carries in place of a `T`.
#[derive(Clone)]
pub struct Envelope<T> {
    pub postmark: Postmark,
    pub message: T,
}

/// One word, since unoptimised channels copy a message many times: the bits of a [`Stamp`]. If the
/// lowest is clear, the place of its site has the handle of a [`Delivery`] with the site and a tag.
#[derive(Clone, Copy)]
pub struct Postmark(u64);

#[derive(Clone, Copy)]
struct Delivery {
    from: Site,
    to: Site,
    tag: u64,
}

thread_local! {
    static OFFER: Cell<(u32, u64)> = const { Cell::new((0, 0)) };
    static LAST_DELIVERY: Cell<Option<Delivery>> = const { Cell::new(None) };
}

impl<T> Envelope<T> {
    #[inline(always)]
    pub fn seal(message: T, send: Site) -> Self {
        let postmark = Postmark::new(send);
        Self { postmark, message }
    }

    #[inline(always)]
    pub fn open(self, receive: Site, channel: Origin) -> T {
        self.postmark.deliver(receive, channel);
        self.message
    }
}

impl Postmark {
    #[inline(never)]
    fn new(send: Site) -> Self {
        let (from, to, tag) = (send, Site::UNKNOWN, claim(SEND));
        match (tag != 0).then(|| intern(Delivery { from, to, tag })) {
            Some(Some(handle)) => Self(Stamp::new(Site(handle)).to_bits() ^ 1),
            _ => Self(Stamp::new(send).to_bits()),
        }
    }

    /// `None` for a thread's own message.
    fn delivery(self, to: Site) -> Option<Delivery> {
        let sent = Stamp::from_bits(self.0).filter(|it| !it.is_own())?;
        let (from, tag) = match self.0 & 1 {
            0 => interned(sent.site.0).map(|it| (it.from, it.tag))?,
            _ => (sent.site, 0),
        };
        Some(Delivery { from, to, tag })
    }

    /// Logs the hand-over, if another thread sent the message.
    #[inline(never)]
    pub fn deliver(self, to: Site, channel: Origin) {
        let delivery = self.delivery(to);
        if let Some(Delivery { from, tag, .. }) = delivery {
            fact::tagged_edge(Kind::Channel, from, to, channel, tag);
        }
        LAST_DELIVERY.set(delivery);
    }
}

/// Leaves a tag for the next [`claim`] in this thread.
pub fn offer(key: u32, tag: u64) {
    OFFER.set((key, tag));
}

/// Takes the tag that was offered under this key, or gives 0.
pub fn claim(key: u32) -> u64 {
    match OFFER.get().0 == key {
        true => OFFER.take().1,
        false => 0,
    }
}

/// Takes a handle for the last message that this thread received, or gives 0.
pub fn received() -> u32 {
    LAST_DELIVERY.take().and_then(intern).unwrap_or(0)
}

/// Logs that the message with this handle got to a probe.
pub fn used(handle: u32, number: u32) {
    if handle == 0 {
        return;
    }
    let test = test::current();
    let key = Key::of([fact::USE, test.into(), pair(handle, number)]);
    fact::once(key, move |log| {
        if let Some(Delivery { from, to, tag }) = interned(handle) {
            log.write(format_args!("use {test} {from} {to} {tag} {number}"));
        }
    });
}

fn key_of(handle: u32) -> Key {
    Key::of([fact::HANDLE, handle.into()])
}

fn interned(handle: u32) -> Option<Delivery> {
    // SAFETY: `intern` leaked it.
    (key_of(handle).get()).map(|address| unsafe { *(address as *const Delivery) })
}

fn intern(delivery: Delivery) -> Option<u32> {
    use std::sync::atomic::{AtomicU32, Ordering};
    static NEXT: AtomicU32 = AtomicU32::new(1);
    let Delivery { from, to, tag } = delivery;
    let key = Key::of([fact::HANDLE, u64::MAX, pair(from.0, to.0), tag]);
    let known = key.get().or_else(|| {
        Log::with(|log| {
            let handle = NEXT.fetch_add(1, Ordering::Relaxed);
            let address = std::ptr::from_ref(leak(delivery)?) as usize;
            Some(key_of(handle).insert(address, log) && key.insert(handle as usize, log))
        });
        key.get()
    });
    known.map(|handle| handle as u32)
}
