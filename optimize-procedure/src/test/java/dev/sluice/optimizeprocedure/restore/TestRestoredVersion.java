package dev.sluice.optimizeprocedure.restore;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.log.features.TableConfiguration.APPEND_ONLY;
import static dev.sluice.log.features.TableConfiguration.COLUMN_MAPPING_MODE;
import static dev.sluice.log.features.TableConfiguration.DELETION_VECTORS;
import static dev.sluice.log.features.TableConfiguration.IN_COMMIT_TIMESTAMPS;
import static dev.sluice.log.features.TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_VERSION;
import static dev.sluice.log.features.TableConfiguration.MAX_COLUMN_ID;
import static dev.sluice.log.features.TableConfiguration.ROW_ID_COLUMN;
import static dev.sluice.optimizeprocedure.origin.CloneMode.DEEP;
import static dev.sluice.optimizeprocedure.origin.CloneMode.SHALLOW;
import static dev.sluice.optimizeprocedure.testing.MemoryLake.assertFails;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.definition.ClusteringDomain;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.schema.ColumnMapping;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.optimizeprocedure.clustering.LiquidClustering;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestRestoredVersion {
    private static final DeltaField ID = new DeltaField("id", DeltaPrimitive.LONG);
    private static final DeltaStruct THREE_COLUMNS = new DeltaStruct(
            List.of(ID, new DeltaField("p", DeltaPrimitive.LONG), new DeltaField("q", DeltaPrimitive.LONG)));
    private static final DeltaStruct MAPPED = new ColumnMapping(0).adopt(THREE_COLUMNS);

    private final MemoryLake lake = new MemoryLake();

    @Test
    void filesAreComparedByPathAndVector() {
        MemoryTable table = lake.create("t", DELETION_VECTORS, "true");
        table.add("a", "b");
        table.deleteRow("a");
        List<AddFile> then = table.live();
        table.deleteRow("a");
        table.commit(table.write("c"), new SetTransaction("stream", 7, OptionalLong.empty()));

        assertThat(table.restore(2))
                .containsEntry("num_restored_files", 1L)
                .containsEntry("num_removed_files", 2L)
                .containsEntry("removed_files_size", 20L)
                .containsEntry("num_of_files_after_restore", 2L);
        assertThat(table.live()).isEqualTo(then);
        assertThat(table.header().transactions()).containsKey("stream");
        assertThat(table.info(5).at("/operationMetrics/numRestoredFiles").asText())
                .isEqualTo("1");
        assertThat(table.info(5).at("/operationParameters/version").asText()).isEqualTo("2");
        assertThat(table.claims()).isEmpty();

        table.restore(2);
        assertThat(table.latest().version()).isEqualTo(5);

        // The data files of version 3 are all there, and only its vector is gone.
        table.vacuum();
        assertFails(() -> table.restore(3), SLUICE_MISSING_FILE, "Version 3 has been vacuumed", "deletion_vector_");
        table.restore(1);
        assertThat(table.live())
                .hasSize(2)
                .allMatch(file -> file.deletionVector().isEmpty());
    }

    @Test
    void noRowLeavesAnAppendOnlyTable() {
        MemoryTable table = lake.create("t", APPEND_ONLY, "true");
        table.add("entry");
        assertFails(() -> table.restore(0), NOT_SUPPORTED, "append-only");
        assertThat(table.latest().version()).isOne();
    }

    @Test
    void theDefinitionGoesBackButNotWhatMustNeverRepeat() {
        MemoryTable table = lake.create("t", "team", "a");
        Metadata first = table.header().metadata();
        table.define(
                MAPPED,
                List.of("p"),
                COLUMN_MAPPING_MODE,
                "name",
                MAX_COLUMN_ID,
                "3",
                IN_COMMIT_TIMESTAMPS,
                "true",
                IN_COMMIT_TIMESTAMPS_SINCE_VERSION,
                "1",
                ROW_ID_COLUMN,
                "ids",
                "owner",
                "b");
        Protocol raised = table.header().protocol();

        table.restore(0);
        assertThat(table.header().protocol()).isEqualTo(raised);
        assertThat(table.header().metadata())
                .isEqualTo(first.withProperties(Map.of(
                        MAX_COLUMN_ID,
                        "3",
                        IN_COMMIT_TIMESTAMPS,
                        "true",
                        IN_COMMIT_TIMESTAMPS_SINCE_VERSION,
                        "1",
                        ROW_ID_COLUMN,
                        "ids")));
    }

    @Test
    void aMappingModeThatWasNotInForceStaysSo() {
        MemoryTable table = lake.create("t");
        table.commit(table.header().metadata().withProperties(Map.of(COLUMN_MAPPING_MODE, "name")));
        table.define(MAPPED, List.of(), COLUMN_MAPPING_MODE, "name");

        table.restore(1);
        assertThat(table.header().schema().mappingMode()).isEqualTo(ColumnMappingMode.NONE);
    }

    @Test
    void clusteringGivesWayToPartitionsAndComesBack() {
        MemoryTable table = lake.create("t");
        table.define(THREE_COLUMNS, List.of("p"));
        table.define(THREE_COLUMNS, List.of());
        DomainMetadata keys = LiquidClustering.domain(List.of(OrderColumn.ascending(List.of("id"))));
        table.commit(table.protocolWith("clustering"), keys);

        table.restore(1);
        assertThat(table.header().supports(TableFeature.CLUSTERING)).isFalse();
        assertThat(table.header().domains()).isEmpty();
        table.restore(3);
        assertThat(table.header().supports(TableFeature.CLUSTERING)).isTrue();
        assertThat(table.header().domains()).containsValue(keys);
        table.restore(0);
        assertThat(table.header().domains()).containsValue(ClusteringDomain.NO_COLUMNS);
    }

    /** An empty cell is a property that is not set. */
    @ParameterizedTest
    @CsvSource({
        "delta.deletedFileRetentionDuration, , 2 days, 2 days",
        "delta.deletedFileRetentionDuration, 2 days, 30 days, 30 days",
        "delta.deletedFileRetentionDuration, 30 days, 2 days, 30 days",
        "delta.deletedFileRetentionDuration, 2 days, , ",
        "delta.deletedFileRetentionDuration, 30 days, , 30 days",
        "delta.deletedFileRetentionDuration, 30 days, 2 months, 2 months",
        "delta.logRetentionDuration, , 90 days, 90 days",
        "delta.logRetentionDuration, 10 days, , ",
        "delta.logRetentionDuration, 90 days, 40 days, 90 days",
        "delta.enableExpiredLogCleanup, true, false, false",
        "delta.enableExpiredLogCleanup, false, true, false"
    })
    void historyIsNeverKeptForLess(String key, String then, String now, String after) {
        MemoryTable table = lake.table("t");
        for (String value : Arrays.asList(then, now)) {
            table.define(THREE_COLUMNS, List.of(), value == null ? new String[0] : new String[] {key, value});
        }
        MemoryTable replaced = table.cloneTo("replaced", SHALLOW);

        replaced.cloneFrom(table.at(0), SHALLOW);
        table.restore(0);
        assertThat(List.of(table, replaced))
                .allSatisfy(result ->
                        assertThat(result.header().configuration().get(key)).isEqualTo(Optional.ofNullable(after)));
    }

    @Test
    void icebergsRulesForAChangeHold() {
        String compatible = "delta.enableIcebergCompatV1";
        MemoryTable table = lake.table("t");
        table.define(MAPPED, List.of("p"), COLUMN_MAPPING_MODE, "name", compatible, "true");
        table.commit(table.protocolWith("icebergCompatV1"));

        table.define(MAPPED, List.of("q"), COLUMN_MAPPING_MODE, "name");
        assertFails(() -> table.restore(1), SLUICE_UNSUPPORTED_FEATURE, "from [q] to [p]");
        MemoryTable other = lake.create("other");
        other.commit(other.protocolWith("checkConstraints", "changeDataFeed", "generatedColumns"));
        other.define(MAPPED, List.of(), COLUMN_MAPPING_MODE, "name");
        other.cloneFrom(table.at(1), DEEP);
        assertThat(other.header().protocol().writerFeatures()).contains("icebergCompatV1");

        table.define(MAPPED, List.of("p"), COLUMN_MAPPING_MODE, "name", DELETION_VECTORS, "true");
        assertFails(() -> table.restore(1), SLUICE_UNSUPPORTED_FEATURE, "deletionVectors");
    }
}
