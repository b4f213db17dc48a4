package dev.sluice.datafile.text;

import static dev.sluice.datafile.text.Texts.column;
import static dev.sluice.datafile.text.Texts.csv;
import static dev.sluice.datafile.text.Texts.json;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdOutputStream;
import com.google.common.primitives.Bytes;
import dev.sluice.datafile.text.format.TextLimits;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestTextLimits {
    private static byte[] compress(String extension, String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream output =
                switch (extension) {
                    case "gz" -> new GZIPOutputStream(bytes);
                    case "zst" -> new ZstdOutputStream(bytes);
                    default -> new BZip2CompressorOutputStream(bytes, 1);
                }) {
            output.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "zst", "bz2"})
    void readsEveryPartOfACompressedFileOrFails(String extension) throws IOException {
        String name = "A.CSV." + extension.toUpperCase(ENGLISH);
        byte[] first = compress(extension, "a,b\n1,x\n");
        byte[] both = Bytes.concat(first, compress(extension, "2,y\n"));
        new Texts().file(name, both).cutEvery(10).gives("a bigint, b varchar", "[1, x] [2, y]");
        for (int length = 1; length < both.length; length++) {
            if (length != first.length) {
                new Texts().file(name, Arrays.copyOf(both, length)).fails(name, "corrupt");
            }
        }
        String large = new Random(1).longs(30_000).mapToObj(Long::toString).collect(joining("\n"));
        assertThat(new Texts().file(name, compress(extension, large)).rows())
                .isEqualTo(csv(large).rows());
        new Texts().file(name, "a,b\n1,2\n").fails(name, "corrupt");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "zst"})
    void refusesACompressionBomb(String extension) throws IOException {
        byte[] part = compress(extension, (" ".repeat(1 << 20) + "{}\n").repeat(4));
        byte[] bomb = Bytes.concat(Collections.nCopies(40, part).toArray(byte[][]::new));
        new Texts().file("a.json." + extension, bomb).fails("limit of 500 times");
    }

    @Test
    void limitsARecord() {
        String large = "x".repeat(TextLimits.MAX_RECORD_SIZE + 100_000);
        csv("a,b\n" + "1,x\n".repeat(10) + "2,\"" + large).fails("line 12", "limit of 16 MB");
        json("{\"a\":\"" + large + "\"}").fails("line 1", "limit of 16 MB");
        String allowed = "x".repeat(1 << 20);
        assertThat(csv("a,b\n1," + allowed).rows()).containsExactly(List.of(1L, allowed));
    }

    @Test
    void limitsColumnsAndNesting() {
        csv("a,".repeat(10_001) + "\n").fails("limit of 10000");
        json(IntStream.range(0, 10_001).mapToObj("{\"k%s\":1}\n"::formatted).collect(joining()))
                .fails("limit of 10000");
        json("{\"a\":" + "[".repeat(100_000)).fails("nesting depth", "100");
        assertThat(json("{\"a\":" + "[".repeat(90) + "]".repeat(90) + "}").rows())
                .hasSize(1);
        csv("a\n1e9999\n" + "9".repeat(5000) + "\n").into(column("a", BIGINT)).fails("line 2");
    }

    @Test
    void limitsTheNullsThatARecordStandsFor() {
        Type wide = RowType.from(IntStream.range(0, 1000)
                .mapToObj(index -> RowType.field("f" + index, BOOLEAN))
                .toList());
        json("{\"a\":[" + "{},".repeat(20_000) + "{}]}")
                .into(column("a", new ArrayType(wide)))
                .fails("more values than the limit");
    }
}
