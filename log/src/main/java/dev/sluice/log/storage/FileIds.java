package dev.sluice.log.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.UUID;

/**
 * Ids for the names of new files. All ids of one statement share their first half, on every node, so that the files of a
 * statement that failed can be told from all others.
 */
public record FileIds(long statement) {
    private static final long VERSION_BITS = 0xF000L;
    private static final long VERSION_4 = 0x4000L;

    public static FileIds of(String queryId) {
        long hash = Hashing.sha256().hashString(queryId, UTF_8).asLong();
        return new FileIds((hash & ~VERSION_BITS) | VERSION_4);
    }

    /** For work that is no statement's. */
    public static FileIds random() {
        return new FileIds(UUID.randomUUID().getMostSignificantBits());
    }

    public UUID next() {
        return new UUID(statement, UUID.randomUUID().getLeastSignificantBits());
    }

    /** The text that each of the ids starts with. */
    public String prefix() {
        String id = new UUID(statement, 0).toString();
        return id.substring(0, id.indexOf("-0000-000000000000") + 1);
    }
}
