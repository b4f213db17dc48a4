package dev.sluice.optimizeprocedure.compaction;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.Test;

final class TestRewriteResult {
    private static final DeltaStruct COLUMNS = new DeltaStruct(
            List.of(new DeltaField("n", DeltaPrimitive.LONG), new DeltaField("p", DeltaPrimitive.STRING)));

    @Test
    void everyPartitionMustKeepItsLiveRows() {
        result(written("a", 4), written("a", 3), written("b", 10)).check();

        assertThatThrownBy(result(written("a", 10), written("b", 10))::check)
                .hasMessageContaining("10 rows were written for 7 live ones in the partition {p=a}");
        assertThatThrownBy(result(written("a", 7))::check).hasMessageContaining("0 rows were written for 10");
        assertThatThrownBy(result(written("a", 7), written("b", 10), written("c", 1))::check)
                .hasMessageContaining("1 rows were written for 0");
        assertThatThrownBy(result(written("a", 10), written("b", 7))::check)
                .hasMessageContaining("Nothing was committed");
    }

    /** Replaces two files of ten rows, of which three are deleted in the partition {@code a}. */
    private static RewriteResult result(AddFile... written) {
        Metadata metadata = new Metadata(
                "id",
                Optional.empty(),
                Optional.empty(),
                Metadata.PARQUET,
                Map.of(),
                COLUMNS.toJson(),
                List.of("p"),
                Map.of(),
                OptionalLong.empty(),
                UnknownFields.NONE);
        TableHeader header = new TableHeader(
                0,
                Protocols.lowestFor(metadata, Set.of()),
                metadata,
                new TableSchema(COLUMNS, ColumnMappingMode.NONE, List.of("p")),
                Map.of(),
                Map.of());
        DeletionVectorDescriptor vector = new DeletionVectorDescriptor("i", "", OptionalInt.empty(), 0, 3);
        return new RewriteResult(
                header,
                Goal.of(header, Goal.Scope.DUE, 0),
                List.of(
                        replaced("a", written("a", 10).withDeletionVector(vector, 10)),
                        replaced("b", written("b", 10))),
                new Written(List.of(written), 0));
    }

    private static FileGroup replaced(String partition, AddFile file) {
        return new FileGroup(new Partition(Map.of("p", partition)), List.of(SourceFile.of(file, OptionalLong.of(10))));
    }

    private static AddFile written(String partition, long rows) {
        return AddFile.written("file", Map.of("p", partition), 1, 0, "{\"numRecords\":%s}".formatted(rows));
    }
}
