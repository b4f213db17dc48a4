package dev.sluice.benchmark.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingDouble;

import com.google.common.io.Resources;
import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Run;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.measure.Work;
import dev.sluice.benchmark.measure.WrongAnswerException;
import dev.sluice.benchmark.table.TpcdsTables;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks every TPC-DS answer against the peer, then times the queries that gain most from pruning files by join keys. */
public final class TpcdsWorkload implements Workload {
    private static final int QUERIES = 99;
    private static final int TIMED = 15;
    private static final int REPORTED = 10;
    private static final List<String> MOST_PRUNED =
            List.of("q32", "q37", "q42", "q52", "q55", "q56", "q61", "q77", "q82", "q98");
    private static final int LIMIT_ROWS = 100;
    private static final String LIMIT = "LIMIT " + LIMIT_ROWS;
    /** Trino 483 keeps more digits of a quotient of decimals than 476 does, which would change answers. */
    private static final Map<String, String> PEER_ARITHMETIC =
            Map.of("deprecated.legacy-arithmetic-decimal-operators", "true");

    @Override
    public String name() {
        return "tpcds";
    }

    @Override
    public String description() {
        return "the 99 TPC-DS queries on clustered fact tables, with and without dynamic file pruning";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        try (Engines engines = Engines.startConfigured(options, PEER_ARITHMETIC);
                Client sluice = engines.sluice().connect();
                Client unpruned = engines.sluice().connect();
                Client peer = engines.peer().connect()) {
            for (Map.Entry<String, Path> table :
                    TpcdsTables.open(options.tables(), options.scale(), sluice).entrySet()) {
                sluice.register(table.getKey(), table.getValue());
                peer.register(table.getKey(), table.getValue());
            }
            unpruned.execute("SET SESSION lake.file_pruning_enabled = false");
            Sessions sessions = new Sessions(sluice, unpruned, peer);

            List<Checked> checked = new ArrayList<>();
            List<String> faults = new ArrayList<>();
            for (int number : IntStream.rangeClosed(1, QUERIES)
                    .filter(options::includesQuery)
                    .toArray()) {
                String name = String.format(Locale.ROOT, "q%02d", number);
                try {
                    checked.add(check(name, sessions));
                    Plans.writeIfAsked(
                            options, "tpcds-" + name, checked.getLast().query(), sluice, peer);
                } catch (SQLException | WrongAnswerException e) {
                    Report.progress(name + ": " + e.getMessage());
                    faults.add(name);
                }
            }
            report.figure(
                    "queries with the peer's answer",
                    checked.size() + " of " + (checked.size() + faults.size()),
                    "",
                    "all",
                    faults.isEmpty());
            report.figure(
                    "of them with no rows",
                    Long.toString(checked.stream().filter(Checked::empty).count()));
            reportGains(options, report, engines, sessions, checked);
            engines.reportControl(report);
            if (!faults.isEmpty()) {
                throw new WrongAnswerException("These TPC-DS queries failed or had different answers: " + faults);
            }
        }
    }

    @Override
    public void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        Map<String, Query> queries = new LinkedHashMap<>();
        for (String name : MOST_PRUNED) {
            queries.put(name, query(name));
        }
        List<Client> both = builds.connect("lake", Map.of(), Map.of());
        Map<String, Path> tables = TpcdsTables.open(options.tables(), options.scale(), both.getLast());
        for (Client client : both) {
            for (Map.Entry<String, Path> table : tables.entrySet()) {
                client.register(table.getKey(), table.getValue());
            }
            client.queryAll(List.copyOf(queries.values()));
        }
        builds.compareQueries(report, queries, both);
    }

    private static Query query(String name) throws IOException {
        String sql = Resources.toString(Resources.getResource("sql/presto/tpcds/" + name + ".sql"), UTF_8)
                .replace("${database}.${schema}.", "")
                .strip();
        return new Query(sql, Query.ANY_ROWS);
    }

    /** This run also warms the engines up. */
    private static Checked check(String name, Sessions sessions) throws IOException, SQLException {
        Query query = query(name);
        String sql = query.sql();
        Run ours = sessions.sluice().query(query);
        Run unpruned = sessions.unpruned().query(query);
        Run theirs = sessions.peer().query(query);
        Report.progress(String.format(
                Locale.ROOT,
                "%s, %d rows: Sluice %.3f s, without pruning %.3f s, peer %.3f s",
                name,
                ours.rows().size(),
                ours.seconds(),
                unpruned.seconds(),
                theirs.seconds()));
        if (!ours.hasSameAnswer(theirs) || !unpruned.hasSameAnswer(theirs)) {
            if (!sql.endsWith(LIMIT)
                    || Stream.of(ours, unpruned, theirs)
                            .anyMatch(run -> run.rows().size() != LIMIT_ROWS)) {
                ours.checkSameAnswer(theirs, name);
                unpruned.checkSameAnswer(theirs, name + " without pruning");
            }
            Report.progress(name + ": comparing again without its limit");
            // Rows that tie at the limit may differ, but the whole answers may not.
            Query whole = new Query(sql.substring(0, sql.length() - LIMIT.length()), Query.ANY_ROWS);
            Run expected = sessions.peer().query(whole);
            sessions.sluice().query(whole).checkSameAnswer(expected, name);
            sessions.unpruned().query(whole).checkSameAnswer(expected, name + " without pruning");
        }
        return new Checked(name, query, ours.rows().isEmpty(), ours.rowsRead(), unpruned.rowsRead());
    }

    private static void reportGains(
            Options options, Report report, Engines engines, Sessions sessions, List<Checked> checked)
            throws SQLException {
        List<Checked> candidates = checked.stream()
                .sorted(comparingDouble(Checked::shareRead))
                .limit(TIMED)
                .toList();
        List<Gain> gains = new ArrayList<>();
        for (Checked candidate : candidates) {
            // Only times are kept: the answers have been compared, with regard to ties.
            Work work = new Work(
                    candidate.name(), client -> client.query(candidate.query()).withoutRows());
            List<Series> times = engines.measureWork(
                    candidate.name() + " (pruning on, off, the peer)",
                    options.rounds(),
                    _ -> work,
                    sessions.sluice(),
                    sessions.unpruned(),
                    sessions.peer());
            gains.add(new Gain(candidate, times.get(0), times.get(1), times.get(2)));
        }
        for (Gain gain : gains.stream()
                .sorted(comparingDouble(Gain::factor).reversed())
                .limit(REPORTED)
                .toList()) {
            String name = gain.query().name();
            report.comparison(
                    String.format(
                            Locale.ROOT,
                            "%s: pruning on, reading %.0f%% of the rows",
                            name,
                            100 * gain.query().shareRead()),
                    gain.on(),
                    gain.peer());
            report.figure(
                    String.format(Locale.ROOT, "%s: pruning off, %.2fx as long", name, gain.factor()),
                    gain.off().describe());
        }
    }

    private record Sessions(Client sluice, Client unpruned, Client peer) {}

    private record Checked(String name, Query query, boolean empty, long rowsRead, long rowsReadUnpruned) {
        double shareRead() {
            return rowsReadUnpruned == 0 ? 1 : (double) rowsRead / rowsReadUnpruned;
        }
    }

    private record Gain(Checked query, Series on, Series off, Series peer) {
        double factor() {
            return off.medianSeconds() / on.medianSeconds();
        }
    }
}
