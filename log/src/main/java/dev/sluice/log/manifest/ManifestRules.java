package dev.sluice.log.manifest;

import static dev.sluice.log.features.TableConfiguration.DELETION_VECTORS;
import static dev.sluice.log.features.TableConfiguration.SYMLINK_MANIFEST;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.log.features.TableFeature;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import io.trino.spi.TrinoException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** Whoever reads a symlink manifest takes each file whole, and finds its columns by name. */
public final class ManifestRules {
    private ManifestRules() {}

    /** What a commit does to the table's files. */
    public interface FileChanges {
        boolean namesFiles();

        boolean addsVectors();

        Predicate<String> removedPaths();
    }

    public static void check(Optional<Snapshot> previous, FileChanges change, TableHeader after) {
        Optional<TableHeader> listedBefore = previous.map(Snapshot::header)
                .filter(before -> before.configuration().isEnabled(SYMLINK_MANIFEST));
        // Another engine may have left the table so. It can then still be altered and vacuumed.
        Predicate<Predicate<TableHeader>> brings =
                fault -> fault.test(after) && listedBefore.filter(fault).isEmpty();
        Predicate<TableHeader> isMapped = table -> table.schema().mappingMode() != ColumnMappingMode.NONE;
        if (brings.test(isMapped) || (isMapped.test(after) && change.namesFiles())) {
            throw unlistable("column mapping", "");
        }
        if (brings.test(table -> table.configuration().isEnabled(DELETION_VECTORS)) || change.addsVectors()) {
            throw unlistable("deletion vectors", ", or do without deletion vectors");
        }
        if (listedBefore.isEmpty()
                && previous.filter(snapshot -> keepsVectors(snapshot, change)).isPresent()) {
            throw unlistable(
                    "the deletion vectors that its files still have", ", or first rewrite those files with optimize");
        }
    }

    private static boolean keepsVectors(Snapshot previous, FileChanges change) {
        if (!previous.header().supports(TableFeature.DELETION_VECTORS)) {
            return false;
        }
        Predicate<String> isRemoved = change.removedPaths();
        AtomicBoolean found = new AtomicBoolean();
        previous.scanAll(chunk -> found.compareAndSet(
                false,
                chunk.live().stream()
                        .filter(position ->
                                chunk.files().deletionVector(position).isPresent())
                        .mapToObj(chunk.files()::path)
                        .anyMatch(isRemoved.negate())));
        return found.get();
    }

    private static TrinoException unlistable(String obstacle, String otherWay) {
        return new TrinoException(
                NOT_SUPPORTED,
                "Readers of symlink manifests would get wrong rows from a table with %s. Set %s to false%s"
                        .formatted(obstacle, SYMLINK_MANIFEST, otherWay));
    }
}
