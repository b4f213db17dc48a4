package dev.sluice.plugin.ddl;

import static io.trino.spi.type.DateType.DATE;

import dev.sluice.datafile.read.DataFileRange;
import dev.sluice.datafile.read.FilePages;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.schema.TypeWidening;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.config.SessionProperties;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A date can lie further from today than any timestamp, which makes it the one widening that can fail. This reads
 * dates as the timestamps that they would become, wherever the log and the files' footers do not prove them near enough.
 */
public record DateRangeCheck(TypeMapping types, SessionProperties sessionProperties, Parallel parallel) {
    private static final Domain TOO_FAR = Domain.create(
            ValueSet.ofRanges(
                    Range.lessThan(DATE, -TypeWidening.LAST_TIMESTAMP_DAY),
                    Range.greaterThan(DATE, TypeWidening.LAST_TIMESTAMP_DAY)),
            false);

    /** A column, or a field reached through structs, that is a date or has dates in its arrays and maps. */
    record Widened(ColumnRef before, ColumnRef after) {}

    public DateRangeCheck {
        types = types.exact();
    }

    /** Where a change of a column's type turns dates into timestamps. */
    static List<Widened> find(TableSchema schema, DeltaField before, DeltaField after) {
        return find(new Widened(schema.ref(before), schema.ref(after)), schema.mappingMode())
                .toList();
    }

    private static Stream<Widened> find(Widened column, ColumnMappingMode mode) {
        if (column.before().type() instanceof DeltaStruct struct) {
            return IntStream.range(0, struct.fields().size())
                    .mapToObj(index -> new Widened(
                            column.before().field(index, mode), column.after().field(index, mode)))
                    .flatMap(field -> find(field, mode));
        }
        return Stream.of(column)
                .filter(_ ->
                        dates(column.before().type()) > dates(column.after().type()));
    }

    private static long dates(DeltaType type) {
        return type.leaves().filter(DeltaPrimitive.DATE::equals).count();
    }

    /** Throws what a query would, after the change, for a date that is too far. */
    void run(ConnectorSession session, Snapshot table, Widened column) {
        TableSchema schema = table.schema();
        Thread statement = Thread.currentThread();
        if (schema.partitionRefs().contains(column.before())) {
            forEachFile(
                    table,
                    TupleDomain.withColumnDomains(Map.of(new FileColumn.Partition(column.before()), TOO_FAR)),
                    file -> PartitionValues.of(column.after(), file.partitionValues(), file.path()));
            return;
        }
        // Dates in arrays and maps have no bounds.
        TupleDomain<ColumnRef> suspects = column.before().type() == DeltaPrimitive.DATE
                ? TupleDomain.withColumnDomains(Map.of(column.before(), TOO_FAR))
                : TupleDomain.all();
        ReadRequest request = new ReadRequest(
                schema.mappingMode(),
                List.of(column.after()),
                false,
                suspects,
                types,
                sessionProperties.readerOptions(session),
                1);
        forEachFile(
                table,
                suspects.transformKeys(FileColumn.Data::new),
                file -> read(table.storage(), file, request, statement));
    }

    private void forEachFile(Snapshot table, TupleDomain<FileColumn> suspects, Consumer<AddFile> action) {
        FilePruner pruner = new FilePruner(table.storage(), suspects);
        table.scan(
                pruner,
                selection -> parallel.forEach(
                        selection.positions().stream()
                                .mapToObj(selection.chunk().files().actions())
                                .toList(),
                        action));
    }

    private static void read(TableStorage storage, AddFile file, ReadRequest request, Thread statement) {
        // Trino cancels a statement by interrupting its thread.
        new FilePages(storage.fileSystem(), request, MemoryContext.NO_LIMIT)
                .forEach(DataFileRange.of(storage, file), statement::isInterrupted, SourcePage::getPage);
        if (statement.isInterrupted()) {
            throw new TrinoException(StandardErrorCode.USER_CANCELED, "The check of the dates was cancelled");
        }
    }
}
