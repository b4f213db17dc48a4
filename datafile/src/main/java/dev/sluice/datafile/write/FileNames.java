package dev.sluice.datafile.write;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.storage.FileIds;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** Paths for new files, relative to the table's root. They are for people: readers take values from the log. */
public final class FileNames {
    private static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";
    /** Not a space: delta-rs spells that otherwise when it removes the file, and would then go on reading it. */
    private static final Escaper ESCAPER = new PercentEscaper("-_.+,;@!$&()~", false);
    /** A leading dot or underscore hides a folder from vacuum; some stores drop a trailing dot. */
    private static final Pattern UNSAFE_END = Pattern.compile("^[._]|[.]$");
    // Local file systems allow 255 bytes for a name, and S3 1,024 for a key, the table's location included.
    private static final int MAX_FOLDER_LENGTH = 255;
    private static final int MAX_FOLDERS_LENGTH = 512;
    private static final int DEFAULT_PREFIX_LENGTH = 2;
    private static final int MAX_PREFIX_LENGTH = 64;

    private final FileIds ids;
    private final boolean randomPrefixes;
    private final int prefixLength;

    public FileNames(WriteTarget target, FileIds ids) {
        this.ids = ids;
        this.randomPrefixes = target.schema().mappingMode() != ColumnMappingMode.NONE
                || target.text("delta.randomizeFilePrefixes").equals("true");
        this.prefixLength =
                Math.clamp(target.property("delta.randomPrefixLength", DEFAULT_PREFIX_LENGTH), 1, MAX_PREFIX_LENGTH);
    }

    /** A path that no file has had. */
    public String next(Map<String, String> partitionValues) {
        return folders(partitionValues) + FileSeal.dataFileName(ids.next());
    }

    private String folders(Map<String, String> partitionValues) {
        if (randomPrefixes) {
            return randomPrefix();
        }
        StringBuilder folders = new StringBuilder();
        for (Map.Entry<String, String> entry : partitionValues.entrySet()) {
            String escaped = ESCAPER.escape(entry.getKey()) + "="
                    + ESCAPER.escape(requireNonNullElse(entry.getValue(), NULL_VALUE));
            String folder = UNSAFE_END
                    .matcher(escaped)
                    .replaceAll(end -> "%%%02X".formatted((int) end.group().charAt(0)));
            folders.append(folder).append('/');
            if (folder.length() > MAX_FOLDER_LENGTH || folders.length() > MAX_FOLDERS_LENGTH) {
                return randomPrefix();
            }
        }
        return folders.toString();
    }

    private String randomPrefix() {
        return ThreadLocalRandom.current()
                .ints(prefixLength, 0, Character.MAX_RADIX)
                .mapToObj(digit -> Integer.toString(digit, Character.MAX_RADIX))
                .collect(joining("", "", "/"));
    }
}
