package dev.sluice.producttests.services;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.sluice.server.ChildProcess;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The Python package of delta-rs, in a process of its own. {@code delta_rs.py} says what an expression can name. */
public final class DeltaRs implements AutoCloseable {
    private static final int LIMIT_MINUTES = 2;

    private final ChildProcess process;

    public DeltaRs(Path log) throws IOException {
        String program = Resources.toString(Resources.getResource(DeltaRs.class, "delta_rs.py"), UTF_8);
        process = ChildProcess.startPiped(
                log, List.of(Programs.installed("deltalake/bin/python").toString(), "-c", program));
    }

    /** If the expression gives a table, its rows, each as its values with commas between. */
    public synchronized List<String> evaluate(Path table, String expression) {
        String answer;
        try {
            process.input()
                    .append(table + "\t" + expression.replace('\n', ' ') + "\n")
                    .flush();
            answer = CompletableFuture.supplyAsync(
                            () -> process.output().lines().findFirst().orElseThrow(), Thread::startVirtualThread)
                    .orTimeout(LIMIT_MINUTES, MINUTES)
                    .join();
        } catch (IOException | CompletionException e) {
            close();
            throw new IllegalStateException("delta-rs did not answer: " + expression + "\n" + process.logTail(), e);
        }
        List<String> fields = Splitter.on('\t')
                .splitToStream(answer)
                .map(field -> URLDecoder.decode(field, UTF_8))
                .toList();
        if (!fields.getFirst().equals("ok")) {
            throw new IllegalStateException("delta-rs: " + fields.getLast() + "\nin: " + expression);
        }
        return fields.subList(1, fields.size());
    }

    @Override
    public void close() {
        process.kill();
    }
}
