package dev.sluice.log.text;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;

import io.airlift.units.DataSize;
import io.trino.spi.ErrorCodeSupplier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Sizes such as {@code 256mb}, {@code 128 MB} or {@code 1g}. As in Trino and Spark, a kilobyte is 1,024 bytes. */
public final class Sizes {
    private Sizes() {}

    /** In the largest unit that holds it exactly, so that it prints without loss. */
    public static DataSize parse(String name, String text, ErrorCodeSupplier code) {
        try {
            return read(text);
        } catch (IllegalArgumentException e) {
            throw Quantity.refusal(name, text, e, "a size such as '256MB' or '1.5 GB'", code);
        }
    }

    /** Empty if it is no size. */
    public static Optional<DataSize> tryParse(String text) {
        try {
            return Optional.of(read(text));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private static DataSize read(String text) {
        List<Quantity> parts = Quantity.readAll(Quantity.tidy(text));
        checkArgument(parts.size() == 1, "has more than one number");
        Quantity size = parts.getFirst();
        checkArgument(size.number().signum() >= 0, "is negative");
        BigInteger exact = size.number()
                .multiply(BigDecimal.valueOf(unit(size.unit()).inBytes()))
                .setScale(0, RoundingMode.HALF_UP)
                .toBigInteger();
        checkArgument(exact.bitLength() < Long.SIZE, "is too large");
        long bytes = exact.longValue();
        DataSize.Unit unit = List.of(DataSize.Unit.values()).reversed().stream()
                .filter(candidate -> bytes > 0 && bytes % candidate.inBytes() == 0)
                .findFirst()
                .orElse(DataSize.Unit.BYTE);
        return DataSize.of(bytes / unit.inBytes(), unit);
    }

    private static DataSize.Unit unit(String typed) {
        String word = typed.toLowerCase(ENGLISH);
        return Stream.of(DataSize.Unit.values())
                .filter(unit -> word.isEmpty() || spellings(unit).contains(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("has the unknown unit '%s'".formatted(typed)));
    }

    private static List<String> spellings(DataSize.Unit unit) {
        String word = unit.name().toLowerCase(ENGLISH);
        String letter = word.substring(0, 1);
        return unit == DataSize.Unit.BYTE
                ? List.of(letter, word, word + "s")
                : List.of(letter, word, word + "s", letter + "b", letter + "i", letter + "ib");
    }
}
