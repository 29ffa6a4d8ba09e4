package threadchart.runtime;

import java.util.function.ObjLongConsumer;
import jdk.internal.vm.annotation.DontInline;

/**
 * The two calls around each access to a field or an atomic. They are by far the most frequent, so
 * unlike a {@link Hook} they box nothing.
 */
enum AccessHook implements ObjLongConsumer<Object> {
    OPEN {
        @Override
        void run(int site, int detail, Object owner) {
            if (Steering.IS_ON) {
                Steering.beforeAccess(site, detail, owner);
            }
            Access.open(Carrier.current(), site, detail, owner);
        }
    },
    CLOSE {
        @Override
        void run(int site, int digest, Object value) {
            Access.close(Carrier.current(), site, digest, value);
        }
    };

    abstract void run(int site, int detail, Object subject);

    @Override
    @DontInline
    public void accept(Object subject, long packed) {
        try {
            run((int) (packed >> 32), (int) packed, subject);
        } catch (VirtualMachineError | LinkageError | RuntimeException failure) {
            Hub.lapses++;
        }
    }
}
