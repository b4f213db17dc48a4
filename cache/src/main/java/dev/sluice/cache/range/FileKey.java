package dev.sluice.cache.range;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** The name of one content of one file: 128 bits of a SHA-256, so that no chosen path can pass for another. */
public record FileKey(long high, long low) {
    private static final int DIGITS = 16;

    public static FileKey of(String... parts) {
        Hasher hasher = Hashing.sha256().newHasher();
        for (String part : parts) {
            hasher.putInt(part.length()).putUnencodedChars(part);
        }
        ByteBuffer hash = ByteBuffer.wrap(hasher.hash().asBytes());
        return new FileKey(hash.getLong(), hash.getLong());
    }

    public static FileKey parse(String hex) {
        return new FileKey(
                HexFormat.fromHexDigitsToLong(hex, 0, DIGITS), HexFormat.fromHexDigitsToLong(hex, DIGITS, 2 * DIGITS));
    }

    public String toHex() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
