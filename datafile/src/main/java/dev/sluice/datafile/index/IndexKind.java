package dev.sluice.datafile.index;

import static java.util.Locale.ENGLISH;

public enum IndexKind {
    BLOOM("sluice.index.bloomColumns"),
    SORTED("sluice.index.sortedColumns");

    private final String property;

    IndexKind(String property) {
        this.property = property;
    }

    /** The entry of a table's configuration that lists the columns with such an index. */
    public String property() {
        return property;
    }

    public String label() {
        return name().toLowerCase(ENGLISH);
    }
}
