package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Run;
import dev.sluice.benchmark.measure.Series;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Times statements that write, on each catalog in turn, and checks that they leave the same rows. */
final class Turns {
    private Turns() {}

    /** Only its statements are timed. */
    record Trial(List<String> statements, Inspection result) {
        Run perform(BucketCatalog catalog) throws IOException, SQLException {
            double seconds = 0;
            for (String statement : statements) {
                seconds += catalog.client().time(statement).seconds();
            }
            return new Run(catalog.name(), result.read().rows(), seconds, 0);
        }
    }

    interface Inspection {
        Run read() throws IOException, SQLException;
    }

    interface Preparation {
        Trial prepare(BucketCatalog catalog) throws IOException, SQLException;
    }

    /** The {@link Series#early} runs of work that has not been warmed up. */
    static List<Series> measureEarly(
            Engines engines, String work, Preparation preparation, List<BucketCatalog> catalogs)
            throws IOException, SQLException {
        return Series.early(measure(engines, work + ", early", Series.EARLY_ROUNDS, preparation, catalogs));
    }

    /** Gives a series for each catalog. */
    static List<Series> measure(
            Engines engines, String work, int rounds, Preparation preparation, List<BucketCatalog> catalogs)
            throws IOException, SQLException {
        List<List<Run>> runs =
                catalogs.stream().<List<Run>>map(_ -> new ArrayList<>()).toList();
        for (int round = 0; round < rounds; round++) {
            StringJoiner times = new StringJoiner(", ");
            for (int index = 0; index < catalogs.size(); index++) {
                BucketCatalog catalog = catalogs.get(index);
                Trial trial = preparation.prepare(catalog);
                engines.awaitQuiet();
                Run run = trial.perform(catalog);
                runs.get(index).add(run);
                runs.getFirst().getLast().checkSameAnswer(run, work);
                times.add(String.format(Locale.ROOT, "%s %.3f s", catalog.name(), run.seconds()));
            }
            Report.progress("%s, %d of %d: %s".formatted(work, round + 1, rounds, times));
        }
        return runs.stream().map(Series::new).toList();
    }
}
