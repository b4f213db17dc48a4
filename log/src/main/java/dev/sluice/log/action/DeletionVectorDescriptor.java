package dev.sluice.log.action;

import java.util.Optional;
import java.util.OptionalInt;

public record DeletionVectorDescriptor(
        String storageType, String pathOrInlineDv, OptionalInt offset, int sizeInBytes, long cardinality) {
    public String uniqueId() {
        return storageType + pathOrInlineDv + (offset.isPresent() ? "@" + offset.getAsInt() : "");
    }

    public static boolean areSame(Optional<DeletionVectorDescriptor> one, Optional<DeletionVectorDescriptor> other) {
        return one.map(DeletionVectorDescriptor::uniqueId).equals(other.map(DeletionVectorDescriptor::uniqueId));
    }
}
