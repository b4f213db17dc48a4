package dev.sluice.optimizeprocedure.race;

import static io.trino.spi.type.BigintType.BIGINT;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.HashCode;
import dev.sluice.datafile.column.RowTracking;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.schema.TableSchema;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Finds rows again in the files that a compaction has moved them to: by their ids if the table tracks rows, and otherwise by
 * all their values. Nothing can then tell equal rows apart, so any of them serves.
 */
final class MovedRows {
    /** Their fingerprints are in memory. */
    private static final long MAX_ROWS = 500_000;

    private final Race race;
    private final boolean byId;
    private final ReadRequest request;
    private final Multiset<HashCode> missing = HashMultiset.create();
    /** Of the first column alone, so that most pages need no other column decoded. */
    private final LongSet sieve = new LongOpenHashSet();

    private interface Visitor {
        void visit(SourcePage page, List<Block> first, int row);
    }

    private MovedRows(Race race) {
        TableSchema schema = race.read().schema();
        Optional<RowTracking> tracking = RowTracking.of(race.read().header());
        this.race = race;
        this.byId = tracking.isPresent();
        this.request = race.bench()
                .request(
                        schema,
                        tracking.map(columns -> columns.refs().subList(0, 1)).orElseGet(schema::dataRefs),
                        true);
    }

    /**
     * Empty unless all are found.
     *
     * @param places all the rows that the wanted ones are now among
     * @param narrow may leave out rows that are certainly not wanted
     */
    static Optional<List<FileRows>> find(
            Race race, Collection<FileRows> wanted, List<FileRows> places, UnaryOperator<FileRows> narrow) {
        long count = count(wanted);
        if (count == count(places)) {
            return Optional.of(places);
        }
        if (count > MAX_ROWS) {
            throw new TooMuchWorkException();
        }
        MovedRows search = new MovedRows(race);
        if (search.byId
                && wanted.stream().anyMatch(rows -> rows.file().baseRowId().isEmpty())) {
            return Optional.empty();
        }
        wanted.forEach(search::want);
        List<FileRows> found = new ArrayList<>();
        for (FileRows place : places) {
            if (!search.missing.isEmpty()) {
                found.add(search.takeFrom(narrow.apply(place)));
            }
        }
        found.removeIf(rows -> rows.rows().isEmpty());
        return Optional.of(found).filter(_ -> count(found) == count);
    }

    private static long count(Collection<FileRows> files) {
        return files.stream().mapToLong(file -> file.rows().cardinality()).sum();
    }

    private void want(FileRows rows) {
        visit(rows, () -> false, (page, first, row) -> {
            sieve.add(Fingerprints.of(first, row).asLong());
            missing.add(fingerprint(page, first, row));
        });
    }

    private FileRows takeFrom(FileRows place) {
        DeletionVector.Builder found = new DeletionVector.Builder();
        visit(place, missing::isEmpty, (page, first, row) -> {
            if (sieve.contains(Fingerprints.of(first, row).asLong()) && missing.remove(fingerprint(page, first, row))) {
                found.add(BIGINT.getLong(positions(page), row));
            }
        });
        return new FileRows(place.file(), found.build());
    }

    private HashCode fingerprint(SourcePage page, List<Block> first, int row) {
        return Fingerprints.of(
                byId
                        ? first
                        : IntStream.range(0, request.columns().size())
                                .mapToObj(page::getBlock)
                                .toList(),
                row);
    }

    private void visit(FileRows rows, BooleanSupplier done, Visitor visitor) {
        if (rows.rows().isEmpty()) {
            return;
        }
        race.scan(rows.file(), request, done, page -> {
            Block positions = positions(page);
            int[] chosen = IntStream.range(0, page.getPositionCount())
                    .filter(row -> rows.rows().contains(BIGINT.getLong(positions, row)))
                    .toArray();
            if (chosen.length > 0) {
                List<Block> first = List.of(
                        byId
                                ? RowTracking.rowIds(
                                        page.getBlock(0), positions, rows.file().baseRowId())
                                : page.getBlock(0));
                for (int row : chosen) {
                    visitor.visit(page, first, row);
                }
            }
        });
    }

    private static Block positions(SourcePage page) {
        return page.getBlock(page.getChannelCount() - 1);
    }
}
