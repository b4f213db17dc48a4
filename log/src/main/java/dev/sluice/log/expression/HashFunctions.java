package dev.sluice.log.expression;

import static dev.sluice.log.expression.FunctionTable.ANY;
import static dev.sluice.log.expression.Operand.BYTES;
import static dev.sluice.log.expression.Operand.INT;
import static dev.sluice.log.schema.DeltaPrimitive.FLOAT;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;

import com.google.common.hash.Hashing;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.airlift.slice.XxHash64;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** Digests, and the two hashes by which Spark tables are put in buckets. */
final class HashFunctions {
    private static final long SEED = 42;

    private HashFunctions() {}

    private interface Algorithm {
        long hash(long seed, Slice bytes);
    }

    static void define(FunctionTable table) {
        table.define("hash", 1, ANY, terms -> hash(INTEGER, terms, HashFunctions::murmur3));
        table.define("xxhash64", 1, ANY, terms -> hash(LONG, terms, XxHash64::hash));
        table.strict(
                "crc32",
                LONG,
                BYTES,
                bytes -> Hashing.crc32().hashBytes(bytes.getBytes()).padToLong());
        table.strict("md5", STRING, BYTES, bytes -> digest("MD5", bytes));
        table.strict("sha sha1", STRING, BYTES, bytes -> digest("SHA-1", bytes));
        table.strict("sha2", STRING, BYTES, INT, (bytes, length) -> {
            long bits = length == 0 ? 256 : length;
            return Set.of(224L, 256L, 384L, 512L).contains(bits) ? digest("SHA-" + bits, bytes) : null;
        });
    }

    private static String digest(String algorithm, Slice bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(bytes.getBytes()));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Term hash(DeltaType result, List<Term> terms, Algorithm algorithm) {
        if (!terms.stream().map(Term::type).allMatch(DeltaType::isOrdered)) {
            throw Errors.unsupported("maps and variants cannot be hashed");
        }
        return Term.of(result, terms, row -> {
            long hash = SEED;
            for (Term term : terms) {
                hash = add(hash, term.evaluate(row), term.type(), algorithm);
            }
            return hash;
        });
    }

    /** Each value's hash is the seed of the next. NULL changes nothing. */
    private static long add(long seed, Object value, DeltaType type, Algorithm algorithm) {
        if (!(value instanceof List<?> parts)) {
            return value == null ? seed : algorithm.hash(seed, bytes(value, type));
        }
        long hash = seed;
        for (int index = 0; index < parts.size(); index++) {
            DeltaType part = type instanceof DeltaStruct struct
                    ? struct.fields().get(index).type()
                    : ((DeltaArray) type).elementType();
            hash = add(hash, parts.get(index), part, algorithm);
        }
        return hash;
    }

    private static Slice bytes(Object value, DeltaType type) {
        return switch (value) {
            case Boolean truth -> fourBytes(truth ? 1 : 0);
            case Long whole -> SparkTypes.bits(type) < Long.SIZE ? fourBytes(whole) : eightBytes(whole);
            // Adding zero turns -0.0 into 0.0.
            case Double real ->
                type == FLOAT
                        ? fourBytes(Float.floatToIntBits(real.floatValue() + 0.0f))
                        : eightBytes(Double.doubleToLongBits(real + 0.0));
            case BigDecimal number -> {
                DeltaDecimal decimal = (DeltaDecimal) type;
                BigInteger unscaled = number.setScale(decimal.scale()).unscaledValue();
                yield decimal.isShort() ? eightBytes(unscaled.longValueExact()) : wrappedBuffer(unscaled.toByteArray());
            }
            case LocalDate date -> fourBytes(date.toEpochDay());
            case LocalDateTime time -> eightBytes(TimeValues.toMicros(time));
            case String text -> utf8Slice(text);
            default -> (Slice) value;
        };
    }

    private static Slice fourBytes(long value) {
        return eightBytes(value).slice(0, Integer.BYTES);
    }

    private static Slice eightBytes(long value) {
        Slice bytes = Slices.allocate(Long.BYTES);
        bytes.setLong(0, value);
        return bytes;
    }

    /** No library computes this Murmur3: Spark takes each byte after the last whole block for a block of its own. */
    private static long murmur3(long seed, Slice bytes) {
        int hash = (int) seed;
        int offset = 0;
        while (offset < bytes.length()) {
            boolean whole = bytes.length() - offset >= Integer.BYTES;
            int block = whole ? bytes.getInt(offset) : bytes.getByte(offset);
            offset += whole ? Integer.BYTES : 1;
            hash ^= Integer.rotateLeft(block * 0xcc9e2d51, 15) * 0x1b873593;
            hash = Integer.rotateLeft(hash, 13) * 5 + 0xe6546b64;
        }
        hash ^= bytes.length();
        hash = (hash ^ (hash >>> 16)) * 0x85ebca6b;
        hash = (hash ^ (hash >>> 13)) * 0xc2b2ae35;
        return hash ^ (hash >>> 16);
    }
}
