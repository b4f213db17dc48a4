package dev.sluice.plugin.catalog;

import com.google.inject.Inject;
import dev.sluice.plugin.monitor.Monitor;
import io.airlift.concurrent.BoundedExecutor;
import io.airlift.concurrent.Threads;
import io.airlift.log.Logger;
import io.trino.spi.catalog.CatalogName;
import jakarta.annotation.PreDestroy;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The catalog's threads. They come and go with the work, and each job bounds its own share. */
public final class CatalogThreads {
    private static final Logger LOG = Logger.get(CatalogThreads.class);
    private static final int BACKGROUND_JOBS = 2;
    private static final int STOP_SECONDS = 10;

    private final ExecutorService executor;
    private final Executor background;

    @Inject
    CatalogThreads(CatalogName catalog, Monitor monitor) {
        executor = Executors.newCachedThreadPool(
                Threads.daemonThreadsNamed("sluice-" + catalog.toString().replace("%", "%%") + "-%s"));
        Executor bounded = new BoundedExecutor(executor, BACKGROUND_JOBS);
        background = job -> bounded.execute(() -> monitor.background("after-commit", () -> {
            job.run();
            return true;
        }));
    }

    public Executor executor() {
        return executor;
    }

    /** For work that no client waits for. */
    public Executor background() {
        return background;
    }

    @PreDestroy
    public void stop() throws InterruptedException {
        executor.shutdownNow();
        if (!executor.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS)) {
            LOG.warn("Some of the catalog's work did not stop within %s seconds", STOP_SECONDS);
        }
    }
}
