package dev.sluice.cache.disk;

import dev.sluice.cache.range.ByteRange;
import dev.sluice.cache.range.Extent;
import dev.sluice.cache.range.FileKey;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * All that is known of an entry without opening its file.
 *
 * @param salt random, so that no two entries ever have one name or one encryption key
 */
record EntryName(FileKey file, ByteRange range, long downloadedMillis, long salt) {
    private static final Pattern FORM =
            Pattern.compile("([0-9a-f]{32})-(\\d{1,18})-([1-9]\\d{0,8})-(\\d{1,18})-([0-9a-f]{16})");
    private static final SecureRandom SALTS = new SecureRandom();

    static EntryName newFor(Extent extent) {
        return new EntryName(extent.file(), extent.range(), extent.downloadedMillis(), SALTS.nextLong());
    }

    static Optional<EntryName> parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(new EntryName(
                FileKey.parse(parts.group(1)),
                new ByteRange(Long.parseLong(parts.group(2)), Integer.parseInt(parts.group(3))),
                Long.parseLong(parts.group(4)),
                HexFormat.fromHexDigitsToLong(parts.group(5))));
    }

    String text() {
        return file.toHex() + "-" + range.offset() + "-" + range.length() + "-" + downloadedMillis + "-"
                + HexFormat.of().toHexDigits(salt);
    }

    /** Entries are spread over 256 folders. */
    Path in(Path folder) {
        return folder.resolve(HexFormat.of().toHexDigits((byte) salt)).resolve(text());
    }
}
