package threadchart.runtime;

/** A line of the log, as a key. */
final class Fact {
    /** A constant, compared by identity. */
    private final Object sort;
    final int from;
    final int to;
    private final int other;
    final long tag;

    Fact(Object sort, int from, int to, int other, long tag) {
        this.sort = sort;
        this.from = from;
        this.to = to;
        this.other = other;
        this.tag = tag;
    }

    @Override
    public int hashCode() {
        return ((from * 8191 + to) * 8191 + other) * 31 + Long.hashCode(tag);
    }

    @Override
    public boolean equals(Object object) {
        Fact that = (Fact) object;
        return sort == that.sort && from == that.from && to == that.to && other == that.other
                && tag == that.tag;
    }
}
