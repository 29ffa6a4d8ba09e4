package threadchart.runtime;

/** A channel that carries each message in an {@link Envelope}. */
interface Enveloping {
    /** The same channel, as an object of the same class whose sends and receives are at this site. */
    Object at(int site);
}
