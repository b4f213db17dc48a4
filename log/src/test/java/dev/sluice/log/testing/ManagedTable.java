package dev.sluice.log.testing;

import dev.sluice.log.background.AlarmClock;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.managed.ManagedLogs;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.StoreGuard;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A catalog-managed table as one process reaches it. Its background work runs only when the test says so. */
public final class ManagedTable {
    private final TableStorage storage;
    private final InstantSource clock;
    private final MemoryCatalog catalog;
    private final Queue<Runnable> background = new ConcurrentLinkedQueue<>();
    private final ManagedLogs logs;

    public ManagedTable(TableStorage storage, InstantSource clock) {
        this(storage, clock, new MemoryCatalog(storage));
    }

    private ManagedTable(TableStorage storage, InstantSource clock, MemoryCatalog catalog) {
        this.storage = storage;
        this.clock = clock;
        this.catalog = catalog;
        this.logs = new ManagedLogs(
                new StoreGuard(true),
                new BackgroundWork(AlarmClock.SYSTEM, background::add, background::add),
                clock,
                Duration.ZERO);
    }

    public ManagedTable inAnotherProcess() {
        return new ManagedTable(storage, clock, catalog);
    }

    public MemoryCatalog catalog() {
        return catalog;
    }

    public DeltaTable open() {
        return logs.open(storage, catalog, Optional.empty());
    }

    /** As a statement does that has looked the name up. */
    public DeltaTable lookUp() {
        return logs.open(storage, catalog, catalog.load());
    }

    public DeltaTable openFolder() {
        return DeltaTable.inFolder(storage, new StoreGuard(true));
    }

    public void runBackgroundWork() {
        for (Runnable task = background.poll(); task != null; task = background.poll()) {
            task.run();
        }
    }
}
