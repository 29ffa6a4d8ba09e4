class Initialisers extends Base {
    static final int CAPACITY = 2 * (1 << 0x3);
    static final Object LOCK = new Object();
    static { load(); }
    final int limit = -1;
    Queue queue = new Queue(CAPACITY), spare;
    { register(this); }
    Initialisers() { this(1); }
    Initialisers(int size) { super(size); use(queue); }
    Initialisers(String name) { }
}
