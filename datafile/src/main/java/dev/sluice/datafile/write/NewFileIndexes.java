package dev.sluice.datafile.write;

import dev.sluice.datafile.index.IndexBuilder;
import dev.sluice.datafile.index.IndexDefinition;
import dev.sluice.datafile.index.IndexedFile;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.parquet.ParquetSchemas;
import dev.sluice.log.storage.TableStorage;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.Page;
import io.trino.spi.type.TypeOperators;
import java.util.List;

/** Indexes a write's files as their rows pass. A failure ends the indexing, never the write. */
final class NewFileIndexes {
    private static final Logger LOG = Logger.get(NewFileIndexes.class);

    private final Location root;
    private final FileFormat format;
    private final IndexBuilder builder;
    private boolean active;

    NewFileIndexes(
            TableStorage storage, WriteTarget target, FileKind kind, FileFormat format, TypeOperators operators) {
        List<IndexDefinition> indexes = kind.indexes(target);
        this.root = storage.root();
        this.format = format;
        this.builder = new IndexBuilder(
                storage,
                indexes,
                indexes.stream()
                        .map(index -> ParquetSchemas.storageType(index.column().type(), operators))
                        .toList());
        this.active = !indexes.isEmpty();
    }

    void add(String logPath, Page stored) {
        attempt(() -> builder.add(logPath, format.indexKeys(stored)));
    }

    void endFile(AddFile file) {
        attempt(() -> builder.endFile(IndexedFile.of(file)));
    }

    /** Moves the keys to storage, and returns whether there were enough for that to be worth it. */
    boolean freeMemory() {
        if (!builder.holdsManyKeys()) {
            return false;
        }
        attempt(builder::spill);
        return true;
    }

    void finish() {
        attempt(builder::finish);
    }

    void abort() {
        active = false;
        try {
            builder.abort();
        } catch (RuntimeException e) {
            LOG.warn(e, "Index segments that nothing needs are left under %s until it is vacuumed", root);
        }
    }

    long retainedBytes() {
        return builder.retainedBytes();
    }

    private void attempt(Runnable step) {
        if (!active) {
            return;
        }
        try {
            step.run();
        } catch (RuntimeException e) {
            LOG.warn(e, "New files of %s are not indexed. ALTER TABLE EXECUTE build_index will index them", root);
            abort();
        }
    }
}
