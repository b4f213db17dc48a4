package dev.sluice.plugin.read.systemtable;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_LIMIT_EXCEEDED;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.plugin.base.util.JsonTypeUtil;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Consumer;

/** {@code $transactions}: each commit that is still in the log as one JSON array of its actions, oldest first. */
record TransactionsTable(Snapshot snapshot, Type jsonType) implements MetadataTable {
    @Override
    public List<ColumnMetadata> columns() {
        return List.of(new ColumnMetadata("version", BIGINT), new ColumnMetadata("transaction", jsonType));
    }

    @Override
    public void forEachRow(TupleDomain<Integer> constraint, Consumer<List<?>> output) {
        Domain versions = constraint.getDomain(0, BIGINT);
        for (LogFile commit :
                snapshot.table().log().list(0, snapshot.version()).commits().values()) {
            if (versions.includesNullableValue(commit.version())) {
                output.accept(List.of(commit.version(), actions(commit)));
            }
        }
    }

    private String actions(LogFile commit) {
        if (commit.size() > LogJson.MAX_ACTION_BYTES) {
            throw new TrinoException(
                    SLUICE_LIMIT_EXCEEDED,
                    "The commit %s is too large to show as one value; leave its version out with a filter"
                            .formatted(snapshot.storage().logFile(commit.name())));
        }
        ArrayNode actions = LogJson.MAPPER.createArrayNode();
        JsonActionReader.readAll(
                snapshot.table(),
                commit,
                EnumSet.allOf(ActionKind.class),
                action -> actions.add(ActionWriter.toJson(action)));
        // Trino compares JSON values by their text, so it must be in Trino's own form.
        return JsonTypeUtil.jsonParse(utf8Slice(actions.toString())).toStringUtf8();
    }
}
