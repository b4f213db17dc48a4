package dev.sluice.benchmark.measure;

import static com.google.common.base.Preconditions.checkArgument;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** What the command line chose. {@code given} is its options as they were typed. */
public record Options(
        Path directory,
        Path peerHome,
        List<String> workloads,
        int wideFiles,
        int eventFiles,
        double scale,
        String heap,
        boolean profile,
        boolean plans,
        boolean checkOnly,
        String given) {
    public static final String HELP = """
              --files N        files in the wide table (1000000)
              --event-files N  files in the events table (2000)
              --scale N        scale factor of the TPC tables (1)
              --heap SIZE      heap of each server (7g)
              --profile        records both servers with JDK Flight Recorder, into servers/*.jfr
              --plans          writes both engines' plans of the TPC queries, into plans/
              --check          checks the arguments and runs nothing\
            """;
    private static final int MINIMUM_FILES = 10;

    public static Options parse(Path directory, Path peerHome, List<String> arguments) {
        List<String> workloads = new ArrayList<>();
        int wideFiles = 1_000_000;
        int eventFiles = 2_000;
        String heap = "7g";
        double scale = 1;
        boolean profile = false;
        boolean plans = false;
        boolean checkOnly = false;
        Iterator<String> words = arguments.iterator();
        while (words.hasNext()) {
            String word = words.next();
            switch (word) {
                case "--files" -> wideFiles = fileCount(word, words);
                case "--event-files" -> eventFiles = fileCount(word, words);
                case "--heap" -> heap = value(word, words, "[1-9][0-9]*[mMgG]", "a size such as 4g");
                case "--scale" ->
                    scale = Double.parseDouble(
                            value(word, words, "0\\.(0[1-9]|[1-9][0-9]?)|[1-9][0-9]?", "a factor such as 0.1 or 1"));
                case "--profile" -> profile = true;
                case "--plans" -> plans = true;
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
                List.copyOf(workloads),
                wideFiles,
                eventFiles,
                scale,
                heap,
                profile,
                plans,
                checkOnly,
                String.join(
                        " ",
                        arguments.stream()
                                .filter(word -> !workloads.contains(word))
                                .toList()));
    }

    /** Where generated tables are kept between runs. */
    public Path tables() {
        return directory.resolve("tables");
    }

    /** Where each workload's latest figures are kept. */
    public Path results() {
        return directory.resolve("results");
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
