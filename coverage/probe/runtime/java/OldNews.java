package threadchart.runtime;

import java.util.function.BiPredicate;

/**
 * A read that was last found to repeat an edge of its test. The stub asks here first, and then makes
 * neither call of {@link AccessHook}, each of which has to look up its thread.
 */
final class OldNews {
    /** Whether the read at a site, of this owner's field, still does. */
    static final BiPredicate<Integer, Object> QUESTION = new BiPredicate<Integer, Object>() {
        @Override
        public boolean test(Integer site, Object owner) {
            return isKnown(site, owner);
        }
    };

    private static final OldNews[] BY_SITE = new OldNews[1024];

    private final Test test;
    private final Cell cell;
    private final int write;
    private final int site;

    private OldNews(Test test, Cell cell, int write, int site) {
        this.test = test;
        this.cell = cell;
        this.write = write;
        this.site = site;
    }

    /** A current one keeps its place, or the readers of two objects would write here all the time. */
    static void note(Test test, Cell cell, int write, int site) {
        // A steered read must come to its gate.
        if (test != Tests.sole || Steering.IS_ON) {
            return;
        }
        int place = site & BY_SITE.length - 1;
        OldNews known = BY_SITE[place];
        if (known == null || !known.isCurrent()) {
            BY_SITE[place] = new OldNews(test, cell, write, site);
        }
    }

    static boolean isKnown(int site, Object owner) {
        OldNews known = BY_SITE[site & BY_SITE.length - 1];
        return known != null && known.site == site && known.isCurrent() && known.cell.isOf(owner);
    }

    private boolean isCurrent() {
        return test == Tests.sole && cell.wasLastWrittenAt(write);
    }
}
