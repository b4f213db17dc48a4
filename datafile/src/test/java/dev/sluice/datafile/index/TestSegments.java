package dev.sluice.datafile.index;

import static com.google.common.collect.Iterables.getOnlyElement;
import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.storage.TableStorage;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.spi.Page;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.RealType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class TestSegments {
    private final MemoryFileSystem files = new MemoryFileSystem();
    private final TableStorage storage = new TableStorage(files, Location.of("memory:///t"), Optional.empty());
    private final SegmentStore store = new SegmentStore(storage);

    private record Found(IndexMatches matches, IndexLookup lookup) {}

    /** Files of very different sizes, open at once, through so little memory that drafts and stripes are needed. */
    @ParameterizedTest
    @EnumSource
    void findsEveryKeyThroughSpillsAndMerges(IndexKind kind) {
        IndexDefinition index = index(kind, DeltaPrimitive.LONG);
        Random random = new Random(7);
        List<List<Long>> keys = new ArrayList<>();
        for (int write = 0; write < 3; write++) {
            IndexBuilder builder = new IndexBuilder(storage, List.of(index), List.of(BIGINT), 40_000);
            int first = keys.size();
            for (int rows : new int[] {0, 1, 30, 900, 5_000, 40_000}) {
                keys.add(random.longs(rows).boxed().toList());
            }
            for (int start = 0; start < 40_000; start += 1_000) {
                for (int file = first; file < keys.size(); file++) {
                    List<Long> all = keys.get(file);
                    builder.add(
                            file(file).path(),
                            page(
                                    BIGINT,
                                    all.subList(Math.min(start, all.size()), Math.min(start + 1_000, all.size()))));
                }
            }
            int before = store.list().size();
            IntStream.range(first, keys.size()).forEach(file -> builder.endFile(file(file)));
            assertThat(builder.retainedBytes()).isLessThan(50_000);
            assertThat(builder.finish()).hasSize(1);
            assertThat(before).as("drafts").isGreaterThan(write + 1);
            assertThat(store.list()).hasSize(write + 1);
        }
        List<SegmentFile> old = store.list();
        // Each segment twice, as after two builds at once.
        new SegmentWriter(store, index, "", 10_000)
                .rewrite(
                        store,
                        Stream.concat(old.stream(), old.stream())
                                .map(file -> store.open(index, file))
                                .toList(),
                        zone -> Optional.of(zone).filter(_ -> !zone.file().equals(file(4))));
        store.deleteSegments(old);
        assertThat(store.list()).hasSize(1);

        Indexes indexes = new Indexes(directExecutor(), 1 << 28);
        int opened = 0;
        for (int file = 0; file < keys.size(); file++) {
            for (int row = 0; row < keys.get(file).size(); row += 997) {
                IndexMatches matches = find(
                                indexes,
                                index,
                                Domain.singleValue(BIGINT, keys.get(file).get(row)),
                                keys.size())
                        .matches();
                assertThat(matches.files().stream()).contains(file, 4);
                long position = row;
                assertThat(Optional.ofNullable(matches.partialFiles().get(file))
                                .map(rows -> rows.overlaps(position, 1))
                                .orElse(true))
                        .isTrue();
                opened = Math.max(opened, matches.files().cardinality());
            }
        }
        assertThat(opened).isLessThanOrEqualTo(kind == IndexKind.BLOOM ? 3 : 2);
    }

    @Test
    void bloomFiltersKeepTheirRateAndCostOneReadForAKey() {
        IndexDefinition index = index(IndexKind.BLOOM, DeltaPrimitive.LONG);
        List<List<Object>> keys = IntStream.range(0, 400)
                .mapToObj(file -> LongStream.range(0, 1_000 + 5 * file)
                        .<Object>mapToObj(row -> file + 400 * row)
                        .toList())
                .toList();
        build(index, BIGINT, keys);
        // Merging in stripes, which the rows of this segment allow, must not move a bit.
        SegmentFile built = getOnlyElement(store.list());
        new SegmentWriter(store, index, "", 100_000).rewrite(store, List.of(store.open(index, built)), Optional::of);
        store.deleteSegments(List.of(built));

        Indexes indexes = new Indexes(directExecutor(), 1 << 28);
        long passed = 0;
        for (long key = 0; key < 3_000; key++) {
            Found found = find(indexes, index, Domain.singleValue(BIGINT, key), 400);
            assertThat(found.matches().files().get((int) (key % 400))).isTrue();
            passed += found.matches().files().cardinality() - 1;
            if (key > 0) {
                assertThat(found.lookup().requests()).as("a listing and a row").isEqualTo(2);
                assertThat(found.lookup().bytesRead()).isLessThan(100_000);
            }
        }
        assertThat(passed / (3_000.0 * 399)).isBetween(0.00002, 0.00013);
    }

    @Test
    void sortedSegmentsAreExactAndSkipWhatIsNotSelective() {
        IndexDefinition index = index(IndexKind.SORTED, DeltaPrimitive.STRING);
        Random random = new Random(11);
        List<List<Object>> keys = new ArrayList<>();
        for (int file = 0; file < 300; file++) {
            // The common key has postings in every file, and the long ones share more than is kept of a key.
            keys.add(Stream.concat(
                            Stream.of("8", "", "z".repeat(300) + file).limit(file % 4),
                            random.longs(400).mapToObj(Long::toHexString))
                    .<Object>map(Slices::utf8Slice)
                    .toList());
        }
        build(index, VARCHAR, keys);
        Indexes indexes = new Indexes(directExecutor(), 1 << 28);
        NavigableMap<Slice, BitSet> filesByKey = new TreeMap<>();
        IntStream.range(0, keys.size())
                .forEach(file -> keys.get(file)
                        .forEach(key -> filesByKey
                                .computeIfAbsent((Slice) key, _ -> new BitSet())
                                .set(file)));
        List<Slice> sorted = List.copyOf(filesByKey.keySet());
        SortedLayout layout =
                (SortedLayout) store.open(index, getOnlyElement(store.list())).layout();
        List<Range> ranges = new ArrayList<>(List.of(
                Range.equal(VARCHAR, utf8Slice("8")),
                Range.lessThanOrEqual(VARCHAR, utf8Slice("")),
                Range.greaterThan(VARCHAR, utf8Slice("z"))));
        for (int at = 2; at < sorted.size() - 100; at++) {
            if (layout.fencesBelow(sorted.get(at)) != layout.fencesBelow(sorted.get(at - 1))) {
                ranges.add(Range.equal(VARCHAR, sorted.get(at - 1)));
                ranges.add(Range.equal(VARCHAR, sorted.get(at)));
                ranges.add(Range.range(
                        VARCHAR, sorted.get(at - 2), random.nextBoolean(), sorted.get(at + 2), random.nextBoolean()));
            }
        }
        assertThat(ranges).hasSizeGreaterThan(60);
        List<Domain> domains = new ArrayList<>(ranges.stream()
                .map(range -> Domain.create(ValueSet.ofRanges(range), false))
                .toList());
        domains.add(Domain.create(ValueSet.ofRanges(ranges.subList(3, 40)), false));
        for (Domain domain : domains) {
            assertThat(find(indexes, index, domain, 300).matches().files())
                    .as("%s", domain)
                    .isEqualTo(holders(filesByKey, domain));
        }

        Slice cut = utf8Slice("z".repeat(300) + 7);
        assertThat(find(indexes, index, Domain.singleValue(VARCHAR, cut), 300)
                        .matches()
                        .files()
                        .cardinality())
                .isEqualTo(75);
        Found wide = find(
                indexes,
                index,
                Domain.create(ValueSet.ofRanges(Range.greaterThan(VARCHAR, utf8Slice("5"))), false),
                300);
        assertThat(wide.lookup().segmentsRead()).isZero();
        assertThat(wide.matches().files().cardinality()).isEqualTo(300);
    }

    @Test
    void keysSortAsValuesDo() {
        assertAscending(BIGINT, Long.MIN_VALUE, -256L, -1L, 0L, 255L, 256L, Long.MAX_VALUE);
        assertAscending(
                DoubleType.DOUBLE,
                Double.NEGATIVE_INFINITY,
                -2.0,
                -Double.MIN_VALUE,
                -0.0,
                Double.MIN_VALUE,
                1.5,
                Double.POSITIVE_INFINITY,
                Double.NaN);
        assertAscending(
                DecimalType.createDecimalType(38),
                Int128.valueOf(-2, 5),
                Int128.valueOf(-1),
                Int128.ZERO,
                Int128.valueOf(0, -1),
                Int128.valueOf(1, 0));
        assertThat(Keys.of(RealType.REAL, (Object) StoredValues.ofFloat(-0.0f)))
                .isEqualTo(Keys.of(DoubleType.DOUBLE, (Object) 0.0));
        assertThat(Keys.of(DecimalType.createDecimalType(5), (Object) (-7L)))
                .isEqualTo(Keys.of(DecimalType.createDecimalType(30), Int128.valueOf(-7)));
    }

    @ParameterizedTest
    @EnumSource
    void noFlippedBitOrCutPrunesAFile(IndexKind kind) throws IOException {
        IndexDefinition index = index(kind, DeltaPrimitive.LONG);
        build(index, BIGINT, List.of(List.of(1L, 5L), List.of(2L), List.of(5L, 9L)));
        Location location = getOnlyElement(store.list()).location();
        byte[] sound = read(location);
        assertThat(findFive(index)).containsExactly(0, 2);
        for (int at = 0; at < sound.length; at++) {
            byte[] flipped = sound.clone();
            flipped[at] ^= (byte) (1 << (at % 8));
            for (byte[] damaged :
                    List.of(flipped, Arrays.copyOf(sound, at), Arrays.copyOfRange(sound, at + 1, sound.length))) {
                files.newOutputFile(location).createOrOverwrite(damaged);
                assertThat(findFive(index)).as("damage at %s", at).containsExactly(0, 1, 2);
            }
        }

        Slice newer = wrappedBuffer(sound.clone());
        int checked = sound.length - 8;
        int directory = sound.length - 16 - newer.getInt(sound.length - 16);
        newer.setInt(checked - 4, 2);
        newer.setInt(
                checked,
                Hashing.crc32c()
                        .hashBytes(newer.byteArray(), directory, checked - directory)
                        .asInt());
        files.newOutputFile(location).createOrOverwrite(newer.byteArray());
        assertThat(findFive(index)).containsExactly(0, 1, 2);
        assertThatThrownBy(() -> store.open(index, getOnlyElement(store.list())))
                .hasMessageContaining("its version, 2, is unknown");
    }

    @Test
    void anEntryFitsOnlyItsOwnFileAndAnAbortLeavesNothing() {
        IndexDefinition index = index(IndexKind.SORTED, DeltaPrimitive.LONG);
        IndexBuilder builder = new IndexBuilder(storage, List.of(index), List.of(BIGINT), 1);
        List<IndexedFile> written =
                List.of(file(0), new IndexedFile("f1", 101, 1), new IndexedFile("f2", 100, 2), file(3));
        written.forEach(file -> builder.add(file.path(), page(BIGINT, List.of(1L))));
        assertThat(store.list()).as("drafts").isNotEmpty();
        assertThat(findFive(index)).containsExactly(0, 1, 2);
        written.subList(0, 3).forEach(builder::endFile);
        builder.finish();
        assertThat(findFive(index)).containsExactly(1, 2);
        assertThat(store.open(index, getOnlyElement(store.list())).zones()).hasSize(3);
        builder.abort();
        assertThat(store.list()).isEmpty();
    }

    private static void assertAscending(Type type, Object... values) {
        assertThat(Stream.of(values).map(value -> Keys.of(type, value)).toList())
                .isSorted()
                .doesNotHaveDuplicates();
    }

    private static BitSet holders(NavigableMap<Slice, BitSet> files, Domain domain) {
        BitSet holders = new BitSet();
        for (Range range : domain.getValues().getRanges().getOrderedRanges()) {
            Slice low = (Slice) range.getLowValue().orElse(files.firstKey());
            Slice high = (Slice) range.getHighValue().orElse(files.lastKey());
            files.subMap(
                            low,
                            range.isLowInclusive() || range.isLowUnbounded(),
                            high,
                            range.isHighInclusive() || range.isHighUnbounded())
                    .values()
                    .forEach(holders::or);
        }
        return holders;
    }

    private int[] findFive(IndexDefinition index) {
        return find(new Indexes(directExecutor(), 1 << 20), index, Domain.singleValue(BIGINT, 5L), 3)
                .matches()
                .files()
                .stream()
                .toArray();
    }

    private Found find(Indexes indexes, IndexDefinition index, Domain domain, int fileCount) {
        IndexLookup lookup = indexes.lookup(storage, List.of(index));
        BitSet all = new BitSet();
        all.set(0, fileCount);
        IndexFilter filter =
                lookup.filter(TupleDomain.withColumnDomains(Map.of(new FileColumn.Data(index.column()), domain)));
        return new Found(filter.narrow(TestSegments::file, all), lookup);
    }

    private void build(IndexDefinition index, Type type, List<List<Object>> keys) {
        IndexBuilder builder = new IndexBuilder(storage, List.of(index), List.of(type));
        for (int file = 0; file < keys.size(); file++) {
            builder.add(file(file).path(), page(type, keys.get(file)));
            builder.endFile(file(file));
        }
        builder.finish();
    }

    private byte[] read(Location location) throws IOException {
        try (InputStream input = files.newInputFile(location).newStream()) {
            return input.readAllBytes();
        }
    }

    private static Page page(Type type, List<?> values) {
        BlockBuilder block = type.createBlockBuilder(null, values.size());
        values.forEach(value -> TypeUtils.writeNativeValue(type, block, value));
        return new Page(block.build());
    }

    private static IndexedFile file(int number) {
        return new IndexedFile("f" + number, 100, 1);
    }

    private static IndexDefinition index(IndexKind kind, DeltaType type) {
        return new IndexDefinition(
                kind,
                ColumnRef.of(new DeltaField("k", type), ColumnMappingMode.NONE),
                false,
                IndexDefinitions.DEFAULT_RATE);
    }
}
