package dev.sluice.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A program that this one has started, with its output in a log file. */
public sealed class ChildProcess permits JavaProcess {
    private static final Duration START_LIMIT = Duration.ofMinutes(3);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(20);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
    private static final int LOG_TAIL_LINES = 60;

    private final Process process;
    private final Path log;

    ChildProcess(ProcessBuilder builder, Path log) {
        // Cloud clients must not look for a metadata service, and file names are UTF-8.
        builder.environment()
                .putAll(Map.of("AWS_EC2_METADATA_DISABLED", "true", "NO_GCE_CHECK", "true", "LC_ALL", "C.UTF-8"));
        builder.environment().put("NO_COLOR", "true");
        try {
            this.process = builder.directory(log.getParent().toFile()).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.log = log;
    }

    /** Starts it in the folder of its log. It must exit when its standard input ends, or it may outlive this process. */
    public static ChildProcess start(Path log, List<String> command) {
        return new ChildProcess(
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile())),
                log);
    }

    /** Likewise, but only standard error goes to the log: the caller must read {@link #output()}. */
    public static ChildProcess startPiped(Path log, List<String> command) {
        return new ChildProcess(
                new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.appendTo(log.toFile())), log);
    }

    /** Waits for the condition. If the program exits or takes too long, kills it and fails with the end of its log. */
    public void awaitReady(String name, BooleanSupplier ready) {
        long deadline = System.nanoTime() + START_LIMIT.toNanos();
        try {
            while (!ready.getAsBoolean()) {
                if (exitsWithin(POLL_INTERVAL)) {
                    throw startFailure(name + " exited with status " + process.exitValue());
                }
                if (System.nanoTime() - deadline > 0) {
                    throw startFailure(name + " was not ready after " + START_LIMIT.toSeconds() + " seconds");
                }
            }
        } catch (RuntimeException e) {
            kill();
            throw e;
        }
    }

    /** The program's standard input. */
    public BufferedWriter input() {
        return process.outputWriter(UTF_8);
    }

    /** The standard output of a program that was started piped. */
    public BufferedReader output() {
        return process.inputReader(UTF_8);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Lets the program run its shutdown hooks, and kills it if they hang. */
    public void stop() {
        process.destroy();
        if (!exitsWithin(STOP_LIMIT)) {
            kill();
        }
    }

    /** Ends the program as a crash would. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    public String logTail() {
        try {
            List<String> lines =
                    new String(Files.readAllBytes(log), UTF_8).lines().toList();
            return String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_TAIL_LINES), lines.size()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private IllegalStateException startFailure(String problem) {
        return new IllegalStateException(problem + ". The end of " + log + ":\n" + logTail());
    }

    private boolean exitsWithin(Duration limit) {
        try {
            return process.waitFor(limit);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for process " + pid(), e);
        }
    }
}
