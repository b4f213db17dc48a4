package dev.sluice.plugin.read.changes;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.datafile.read.ConstantColumns;
import dev.sluice.datafile.read.DataFileRange;
import dev.sluice.datafile.read.DataFileReader;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.changes.ChangedRows;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.retention.LastVacuum;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.ScanConfig;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.FunctionSource;
import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.TableFunctionProcessorState;
import io.trino.spi.function.table.TableFunctionSplitProcessor;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Opens the splits of {@code table_changes} on the workers. */
record ChangeReaders(
        ChangeSplits splits,
        TableCatalog catalog,
        TypeMapping types,
        SessionProperties sessionProperties,
        ScanConfig config)
        implements FunctionSource {
    /** Change files spell it so under every column mapping, and give it no field id. */
    private static final ColumnRef CHANGE_TYPE = ColumnRef.of(
            new DeltaField(TableChangesFunction.CHANGE_TYPE, DeltaPrimitive.STRING), ColumnMappingMode.NONE);

    @Override
    public Class<TableChanges> handleType() {
        return TableChanges.class;
    }

    @Override
    public ConnectorSplitSource splits(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableFunctionHandle function) {
        return splits.create(transaction, session, function);
    }

    @Override
    public TableFunctionSplitProcessor getSplitProcessor(
            ConnectorSession session,
            ConnectorTableFunctionHandle function,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorSplit split) {
        TableChanges changes = (TableChanges) function;
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            return TableErrors.naming(changes.table().name(), () -> open(session, changes, (ChangeSplit) split));
        }
    }

    private TableFunctionSplitProcessor open(ConnectorSession session, TableChanges changes, ChangeSplit split) {
        TableStorage folder = catalog.open(session, changes.table()).storage().ofTable(changes.tableId());
        try {
            return open(session, changes, folder, split);
        } catch (TrinoException e) {
            // A commit's changes last as long as the version before it.
            throw LastVacuum.explain(folder, split.rows().version() - 1, e);
        }
    }

    private TableFunctionSplitProcessor open(
            ConnectorSession session, TableChanges changes, TableStorage folder, ChangeSplit split) {
        ChangedRows rows = split.rows();
        DeletionVector skipped = DeletionVectors.read(folder, rows.skipped());
        Optional<DeletionVector> only = rows.only().map(vector -> DeletionVectors.read(folder, vector));
        if (only.isPresent() && only.get().minus(skipped).isEmpty()) {
            return () -> TableFunctionProcessorState.Finished.FINISHED;
        }

        List<ColumnRef> read = new ArrayList<>();
        List<Optional<Block>> constants = new ArrayList<>();
        for (SluiceColumn column : changes.columns()) {
            if (column.role() == SluiceColumn.Role.PARTITION) {
                constants.add(constant(
                        column.type(),
                        StoredValues.toTrino(
                                column.type(), PartitionValues.of(column.ref(), rows.partitionValues(), rows.path()))));
            } else {
                constants.add(Optional.empty());
                read.add(column.ref());
            }
        }
        if (rows.kind() == ChangedRows.Kind.RECORDED) {
            constants.add(Optional.empty());
            read.add(CHANGE_TYPE);
        } else {
            constants.add(constant(VARCHAR, utf8Slice(rows.kind() == ChangedRows.Kind.INSERTED ? "insert" : "delete")));
        }
        constants.add(constant(BIGINT, rows.version()));
        constants.add(constant(TIMESTAMP_TZ_MILLIS, DateTimeEncoding.packDateTimeWithZone(rows.timestamp(), UTC_KEY)));

        ConnectorPageSource file = DataFileReader.open(
                folder.fileSystem(),
                folder.cache(),
                new DataFileRange(
                        folder.resolve(rows.path()),
                        rows.size(),
                        rows.modificationTime(),
                        split.start(),
                        split.length(),
                        skipped,
                        OptionalLong.empty()),
                new ReadRequest(
                        changes.mappingMode(),
                        read,
                        only.isPresent(),
                        TupleDomain.all(),
                        types,
                        sessionProperties.readerOptions(session),
                        config.getDomainCompactionThreshold()),
                // Trino gives a table function no memory context.
                MemoryContext.NO_LIMIT);
        return new ChangeProcessor(changes.table().name(), file, new ConstantColumns(constants), only);
    }

    private static Optional<Block> constant(Type type, @Nullable Object value) {
        return Optional.of(TypeUtils.writeNativeValue(type, value));
    }
}
