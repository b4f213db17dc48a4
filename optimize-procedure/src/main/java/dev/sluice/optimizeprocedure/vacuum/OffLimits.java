package dev.sluice.optimizeprocedure.vacuum;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import dev.sluice.log.features.ForeignFeature;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.storage.TableStorage;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The parts of a table's folder that are not the table's to clean: hidden names, and other tables. */
final class OffLimits {
    private static final ImmutableSet<String> NOT_HIDDEN = ImmutableSet.of("_change_data", "_delta_index");
    /** What marks a folder as a table's: Delta's log, Hudi's timeline and an entry of Trino's file metastore. */
    private static final ImmutableSet<String> MARKS =
            ImmutableSet.of(TableStorage.LOG_DIRECTORY, ".hoodie", NestedTables.ENTRY);

    private static final String ICEBERG_FOLDER = "metadata/";
    private static final char UNDECODABLE = '\uFFFD';

    private final Set<String> partitionColumns;
    /** With a trailing slash. */
    private final Set<String> otherTables = ConcurrentHashMap.newKeySet();

    /** Whether the folder also describes this very table to Iceberg's readers. */
    private volatile boolean hasIcebergMetadata;

    /** @param partitionColumns in lower case */
    OffLimits(Set<String> partitionColumns) {
        this.partitionColumns = partitionColumns;
    }

    static OffLimits of(TableHeader header) {
        Set<String> partitionColumns = new HashSet<>();
        for (String column : header.metadata().partitionColumns()) {
            partitionColumns.add(column.toLowerCase(Locale.ROOT));
            header.schema()
                    .struct()
                    .field(column)
                    .ifPresent(field -> partitionColumns.add(
                            field.physicalName(header.schema().mappingMode()).toLowerCase(Locale.ROOT)));
        }
        return new OffLimits(partitionColumns);
    }

    /** A first conversion to Iceberg writes its manifests long before the file by which a listing knows the folder. */
    void notice(TableHeader latest) {
        if (ForeignFeature.isIcebergCompatible(latest.protocol())) {
            hasIcebergMetadata = true;
        }
    }

    /** Learns from a listed path whether it lies in another table. */
    void notice(String path) {
        int start = 0;
        for (String name : Splitter.on('/').split(path)) {
            if (start > 0 && MARKS.contains(name)) {
                addTable(path.substring(0, start));
            } else if (path.startsWith(ICEBERG_FOLDER, start) && path.contains(".metadata.json")) {
                if (start == 0) {
                    hasIcebergMetadata = true;
                } else {
                    addTable(path.substring(0, start));
                }
            }
            start += name.length() + 1;
        }
    }

    void addTable(String folder) {
        otherTables.add(folder);
    }

    boolean hasOtherTables() {
        return !otherTables.isEmpty();
    }

    boolean isInOtherTable(String path) {
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            if (otherTables.contains(path.substring(0, slash + 1))) {
                return true;
            }
        }
        return false;
    }

    boolean contains(String path) {
        return isInOtherTable(path)
                || (hasIcebergMetadata && path.startsWith(ICEBERG_FOLDER))
                || Splitter.on('/').splitToStream(path).anyMatch(this::isHidden)
                // A name that could not be decoded cannot be compared with the log's.
                || path.indexOf(UNDECODABLE) >= 0
                // Engines disagree on which object such a path means.
                || path.startsWith("/")
                || path.contains("//");
    }

    private boolean isHidden(String name) {
        if ((!name.startsWith("_") && !name.startsWith(".")) || NOT_HIDDEN.contains(name)) {
            return false;
        }
        int equals = name.indexOf('=');
        return equals < 0
                || !partitionColumns.contains(
                        LogPaths.decode(name.substring(0, equals)).toLowerCase(Locale.ROOT));
    }
}
