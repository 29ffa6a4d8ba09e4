record Plain<T>(T item, int... sizes) {
    Plain() { this(null); }
    public T item() { return item; }
}

record Checked(Queue queue) {
    Checked { queue = wrap(queue); }
}
