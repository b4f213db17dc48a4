package dev.sluice.datafile.text;

import static dev.sluice.datafile.text.Texts.column;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.CharMatcher;
import dev.sluice.datafile.text.format.TextFormat;
import io.airlift.json.JsonMapperProvider;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

final class TestTextRoundTrip {
    private static final int SEEDS = Integer.getInteger("sluice.seeds", 60);
    private static final List<String> PIECES = List.of(
            "\"",
            "\"\"",
            ",",
            ";",
            "\n",
            "\r\n",
            "\r",
            "\t",
            " ",
            "a",
            "1",
            "é",
            "\uD83D\uDE00",
            "\\",
            "}\n{",
            "\",\"",
            "\n1,2,3\n",
            "#");

    private static <T> T pick(Random random, List<T> options) {
        return options.get(random.nextInt(options.size()));
    }

    private static List<List<Object>> rows(Random random) {
        // Some files have no quotes at all, and some have nothing but what could end a field.
        List<String> pieces = pick(
                random, List.of(PIECES, PIECES, List.of("a", " ", "é"), List.of(",", "\n", ";"), List.of("a\"", "\n")));
        List<List<Object>> rows = new ArrayList<>();
        for (int index = 0; index < 60; index++) {
            String text = IntStream.range(0, random.nextInt(8))
                    .mapToObj(_ -> pick(random, pieces))
                    .collect(joining());
            List<Object> row = Arrays.asList(
                    text, random.nextLong() >> random.nextInt(64), Double.longBitsToDouble(random.nextLong()));
            boolean empty = random.nextInt(6) == 0;
            row.replaceAll(value -> empty || random.nextInt(8) == 0 ? null : value);
            rows.add(row);
        }
        rows.add(List.of("x", Long.MIN_VALUE, -0.0));
        return rows;
    }

    private static String toCsv(List<List<Object>> rows, String separator, Random random) {
        StringBuilder text = new StringBuilder(String.join(separator, "s", "n", "d"));
        String newline = pick(random, List.of("\n", "\r\n", "\r"));
        for (List<Object> row : rows) {
            text.append(newline)
                    .append(row.stream().map(value -> toField(value, separator)).collect(joining(separator)));
        }
        return text + (random.nextBoolean() ? newline : "");
    }

    private static String toField(@Nullable Object value, String separator) {
        String text = Objects.toString(value, "");
        boolean quote = value != null
                && (text.isEmpty()
                        || text.startsWith("\"")
                        || CharMatcher.anyOf(separator + "\r\n").matchesAnyOf(text));
        return quote ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }

    private static String toJson(List<List<Object>> rows, int style) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        List<String> records = new ArrayList<>();
        for (List<Object> row : rows) {
            Map<String, Object> object = new LinkedHashMap<>();
            IntStream.range(0, 3).forEach(index -> object.put("snd".substring(index, index + 1), row.get(index)));
            records.add((style == 1 ? mapper.writerWithDefaultPrettyPrinter() : mapper.writer())
                    .writeValueAsString(object));
        }
        return style == 2 ? "[" + String.join(",\n", records) + "]" : String.join("\n", records);
    }

    private static Texts typed(Texts texts) {
        return texts.into(column("s", VARCHAR), column("n", BIGINT), column("d", DOUBLE));
    }

    @Test
    void csvGivesTheSameRowsWhereverItIsCut() {
        int cuts = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            List<List<Object>> rows = rows(random);
            Texts texts = typed(Texts.csv(toCsv(rows, pick(random, List.of(",", ";", "\t")), random)));
            for (int stride : new int[] {Integer.MAX_VALUE, 40 + random.nextInt(40), 100 + random.nextInt(500)}) {
                assertThat(texts.cutEvery(stride).rows())
                        .as("seed %s, stride %s", seed, stride)
                        .isEqualTo(rows);
            }
            cuts += texts.filledRanges() - 1;
        }
        assertThat(cuts).isGreaterThan(2 * SEEDS);
    }

    @Test
    void jsonGivesTheSameRowsWhereverItIsCut() throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            List<List<Object>> rows = rows(random);
            Texts texts = typed(Texts.json(toJson(rows, seed % 3))).cutEvery(20 + random.nextInt(500));
            assertThat(texts.rows()).as("seed %s", seed).isEqualTo(rows);
            assertThat(texts.filledRanges() > 1).isEqualTo(seed % 3 != 2);
        }
    }

    @Test
    void aQuotedFieldFullOfRecordsIsNeverCut() {
        String records = "1,x\n".repeat(50_000);
        Texts texts = Texts.csv("a,b\n" + "0,y\n".repeat(200) + "2,\"" + records + "\"\n" + records)
                .cutEvery(70_000);
        assertThat(texts.rows()).hasSize(50_201).contains(List.of(2L, records));
        assertThat(texts.filledRanges()).isGreaterThan(2);
    }

    /** A damaged file fails with an error of ours, or gives the same rows whether or not it is cut. */
    @Test
    void damageNeverDependsOnTheCuts() throws IOException {
        for (int seed = 0; seed < 5 * SEEDS; seed++) {
            Random random = new Random(seed);
            boolean csv = random.nextBoolean();
            byte[] bytes = (csv ? toCsv(rows(random), ",", random) : toJson(rows(random), seed % 3)).getBytes(UTF_8);
            for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
                bytes[random.nextInt(bytes.length)] = (byte) "\"\n,{}[]:x\\0.\u00FF".charAt(random.nextInt(13));
            }
            Texts texts = new Texts().file(csv ? "a.csv" : "a.json", bytes);
            if (random.nextBoolean()) {
                typed(texts).rescuing();
            }
            Optional<List<List<Object>>> whole = attempt(texts);
            assertThat(attempt(texts.cutEvery(200 + random.nextInt(400))))
                    .as("seed %s", seed)
                    .isEqualTo(whole);
        }
    }

    private static Optional<List<List<Object>>> attempt(Texts texts) {
        try {
            return Optional.of(texts.rows());
        } catch (TrinoException e) {
            assertThat(e).hasMessageStartingWith("Cannot read memory:///a.");
            return Optional.empty();
        }
    }

    @Test
    void whatTravelsSurvivesJackson() throws IOException {
        TextFormat format = Texts.csv("a;b\n1,5;31/01/2026\n")
                .with("skip_rows", "0")
                .nulls("NA")
                .schema()
                .format();
        ObjectMapper mapper = new JsonMapperProvider().get();
        assertThat(mapper.readValue(mapper.writeValueAsString(format), TextFormat.class))
                .isEqualTo(format);
    }
}
