package threadchart.runtime;

/** What a hand-over between two threads went through. */
enum Kind {
    CHANNEL("channel"), LOCK("lock"), SIGNAL("signal"), SPAWN("spawn"), JOIN("join"), MEMORY("memory");

    final String word;

    Kind(String word) {
        this.word = word;
    }
}
