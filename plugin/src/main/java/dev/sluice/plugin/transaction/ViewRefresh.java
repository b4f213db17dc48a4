package dev.sluice.plugin.transaction;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.handle.SluiceTable;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;

/** What {@code REFRESH MATERIALIZED VIEW} must remember between Trino's calls. */
public final class ViewRefresh {
    private final TableEntry view;
    private final List<SeenView> seenViews = new CopyOnWriteArrayList<>();
    private final AtomicBoolean expanded = new AtomicBoolean();
    private final LongAdder rowsRead = new LongAdder();
    private volatile Optional<Plan> plan = Optional.empty();

    /** Some files of a table, which the refresh's query names by a version that no table has. */
    public enum Part {
        ADDED(-1),
        REMOVED(-2),
        /** The view's own files that are written again. */
        STORED(-3);

        private final long version;

        Part(long version) {
            this.version = version;
        }

        public long version() {
            return version;
        }
    }

    /** @param reason why it is full, or how it is incremental */
    public record Plan(Mode mode, String reason, String sql, List<SluiceTable> sources, Map<Part, Snapshot> parts) {}

    public enum Mode {
        NOTHING_TO_DO,
        FULL,
        INCREMENTAL
    }

    /** A view or materialized view that the query has named. */
    public record SeenView(SchemaTableName name, String reader, ConnectorViewDefinition definition) {}

    ViewRefresh(TableEntry view) {
        this.view = view;
    }

    public TableEntry view() {
        return view;
    }

    public boolean isOf(SchemaTableName name) {
        return view.name().equals(name);
    }

    public void setPlan(Plan chosen) {
        plan = Optional.of(chosen);
    }

    public Plan plan() {
        return plan.orElseThrow(() -> new IllegalStateException("Trino has not announced the refresh"));
    }

    /** True the first time: the view's name then stands for the refresh's query, and after that for the storage. */
    public boolean expand() {
        return !expanded.getAndSet(true);
    }

    public boolean isExpanded() {
        return expanded.get();
    }

    public Optional<Snapshot> part(long version) {
        return plan().parts().entrySet().stream()
                .filter(part -> part.getKey().version() == version)
                .map(Map.Entry::getValue)
                .findAny();
    }

    public void saw(SeenView seen) {
        seenViews.add(seen);
    }

    public List<SeenView> seenViews() {
        return List.copyOf(seenViews);
    }

    public LongAdder rowsRead() {
        return rowsRead;
    }
}
