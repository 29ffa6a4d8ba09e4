package threadchart.runtime;

import java.util.function.BiFunction;

/**
 * The calls from a stub. Each takes a probe's number and a detail, packed into one long, and a
 * subject. It gives the subject back unless it has something to put in its place.
 */
enum Hook implements BiFunction<Long, Object, Object> {
    FLAGS, CONTENTION, TEST, TESTED, OFFER, CLAIM, RECEIVED, USED, MADE,
    GATE, ENTER, LEAVE, WAIT, WOKEN, NOTIFY, NOTIFIED,
    WATCH, HALVES, QUEUE,
    START, LAUNCH, VIA, ONTO, TASK, TASKS, PART, HANDLE, AWAITED, TERMINATED,
    BEGAN, BEGIN, END, JOINING, JOINED, FUTURE, STAGE,
    LOADED, STORING, TOUCH, ITEM, TOUCHED;

    @Override
    public Object apply(Long packed, Object subject) {
        try {
            int number = (int) (packed >> 32);
            if (Steering.IS_ON) {
                Steering.before(this, number, packed.intValue(), subject);
            }
            return run(number, packed.intValue(), subject);
        } catch (VirtualMachineError | LinkageError | RuntimeException failure) {
            // The stack or the heap is full, or the subject is a mock that answers oddly.
            Hub.lapses++;
            return subject;
        }
    }

    private Object run(int number, int detail, Object subject) {
        Carrier carrier = Carrier.current();
        switch (this) {
            case FLAGS: return new Flags(number, (boolean[]) subject);
            case CONTENTION: Contention.isWanted = true; break;
            case TEST: return Tests.begin(carrier, number);
            case TESTED: Tests.end(carrier, subject); break;
            case OFFER: carrier.offer(number, (Long) subject); break;
            case CLAIM: return carrier.claim(number);
            case RECEIVED: return carrier.takeDelivery();
            case USED: Delivery.used(carrier, detail, number); break;
            case MADE: return Creations.note(number, subject);

            case ENTER: return Monitor.of(carrier, subject).enter(carrier, number);
            case LEAVE: Monitor.leave(carrier, subject); break;
            case WAIT: return Monitor.beginWait(carrier, number, detail, subject);
            case WOKEN: Monitor.endWait(carrier, detail != 0, subject); break;
            case NOTIFY: return Monitor.beginNotify(carrier, number, subject);
            case NOTIFIED: Monitor.endNotify(carrier, number, subject); break;

            case WATCH: return Facades.of(carrier, number, detail, subject);
            case HALVES: Locks.noteHalves(subject); break;
            case QUEUE: return Envelopes.at(carrier, number, subject);

            case START: Spawn.start(carrier, number, subject); break;
            case LAUNCH: carrier.notes.push(number, new Launch(number)); break;
            case VIA: Launch.peek(carrier, number).via(subject); break;
            case ONTO: Launch.peek(carrier, number).onto(subject); break;
            case TASK: return Launch.task(carrier, number, detail, subject);
            case TASKS: return Launch.peek(carrier, number).tasks(carrier, subject);
            case PART: Launch.peek(carrier, number).follow(subject); break;
            case HANDLE: Launch.pop(carrier, number).attachTo(subject); break;
            case AWAITED: Launch.pop(carrier, number).awaited(carrier, subject); break;
            case TERMINATED: Launch.pop(carrier, number).terminated(carrier, detail != 0); break;
            case BEGAN: carrier.arrive(number); break;
            case BEGIN: return Backlog.begin(carrier, number, subject);
            case END: Run.end(carrier, subject); break;
            case JOINED: Handle.joined(carrier, number, subject); break;
            case FUTURE: return WatchedFuture.of(number, subject);
            case STAGE: return WatchedStage.of(carrier, number, detail, subject);

            case LOADED: Access.loaded(carrier, number); break;
            case STORING: Access.storing(carrier, number); break;
            case TOUCH: Contents.begin(carrier, number, detail, subject); break;
            case ITEM: Contents.item(carrier, number, subject); break;
            case TOUCHED: Contents.end(carrier, number, subject); break;
        }
        return subject;
    }
}
