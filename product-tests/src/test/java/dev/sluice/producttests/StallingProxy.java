package dev.sluice.producttests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sluice.server.Loopback;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Stands before an HTTP server and stalls chosen requests for good, so that a test can kill the client at those points. */
final class StallingProxy implements AutoCloseable {
    private static final int BUFFER_BYTES = 65_536;

    private final ServerSocket listener;
    private final URI server;
    private final List<Stall> stalls = new CopyOnWriteArrayList<>();

    enum Lost {
        /** The server never sees the request. */
        REQUEST,
        /** The server carries it out, and the client never learns that. */
        REPLY
    }

    private record Stall(Pattern request, Lost lost, CompletableFuture<Void> reached) {}

    StallingProxy(URI server) throws IOException {
        this.server = server;
        this.listener = new ServerSocket(0, 0, InetAddress.ofLiteral(Loopback.HOST));
        Thread.ofVirtual().start(this::accept);
    }

    URI endpoint() {
        return URI.create("http://%s:%s".formatted(Loopback.HOST, listener.getLocalPort()));
    }

    /** Stalls each request that has the pattern in it. The future completes at the first. */
    CompletableFuture<Void> stall(String request, Lost lost) {
        Stall stall = new Stall(Pattern.compile(request), lost, new CompletableFuture<>());
        stalls.add(stall);
        return stall.reached();
    }

    /** Lets new requests through. The stalled ones stay lost. */
    void reset() {
        stalls.clear();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket upstream = new Socket(server.getHost(), server.getPort());
                AtomicReference<Optional<Stall>> stalled = new AtomicReference<>(Optional.empty());
                pump(client, upstream, text -> passRequest(text, stalled));
                pump(upstream, client, text -> passReply(text, stalled.get()));
            }
        } catch (IOException _) {
            // Closed.
        }
    }

    private boolean passRequest(String text, AtomicReference<Optional<Stall>> stalled) {
        Optional<Stall> lost = stalled.updateAndGet(earlier -> earlier.or(() -> stalls.stream()
                        .filter(stall -> stall.request().matcher(text).find())
                        .findFirst()))
                .filter(stall -> stall.lost() == Lost.REQUEST);
        lost.ifPresent(stall -> stall.reached().complete(null));
        return lost.isEmpty();
    }

    private static boolean passReply(String text, Optional<Stall> stalled) {
        if (stalled.isEmpty() || text.startsWith("HTTP/1.1 100")) {
            return true;
        }
        stalled.get().reached().complete(null);
        return false;
    }

    private static void pump(Socket from, Socket to, Predicate<String> passes) {
        Thread.ofVirtual().start(() -> {
            try (from;
                    to) {
                to.setTcpNoDelay(true);
                InputStream input = from.getInputStream();
                byte[] buffer = new byte[BUFFER_BYTES];
                for (int length = input.read(buffer); length >= 0; length = input.read(buffer)) {
                    if (passes.test(new String(buffer, 0, length, ISO_8859_1))) {
                        to.getOutputStream().write(buffer, 0, length);
                    }
                }
            } catch (IOException _) {
                // One side has gone, and closing tells the other.
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
