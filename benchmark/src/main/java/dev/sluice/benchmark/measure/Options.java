package dev.sluice.benchmark.measure;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toUnmodifiableSet;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the command line chose. {@code given} is its options as they were typed. */
public record Options(
        Path directory,
        Path peerHome,
        Optional<Path> against,
        List<String> workloads,
        int wideFiles,
        int eventFiles,
        double scale,
        Set<Integer> queries,
        int rounds,
        int warmUpPercent,
        boolean tunedPeer,
        String heap,
        boolean profile,
        boolean plans,
        boolean summaryOnly,
        boolean checkOnly,
        String given) {
    public static final String HELP = """
              --files N        files in the wide table (1000000)
              --event-files N  files in the events table (2000)
              --scale N        scale factor of the tables of tpch, tpcds, growth and views (1)
              --queries N,N    only these TPC queries
              --rounds N       timed runs of each TPC query, listing and growth step (3)
              --warm-up N      percent of the usual warm-up before the steady figures (100)
              --no-tuned-peer  leaves the tuned peer out of tpch
              --against ZIP    compares with that build of Sluice, not the peer, to show what a change costs
              --heap SIZE      heap of each server (7g)
              --profile        records both servers with JDK Flight Recorder, into servers/*.jfr
              --plans          writes both engines' plans of the TPC queries, into plans/
              --summary        runs nothing, and draws the chart and table of the kept results again
              --check          checks the arguments and runs nothing\
            """;
    private static final int MINIMUM_FILES = 10;

    public static Options parse(Path directory, Path peerHome, List<String> arguments) {
        List<String> workloads = new ArrayList<>();
        int wideFiles = 1_000_000;
        int eventFiles = 2_000;
        String heap = "7g";
        Optional<Path> against = Optional.empty();
        double scale = 1;
        Set<Integer> queries = Set.of();
        int rounds = 3;
        int warmUpPercent = 100;
        boolean tunedPeer = true;
        boolean profile = false;
        boolean plans = false;
        boolean summaryOnly = false;
        boolean checkOnly = false;
        Iterator<String> words = arguments.iterator();
        while (words.hasNext()) {
            String word = words.next();
            switch (word) {
                case "--files" -> wideFiles = fileCount(word, words);
                case "--event-files" -> eventFiles = fileCount(word, words);
                case "--heap" -> heap = value(word, words, "[1-9][0-9]*[mMgG]", "a size such as 4g");
                case "--against" -> against = Optional.of(pluginZip(word, words));
                case "--scale" ->
                    scale = Double.parseDouble(
                            value(word, words, "0\\.(0[1-9]|[1-9][0-9]?)|[1-9][0-9]?", "a factor such as 0.1 or 1"));
                case "--queries" ->
                    queries = Stream.of(value(word, words, "[1-9][0-9]?(,[1-9][0-9]?)*", "numbers such as 1,6")
                                    .split(","))
                            .map(Integer::valueOf)
                            .collect(toUnmodifiableSet());
                case "--rounds" ->
                    rounds = Integer.parseInt(value(word, words, "[1-9][0-9]?", "a number from 1 to 99"));
                case "--warm-up" -> warmUpPercent = Integer.parseInt(value(word, words, "[0-9]{1,3}", "a percentage"));
                case "--no-tuned-peer" -> tunedPeer = false;
                case "--profile" -> profile = true;
                case "--plans" -> plans = true;
                case "--summary" -> summaryOnly = true;
                case "--check" -> checkOnly = true;
                default -> {
                    checkArgument(!word.startsWith("-"), "There is no option %s", word);
                    workloads.add(word);
                }
            }
        }
        return new Options(
                directory.toAbsolutePath().normalize(),
                peerHome,
                against,
                List.copyOf(workloads),
                wideFiles,
                eventFiles,
                scale,
                queries,
                rounds,
                warmUpPercent,
                tunedPeer,
                heap,
                profile,
                plans,
                summaryOnly,
                checkOnly,
                String.join(
                        " ",
                        arguments.stream()
                                .filter(word -> !workloads.contains(word))
                                .toList()));
    }

    public Duration warmUp(Duration usual) {
        return usual.multipliedBy(warmUpPercent).dividedBy(100);
    }

    public boolean includesQuery(int number) {
        return queries.isEmpty() || queries.contains(number);
    }

    /** Where generated tables are kept between runs. */
    public Path tables() {
        return directory.resolve("tables");
    }

    /** Where each workload's latest figures are kept. */
    public Path results() {
        return directory.resolve(against.isPresent() ? "results-against" : "results");
    }

    private static Path pluginZip(String option, Iterator<String> words) {
        Path zip =
                Path.of(value(option, words, ".+\\.zip", "the zip of a plugin")).toAbsolutePath();
        checkArgument(Files.isRegularFile(zip), "There is no file %s", zip);
        return zip;
    }

    private static int fileCount(String option, Iterator<String> words) {
        int count = Integer.parseInt(value(option, words, "[0-9]{1,9}", "a number of files"));
        checkArgument(count >= MINIMUM_FILES, "%s needs at least %s files", option, MINIMUM_FILES);
        return count;
    }

    private static String value(String option, Iterator<String> words, String pattern, String expected) {
        String value = words.hasNext() ? words.next() : "";
        checkArgument(value.matches(pattern), "%s needs %s, not '%s'", option, expected, value);
        return value;
    }
}
