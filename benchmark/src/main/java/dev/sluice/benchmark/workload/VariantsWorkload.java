package dev.sluice.benchmark.workload;

import static java.util.stream.Collectors.joining;

import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engine;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Folders;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.PeakHeap;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Run;
import dev.sluice.benchmark.measure.Series;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** One key of many documents. The peer cannot read shredded files, so it gets the same documents whole, and as text. */
public final class VariantsWorkload implements Workload {
    private static final int DOCUMENTS = 500_000;
    private static final int KEYS = 20;
    private static final int KINDS = 50;
    private static final int FILES = 200;
    private static final int FACTOR = 10;
    private static final int ROUNDS = 9;
    private static final Duration WARM_UP = Duration.ofSeconds(10);

    private static final double MOST_TIMES_A_COLUMN = 1.5;
    private static final double TIMES_THE_PEER = 5;
    private static final double UNREAD_PERCENT = 99;

    private static final String SHREDDING =
            "extra_properties = MAP(ARRAY['delta.enableVariantShredding'], ARRAY['true'])";
    private static final String KEY = "json_extract_scalar(doc, '$.kind')";
    private static final String INTEGER_KEY = "CAST(json_extract_scalar(doc, '$.id') AS bigint)";

    @Override
    public String name() {
        return "variants";
    }

    @Override
    public String description() {
        return "grouping and filtering by one key of shredded 20-key documents";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        Path home = options.directory().resolve(name());
        Folders.delete(home);
        long documents = Math.round(DOCUMENTS * options.scale());
        try (Engines engines = Engines.start(options, Map.of());
                Client sluice = engines.sluice().connect();
                Client peer = engines.peer().connect()) {
            Report.progress("Writing the documents");
            sluice.execute("CREATE TABLE texts WITH (%s) AS %s".formatted(at(home, "texts"), texts(documents)));
            sluice.execute("CREATE TABLE whole WITH (%s) AS SELECT id, kind, json_parse(doc) AS doc FROM texts"
                    .formatted(at(home, "whole")));
            peer.register("texts", home.resolve("texts"));
            peer.register("whole", home.resolve("whole"));

            // There a copy keeps the binary form, so that its time is that of shredding.
            engines.sluice()
                    .createCatalog(
                            "exact", Map.of("delta.variant-type", "variant"), Map.of("whole", home.resolve("whole")));
            try (Client exact = engines.sluice().connect("exact")) {
                measureShredding(engines, exact, home, report);
            }
            sluice.register("usual", home.resolve("usual"));
            sluice.register("tenfold", home.resolve("tenfold"));

            measureGrouping(engines, sluice, peer, options, report);
            measureFilter(engines, sluice, peer, documents, report);
            engines.reportControl(report);
        }
    }

    /** Besides the id and the kind, the keys hold numbers, short texts, decimals and booleans in turn. */
    private static String texts(long documents) {
        String others = IntStream.range(2, KEYS)
                .mapToObj(key -> {
                    String number = "CAST(id * %s %% %s AS varchar)".formatted(7919 * key, 1009 * key);
                    String value =
                            switch (key % 4) {
                                case 0 -> number;
                                case 1 -> "'\"item ' || %s || '\"'".formatted(number);
                                case 2 -> number + " || '.25'";
                                default -> "if(id %% %s = 0, 'true', 'false')".formatted(key);
                            };
                    return "',\"key%s\":', %s".formatted(key, value);
                })
                .collect(joining(", "));
        return """
                SELECT id, kind, concat('{"id":', CAST(id AS varchar), ',"kind":"', kind, '"', %s, '}') AS doc
                FROM (SELECT id, 'kind ' || CAST(id * 31 %% %s AS varchar) AS kind FROM TABLE(sequence(1, %s)) AS ids (id))""".formatted(others, KINDS, documents);
    }

    private static void measureShredding(Engines engines, Client exact, Path home, Report report)
            throws IOException, SQLException {
        Report.progress("Shredding");
        exact.execute(copy(home, "warm", 1));
        long usualHeap = PeakHeap.addedBy(engines.sluice(), exact, copy(home, "usual_sampled", 1));
        long tenfoldHeap = PeakHeap.addedBy(engines.sluice(), exact, copy(home, "tenfold_sampled", FACTOR));
        engines.awaitQuiet();
        Series usual = new Series(List.of(exact.time(copy(home, "usual", 1))));
        engines.awaitQuiet();
        Series tenfold = new Series(List.of(exact.time(copy(home, "tenfold", FACTOR))));
        report.figure("shredding", usual.describe());
        report.figure("shredding ten times as many", tenfold.describe());
        GrowthWorkload.reportGrowth(report, "shredding", usual, tenfold, usualHeap, tenfoldHeap);
    }

    private static String copy(Path home, String table, int copies) {
        return "CREATE TABLE %s WITH (%s, %s) AS %s"
                .formatted(
                        table,
                        at(home, table),
                        SHREDDING,
                        String.join(" UNION ALL ", Collections.nCopies(copies, "SELECT * FROM whole")));
    }

    private static void measureGrouping(Engines engines, Client sluice, Client peer, Options options, Report report)
            throws IOException, SQLException {
        Query byKey = grouping(KEY, "usual", 1);
        Query byColumn = grouping("kind", "usual", 1);
        Query tenfoldByKey = grouping(KEY, "tenfold", FACTOR);
        Query tenfoldByColumn = grouping("kind", "tenfold", FACTOR);
        Query ofWhole = grouping(KEY, "whole", 1);
        Query ofTexts = grouping(KEY, "texts", 1);
        Query byIntegerKey = grouping(INTEGER_KEY + " % " + KINDS, "tenfold", FACTOR);
        Query byInteger = grouping("id % " + KINDS, "tenfold", FACTOR);
        engines.warmUp(
                WARM_UP, List.of(byKey, byColumn, tenfoldByKey, tenfoldByColumn, byIntegerKey, byInteger), sluice);
        engines.warmUp(WARM_UP, List.of(ofWhole, ofTexts), peer);

        Series column = time(engines, "by a column", ROUNDS, byColumn, sluice, sluice.query(byKey));
        Run answer = column.runs().getFirst();
        Series key = time(engines, "by a key", ROUNDS, byKey, sluice, answer);
        Series tenfoldColumn = time(engines, "tenfold by a column", ROUNDS, tenfoldByColumn, sluice, answer);
        Series tenfoldKey = time(engines, "tenfold by a key", ROUNDS, tenfoldByKey, sluice, answer);
        Run integers = sluice.query(byInteger);
        Series integerColumn = time(engines, "tenfold by an integer column", ROUNDS, byInteger, sluice, integers);
        Series integerKey = time(engines, "tenfold by an integer key", ROUNDS, byIntegerKey, sluice, integers);
        Series peerWhole = time(engines, "variants", options.rounds(), ofWhole, peer, answer);
        Series peerTexts = time(engines, "texts", options.rounds(), ofTexts, peer, answer);
        Series unshredded = time(engines, "unshredded", options.rounds(), ofWhole, sluice, answer);

        report.figure("grouping by a column", column.describe());
        report.within("grouping by a key", key, MOST_TIMES_A_COLUMN, "a column", column);
        report.comparison("grouping by a key; the peer reads variants", key, peerWhole, TIMES_THE_PEER);
        report.comparison("grouping by a key; the peer reads text", key, peerTexts, TIMES_THE_PEER);
        report.comparison("grouping by a key; neither is shredded", unshredded, peerWhole);
        report.within(
                "grouping ten times as many by a key", tenfoldKey, MOST_TIMES_A_COLUMN, "a column", tenfoldColumn);
        report.within(
                "grouping ten times as many by an integer key",
                integerKey,
                MOST_TIMES_A_COLUMN,
                "a column",
                integerColumn);
        GrowthWorkload.reportGrowth(
                report,
                "grouping",
                key,
                tenfoldKey,
                PeakHeap.addedBy(engines.sluice(), sluice, byKey.sql()),
                PeakHeap.addedBy(engines.sluice(), sluice, tenfoldByKey.sql()));
    }

    /** Has the same answer on every table. */
    private static Query grouping(String key, String table, int copies) {
        return new Query("SELECT %s, count(*) / %s FROM %s GROUP BY 1".formatted(key, copies, table), KINDS);
    }

    private static void measureFilter(Engines engines, Client sluice, Client peer, long documents, Report report)
            throws SQLException {
        Report.progress("Cutting the documents into files");
        // The partitions only fix the number of files. The filter says nothing about them.
        sluice.execute(
                "CREATE TABLE cut WITH (partitioned_by = ARRAY['part'], %s) AS SELECT *, (id - 1) * %s / %s AS part FROM whole"
                        .formatted(SHREDDING, FILES, documents));
        String filter = "SELECT id, kind FROM %s WHERE " + INTEGER_KEY + " = " + documents / 3;
        Query lookup = new Query(filter.formatted("cut"), 1);
        Query ofWhole = new Query(filter.formatted("whole"), 1);
        Series theirs = engines.measure("filter", 1, _ -> ofWhole, peer).getFirst();
        Series ours =
                time(engines, "filter", ROUNDS, lookup, sluice, theirs.runs().getFirst());
        report.comparison("a filter on a key", ours, theirs);

        long files = number(sluice, "SELECT count(*) FROM \"cut$files\"");
        long read = Plans.metric(Plans.verbose(sluice, lookup.sql()), "filesSelected");
        double unread = 100.0 * (files - read) / files;
        report.figure(
                "files that the filter leaves unread",
                String.format(Locale.ROOT, "%.1f%% of %d", unread, files),
                "0%",
                String.format(Locale.ROOT, "%.0f%%", UNREAD_PERCENT),
                unread >= UNREAD_PERCENT);
    }

    private static Series time(Engines engines, String work, int rounds, Query query, Client client, Run answer)
            throws SQLException {
        Series times = engines.measure(work, rounds, _ -> query, client).getFirst();
        times.runs().forEach(run -> answer.checkSameAnswer(run, query.sql()));
        return times;
    }

    private static long number(Client client, String sql) throws SQLException {
        return (Long) client.query(new Query(sql, 1)).rows().getFirst().getFirst();
    }

    private static String at(Path home, String table) {
        return "location = " + Engine.literal("file://" + home.resolve(table));
    }
}
