package threadchart.runtime;

/** Where something was done, and by which thread. */
final class Mark {
    final int site;
    final Object strand;

    Mark(int site, Object strand) {
        this.site = site;
        this.strand = strand;
    }
}
