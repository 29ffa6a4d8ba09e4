package threadchart.runtime;

public final class Hub {}
