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

    /** Runs a table procedure, and returns one of its metrics. */
    long execute(String procedure, String metric) {
        List<String> metrics = inSluice("ALTER TABLE $table EXECUTE " + procedure);
        return metrics.stream()
                .filter(row -> row.startsWith(metric + ", "))
                .mapToLong(row -> Long.parseLong(row.substring(metric.length() + 2)))
                .findAny()
                .orElseThrow(() -> new AssertionError("%s gave no %s: %s".formatted(procedure, metric, metrics)));
    }
}
