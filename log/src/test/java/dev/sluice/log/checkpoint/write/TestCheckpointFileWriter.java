package dev.sluice.log.checkpoint.write;

import static dev.sluice.log.checkpoint.write.WrittenCheckpoint.TYPES;
import static dev.sluice.log.checkpoint.write.WrittenCheckpoint.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CheckpointMetadata;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TableSchema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.junit.jupiter.api.Test;

final class TestCheckpointFileWriter {
    private static final String AS_JSON = "delta.checkpoint.writeStatsAsJson";
    private static final String AS_STRUCT = "delta.checkpoint.writeStatsAsStruct";
    private static final String STATISTICS = "{\"numRecords\":3,\"minValues\":{\"x\":1},\"tightBounds\":false}";
    private static final TableSchema TABLE = schema("p date, x bigint", "p");
    private static final AddFile PLAIN = AddFile.written("plain", Map.of("p", "2024-01-02"), 1, 2, STATISTICS);
    private static final AddFile FULL = new AddFile(
            "a%20b",
            Collections.singletonMap("p", null),
            10,
            11,
            true,
            Optional.of(STATISTICS),
            Map.of("t", "v"),
            Optional.of(new DeletionVectorDescriptor("u", "ab", OptionalInt.of(1), 36, 2)),
            OptionalLong.of(12),
            OptionalLong.of(13),
            Optional.of("liquid"));

    @Test
    void fileActionsKeepEveryField() throws IOException {
        WrittenCheckpoint checkpoint = WrittenCheckpoint.of(
                TABLE, Map.of(), false, List.of(FULL, FULL.remove(14, true), PLAIN, PLAIN.remove(15, true)));
        String common = """
                path varchar, partitionValues map(varchar, varchar), size bigint, dataChange boolean, baseRowId bigint, defaultRowCommitVersion bigint,
                deletionVector row(storageType varchar, pathOrInlineDv varchar, offset integer, sizeInBytes integer, cardinality bigint)""";
        assertThat(
                        checkpoint.read(
                                "add",
                                "row(" + common
                                        + ", modificationTime bigint, tags map(varchar, varchar), clusteringProvider varchar, stats varchar)"))
                .containsExactly(
                        "[a%20b, {p=null}, 10, false, 12, 13, [u, ab, 1, 36, 2], 11, {t=v}, liquid, " + STATISTICS
                                + "]",
                        "null",
                        "[plain, {p=2024-01-02}, 1, false, null, null, null, 2, null, null, " + STATISTICS + "]",
                        "null");
        // delta-rs cannot carry a tombstone's null partition value into its own checkpoint.
        assertThat(checkpoint.read(
                        "remove", "row(" + common + ", deletionTimestamp bigint, extendedFileMetadata boolean)"))
                .containsExactly(
                        "null",
                        "[a%20b, {}, 10, false, 12, 13, [u, ab, 1, 36, 2], 14, true]",
                        "null",
                        "[plain, {p=2024-01-02}, 1, false, null, null, null, 15, true]");
    }

    @Test
    void otherActionsKeepEveryField() throws IOException {
        WrittenCheckpoint checkpoint = WrittenCheckpoint.of(
                TABLE,
                Map.of(),
                true,
                List.of(
                        new Protocol(1, 2, Set.of(), Set.of()),
                        new Protocol(3, 7, Set.of(), Set.of("appendOnly")),
                        new Metadata(
                                "id",
                                Optional.of("n"),
                                Optional.of("é"),
                                Metadata.PARQUET,
                                Map.of(),
                                "{}",
                                List.of("p"),
                                Map.of("k", "v"),
                                OptionalLong.of(5),
                                UnknownFields.NONE),
                        new SetTransaction("app", 6, OptionalLong.of(7)),
                        new DomainMetadata("d", "{}", false),
                        new CheckpointMetadata(8)));
        assertThat(
                        checkpoint.read(
                                "protocol",
                                "row(minReaderVersion integer, minWriterVersion integer, readerFeatures array(varchar), writerFeatures array(varchar))"))
                .startsWith("[1, 2, null, null]", "[3, 7, [], [appendOnly]]", "null");
        assertThat(checkpoint.read("metaData", """
                row(id varchar, name varchar, description varchar, format row(provider varchar, options map(varchar, varchar)),
                schemaString varchar, partitionColumns array(varchar), configuration map(varchar, varchar), createdTime bigint)""").get(2)).isEqualTo("[id, n, é, [parquet, {}], {}, [p], {k=v}, 5]");
        assertThat(checkpoint
                        .read("txn", "row(appId varchar, version bigint, lastUpdated bigint)")
                        .get(3))
                .isEqualTo("[app, 6, 7]");
        assertThat(checkpoint
                        .read("domainMetadata", "row(domain varchar, configuration varchar, removed boolean)")
                        .get(4))
                .isEqualTo("[d, {}, false]");
        assertThat(checkpoint.read("checkpointMetadata", "row(version bigint)").get(5))
                .isEqualTo("[8]");
        assertThat(checkpoint.read("sidecar", "row(path varchar)")).hasSize(6).containsOnly("null");
    }

    @Test
    void propertiesChooseTheFormsOfStatistics() throws IOException {
        String json = "add.stats";
        String struct = "add.stats_parsed.minValues.x";
        String partition = "add.partitionValues_parsed.p";
        assertThat(leafPaths(Map.of(), false)).contains(json).doesNotContain(struct, partition);
        assertThat(leafPaths(Map.of(), true)).contains(json, struct, partition);
        assertThat(leafPaths(Map.of(AS_STRUCT, "false"), true)).contains(json).doesNotContain(struct, partition);
        assertThat(leafPaths(Map.of("delta.dataSkippingNumIndexedCols", "0"), true))
                .contains("add.stats_parsed.numRecords")
                .doesNotContain(struct);
        assertThat(leafPaths(
                        Map.of(AS_STRUCT, "TRUE", AS_JSON, "false", "delta.dataSkippingNumIndexedCols", "0"), false))
                .contains(struct, partition)
                .doesNotContain(json);
    }

    @Test
    void aDeletionVectorKeepsItsRowCountWithAllStatisticsOff() throws IOException {
        assertThat(WrittenCheckpoint.of(TABLE, Map.of(AS_JSON, "false"), false, List.of(FULL, PLAIN))
                        .read("add", "row(stats varchar)"))
                .containsExactly("[{\"numRecords\":3}]", "[null]");
    }

    @Test
    void partitionValuesAreTyped() throws IOException {
        String columns = "a date, b timestamp(6) with time zone, c decimal(20,1), d real, e varchar";
        AddFile file = AddFile.written(
                "f",
                Map.of("a", "2024-01-02", "B", "2024-01-01T10:00:00.000001Z", "c", "-1.5", "d", "NaN", "e", ""),
                1,
                2,
                "{}");
        assertThat(WrittenCheckpoint.of(
                                schema(columns + ", x bigint", "a", "b", "c", "d", "e"), Map.of(), true, List.of(file))
                        .read("add", "row(partitionValues_parsed row(" + columns + "))"))
                .containsExactly("[[2024-01-02, 2024-01-01 10:00:00.000001 UTC, -1.5, NaN, null]]");
    }

    @Test
    void mappedColumnsHavePhysicalNamesAndNoIds() throws IOException {
        DeltaStruct inner = new DeltaStruct(
                List.of(mapped("x", "Col-X", 2, DeltaPrimitive.LONG), mapped("v", "col-v", 3, DeltaPrimitive.VARIANT)));
        TableSchema schema = new TableSchema(
                new DeltaStruct(List.of(mapped("s", "col-s", 1, inner), mapped("p", "col-p", 4, DeltaPrimitive.LONG))),
                ColumnMappingMode.ID,
                List.of("p"));
        WrittenCheckpoint checkpoint = WrittenCheckpoint.of(
                schema,
                Map.of(),
                true,
                List.of(AddFile.written("f", Map.of("col-p", "5"), 1, 2, "{\"maxValues\":{\"col-s\":{\"col-x\":7}}}")));
        assertThat(checkpoint.leafPaths())
                .contains("add.stats_parsed.maxValues.col-s.Col-X", "add.stats_parsed.nullCount.col-s.col-v")
                .doesNotContain("add.stats_parsed.maxValues.col-s.col-v");
        assertThat(checkpoint.footer().getSchema()).noneMatch(SchemaElement::isSetField_id);
        assertThat(
                        checkpoint.read(
                                "add",
                                "row(partitionValues_parsed row(\"col-p\" bigint), stats_parsed row(maxValues row(\"col-s\" row(\"col-x\" bigint))))"))
                .containsExactly("[[5], [[[7]]]]");
    }

    @Test
    void manyActionsAreStreamedInRowGroups() throws IOException {
        List<AddFile> files = IntStream.range(0, 100_001)
                .mapToObj(index -> AddFile.written("f" + index, Map.of(), 1, 2, STATISTICS))
                .toList();
        WrittenCheckpoint checkpoint = WrittenCheckpoint.of(schema("x bigint"), Map.of(), true, files);
        assertThat(checkpoint.footer().getRow_groups())
                .extracting(RowGroup::getNum_rows)
                .containsExactly(100_000L, 1L);
        assertThat(checkpoint.read("add", "row(path varchar)"))
                .isEqualTo(files.stream().map(file -> "[" + file.path() + "]").toList());
    }

    @Test
    void aFailedCheckpointHasNoFooter() throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try (CheckpointFileWriter writer = new CheckpointFileWriter(
                output, FileSeal.UNNAMED, TABLE, Map.of(), UnknownFields.NONE, true, TYPES, "483")) {
            writer.write(PLAIN);
            assertThatThrownBy(() -> writer.write(AddFile.written("odd-file", Map.of("p", "someday"), 1, 2, "{}")))
                    .hasMessageContainingAll("someday", "odd-file");
        }
        assertThat(output.size()).isZero();
    }

    @Test
    void aFailingStreamIsReported() throws IOException {
        OutputStream closed = OutputStream.nullOutputStream();
        closed.close();
        CheckpointFileWriter writer = new CheckpointFileWriter(
                closed, FileSeal.UNNAMED, TABLE, Map.of(), UnknownFields.NONE, true, TYPES, "483");
        writer.write(PLAIN);
        assertThatThrownBy(writer::close).isInstanceOf(IOException.class);
    }

    private static List<String> leafPaths(Map<String, String> configuration, boolean structByDefault)
            throws IOException {
        return WrittenCheckpoint.of(TABLE, configuration, structByDefault, List.of(PLAIN))
                .leafPaths();
    }

    private static DeltaField mapped(String name, String physicalName, int id, DeltaType type) {
        return new DeltaField(
                name,
                type,
                true,
                Map.of(DeltaField.PHYSICAL_NAME, TextNode.valueOf(physicalName), DeltaField.ID, IntNode.valueOf(id)));
    }
}
