package threadchart.runtime;

import java.util.Arrays;

/**
 * What one probe of an expression leaves for the next. An exception between the two leaves a note
 * behind, so a search skips those of other sites, and the oldest give way when there are many.
 */
final class Notes {
    private static final int LIMIT = 1024;

    private int[] sites = new int[4];
    private Object[] notes = new Object[4];
    private int count;

    void push(int site, Object note) {
        if (count == LIMIT) {
            count /= 2;
            System.arraycopy(sites, count, sites, 0, count);
            System.arraycopy(notes, count, notes, 0, count);
        } else if (count == sites.length) {
            notes = Arrays.copyOf(notes, 2 * count);
            sites = Arrays.copyOf(sites, 2 * count);
        }
        sites[count] = site;
        notes[count++] = note;
    }

    Object peek(int site) {
        int index = indexOf(site);
        return index < 0 ? null : notes[index];
    }

    Object pop(int site) {
        int index = indexOf(site);
        if (index < 0) {
            return null;
        }
        Object note = notes[index];
        Arrays.fill(notes, index, count, null);
        count = index;
        return note;
    }

    private int indexOf(int site) {
        int index = count - 1;
        while (index >= 0 && sites[index] != site) {
            index--;
        }
        return index;
    }
}
