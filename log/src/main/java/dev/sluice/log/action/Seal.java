package dev.sluice.log.action;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import dev.sluice.log.json.LogJson;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * The checksum with which each JSON file that Sluice writes into a log begins, in a member that other engines ignore:
 * {@code 1:<version>:<table>:<later lines>:<first line>}. All are hexadecimal and of fixed width. The last three are the
 * CRC-32C of the table's id, of all lines but the first, and of the first line without those very digits, so that
 * a commit's time can be trusted without reading the rest. A seal of another format counts as none.
 */
public record Seal(long version, int table, int laterLines) {
    public static final String FIELD = "sluiceSeal";
    /** How much of a file tells whether it is sealed. */
    public static final int OPENING_BYTES = 74;

    private static final String FORMAT = "1";
    private static final HexFormat HEX = HexFormat.of();
    /** Matches any name in the place of commitInfo, so that damage to that is noticed too. */
    private static final Pattern OPENING = Pattern.compile(
            "\\{(?:\".{10}\":\\{)?\"" + FIELD + "\":\"" + FORMAT + ":(.{16}):(.{8}):(.{8}):(.{8})", Pattern.DOTALL);

    private static final int FIRST_LINE_GROUP = 4;

    /** The content of a commit, whose first action is its {@link CommitInfo}. */
    public static byte[] commit(List<Action> actions, long version, String tableId) {
        byte[] later = ActionWriter.toLines(actions.subList(1, actions.size()));
        return Bytes.concat(firstLine((CommitInfo) actions.getFirst(), version, tableId, checksum(later)), later);
    }

    /** A commit's first line. Its length does not depend on the CRC-32C of the later lines. */
    public static byte[] firstLine(CommitInfo info, long version, String tableId, int laterLines) {
        ObjectNode body = new Seal(version, checksum(tableId), laterLines).before((ObjectNode) info.json());
        return complete(ActionWriter.toLines(List.of(new CommitInfo(body))));
    }

    /** The content of a file that is one object. */
    public static byte[] file(ObjectNode json, long version, String tableId) {
        return complete((new Seal(version, checksum(tableId), 0).before(json) + "\n").getBytes(UTF_8));
    }

    private ObjectNode before(ObjectNode members) {
        String text = String.join(
                ":",
                FORMAT,
                HEX.toHexDigits(version),
                HEX.toHexDigits(table),
                HEX.toHexDigits(laterLines),
                HEX.toHexDigits(0));
        return LogJson.newObject().put(FIELD, text).setAll(members);
    }

    private static byte[] complete(byte[] line) {
        Matcher opening = opening(line).orElseThrow();
        byte[] digits = lineChecksum(line, opening).getBytes(ISO_8859_1);
        System.arraycopy(digits, 0, line, opening.start(FIRST_LINE_GROUP), digits.length);
        return line;
    }

    public static boolean opens(byte[] start) {
        return opening(start).isPresent();
    }

    /**
     * The seal of a file's first line, which includes the line's end.
     *
     * @throws IOException if the line does not match its seal
     */
    public static Optional<Seal> read(byte[] line) throws IOException {
        Optional<Matcher> opening = opening(line);
        if (opening.isPresent()
                && !lineChecksum(line, opening.get()).equals(opening.get().group(FIRST_LINE_GROUP))) {
            throw new IOException("its first line does not match its checksum, so it was truncated or changed");
        }
        return opening.map(parts -> new Seal(
                HexFormat.fromHexDigitsToLong(parts.group(1)),
                HexFormat.fromHexDigits(parts.group(2)),
                HexFormat.fromHexDigits(parts.group(3))));
    }

    public boolean isOfTable(String tableId) {
        return table == checksum(tableId);
    }

    private static Optional<Matcher> opening(byte[] line) {
        return Optional.of(OPENING.matcher(new String(line, 0, Math.min(line.length, OPENING_BYTES), ISO_8859_1)))
                .filter(Matcher::lookingAt);
    }

    private static String lineChecksum(byte[] line, Matcher opening) {
        CRC32C checksum = new CRC32C();
        checksum.update(line, 0, opening.start(FIRST_LINE_GROUP));
        checksum.update(line, opening.end(FIRST_LINE_GROUP), line.length - opening.end(FIRST_LINE_GROUP));
        return HEX.toHexDigits((int) checksum.getValue());
    }

    private static int checksum(String text) {
        return checksum(text.getBytes(UTF_8));
    }

    private static int checksum(byte[] bytes) {
        return Hashing.crc32c().hashBytes(bytes).asInt();
    }
}
