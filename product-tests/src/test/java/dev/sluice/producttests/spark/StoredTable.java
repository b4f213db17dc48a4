package dev.sluice.producttests.spark;

import dev.sluice.producttests.spark.Sluice.Catalog;
import java.util.List;

/** A table on any store. In statements, {@code $table} is its name and {@code $location} its folder. */
record StoredTable(Spark spark, Sluice sluice, String name, String location) {
    List<String> inSpark(String statement) {
        return spark.run(name, statement.replace("$table", sparkName()).replace("$location", location));
    }

    /** In the catalog whose SQL types hide the most: milliseconds, and variants as JSON. */
    List<String> inSluice(String statement) {
        return sluice.run(Catalog.MILLIS_JSON, statement.replace("$table", name).replace("$location", location));
    }

    String sparkName() {
        return "delta.`" + location + "`";
    }

    void register() {
        inSluice("CALL system.register_table('%s', '$table', '$location')".formatted(Sluice.SCHEMA));
    }

    void execute(String procedure) {
        inSluice("ALTER TABLE $table EXECUTE " + procedure);
    }

    List<String> files() {
        return inSluice("SELECT path FROM \"$table$files\" ORDER BY path");
    }
}
