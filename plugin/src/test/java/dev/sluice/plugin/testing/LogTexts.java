package dev.sluice.plugin.testing;

import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Collects all that is logged while it is open. */
public final class LogTexts extends Handler implements AutoCloseable {
    private final Logger root = Logger.getLogger("");
    /** The report of a catalog's properties, which Trino's test server silences. */
    private final Logger bootstrap = Logger.getLogger("io.trino.bootstrap.catalog");

    private final Level level = bootstrap.getLevel();
    private final List<String> texts;

    public LogTexts(List<String> texts) {
        this.texts = texts;
        bootstrap.setLevel(Level.INFO);
        root.addHandler(this);
    }

    @Override
    public void publish(LogRecord entry) {
        texts.add(new SimpleFormatter().format(entry));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        root.removeHandler(this);
        bootstrap.setLevel(level);
    }
}
