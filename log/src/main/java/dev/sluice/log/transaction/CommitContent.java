package dev.sluice.log.transaction;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Seal;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.HeaderBuilder;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;

/**
 * A change as the commit that follows a given version.
 *
 * @param streamed how the files that are streamed beside these actions change the live files
 */
record CommitContent(TableHeader header, List<Action> actions, LiveFiles streamed) {
    /** @param previous the version that it follows; empty for a new table */
    static CommitContent of(
            DeltaTable table,
            Optional<Snapshot> previous,
            OptionalLong readVersion,
            StagedOperation change,
            Author author) {
        TableStorage storage = table.storage();
        long version = previous.map(snapshot -> snapshot.version() + 1).orElse(0L);
        Optional<TableHeader> before = previous.map(Snapshot::header);
        List<Action> wanted = before.isPresent() ? keepManifests(before.get(), change) : change.actions();
        TableHeader header = apply(storage, before, wanted, version);

        ObjectNode info = LogJson.newObject();
        long time = table.clock().millis();
        List<Action> actions = new ArrayList<>(RowIds.assign(header, wanted));
        if (header.hasInCommitTimestamps()) {
            if (before.isPresent()) {
                time = Math.max(time, timeOf(previous.get()) + 1);
            }
            info.put("inCommitTimestamp", time);
            if (before.filter(earlier -> !earlier.hasInCommitTimestamps()).isPresent()) {
                actions.removeIf(Metadata.class::isInstance);
                actions.addFirst(header.metadata()
                        .withProperties(Map.of(
                                TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_VERSION, Long.toString(version),
                                TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_TIME, Long.toString(time))));
            } else if (before.isPresent()) {
                actions.replaceAll(action ->
                        action instanceof Metadata metadata ? keepEnablement(before.get(), metadata) : action);
            }
        }
        describe(info.put("timestamp", time), header, readVersion, change, author);
        actions.addFirst(new CommitInfo(info));
        return new CommitContent(apply(storage, before, actions, version), actions, LiveFiles.NONE);
    }

    /** Manifests have readers whom no other table or version knows of, so only a statement that names the property ends them. */
    private static List<Action> keepManifests(TableHeader before, StagedOperation change) {
        String key = TableConfiguration.SYMLINK_MANIFEST;
        OperationKind kind = change.kind();
        if (!(kind.copiesVersion() || kind.replacesTable())
                || !before.configuration().isEnabled(key)) {
            return change.actions();
        }
        return change.actions().stream()
                .map(action -> action instanceof Metadata metadata
                                && (kind.copiesVersion()
                                        || new TableConfiguration(metadata.configuration())
                                                .get(key)
                                                .isEmpty())
                        ? metadata.withProperties(Map.of(key, "true"))
                        : action)
                .toList();
    }

    /** Time travel needs to know since when commits carry their time, also after the table's properties were replaced. */
    private static Metadata keepEnablement(TableHeader before, Metadata metadata) {
        Set<String> keys = Set.of(
                TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_VERSION,
                TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_TIME);
        return metadata.withProperties(Maps.filterKeys(before.metadata().configuration(), keys::contains));
    }

    /** Also proves that the table will be readable. */
    static TableHeader apply(TableStorage storage, Optional<TableHeader> before, List<Action> actions, long version) {
        HeaderBuilder builder = new HeaderBuilder(before);
        actions.forEach(builder::apply);
        return builder.build(storage, version);
    }

    private static long timeOf(Snapshot snapshot) {
        LogFile file = snapshot.lastFile();
        if (!snapshot.header().hasInCommitTimestamps()) {
            return file.modifiedMillis();
        }
        if (!file.isCommit()) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The commit %s, whose time the next must follow, is missing"
                            .formatted(snapshot.storage().logFile(LogFile.commitName(snapshot.version()))));
        }
        return LoggedCommit.read(snapshot.table(), file).requiredInCommitTimestamp(snapshot.table());
    }

    private static void describe(
            ObjectNode info, TableHeader header, OptionalLong readVersion, StagedOperation change, Author author) {
        Operation operation = change.operation();
        info.put("userId", author.user())
                .put("userName", author.user())
                .put("operation", operation.kind().historyName());
        operation.parameters().forEach(info.putObject("operationParameters").put("queryId", author.queryId())::put);
        info.put("clusterId", author.clusterId());
        readVersion.ifPresent(version -> info.put("readVersion", version));
        info.put(
                        "isolationLevel",
                        IsolationLevel.of(change, header.configuration()).logName())
                .put("isBlindAppend", change.isBlindAppend());
        ObjectNode metrics = info.putObject("operationMetrics");
        operation.metrics().forEach((name, value) -> metrics.put(name, value.toString()));
        author.comment().ifPresent(comment -> info.put("userMetadata", comment));
        if (header.configuration().isEnabled(TableConfiguration.ROW_TRACKING)) {
            info.putObject("tags").put("delta.rowTracking.preserved", "true");
        }
        info.put("engineInfo", author.engine()).put("txnId", UUID.randomUUID().toString());
    }

    byte[] bytes() {
        return Seal.commit(actions, header.version(), header.metadata().id());
    }

    CommitInfo info() {
        return (CommitInfo) actions.getFirst();
    }

    /** The commit's first line, given the CRC-32C of all that follow it. */
    byte[] firstLine(int laterLines) {
        return Seal.firstLine(info(), header.version(), header.metadata().id(), laterLines);
    }
}
