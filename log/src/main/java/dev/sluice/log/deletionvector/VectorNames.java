package dev.sluice.log.deletionvector;

import com.google.common.base.Strings;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.text.Z85;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names a file of deletion vectors relative to the table's root, which is the form that every vacuum protects. */
public final class VectorNames {
    private static final Pattern RELATIVE =
            Pattern.compile("(?:(.+)/)?deletion_vector_([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\\.bin");

    private VectorNames() {}

    public static String fileName(UUID id) {
        return "deletion_vector_%s.bin".formatted(id);
    }

    /** As a descriptor spells it. */
    static String encode(UUID id) {
        return Z85.encode(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .flip());
    }

    static Optional<UUID> id(String fileName) {
        Matcher name = RELATIVE.matcher(fileName);
        return name.matches() ? Optional.of(UUID.fromString(name.group(2))) : Optional.empty();
    }

    /** The same vector in the file at a path below the root. Empty unless that file is named as the protocol demands. */
    public static Optional<DeletionVectorDescriptor> relative(DeletionVectorDescriptor vector, String path) {
        Matcher name = RELATIVE.matcher(path);
        if (!name.matches()) {
            return Optional.empty();
        }

        return Optional.of(new DeletionVectorDescriptor(
                "u",
                Strings.nullToEmpty(name.group(1)) + encode(UUID.fromString(name.group(2))),
                vector.offset(),
                vector.sizeInBytes(),
                vector.cardinality()));
    }

    public static DeletionVectorDescriptor absolute(DeletionVectorDescriptor vector, String logPath) {
        return new DeletionVectorDescriptor("p", logPath, vector.offset(), vector.sizeInBytes(), vector.cardinality());
    }
}
