package dev.sluice.plugin.view;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.handle.SluiceTable;
import java.util.List;
import java.util.Optional;

/**
 * A view whose storage holds exactly what its query gives on these versions of its tables.
 *
 * @param shape empty if the query has none
 */
public record FreshView(
        TableEntry entry,
        ViewDefinition definition,
        Snapshot storage,
        Optional<ViewShape> shape,
        List<SluiceTable> sources) {}
