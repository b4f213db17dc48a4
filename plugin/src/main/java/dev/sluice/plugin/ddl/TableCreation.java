package dev.sluice.plugin.ddl;

import static dev.sluice.log.transaction.OperationKind.CREATE_TABLE;
import static dev.sluice.log.transaction.OperationKind.CREATE_TABLE_AS_SELECT;
import static dev.sluice.log.transaction.OperationKind.REPLACE_TABLE;
import static dev.sluice.log.transaction.OperationKind.REPLACE_TABLE_AS_SELECT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.HeaderBuilder;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.TableRequirements;
import dev.sluice.log.transaction.AllFiles;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.CreateMark;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.Leftovers;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import dev.sluice.plugin.write.Destination;
import dev.sluice.plugin.write.Inserts;
import dev.sluice.plugin.write.NewTable;
import dev.sluice.plugin.write.rules.ColumnRules;
import io.airlift.log.Logger;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.spi.ErrorType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code CREATE [OR REPLACE] TABLE [AS]}: the log first, then the name, so that a name never leads to half a table. */
public record TableCreation(
        TypeMapping types,
        TableLocations locations,
        TableProperties properties,
        TableSettings settings,
        TableCatalog catalog,
        BackgroundWork background,
        Transactions transactions,
        CatalogConfig config) {
    private static final Logger LOG = Logger.get(TableCreation.class);

    /** Delta has no char, so Trino casts one to varchar by its own rules before it is written. */
    public Optional<Type> supportedType(Type type) {
        return Optional.of(withoutChar(type)).filter(supported -> !supported.equals(type));
    }

    private Type withoutChar(Type type) {
        return switch (type) {
            case CharType _ -> VARCHAR;
            case ArrayType array -> new ArrayType(withoutChar(array.getElementType()));
            case MapType map ->
                new MapType(withoutChar(map.getKeyType()), withoutChar(map.getValueType()), types.typeOperators());
            case RowType row ->
                RowType.from(row.getFields().stream()
                        .map(field -> new RowType.Field(field.getName(), withoutChar(field.getType())))
                        .toList());
            default -> type;
        };
    }

    public Optional<ConnectorTableLayout> layout(ConnectorTableMetadata table) {
        Draft draft = define(table, Optional.empty(), Map.of());
        return Inserts.layout(draft.tableSchema(), draft.configuration().properties());
    }

    public NewTable create(
            ConnectorSession session, SluiceTransaction transaction, ConnectorTableMetadata table, SaveMode saveMode) {
        try {
            NewTable created = prepare(session, transaction, table, saveMode == SaveMode.REPLACE, Optional.empty());
            commit(session, transaction, created, operation(created, CREATE_TABLE, REPLACE_TABLE), List.of());
            return created;
        } catch (TrinoException e) {
            if (saveMode == SaveMode.FAIL || !e.getErrorCode().equals(StandardErrorCode.ALREADY_EXISTS.toErrorCode())) {
                throw e;
            }
            // With IF NOT EXISTS or OR REPLACE Trino takes that code for success. It is one only if a rival made the
            // table.
            boolean hasRival = transactions
                    .outsideTransaction(session)
                    .metastore()
                    .getRelation(table.getTable())
                    .isPresent();
            if (hasRival && saveMode == SaveMode.IGNORE) {
                throw e;
            }
            throw new TrinoException(
                    hasRival ? StandardErrorCode.TRANSACTION_CONFLICT : StandardErrorCode.INVALID_TABLE_PROPERTY,
                    e.getRawMessage(),
                    e);
        }
    }

    /** Creates the empty storage of a materialized view. If a replacement stops halfway, the old view is computed. */
    void createView(
            ConnectorSession session,
            SluiceTransaction transaction,
            ConnectorTableMetadata storage,
            String definition,
            boolean replace) {
        NewTable created = prepare(session, transaction, storage, replace, Optional.of(definition));
        commit(session, transaction, created, operation(created, CREATE_TABLE, REPLACE_TABLE), List.of());
        if (created.replacedVersion().isPresent()) {
            transaction.metastore().redefineView(created.destination().table(), definition);
        }
    }

    public NewTable begin(
            ConnectorSession session, SluiceTransaction transaction, ConnectorTableMetadata table, boolean replace) {
        NewTable created = prepare(session, transaction, table, replace, Optional.empty());
        if (needsMark(created)) {
            TableStorage storage =
                    transaction.open(session, created.destination().table()).storage();
            CreateMark.of(storage).write(storage);
        }
        return created;
    }

    /** Whether a later create may come to the same folder, and must know the files of this one should it fail. */
    private boolean needsMark(NewTable table) {
        return table.replacedVersion().isEmpty()
                && !catalog.isPrivate(table.destination().table());
    }

    private NewTable prepare(
            ConnectorSession session,
            SluiceTransaction transaction,
            ConnectorTableMetadata table,
            boolean replace,
            Optional<String> view) {
        Optional<TableEntry> existing = replace ? transaction.entry(table.getTable()) : Optional.empty();
        existing.filter(_ -> view.isEmpty()).ifPresent(MaterializedViews::checkIsTable);
        Optional<Snapshot> old = existing.map(entry -> transaction.latest(session, entry));
        old.ifPresent(snapshot -> {
            transaction.write(session, table.getTable(), snapshot).checkCanCommit(REPLACE_TABLE);
            Replacement.check(session, transaction, table, snapshot);
        });
        Optional<TableHeader> replaced = old.map(Snapshot::header);
        // Refuses a wrong definition before a place is reserved.
        var _ = define(table, replaced, Map.of()).metadata();
        TableEntry entry =
                existing.orElseGet(() -> reserve(session, transaction, table).withView(view));
        Optional<TableRequirements> required = TableHeader.requirements(transaction.open(session, entry), replaced);
        Draft draft = define(
                table, replaced, required.map(TableRequirements::properties).orElse(Map.of()));
        view.ifPresent(_ -> draft.request(TableFeature.DOMAIN_METADATA));
        Metadata metadata = draft.metadata();
        Protocol lowest = draft.protocol(replaced.map(TableHeader::protocol));
        Protocol protocol = required.map(needs -> needs.addTo(lowest)).orElse(lowest);
        required.ifPresent(needs -> needs.check(protocol, metadata));

        HeaderBuilder builder = new HeaderBuilder(config.getExpressionTimeZone());
        List.of(protocol, metadata).forEach(builder::apply);
        draft.domainChanges().forEach(builder::apply);
        List<Type> inputTypes =
                table.getColumns().stream().map(ColumnMetadata::getType).toList();
        long version = replaced.map(before -> before.version() + 1).orElse(0L);
        Destination destination = TableErrors.naming(
                entry.name(),
                () -> Destination.of(
                        entry, builder.build(transaction.open(session, entry).storage(), version), inputTypes));
        return new NewTable(
                destination,
                protocol,
                metadata,
                draft.domainChanges(),
                replaced.stream().mapToLong(TableHeader::version).findFirst());
    }

    public void finish(ConnectorSession session, SluiceTransaction transaction, NewTable table, List<Action> written) {
        commit(
                session,
                transaction,
                table,
                operation(table, CREATE_TABLE_AS_SELECT, REPLACE_TABLE_AS_SELECT)
                        .withOutputMetrics(written),
                written);
    }

    private Draft define(ConnectorTableMetadata table, Optional<TableHeader> replaced, Map<String, String> required) {
        Draft draft = TableDefinitions.define(
                table, properties.forNewTable(settings.others(table.getProperties()), required), types, replaced);
        replaced.stream()
                .flatMap(old -> Replacement.domainChanges(old).stream())
                .forEach(draft::setDomain);
        settings.apply(draft, Maps.transformValues(table.getProperties(), Optional::of));
        ColumnRules.spellConstraints(draft);
        return draft;
    }

    private TableEntry reserve(ConnectorSession session, SluiceTransaction transaction, ConnectorTableMetadata table) {
        TableEntry entry = locations.forNewTable(
                session, transaction, table.getTable(), TableProperties.location(table.getProperties()));
        DeltaTable folder = transaction.open(session, entry);
        transaction.statement(session).onRollback(() -> {
            if (catalog.isPrivate(entry)) {
                Erasure.deleteFolder(folder.storage());
            }
        });
        transaction.writeNew(session, entry.name(), folder).checkCanCommit(CREATE_TABLE);
        return entry;
    }

    private static Operation operation(NewTable table, OperationKind ifNew, OperationKind ifReplacing) {
        return new Operation(table.replacedVersion().isPresent() ? ifReplacing : ifNew)
                .withParameter("partitionBy", LogJson.toText(table.metadata().partitionColumns()))
                .withParameter("properties", LogJson.toText(table.metadata().configuration()));
    }

    private void commit(
            ConnectorSession session,
            SluiceTransaction transaction,
            NewTable table,
            Operation operation,
            List<Action> written) {
        TableEntry entry = table.destination().table();
        List<Action> actions = Lists.newArrayList(
                Iterables.concat(List.of(table.protocol(), table.metadata()), table.domains(), written));
        if (table.replacedVersion().isEmpty()) {
            commitFirstVersion(session, transaction, entry, StagedOperation.of(operation, actions));
            return;
        }
        Snapshot old = transaction.at(session, entry, table.replacedVersion().orElseThrow());
        // A protocol that stays as it is is not written again.
        actions.remove(old.header().protocol());
        transaction.write(session, entry.name(), old).ownAdded(written);
        transaction.apply(StagedOperation.of(operation, actions)
                .reading(AllFiles.scan(old))
                .with(TableErrors.naming(entry.name(), () -> AllFiles.removals(old))));
    }

    private void commitFirstVersion(
            ConnectorSession session, SluiceTransaction transaction, TableEntry entry, StagedOperation first) {
        DeltaTable folder = transaction.open(session, entry);
        TableStorage storage = folder.storage();
        if (!transaction.statement(session).keepOnRollback()) {
            throw new TrinoException(
                    StandardErrorCode.TRANSACTION_ALREADY_ABORTED,
                    "The statement was cancelled, and its files are gone");
        }
        List<Location> mark = catalog.isPrivate(entry)
                ? List.of()
                : List.of(CreateMark.of(storage).in(storage));
        TableTransaction write = transaction.writeNew(session, entry.name(), folder);
        write.ownAdded(first.actions());
        write.own(mark);
        transaction.apply(first);
        mark.forEach(file -> removeMark(storage, file));
        try {
            transaction.metastore().createTable(entry, session.getUser(), session.getQueryId());
        } catch (TrinoException e) {
            // Only a refusal proves that the name was not created; after any other failure it may lead here.
            if (e.getErrorCode().getType() == ErrorType.USER_ERROR) {
                undo(entry, folder, first);
            }
            throw e;
        }
    }

    private static void removeMark(TableStorage storage, Location mark) {
        try {
            storage.fileSystem().deleteFile(mark);
        } catch (IOException e) {
            LOG.warn(e, "%s stays until a vacuum", mark);
        }
    }

    private void undo(TableEntry entry, DeltaTable folder, StagedOperation first) {
        TableStorage storage = folder.storage();
        try {
            background.awaitIdle(storage);
            if (catalog.isPrivate(entry)) {
                Erasure.deleteFolder(storage);
                return;
            }
            LogListing log = folder.log().listAll();
            if (log.latestVersion().orElse(0) == 0) {
                deleteFirstVersion(storage, log);
                Leftovers.discard(
                        storage,
                        first.actions(AddFile.class)
                                .map(file -> storage.resolve(file.path()))
                                .toList());
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn(e, "The table at %s got no name and could not be removed", storage.root());
        }
    }

    /** With its checksum and checkpoint. The commit goes last, since until then no other table can start there. */
    private static void deleteFirstVersion(TableStorage storage, LogListing log) throws IOException {
        List<Location> commit = log.commits().values().stream()
                .map(file -> storage.logFile(file.name()))
                .toList();
        List<Location> others = new ArrayList<>();
        for (FileIterator files = storage.fileSystem().listFiles(storage.logDirectory()); files.hasNext(); ) {
            Location file = files.next().location();
            if (commit.stream().map(Location::fileName).noneMatch(file.fileName()::equals)) {
                others.add(file);
            }
        }
        storage.fileSystem().deleteFiles(others);
        storage.fileSystem().deleteFiles(commit);
    }
}
