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
        return is(that.sort, that.from, that.to, that.other, that.tag);
    }

    boolean is(Object sort, int from, int to, int other, long tag) {
        return this.sort == sort && this.from == from && this.to == to && this.other == other && this.tag == tag;
    }
}
