package threadchart.runtime;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** The sections, waits and notifies of one object. Its own monitor guards all this. */
final class Monitor extends Sections {
    private static final WeakTable<Monitor> ALL = new WeakTable<>();

    private final WeakReference<Object> object;
    private final List<Waiter> waiters = new ArrayList<>(0);
    /** The threads that were blocked on it when it was last given up. */
    private List<Listing> blocked;
    /** How many threads were listed when that was looked into; negative if it was not. */
    private long listedThen = Long.MAX_VALUE;

    private Monitor(Object object) {
        super(Creations.siteOf(object));
        this.object = new WeakReference<>(object);
    }

    static Monitor of(Carrier carrier, Object object) {
        // The hash code of a locked object is slow to get.
        Monitor monitor = carrier.lastMonitor;
        if (monitor == null || monitor.object.get() != object) {
            monitor = ALL.get(object);
            if (monitor == null) {
                monitor = ALL.keepFirst(object, new Monitor(object));
            }
            carrier.lastMonitor = monitor;
        }
        return monitor;
    }

    Object object() {
        return object.get();
    }

    Monitor enter(Carrier carrier, int site) {
        if (enter(carrier, site, false) && Contention.isWanted) {
            judgeEntry(carrier, site);
        }
        return this;
    }

    private void judgeEntry(Carrier carrier, int site) {
        Listing listing = carrier.listing;
        if (listing == null || !Contention.isAnswering) {
            carrier.blind(site, "the JVM does not say whether its thread was blocked on the monitor");
        } else if (blocked != null && blocked.remove(listing)) {
            carrier.test().lock(site, true);
        } else if (listing.since <= listedThen) {
            carrier.test().lock(site, false);
        }
    }

    static void leave(Carrier carrier, Object entered) {
        if (entered instanceof Monitor && ((Monitor) entered).leave(carrier, false)) {
            ((Monitor) entered).noteBlocked(carrier);
        }
    }

    private void noteBlocked(Carrier carrier) {
        if (Contention.isWanted) {
            boolean isDue = carrier.lookout.isDue();
            listedThen = isDue ? Listing.count() : -1;
            blocked = isDue ? carrier.lookout.blockedOn(object.get(), blocked) : null;
        }
    }

    static Object beginWait(Carrier carrier, int site, int limitMillis, Object object) {
        carrier.test().reach(site);
        if (object != null && Thread.holdsLock(object)) {
            Monitor monitor = of(carrier, object);
            monitor.waiters.add(new Waiter(site, limitMillis * 1_000_000L));
            monitor.noteBlocked(carrier);
            carrier.setInWait(true);
        }
        return object;
    }

    static void endWait(Carrier carrier, boolean returned, Object object) {
        if (!carrier.isInWait) {
            return;
        }
        carrier.setInWait(false);
        Monitor monitor = of(carrier, object);
        monitor.resume(carrier);
        for (int i = monitor.waiters.size() - 1; i >= 0; i--) {
            if (monitor.waiters.get(i).thread == carrier.thread) {
                Waiter waiter = monitor.waiters.remove(i);
                carrier.took(Kind.SIGNAL, returned ? waiter.wokenBy : null, waiter.site, monitor.made);
                return;
            }
        }
    }

    static Object beginNotify(Carrier carrier, int site, Object object) {
        carrier.test().reach(site);
        if (object != null && Thread.holdsLock(object)) {
            for (Waiter waiter : of(carrier, object).waiters) {
                waiter.wasAsleep = waiter.wokenBy == null && !isAtTheDoor(waiter);
            }
        }
        return object;
    }

    /** The JVM chooses whom a notify wakes, and shows it by that thread's state. */
    static void endNotify(Carrier carrier, int site, Object object) {
        for (Waiter waiter : of(carrier, object).waiters) {
            if (waiter.wasAsleep && isAtTheDoor(waiter) && !waiter.mayHaveTimedOut()) {
                waiter.wokenBy = new Mark(site, carrier.strand);
            }
            waiter.wasAsleep = false;
        }
    }

    private static boolean isAtTheDoor(Waiter waiter) {
        return waiter.thread.getState() == Thread.State.BLOCKED;
    }
}
