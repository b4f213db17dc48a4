package dev.sluice.benchmark.table;

import dev.sluice.benchmark.measure.Report;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDate;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;

/** A folder with one file of orders, as an application exports them. It is generated once for each format and size. */
public final class OrderFiles {
    private static final List<String> NAMES =
            List.of("id", "customer", "day", "placed", "quantity", "price", "paid", "status", "note");
    private static final List<String> STATUSES = List.of("open", "packed", "shipped", "delivered", "returned");
    private static final List<String> WORDS = List.of(
            "leave", "at", "the", "door", "ring", "twice", "gift", "wrap", "fragile", "call", "before", "noon",
            "second", "floor", "no", "invoice");
    private static final LocalDate FIRST_DAY = LocalDate.of(2024, 1, 1);

    public enum Format {
        CSV("csv"),
        JSON("jsonl");

        private final String extension;

        Format(String extension) {
            this.extension = extension;
        }
    }

    private OrderFiles() {}

    public static Path open(Path tables, Format format, long bytes) throws IOException {
        Path folder = Files.createDirectories(tables.resolve("orders-%s-%s".formatted(format.extension, bytes)));
        Path file = folder.resolve("orders." + format.extension);
        if (Files.exists(file)) {
            return folder;
        }
        Report.progress("Generating " + folder.getFileName());
        Path partial = folder.resolve(".partial");
        try (Writer output = Files.newBufferedWriter(partial)) {
            if (format == Format.CSV) {
                output.write(String.join(",", NAMES) + "\n");
            }
            SplittableRandom random = new SplittableRandom(1);
            long written = 0;
            for (long id = 1; written < bytes; id++) {
                List<Object> order = order(id, random);
                String line = format == Format.CSV ? csv(order) : json(order);
                output.write(line);
                written += line.length();
            }
        }
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        return folder;
    }

    private static List<Object> order(long id, SplittableRandom random) {
        LocalDate day = FIRST_DAY.plusDays(random.nextInt(730));
        StringBuilder note = new StringBuilder(pick(WORDS, random));
        for (int words = random.nextInt(8); words > 0; words--) {
            note.append(random.nextInt(10) == 0 ? ", " : " ").append(pick(WORDS, random));
        }
        return List.of(
                id,
                "customer-" + random.nextInt(1_000_000),
                day.toString(),
                day + " " + random.nextInt(10, 24) + ":" + random.nextInt(10, 60) + ":" + random.nextInt(10, 60),
                random.nextInt(1, 50),
                BigDecimal.valueOf(random.nextInt(100, 1_000_000), 2),
                random.nextBoolean(),
                pick(STATUSES, random),
                note.toString());
    }

    private static String pick(List<String> choices, SplittableRandom random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String csv(List<Object> order) {
        StringJoiner line = new StringJoiner(",", "", "\n");
        for (Object value : order) {
            line.add(value instanceof String text && text.contains(",") ? '"' + text + '"' : value.toString());
        }
        return line.toString();
    }

    private static String json(List<Object> order) {
        StringJoiner line = new StringJoiner(",", "{", "}\n");
        for (int column = 0; column < NAMES.size(); column++) {
            Object value = order.get(column);
            line.add('"' + NAMES.get(column) + "\":" + (value instanceof String text ? '"' + text + '"' : value));
        }
        return line.toString();
    }
}
