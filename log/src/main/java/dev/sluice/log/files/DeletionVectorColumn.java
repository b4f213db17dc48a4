package dev.sluice.log.files;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.column.ByteStrings;
import dev.sluice.log.column.ColumnBytes;
import dev.sluice.log.column.Numbers;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** The deletion vector descriptors of a chunk's files. It takes next to no room where there are none. */
final class DeletionVectorColumn {
    private static final int NONE = -1;
    private static final DeletionVectorDescriptor ABSENT =
            new DeletionVectorDescriptor("", "", OptionalInt.empty(), 0, 0);

    private final BitSet present;
    private final ByteStrings storageTypes;
    private final ByteStrings paths;
    private final Numbers offsets;
    private final Numbers sizes;
    private final Numbers cardinalities;

    DeletionVectorColumn(List<AddFile> files) {
        present = new BitSet();
        for (int position = 0; position < files.size(); position++) {
            present.set(position, files.get(position).deletionVector().isPresent());
        }
        List<DeletionVectorDescriptor> vectors = present.isEmpty()
                ? List.of(ABSENT)
                : files.stream()
                        .map(file -> file.deletionVector().orElse(ABSENT))
                        .toList();
        storageTypes = ByteStrings.ofText(vectors, DeletionVectorDescriptor::storageType);
        paths = ByteStrings.ofText(vectors, DeletionVectorDescriptor::pathOrInlineDv);
        offsets = Numbers.of(vectors, vector -> vector.offset().orElse(NONE));
        sizes = Numbers.of(vectors, DeletionVectorDescriptor::sizeInBytes);
        cardinalities = Numbers.of(vectors, DeletionVectorDescriptor::cardinality);
    }

    DeletionVectorColumn(SliceInput input) {
        present = ColumnBytes.readBits(input);
        storageTypes = ByteStrings.readFrom(input);
        paths = ByteStrings.readFrom(input);
        offsets = Numbers.readFrom(input);
        sizes = Numbers.readFrom(input);
        cardinalities = Numbers.readFrom(input);
    }

    void writeTo(SliceOutput output) {
        ColumnBytes.write(output, present);
        storageTypes.writeTo(output);
        paths.writeTo(output);
        offsets.writeTo(output);
        sizes.writeTo(output);
        cardinalities.writeTo(output);
    }

    Optional<DeletionVectorDescriptor> get(int position) {
        if (!present.get(position)) {
            return Optional.empty();
        }
        int offset = (int) offsets.get(position);
        return Optional.of(new DeletionVectorDescriptor(
                storageTypes.text(position),
                paths.text(position),
                offset == NONE ? OptionalInt.empty() : OptionalInt.of(offset),
                (int) sizes.get(position),
                cardinalities.get(position)));
    }

    long cardinality(int position) {
        return present.get(position) ? cardinalities.get(position) : 0;
    }

    long retainedBytes() {
        return present.size() / Byte.SIZE
                + storageTypes.retainedBytes()
                + paths.retainedBytes()
                + offsets.retainedBytes()
                + sizes.retainedBytes()
                + cardinalities.retainedBytes();
    }
}
