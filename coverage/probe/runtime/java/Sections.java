package threadchart.runtime;

import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;

/** The order in which critical sections get one lock. It is told while the lock is held. */
class Sections {
    private static final AtomicReferenceFieldUpdater<Sections, Hold> LAST =
            AtomicReferenceFieldUpdater.newUpdater(Sections.class, Hold.class, "last");

    final int made;
    private volatile Hold last;
    private int lapses = Hub.lapses;

    Sections(int made) {
        this.made = made;
    }

    final Hold last() {
        return last;
    }

    /** Gives false if the thread held the lock already. */
    final boolean enter(Carrier carrier, int site, boolean isShared) {
        Hold hold = holdOf(carrier, isShared);
        if (hold == null) {
            carrier.holds.add(open(carrier, site, isShared));
            return true;
        }
        hold.depth++;
        carrier.test().reach(site);
        return false;
    }

    /** For a lock that is known not to have been held by this thread. */
    final Hold open(Carrier carrier, int site, boolean isShared) {
        Hold hold = new Hold(this, new Mark(site, carrier.strand), isShared);
        Hold before = LAST.getAndSet(this, hold);
        if (lapses != Hub.lapses) {
            lapses = Hub.lapses;
        } else if (before != null && !(before.isShared && isShared)) {
            carrier.took(Kind.LOCK, before.opened, site, made);
        }
        carrier.test().reach(site);
        if (Steering.IS_ON) {
            Steering.locked(carrier, site, this);
        }
        return hold;
    }

    /** Gives false if the thread goes on holding the lock. */
    final boolean leave(Carrier carrier, boolean isShared) {
        Hold hold = holdOf(carrier, isShared);
        if (hold == null) {
            last = null;
            return true;
        }
        if (!isShared && last != hold && last != null && last.opened.strand != carrier.strand) {
            // Others got in while it waited, and its return was not seen.
            last = hold;
        }
        return --hold.depth == 0 && carrier.holds.remove(hold);
    }

    /** A section that waited has the lock again, so the next one follows it. It is not opened anew. */
    final void resume(Carrier carrier) {
        last = holdOf(carrier, false);
    }

    final boolean isHeldBy(Carrier carrier) {
        return holdOf(carrier, false) != null;
    }

    /** Drops a hold whose release was not seen. */
    final void forget(Carrier carrier, boolean isShared) {
        carrier.holds.remove(holdOf(carrier, isShared));
    }

    private Hold holdOf(Carrier carrier, boolean isShared) {
        List<Hold> holds = carrier.holds;
        for (int i = holds.size() - 1; i >= 0; i--) {
            Hold hold = holds.get(i);
            if (hold.sections == this && hold.isShared == isShared) {
                return hold;
            }
        }
        return null;
    }
}
