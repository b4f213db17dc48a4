package dev.sluice.datafile.rules;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.MinMaxPriorityQueue;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.files.PartitionDictionary;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.ValueText;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.TrinoException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a table's files show of the time zone of its writers, which the log does not record.
 *
 * <p>Files may disagree, since writers move and are set up wrongly. The table's zone is the one that other engines use
 * today, so their files weigh more than ours, and newer ones more than older. A file refutes the catalog's zone if it
 * fits another one that all weightier files fit too. A file that fits no zone shows nothing.
 */
public final class ZoneEvidence {
    public static final String SETTING = "delta.expression-time-zone";

    private static final int MAX_AGREEING_FILES = 4096;
    private static final int MAX_DISAGREEING_FILES = 64;
    private static final Pattern OWN_FILE = Pattern.compile("(?:^|/)part-[\\p{XDigit}-]{36}(?:\\.sealed)?\\.parquet$");
    private static final Pattern OFFSET = Pattern.compile("\\d[+-]\\d\\d:\\d\\d\"");
    private static final Comparator<Witness> WEIGHTIEST_FIRST =
            Comparator.comparing(Witness::own).thenComparing(Witness::modifiedMillis, Comparator.reverseOrder());

    private final ZoneId zone;
    private final List<ZonedRule> rules;
    private final List<ColumnRef> timePartitions;
    private final List<ColumnRef> dataColumns;
    private final List<ColumnRef> printedColumns;

    /** @param printed a bound with the offset of its writer's zone, as Spark prints them */
    private record Witness(FileValues values, Optional<OffsetDateTime> printed, boolean own, long modifiedMillis) {}

    private ZoneEvidence(TableSchema schema, List<ZonedRule> rules, List<DeltaField> timePartitions) {
        this.zone = schema.zone();
        this.rules = rules;
        this.timePartitions = timePartitions.stream().map(schema::ref).toList();
        this.dataColumns = rules.stream()
                .flatMap(ZonedRule::columns)
                .filter(column -> !schema.partitionRefs().contains(column))
                .distinct()
                .toList();
        this.printedColumns = !timePartitions.isEmpty() || rules.stream().anyMatch(ZonedRule::generatesWithInstants)
                ? schema.leafColumns().stream()
                        .filter(column -> column.type() == DeltaPrimitive.TIMESTAMP)
                        .toList()
                : List.of();
    }

    /** On the zone in which generated columns and conditions were evaluated. */
    public static ZoneEvidence ofRules(TableSchema schema, RowRules declared) {
        return new ZoneEvidence(schema, ZonedRule.of(schema, declared), List.of());
    }

    /** On the zone of the partition values that name none. */
    public static ZoneEvidence ofPartitionValues(TableSchema schema) {
        return new ZoneEvidence(
                schema,
                List.of(),
                schema.partitionColumns().stream()
                        .filter(column -> column.type() == DeltaPrimitive.TIMESTAMP)
                        .toList());
    }

    static String name(ZoneId zone) {
        return zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId();
    }

    /** Whether anything depends on the zone, and files could show it. */
    public boolean matters() {
        return !rules.isEmpty() || !printedColumns.isEmpty();
    }

    /** Whether a rule that depends on the zone reads or generates one of the columns, which are named in lower case. */
    public boolean mattersTo(Set<String> columnNames) {
        return rules.stream()
                .flatMap(ZonedRule::columns)
                .anyMatch(column ->
                        columnNames.contains(column.path().getFirst().name().toLowerCase(ENGLISH)));
    }

    /** Whether all of these files fit the catalog's zone. */
    public boolean agrees(LiveChunk chunk) {
        return witnesses(chunk).allMatch(file -> fits(file, zone));
    }

    /** Goes through all of the table's files, and fails if they refute the catalog's zone. */
    public void check(Snapshot snapshot) {
        Queue<Witness> agreeing = MinMaxPriorityQueue.orderedBy(WEIGHTIEST_FIRST)
                .maximumSize(MAX_AGREEING_FILES)
                .create();
        Queue<Witness> disagreeing = MinMaxPriorityQueue.orderedBy(WEIGHTIEST_FIRST)
                .maximumSize(MAX_DISAGREEING_FILES)
                .create();
        Object lock = new Object();
        snapshot.scanAll(chunk -> witnesses(chunk).forEach(file -> {
            Queue<Witness> side = fits(file, zone) ? agreeing : disagreeing;
            synchronized (lock) {
                side.add(file);
            }
        }));
        for (Witness file = disagreeing.poll(); file != null; file = disagreeing.poll()) {
            List<ZoneId> others = zonesOf(file, agreeing);
            if (!others.isEmpty()) {
                throw refusal(file, others);
            }
        }
    }

    private List<ZoneId> zonesOf(Witness file, Queue<Witness> agreeing) {
        List<Witness> weightier = agreeing.stream()
                .filter(other -> WEIGHTIEST_FIRST.compare(other, file) < 0)
                .toList();
        return Stream.concat(
                        ZoneId.getAvailableZoneIds().stream().map(ZoneId::of),
                        file.printed().stream().map(OffsetDateTime::getOffset))
                .filter(other -> fits(file, other) && weightier.stream().allMatch(witness -> fits(witness, other)))
                .toList();
    }

    /** Names no value and no path, since the user may have no right to read them. */
    private TrinoException refusal(Witness file, List<ZoneId> others) {
        String subject = Stream.concat(
                        rules.stream().filter(rule -> !rule.mayHold(file.values(), zone)),
                        rules.stream().filter(ZonedRule::generatesWithInstants))
                .findFirst()
                .map(rule -> "the %s was evaluated".formatted(rule.description()))
                .orElse("their partition values are");
        Instant written = Instant.ofEpochMilli(file.modifiedMillis());
        List<String> offsets = others.stream()
                .map(other -> other.getRules().getStandardOffset(written))
                .distinct()
                .sorted(Comparator.comparing(ZoneOffset::getTotalSeconds))
                .map(offset -> ZoneId.ofOffset("UTC", offset).getId())
                .toList();
        return new TrinoException(
                CONFIGURATION_INVALID,
                "%s is %s, but the table's files show that %s in another time zone, whose standard time is %s. Set that catalog property to the zone of the table's other writers"
                        .formatted(
                                SETTING,
                                name(zone),
                                subject,
                                offsets.size() == 1
                                        ? offsets.getFirst()
                                        : "between %s and %s".formatted(offsets.getFirst(), offsets.getLast())));
    }

    private boolean fits(Witness file, ZoneId candidate) {
        return file.printed().stream()
                        .allMatch(time -> wholeMinutes(candidate.getRules().getOffset(time.toInstant()))
                                == wholeMinutes(time.getOffset()))
                && rulesMayHold(file.values(), candidate);
    }

    /** Offsets of long ago have seconds, which older Spark releases do not print. */
    private static int wholeMinutes(ZoneOffset offset) {
        return offset.getTotalSeconds() / 60;
    }

    private boolean rulesMayHold(FileValues values, ZoneId candidate) {
        return rules.stream().allMatch(rule -> rule.mayHold(values, candidate));
    }

    private Stream<Witness> witnesses(LiveChunk chunk) {
        BitSet positions = rules.isEmpty() ? withoutZone(chunk) : chunk.live();
        if (positions.isEmpty()) {
            return Stream.empty();
        }
        List<ColumnBounds> bounds = chunk.dataBounds(dataColumns);
        IntFunction<AddFile> actions = chunk.files().actions();
        return positions.stream().mapToObj(position -> {
            AddFile file = actions.apply(position);
            FileValues values = new FileValues(file.partitionValues(), dataColumns, bounds, position);
            // A compaction in another zone prints its own offset, but keeps the values.
            Optional<OffsetDateTime> printed =
                    file.stats().flatMap(this::printedBound).filter(time -> rulesMayHold(values, time.getOffset()));
            return new Witness(values, printed, OWN_FILE.matcher(file.path()).find(), file.modificationTime());
        });
    }

    /** The live files that have a partition value without a zone. */
    private BitSet withoutZone(LiveChunk chunk) {
        PartitionDictionary partitions = chunk.files().partitions();
        BitSet zoneless = new BitSet();
        for (int partition = 0; partition < partitions.count(); partition++) {
            Map<String, String> values = partitions.values(partition);
            zoneless.set(partition, timePartitions.stream().anyMatch(column -> dependsOnZone(column, values)));
        }
        BitSet positions = new BitSet();
        chunk.live().stream()
                .filter(position -> zoneless.get(partitions.partitionOf(position)))
                .forEach(positions::set);
        return positions;
    }

    private static boolean dependsOnZone(ColumnRef column, Map<String, String> partitionValues) {
        String text =
                PartitionValues.text(partitionValues, column.path().getFirst().physicalName());
        return !Objects.equals(
                PartitionValues.parse(column.type(), text, ZoneOffset.MIN),
                PartitionValues.parse(column.type(), text, ZoneOffset.MAX));
    }

    /** Other writers print UTC wherever they run, so that shows nothing. */
    private Optional<OffsetDateTime> printedBound(String statistics) {
        if (printedColumns.isEmpty() || !OFFSET.matcher(statistics).find()) {
            return Optional.empty();
        }
        try {
            JsonNode highest = LogJson.MAPPER.readTree(statistics).path("maxValues");
            for (ColumnRef column : printedColumns) {
                JsonNode bound = highest;
                for (String name : column.physicalPath()) {
                    bound = bound.path(name);
                }
                if (bound.isTextual()) {
                    ValueText.Time time = ValueText.parseTime(bound.textValue());
                    return time.offset()
                            .filter(offset -> !offset.equals(ZoneOffset.UTC))
                            .map(time.local()::atOffset);
                }
            }
            return Optional.empty();
        } catch (JsonProcessingException | IllegalArgumentException | DateTimeException _) {
            // Statistics that cannot be read show nothing, here as in pruning.
            return Optional.empty();
        }
    }
}
