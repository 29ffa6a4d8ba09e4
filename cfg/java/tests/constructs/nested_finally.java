class Nested {
    void thirdLevelIsShared() {
        try { } finally {
            try { return; } finally {
                try { first(); } finally { second(); }
            }
        }
    }
}
