package threadchart.runtime;

/** Where the objects that threads share were made. */
final class Creations {
    private static final WeakTable<Integer> SITES = new WeakTable<>();

    private Creations() {}

    /** Gives the object that the program is to use. */
    static Object note(int site, Object fresh) {
        Object enveloping = Envelopes.replace(site, fresh);
        if (enveloping == fresh) {
            SITES.put(fresh, site);
        }
        return enveloping;
    }

    /** 0 where it is not known. */
    static int siteOf(Object object) {
        Integer site = SITES.get(object);
        return site == null ? 0 : site;
    }
}
