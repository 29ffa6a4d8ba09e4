//! What library types and methods do to threads and shared objects.
