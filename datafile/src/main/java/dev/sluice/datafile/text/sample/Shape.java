package dev.sluice.datafile.text.sample;

import dev.sluice.datafile.text.format.TextColumn;
import dev.sluice.datafile.text.format.TextLimits;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sampled values of a record, a column, a field or the elements of an array. */
public final class Shape {
    /** An object with more fields than this is a dictionary rather than a row. */
    private static final int MAX_NESTED_FIELDS = 1_000;

    private static final int MAX_TYPED_DEPTH = 32;

    private final String name;
    private final @Nullable Shape parent;
    private final int depth;
    private final Map<String, Shape> fields = new LinkedHashMap<>();
    private final Scalars scalars = new Scalars();
    private @Nullable Shape element;
    private boolean hasObjects;
    private boolean irregular;
    private boolean doubtful;
    private int descendants;
    private long lastObject = -1;
    private long objects;

    Shape(String name, @Nullable Shape parent) {
        this.name = name;
        this.parent = parent;
        this.depth = parent == null ? 0 : parent.depth + 1;
        this.irregular = depth > MAX_TYPED_DEPTH;
    }

    public void startObject() {
        hasObjects = true;
        objects++;
    }

    /** The shape of a field of the current object. */
    public Shape field(String key) {
        String normal = TextColumn.normalize(key);
        Shape field = fields.get(normal);
        if (field == null) {
            field = new Shape(parent == null ? normal : key, this);
            fields.put(normal, field);
            grow();
        }
        // A row can have neither a field without a name nor two whose names differ only in case.
        if (parent != null && (key.isEmpty() || field.lastObject == objects)) {
            giveUp();
        }
        field.lastObject = objects;
        return field;
    }

    public Shape element() {
        if (element == null) {
            element = new Shape(name, this);
        }
        return element;
    }

    /** Whether no type but that of any JSON will do, so that further values tell nothing. */
    public boolean isIrregular() {
        return irregular;
    }

    private void grow() {
        Shape overgrown = null;
        for (Shape shape = this; shape != null && !shape.irregular; shape = shape.parent) {
            shape.descendants++;
            if (shape.parent == null && shape.descendants > TextLimits.MAX_COLUMNS) {
                throw TextLimits.tooManyColumns();
            }
            if (overgrown == null && shape.parent != null && shape.descendants > MAX_NESTED_FIELDS) {
                overgrown = shape;
            }
        }
        if (overgrown != null) {
            overgrown.giveUp();
        }
    }

    private void giveUp() {
        for (Shape shape = parent; shape != null && !shape.irregular; shape = shape.parent) {
            shape.descendants -= descendants;
        }
        descendants = 0;
        irregular = true;
        fields.clear();
        element = null;
    }

    /** Notes that the column may be no more than a separator at the end of each row. */
    public void markDoubtful() {
        doubtful = true;
    }

    boolean isAbsent() {
        return doubtful && scalars.isEmpty();
    }

    String name() {
        return name;
    }

    Scalars scalars() {
        return scalars;
    }

    boolean hasObjects() {
        return hasObjects;
    }

    Map<String, Shape> fields() {
        return fields;
    }

    Optional<Shape> elements() {
        return Optional.ofNullable(element);
    }

    /** This shape and all below it. */
    Stream<Shape> all() {
        return Stream.concat(
                Stream.of(this),
                Stream.concat(fields.values().stream(), elements().stream()).flatMap(Shape::all));
    }
}
