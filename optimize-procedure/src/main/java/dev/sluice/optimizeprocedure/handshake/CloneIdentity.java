package dev.sluice.optimizeprocedure.handshake;

/**
 * A shallow clone, as the tables whose files it names know it.
 *
 * @param schema with {@code table}, its name when it was made
 * @param uri its folder, as {@link TableFolder#uri} spells it
 */
public record CloneIdentity(String schema, String table, String uri, String tableId) {
    boolean isSameTable(CloneIdentity other) {
        return uri.equals(other.uri) && tableId.equals(other.tableId);
    }
}
