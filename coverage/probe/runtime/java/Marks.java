package threadchart.runtime;

import java.util.Arrays;

/** Any number of marks, in room that grows only with the number of sites. */
final class Marks {
    /** Replaced and never changed, so that a thread that was just woken reads it without blocking. */
    private volatile Mark[] bySite = new Mark[0];

    synchronized void add(Mark mark) {
        Mark[] known = bySite;
        int index = 0;
        while (index < known.length && known[index].site != mark.site) {
            index++;
        }
        boolean isNew = index == known.length;
        if (isNew || known[index].strand != mark.strand && known[index].strand != this) {
            Mark[] changed = Arrays.copyOf(known, isNew ? index + 1 : known.length);
            // Of two threads, one differs from whichever thread asks.
            changed[index] = isNew ? mark : new Mark(mark.site, this);
            bySite = changed;
        }
    }

    int sites() {
        return bySite.length;
    }

    /** Each of them was a signal that the wait at this site needed. */
    void ended(Carrier waiter, int site, int object) {
        for (Mark mark : bySite) {
            waiter.took(Kind.SIGNAL, mark, site, object);
        }
    }
}
