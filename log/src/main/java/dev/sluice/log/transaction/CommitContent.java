package dev.sluice.log.transaction;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.common.primitives.Bytes;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Seal;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.HeaderBuilder;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;

/**
 * A change as the commit that follows a given version.
 *
 * @param spooledLines of a commit that has more than these actions: the CRC-32C of all of its lines but the first
 */
record CommitContent(TableHeader header, List<Action> actions, OptionalInt spooledLines) {
    /** @param previous the version that it follows; empty for a new table */
    static CommitContent of(
            TableStorage storage, Optional<Snapshot> previous, OptionalLong readVersion, StagedOperation change) {
        long version = previous.map(snapshot -> snapshot.version() + 1).orElse(0L);
        Optional<TableHeader> before = previous.map(Snapshot::header);
        TableHeader header = apply(storage, before, change.actions(), version);
        Protocols.checkWritable(header.protocol());

        ObjectNode info = LogJson.newObject();
        long time = System.currentTimeMillis();
        List<Action> actions = new ArrayList<>(RowIds.assign(header, change.actions()));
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
        describe(info.put("timestamp", time), header, readVersion, change);
        actions.addFirst(new CommitInfo(info));
        return new CommitContent(apply(storage, before, actions, version), actions, OptionalInt.empty());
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
        if (!file.name().equals(LogFile.commitName(snapshot.version()))) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The commit %s, whose time the next must follow, is missing"
                            .formatted(snapshot.storage().logFile(LogFile.commitName(snapshot.version()))));
        }
        return LoggedCommit.read(snapshot.storage(), file).requiredInCommitTimestamp(snapshot.storage());
    }

    private static void describe(
            ObjectNode info, TableHeader header, OptionalLong readVersion, StagedOperation change) {
        Author author = change.author();
        Operation operation = change.operation();
        info.put("userId", author.user()).put("userName", author.user()).put("operation", operation.name());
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

    /** The commit's first line, which no other commit can have, by its transaction id. */
    byte[] signature() {
        if (spooledLines.isPresent()) {
            return firstLine(spooledLines.getAsInt());
        }
        byte[] bytes = bytes();
        return Arrays.copyOf(bytes, Bytes.indexOf(bytes, (byte) '\n') + 1);
    }

    /** The commit's first line, given the CRC-32C of all that follow it. */
    byte[] firstLine(int laterLines) {
        return Seal.firstLine(
                (CommitInfo) actions.getFirst(),
                header.version(),
                header.metadata().id(),
                laterLines);
    }
}
