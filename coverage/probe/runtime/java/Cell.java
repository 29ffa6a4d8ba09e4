package threadchart.runtime;

import java.lang.ref.WeakReference;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;

/**
 * The last write of one field or atomic. A thread holds the cell across its access, so that what it
 * reads and who wrote it belong together.
 */
final class Cell {
    private static final WeakTable<Cell> FIRST_OF_OBJECTS = new WeakTable<>();
    private static final ConcurrentMap<Integer, Cell> STATICS = new ConcurrentHashMap<>();
    private static final AtomicReferenceFieldUpdater<Cell, Access> HOLDER =
            AtomicReferenceFieldUpdater.newUpdater(Cell.class, Access.class, "holder");
    private static final AtomicReferenceFieldUpdater<Cell, Cell> NEXT =
            AtomicReferenceFieldUpdater.newUpdater(Cell.class, Cell.class, "next");
    /** An exception can end an access without giving the cell back. */
    private static final long PATIENCE_NANOS = 100_000_000;

    private static final int OFTEN = 256;

    private final WeakReference<Object> owner;
    private final int key;
    /** Another field of the same object. */
    private volatile Cell next;

    volatile boolean hasUnseenWriters;
    private volatile Access holder;
    private Mark writer;
    private int writes;
    private int lapses;
    /** A digest of what was written, by which most writes of unseen code are noticed. */
    private int digest;
    private boolean hasDigest;

    private Cell(WeakReference<Object> owner, int key) {
        this.owner = owner;
        this.key = key;
    }

    /** The owner is null for a static field. */
    static Cell of(Carrier carrier, Object owner, int key) {
        Cell[] recent = carrier.recentCells;
        // Keys are odd.
        int place = key >>> 1 & recent.length - 1;
        Cell cell = recent[place];
        if (cell == null || cell.key != key || !cell.isOf(owner)) {
            cell = owner == null ? ofStatic(key) : ofObject(owner, key);
            recent[place] = cell;
        }
        return cell;
    }

    boolean isOf(Object object) {
        return owner == null ? object == null : object != null && owner.get() == object;
    }

    private static Cell ofStatic(int key) {
        Cell cell = STATICS.get(key);
        if (cell == null) {
            STATICS.putIfAbsent(key, new Cell(null, key));
            cell = STATICS.get(key);
        }
        return cell;
    }

    private static Cell ofObject(Object object, int key) {
        Cell cell = FIRST_OF_OBJECTS.get(object);
        if (cell == null) {
            cell = FIRST_OF_OBJECTS.keepFirst(object, new Cell(new WeakReference<>(object), key));
        }
        for (; cell.key != key; cell = cell.next) {
            if (cell.next == null) {
                NEXT.compareAndSet(cell, null, new Cell(cell.owner, key));
            }
        }
        return cell;
    }

    /**
     * Whether a read here would repeat an edge that the test has. Only for a field that is written
     * often, since a write that lands during the read then goes unpaired.
     */
    boolean isOldNews(Carrier carrier, int site) {
        Mark last = writer;
        if (writes < OFTEN || last == null) {
            return false;
        }
        Test test = carrier.test();
        boolean isOld = test.hasRecent(Kind.MEMORY, last.site, site);
        if (isOld) {
            OldNews.note(test, this, last.site, site);
        }
        return isOld;
    }

    boolean wasLastWrittenAt(int site) {
        Mark last = writer;
        return last != null && last.site == site;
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
        if (holder == access) {
            HOLDER.lazySet(this, null);
        }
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
        writes = Math.min(writes + 1, OFTEN);
        lapses = Hub.lapses;
        hasDigest = isDigestKnown;
        digest = written;
    }
}
