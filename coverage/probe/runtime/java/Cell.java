package threadchart.runtime;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;

/**
 * The last write of one field or atomic. A thread holds the cell across its access, so that what it
 * reads and who wrote it belong together.
 */
final class Cell {
    private static final WeakTable<ConcurrentMap<Integer, Cell>> OF_OBJECTS = new WeakTable<>();
    private static final ConcurrentMap<Integer, Cell> STATICS = new ConcurrentHashMap<>();
    private static final AtomicReferenceFieldUpdater<Cell, Access> HOLDER =
            AtomicReferenceFieldUpdater.newUpdater(Cell.class, Access.class, "holder");
    /** An exception can end an access without giving the cell back. */
    private static final long PATIENCE_NANOS = 100_000_000;

    volatile boolean hasUnseenWriters;
    private volatile Access holder;
    private Mark writer;
    private int lapses;
    /** A digest of what was written, by which most writes of unseen code are noticed. */
    private int digest;
    private boolean hasDigest;

    /** The owner is null for a static field. */
    static Cell of(Object owner, int key) {
        ConcurrentMap<Integer, Cell> cells = owner == null ? STATICS : OF_OBJECTS.get(owner);
        if (cells == null) {
            cells = OF_OBJECTS.keepFirst(owner, new ConcurrentHashMap<Integer, Cell>(2));
        }
        Cell cell = cells.get(key);
        if (cell == null) {
            cells.putIfAbsent(key, new Cell());
            cell = cells.get(key);
        }
        return cell;
    }

    void take(Access access) {
        Access seen = null;
        long since = 0;
        while (!HOLDER.compareAndSet(this, null, access)) {
            Access other = holder;
            if (other != seen) {
                seen = other;
                since = System.nanoTime();
            }
            boolean isAbandoned = other != null
                    && (other.notes == access.notes || System.nanoTime() - since > PATIENCE_NANOS);
            if (isAbandoned && HOLDER.compareAndSet(this, other, access)) {
                writer = null;
                return;
            }
            Thread.yield();
        }
    }

    boolean isHeldBy(Access access) {
        return holder == access;
    }

    void giveBack(Access access) {
        HOLDER.compareAndSet(this, access, null);
    }

    Mark writer() {
        return lapses == Hub.lapses && !hasUnseenWriters ? writer : null;
    }

    Mark writerOf(int seen) {
        if (hasDigest && digest != seen) {
            writer = null;
        }
        return writer();
    }

    void write(Mark mark, boolean isDigestKnown, int written) {
        writer = mark;
        lapses = Hub.lapses;
        hasDigest = isDigestKnown;
        digest = written;
    }
}
