import module java.sql;

class Recent extends Base {
    Object lock = new Object();
    Recent(int size) {
        check(size);
        super(size);
    }
    Recent() {
        int size = 1;
        this(size);
    }
    void patterns(Object o) {
        if (o instanceof geometry.Line(geometry.Point(final int x), _)) use(x);
        switch (o) {
            case Circle _, Square _ -> round();
            case final Job job -> job.run();
            case Shapes.Box(var item) -> use(item, Recent.super::run);
        }
    }
    void annotated(String @Nullable ... names) { }
}
