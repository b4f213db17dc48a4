package dev.sluice.optimizeprocedure.handshake;

import static dev.sluice.log.features.TableConfiguration.DELETION_VECTORS;
import static dev.sluice.optimizeprocedure.origin.CloneMode.SHALLOW;
import static dev.sluice.optimizeprocedure.vacuum.VacuumMode.FULL;
import static dev.sluice.optimizeprocedure.vacuum.VacuumMode.LITE;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.segment.LogFile;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever is done to a table and its shallow clones, no vacuum takes a file of a version that is retained. */
final class TestSeededHistories {
    private static final Duration RETENTION = ofDays(7);

    private final MemoryLake lake = new MemoryLake();
    private final List<MemoryTable> tables = new ArrayList<>(List.of(lake.create("t", DELETION_VECTORS, "true")));

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void retainedVersionsStayWholeAndNothingElseStays(long seed) {
        Random random = new Random(seed);
        for (int step = 0; step < 80; step++) {
            MemoryTable table = tables.get(random.nextInt(tables.size()));
            List<String> live = table.livePaths().stream()
                    .map(TableFolder::fileName)
                    .sorted()
                    .toList();
            long retained =
                    random.nextLong(oldestRetained(table), table.latest().version() + 1);
            switch (live.isEmpty() ? 0 : random.nextInt(8)) {
                case 0 -> table.add("a" + step, "b" + step);
                case 1 -> table.remove(live.get(random.nextInt(live.size())));
                case 2 -> table.deleteRow(live.get(random.nextInt(live.size())));
                case 3 -> table.restore(retained);
                case 4 -> {
                    MemoryTable clone = lake.table("clone" + step);
                    clone.cloneFrom(table.at(retained), SHALLOW);
                    tables.add(clone);
                }
                case 5 -> lake.pass(ofDays(random.nextInt(8)).plusHours(1));
                default -> {
                    table.vacuum(RETENTION, random.nextBoolean() ? FULL : LITE);
                    tables.forEach(any -> LongStream.rangeClosed(
                                    oldestRetained(any), any.latest().version())
                            .forEach(any::assertWhole));
                }
            }
        }

        lake.pass(ofDays(8));
        tables.forEach(table -> table.vacuum(RETENTION, FULL));
        Set<String> needed = ConcurrentHashMap.newKeySet();
        tables.forEach(table -> lake.job("check")
                .forEachPath(table.latest(), path -> needed.add(table.folder().absolute(path))));
        assertThat(tables.stream().flatMap(table -> table.files().stream().map(table.folder()::absolute)))
                .containsExactlyInAnyOrderElementsOf(needed);
    }

    private long oldestRetained(MemoryTable table) {
        return table.table().log().listAll().commits().values().stream()
                .filter(commit -> commit.modifiedMillis() < lake.now() - RETENTION.toMillis())
                .mapToLong(LogFile::version)
                .max()
                .orElse(0);
    }
}
