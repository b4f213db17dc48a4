package dev.sluice.plugin.read;

import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static java.lang.Math.floorDiv;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ActionParser;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.bounds.End;
import dev.sluice.log.bounds.OrderKey;
import dev.sluice.log.files.DecodeBudget;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.ColumnFacts;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.Selection;
import dev.sluice.log.pruning.TopFiles;
import dev.sluice.log.pruning.Verdict;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.SchemaJson;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.airlift.slice.Slices;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.testing.MaterializedRow;
import java.nio.file.Files;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Holds what a table's log is taken to prove against the rows themselves. A query takes a tenth of a second and a claim
 * a microsecond, so this tries every range and order of every column.
 */
final class LogClaims {
    private final TableSchema schema;
    private final TypeMapping types;
    private final LiveChunk chunk;

    /** The ids of each file's live rows. */
    private final List<List<Integer>> ids;

    LogClaims(Lake lake, String table, int timestampPrecision) {
        Log log = new Log(lake.folder(table));
        Metadata metadata = (Metadata) ActionParser.parse(ActionKind.METADATA, log.action(0, "metaData"));
        String mapping = metadata.configuration().getOrDefault("delta.columnMapping.mode", "none");
        schema = new TableSchema(
                SchemaJson.parseSchema(metadata.schemaString()),
                ColumnMappingMode.valueOf(mapping.toUpperCase(ENGLISH)),
                metadata.partitionColumns());
        types = new TypeMapping(lake.trino().getPlannerContext().getTypeManager(), timestampPrecision, false);
        Map<String, AddFile> files = new TreeMap<>();
        for (long version = 1; Files.exists(log.commit(version)); version++) {
            log.actions(version, "remove")
                    .forEach(file -> files.remove(name(file.get("path").asText())));
            log.actions(version, "add")
                    .forEach(file -> files.put(
                            name(file.get("path").asText()), (AddFile) ActionParser.parse(ActionKind.ADD, file)));
        }
        chunk = new LiveChunk(new FileChunk(List.copyOf(files.values()))).withBudget(new DecodeBudget(Long.MAX_VALUE));
        List<MaterializedRow> rows =
                lake.run("SELECT id, \"$path\" FROM " + table).getMaterializedRows();
        ids = files.keySet().stream()
                .map(file -> rows.stream()
                        .filter(row -> name((String) row.getField(1)).equals(file))
                        .map(row -> (Integer) row.getField(0))
                        .toList())
                .toList();
        assertThat(ids.stream().mapToInt(List::size).sum()).isEqualTo(rows.size());
    }

    private static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** @param textOfRow by its id, null for NULL */
    void check(String name, AwkwardType awkward, IntFunction<String> textOfRow) {
        SluiceColumn column = SluiceColumn.visible(schema, types).stream()
                .filter(candidate -> candidate.name().equals(name))
                .findAny()
                .orElseThrow();
        List<List<Object>> values = ids.stream()
                .map(file -> file.stream()
                        .map(id -> stored(column, textOfRow.apply(id)))
                        .toList())
                .toList();
        domains(column, awkward).forEach(domain -> checkVerdicts(column, domain, values));
        checkFacts(column, values);
        if (!awkward.isFloatingPoint()) {
            for (SortOrder order : SortOrder.values()) {
                IntStream.rangeClosed(1, ids.size() * 3).forEach(rows -> checkTop(column, order, rows, values));
            }
        }
    }

    private static Object stored(SluiceColumn column, String text) {
        return "".equals(text) && column.role() == SluiceColumn.Role.DATA
                ? Slices.EMPTY_SLICE
                : PartitionValues.parse(column.ref().type(), text == null ? null : text.replace(" UTC", ""));
    }

    private static Stream<Domain> domains(SluiceColumn column, AwkwardType awkward) {
        Type type = column.type();
        List<Object> constants = awkward.values().stream()
                .map(text -> StoredValues.toTrino(type, stored(column, text)))
                .filter(value -> value != null && !TypeUtils.isFloatingPointNaN(type, value))
                .toList();
        List<ValueSet> above = constants.stream()
                .flatMap(value -> Stream.of(Range.greaterThan(type, value), Range.greaterThanOrEqual(type, value)))
                .map(range -> ValueSet.ofRanges(range))
                .toList();
        // Rays, the ranges between two of them, and all that lies outside those.
        return Stream.concat(
                        above.stream(),
                        above.stream().flatMap(low -> above.stream().map(low::subtract)))
                .flatMap(values -> Stream.of(values, values.complement()))
                .flatMap(values -> Stream.of(Domain.create(values, false), Domain.create(values, true)));
    }

    private void checkVerdicts(SluiceColumn column, Domain domain, List<List<Object>> values) {
        Selection selection = new FilePruner(
                        null, TupleDomain.withColumnDomains(Map.of(column.fileColumn(), domain)), Optional.empty())
                .select(chunk);
        for (int file = 0; file < values.size(); file++) {
            Verdict verdict = selection.verdict(file);
            for (Object value : values.get(file)) {
                boolean matches = domain.includesNullableValue(StoredValues.toTrino(column.type(), value));
                if (verdict == (matches ? Verdict.NO_ROW : Verdict.ALL_ROWS)) {
                    throw new AssertionError(
                            "%s in %s gives %s for %s".formatted(column, domain, verdict, values.get(file)));
                }
            }
        }
    }

    private void checkFacts(SluiceColumn column, List<List<Object>> values) {
        DeltaType type = column.ref().type();
        ColumnFacts facts = ColumnFacts.of(chunk, List.of(column.fileColumn())).getFirst();
        for (int file = 0; file < values.size(); file++) {
            String subject = column + " with " + values.get(file);
            List<Object> present =
                    values.get(file).stream().filter(Objects::nonNull).toList();
            facts.valueCount(file)
                    .ifPresent(count -> assertThat(count).as(subject).isEqualTo(present.size()));
            for (End end : End.values()) {
                Optional<Object> extreme = present.stream()
                        .filter(value -> !TypeUtils.isFloatingPointNaN(
                                column.type(), StoredValues.toTrino(column.type(), value)))
                        .min(Comparator.comparing(value -> OrderKey.of(type, value), end::compare));
                if (facts.mayHoldValue(file) && facts.isExact(file, end)) {
                    assertThat(extreme)
                            .as(subject)
                            .contains(facts.outer(file, end).toStored(type));
                }
                if (facts.mayHoldValue(file)) {
                    facts.inner(file, end)
                            .ifPresent(key -> assertThat(
                                            extreme.filter(value -> !end.isBeyond(key, OrderKey.of(type, value))))
                                    .as(subject)
                                    .isPresent());
                }
            }
        }
    }

    private void checkTop(SluiceColumn column, SortOrder order, int rows, List<List<Object>> values) {
        boolean inMilliseconds = column.type().equals(TIMESTAMP_TZ_MILLIS);
        Comparator<Object> ascending = Comparator.comparing(value ->
                OrderKey.of(column.ref().type(), inMilliseconds ? (Object) floorDiv((Long) value, 1000) : value));
        Comparator<Object> ofValues = order.isAscending() ? ascending : ascending.reversed();
        Comparator<Object> comparator =
                order.isNullsFirst() ? Comparator.nullsFirst(ofValues) : Comparator.nullsLast(ofValues);
        List<Object> first = values.stream()
                .flatMap(List::stream)
                .sorted(comparator)
                .limit(rows)
                .toList();
        TopFiles top = new TopFiles(column.fileColumn(), order, rows, inMilliseconds);
        top.survey(new FilePruner(null, TupleDomain.all(), Optional.empty()).select(chunk));
        BitSet needed = top.narrow(chunk, chunk.live());
        for (int file = 0; file < values.size(); file++) {
            if (!needed.get(file)
                    && values.get(file).stream().anyMatch(value -> comparator.compare(value, first.getLast()) <= 0)) {
                throw new AssertionError(
                        "The first %s of %s %s skip %s".formatted(rows, column, order, values.get(file)));
            }
        }
    }
}
