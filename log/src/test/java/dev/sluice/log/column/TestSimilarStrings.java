package dev.sluice.log.column;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class TestSimilarStrings {
    @Test
    void everyTextComesBackWhole() {
        Random random = new Random(16);
        for (int round = 0; round < 2_000; round++) {
            // Few letters, of which two share their first byte, so that the ends overlap and part characters.
            List<String> texts = Stream.generate(() -> random.ints(random.nextInt(5), 0, 3)
                            .mapToObj(letter -> "aéè".substring(letter, letter + 1))
                            .collect(Collectors.joining()))
                    .limit(1 + random.nextInt(3))
                    .toList();
            SimilarStrings column = new SimilarStrings(texts);
            assertThat(IntStream.range(0, texts.size()).mapToObj(column::text)).isEqualTo(texts);
        }
    }

    @Test
    void theSharedEndsTakeNoRoom() {
        List<String> names = IntStream.range(1_000, 2_000)
                .mapToObj("part-%s-c000.snappy.parquet"::formatted)
                .toList();
        assertThat(new SimilarStrings(names).retainedBytes()).isLessThan(8L * names.size());
    }
}
