package dev.sluice.datafile.path;

import dev.sluice.datafile.column.LeafRead;
import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.variant.Shredding;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.schema.VariantPath;
import dev.sluice.log.schema.VariantPath.Form;
import io.trino.parquet.metadata.BlockMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;

/**
 * Where a path lies in one file. It follows the shredded objects as far as they go, and the steps that are left lead
 * through the values there. A key that is shredded is never among its object's encoded fields too.
 */
public final class ShreddedPath {
    private final VariantPath path;

    /** The routes to the groups of value and typed_value that it passes, from the variant's own. */
    private final List<List<FileField>> groups = new ArrayList<>();

    /** @param variant the route from the file's column to the variant */
    public ShreddedPath(List<FileField> variant, VariantPath path) {
        this.path = path;
        Optional<List<FileField>> next = Optional.of(variant);
        while (next.isPresent()) {
            Shredding.checkValueGroup(next.get().getLast());
            groups.add(next.get());
            next = isComplete() || stopsAtIndex() ? Optional.empty() : shreddedKey();
        }
    }

    private Optional<List<FileField>> shreddedKey() {
        return typedNode()
                .filter(FileField::isStruct)
                .flatMap(object -> object.children().stream()
                        .filter(member -> member.name().equals(path.steps().get(stepsTaken())))
                        .findFirst()
                        .map(member -> Part.below(Part.below(groups.getLast(), object), member)));
    }

    VariantPath path() {
        return path;
    }

    int stepsTaken() {
        return groups.size() - 1;
    }

    boolean isComplete() {
        return stepsTaken() == path.steps().size();
    }

    private boolean stopsAtIndex() {
        return path.index(stepsTaken()).isPresent();
    }

    private Optional<FileField> typedNode() {
        return groups.getLast().getLast().child("typed_value");
    }

    /** Empty if no value needs its keys' names. */
    Optional<Part> metadata() {
        FileField variant = groups.getFirst().getLast();
        FileField metadata = variant.child("metadata").orElseThrow(() -> variant.mismatch("a variant"));
        return Optional.of(new Part(Part.below(groups.getFirst(), metadata), Shredding.binary(metadata)))
                .filter(_ -> !isComplete() || showsContainers());
    }

    private boolean showsContainers() {
        return path.form() == Form.JSON || path.form() == Form.VARIANT;
    }

    /** Empty if the encoded values of the last group do not matter. */
    Optional<Part> encoded(LeafCounts counts) {
        return encoded(groups.getLast(), counts).filter(_ -> !isComplete() || path.form() != Form.OBSTACLE);
    }

    private static Optional<Part> encoded(List<FileField> group, LeafCounts counts) {
        return group.getLast()
                .child("value")
                .map(value -> new Part(Part.below(group, value), Shredding.binary(value)))
                .filter(part -> !counts.isEmpty(part.node()));
    }

    /** Empty if the typed values of the last group do not matter. */
    Optional<Part> typed() {
        return typedNode()
                .filter(this::matters)
                .map(node -> new Part(
                        Part.below(groups.getLast(), node),
                        Shredding.ofTyped(node).field()));
    }

    private boolean matters(FileField typed) {
        if (path.form() == Form.OBSTACLE) {
            return !isComplete() && !typed.isStruct();
        }
        return typed.isPrimitive() ? isComplete() : isComplete() ? showsContainers() : stopsAtIndex();
    }

    /** The encoded values above the last group, where some may be no objects. */
    List<Part> doubtfulParents(LeafCounts counts) {
        if (typedNode().filter(FileField::isPrimitive).filter(counts::isFull).isPresent()) {
            return List.of();
        }
        return groups.subList(0, stepsTaken()).stream()
                .flatMap(group -> encoded(group, counts).stream())
                .toList();
    }

    /** The leaf whose bounds are those of a cast, in the row groups of which {@link #isWhollyTyped} holds. */
    public Optional<CastLeaf> castLeaf(TypeMapping types) {
        return typed().filter(part -> part.node().isPrimitive())
                .flatMap(part -> new TypedValues(part.node(), new PathOutput(path, types))
                        .asLeafRead()
                        .map(read -> new CastLeaf(part.node().descriptor(), read)));
    }

    /** Whether the typed leaf has all values at the path, and no subscript fails on the way to it. */
    public boolean isWhollyTyped(BlockMetadata rowGroup) {
        LeafCounts counts = new LeafCounts(List.of(rowGroup));
        return encoded(counts).stream().allMatch(part -> counts.holdsOnlyNulls(part.node()))
                && (!path.subscripts() || doubtfulParents(counts).isEmpty());
    }

    public record CastLeaf(ColumnDescriptor column, LeafRead read) {}
}
