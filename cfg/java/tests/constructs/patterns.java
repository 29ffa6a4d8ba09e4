class Patterns {
    String text;
    void scope(Object o) {
        if (o instanceof String text && text.isEmpty()) use(text);
        else use(text);
        if (!(o instanceof Job job)) return;
        job.run();
    }
    boolean record(Object o) {
        return o instanceof Line(Point(var x, _), Point end) && x > end.x();
    }
    void guards(Shape shape) {
        switch (shape) {
            case Circle c when c.big() -> big(c);
            case Circle c -> small(c);
            case Empty() -> none();
            case null, default -> other();
        }
    }
}
