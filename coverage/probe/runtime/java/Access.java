package threadchart.runtime;

/** One read or write of shared data, between the probes before and after it. */
final class Access {
    /** The low bits of the detail are the mode, then two flags. The rest tells a field from others. */
    private static final int MODE_MASK = 7;
    /** The program's own code runs before the store, and a further probe follows that code. */
    private static final int LATE = 8;
    private static final int STATIC = 16;
    private static final int KEY_SHIFT = 5;

    /** In the order of the numbers in inserted text. */
    private enum Mode {
        /** These two give the value of the field. */
        READ, WRITE,
        /** These give no such value. */
        OBSERVE, SET, UPDATE,
        /** An update that happened if its result is true. */
        ATTEMPT,
        /** Writes follow that no probe sees. This one is never closed. */
        ESCAPE,
    }

    private static final Mode[] MODES = Mode.values();

    /** Stands for the thread, without keeping it alive. */
    final Notes notes;
    private final Mode mode;
    private final Cell cell;
    private boolean hasRead;

    private Access(Carrier carrier, Mode mode, Cell cell) {
        this.notes = carrier.notes;
        this.mode = mode;
        this.cell = cell;
    }

    static boolean isStatic(int detail) {
        return (detail & STATIC) != 0;
    }

    static void open(Carrier carrier, int site, int detail, Object owner) {
        // The access is about to throw.
        if (owner == null && (detail & STATIC) == 0) {
            return;
        }
        Cell cell = Cell.of(carrier, owner, detail >>> KEY_SHIFT);
        if ((detail & MODE_MASK) == Mode.READ.ordinal() && cell.isOldNews(carrier, site)) {
            carrier.skippedRead = site;
        } else {
            watch(carrier, site, detail, cell);
        }
    }

    private static void watch(Carrier carrier, int site, int detail, Cell cell) {
        Access access = new Access(carrier, MODES[detail & MODE_MASK], cell);
        if (access.mode == Mode.ESCAPE) {
            access.cell.hasUnseenWriters = true;
            return;
        }
        if (access.cell.hasUnseenWriters) {
            carrier.blind(site, "its atomic is also changed where no probe can watch");
        }
        carrier.notes.push(site, access);
        if ((detail & LATE) == 0) {
            access.cell.take(access);
        }
    }

    /** A compound assignment has read its field, and goes on to its right side. */
    static void loaded(Carrier carrier, int site) {
        Access access = (Access) carrier.notes.peek(site);
        if (access != null) {
            if (access.cell.isHeldBy(access)) {
                carrier.took(Kind.MEMORY, access.cell.writer(), site, 0);
            }
            access.hasRead = true;
            access.cell.giveBack(access);
        }
    }

    static void storing(Carrier carrier, int site) {
        Access access = (Access) carrier.notes.peek(site);
        if (access != null) {
            access.cell.take(access);
        }
    }

    /** A primitive value comes as its digest. That of an object is made only if it is needed. */
    static void close(Carrier carrier, int site, int digest, Object value) {
        if (carrier.skippedRead == site) {
            carrier.skippedRead = 0;
        } else {
            finish(carrier, site, value == null ? digest : System.identityHashCode(value));
        }
    }

    private static void finish(Carrier carrier, int site, int digest) {
        Access access = (Access) carrier.notes.pop(site);
        if (access == null || !access.cell.isHeldBy(access)) {
            if (access == null || access.mode != Mode.READ && access.mode != Mode.OBSERVE) {
                Hub.lapses++;
            }
            return;
        }
        Mark seen = access.record(site, carrier, digest);
        access.cell.giveBack(access);
        carrier.took(Kind.MEMORY, seen, site, 0);
    }

    /** Gives the write that it saw. */
    private Mark record(int site, Carrier carrier, int digest) {
        if (mode == Mode.READ) {
            return cell.writerOf(digest);
        }
        Mark seen = mode == Mode.WRITE || mode == Mode.SET || hasRead ? null : cell.writer();
        if (mode != Mode.OBSERVE && !(mode == Mode.ATTEMPT && digest == 0)) {
            cell.write(new Mark(site, carrier.strand), mode == Mode.WRITE, digest);
        }
        return seen;
    }
}
