package threadchart.runtime;

/**
 * Who put each item into a collection, or into a queue that carries no envelopes. An item is known
 * by its identity, so one that is put in from two places has no known origin.
 */
final class Contents {
    private static final WeakTable<Contents> ALL = new WeakTable<>();

    /** In the order of the numbers in inserted text. */
    private enum Mode {
        /** Reads the whole, as the last change left it. No probe follows. */
        SURVEY,
        /** Gives one item. */
        LOOK_UP,
        CHANGE,
        /** A change that happened unless its result is false or null. */
        ATTEMPT,
        /** A change that happened if its result is null. */
        FILL,
        /** A change that puts its result in. */
        COMPUTE,
        /** It may or may not change something. No probe follows. */
        DISTURB,
        /** Only the probe on its message follows. */
        SEND,
        RECEIVE,
    }

    private static final Mode[] MODES = Mode.values();

    private final WeakTable<Origin> origins = new WeakTable<>();
    private volatile Mark lastChange;

    private static final class Origin {
        /** Null if the copies came from different places or threads. */
        private Mark mark;
        private long copies;

        synchronized void add(Mark giver) {
            boolean isAlike = mark != null && mark.site == giver.site && mark.strand == giver.strand;
            mark = copies++ == 0 || isAlike ? giver : null;
        }

        synchronized Mark get(boolean removes) {
            Mark giver = copies > 0 ? mark : null;
            copies -= removes && copies > 0 ? 1 : 0;
            return giver;
        }
    }

    /** One call, between its probes. */
    private final class Call {
        final Mode mode;

        Call(Mode mode) {
            this.mode = mode;
        }

        void put(Carrier carrier, int site, Object item) {
            if (item != null) {
                origins.keepFirst(item, new Origin()).add(new Mark(site, carrier.strand));
            }
        }

        void end(Carrier carrier, int site, Object result) {
            if (mode == Mode.LOOK_UP || mode == Mode.RECEIVE) {
                get(carrier, site, result);
                return;
            }
            if (mode == Mode.COMPUTE) {
                put(carrier, site, result);
            }
            boolean isNothing = result == null || Boolean.FALSE.equals(result);
            if (mode == Mode.ATTEMPT ? !isNothing : mode != Mode.FILL || result == null) {
                lastChange = new Mark(site, carrier.strand);
            }
        }

        private void get(Carrier carrier, int site, Object item) {
            Origin origin = origins.get(item);
            Mark giver = origin == null ? null : origin.get(mode == Mode.RECEIVE);
            carrier.took(mode == Mode.RECEIVE ? Kind.CHANNEL : Kind.MEMORY, giver, site, 0);
            if (giver == null && lastChange != null) {
                carrier.blind(site, "it found no item, or one that no single write is known to have put in");
            }
        }
    }

    static void begin(Carrier carrier, int site, int detail, Object collection) {
        if (collection == null) {
            return;
        }
        Contents known = ALL.get(collection);
        Contents contents = known != null ? known : ALL.keepFirst(collection, new Contents());
        Mode mode = MODES[detail];
        if (mode == Mode.SURVEY) {
            carrier.took(Kind.MEMORY, contents.lastChange, site, 0);
        } else if (mode == Mode.DISTURB) {
            contents.lastChange = null;
        } else if (!(collection instanceof Enveloping)) {
            carrier.notes.push(site, contents.new Call(mode));
        }
    }

    /** The call is about to put this item in. */
    static void item(Carrier carrier, int site, Object item) {
        Call call = (Call) carrier.notes.peek(site);
        if (call != null) {
            call.put(carrier, site, item);
            if (call.mode == Mode.SEND) {
                carrier.notes.pop(site);
            }
        }
    }

    static void end(Carrier carrier, int site, Object result) {
        Call call = (Call) carrier.notes.pop(site);
        if (call != null) {
            call.end(carrier, site, result);
        }
    }
}
