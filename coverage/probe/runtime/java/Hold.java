package threadchart.runtime;

/** One thread's stay in one critical section. */
final class Hold {
    final Sections sections;
    final Mark opened;
    final boolean isShared;
    int depth = 1;

    Hold(Sections sections, Mark opened, boolean isShared) {
        this.sections = sections;
        this.opened = opened;
        this.isShared = isShared;
    }
}
