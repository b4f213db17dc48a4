package dev.sluice.log.deletionvector;

import com.google.common.primitives.Ints;
import dev.sluice.log.action.DeletionVectorDescriptor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.zip.CRC32;

/** The content of one new file of deletion vectors, which belongs directly under the table's root. */
public final class DeletionVectorFile {
    private final UUID id;
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();

    public DeletionVectorFile() {
        this(UUID.randomUUID());
    }

    public DeletionVectorFile(UUID id) {
        this.id = id;
        content.write(DeletionVectors.FILE_VERSION);
    }

    public DeletionVectorDescriptor append(DeletionVector vector) {
        byte[] data = BitmapFormat.serialize(vector);
        CRC32 checksum = new CRC32();
        checksum.update(data);
        int offset = content.size();
        content.writeBytes(Ints.toByteArray(data.length));
        content.writeBytes(data);
        content.writeBytes(Ints.toByteArray((int) checksum.getValue()));

        ByteBuffer name = ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits());
        return new DeletionVectorDescriptor(
                "u", Z85.encode(name.flip()), OptionalInt.of(offset), data.length, vector.cardinality());
    }

    public String name() {
        return DeletionVectors.fileName(id);
    }

    public int size() {
        return content.size();
    }

    public void writeTo(OutputStream output) throws IOException {
        content.writeTo(output);
    }
}
