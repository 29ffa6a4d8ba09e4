package threadchart.runtime;

import java.util.concurrent.Exchanger;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Takes the place of an {@link Exchanger}, which it keeps for the envelopes. */
final class EnvelopingExchanger extends Exchanger<Object> implements Enveloping {
    private final Exchanger<Object> inner;
    private final Envelopes mail;

    EnvelopingExchanger(Exchanger<Object> inner, Envelopes mail) {
        this.inner = inner;
        this.mail = mail;
    }

    @Override
    public Object at(int site) {
        Object view = mail.viewAt(site);
        return view != null ? view : mail.keepView(site, new EnvelopingExchanger(inner, mail.at(site)));
    }

    @Override
    public Object exchange(Object message) throws InterruptedException {
        return mail.open(inner.exchange(mail.sealAny(message)));
    }

    @Override
    public Object exchange(Object message, long time, TimeUnit unit)
            throws InterruptedException, TimeoutException {
        return mail.open(inner.exchange(mail.sealAny(message), time, unit));
    }
}
