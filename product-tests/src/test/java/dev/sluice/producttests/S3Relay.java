package dev.sluice.producttests;

import dev.sluice.server.Loopback;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Stands between one node and the S3 server: it notes each request that passes, and can hold it back. */
final class S3Relay implements AutoCloseable {
    private static final String END_OF_HEAD = "\r\n\r\n";

    private final URI target;
    private final ServerSocket listener;
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private volatile Duration delay = Duration.ZERO;

    /** @param range empty for a whole object */
    record Request(String method, String path, String range) {}

    S3Relay(URI target) throws IOException {
        this.target = target;
        this.listener = new ServerSocket(Loopback.freePort(), 200, InetAddress.ofLiteral(Loopback.HOST));
        Thread.startVirtualThread(this::accept);
    }

    String endpoint() {
        return "http://" + Loopback.HOST + ":" + listener.getLocalPort();
    }

    void delayEachRequest(Duration time) {
        delay = time;
    }

    /** The requests since the last call. */
    List<Request> takeRequests() {
        return Stream.generate(requests::poll).takeWhile(Objects::nonNull).toList();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Thread.startVirtualThread(() -> relay(client));
            }
        } catch (IOException _) {
            // The relay was closed.
        }
    }

    private void relay(Socket client) {
        try (client;
                Socket server = new Socket(target.getHost(), target.getPort())) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            Thread.startVirtualThread(() -> relayAnswers(server, client));
            InputStream input = new BufferedInputStream(client.getInputStream());
            while (true) {
                relayRequest(input, server.getOutputStream());
            }
        } catch (IOException | InterruptedException _) {
            // One side hung up, and the other learns it from its socket.
        }
    }

    private static void relayAnswers(Socket server, Socket client) {
        try (client) {
            server.getInputStream().transferTo(client.getOutputStream());
        } catch (IOException _) {
            // Likewise.
        }
    }

    /** The SDK always states a body's length. */
    private void relayRequest(InputStream input, OutputStream output) throws IOException, InterruptedException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf(END_OF_HEAD, head.length() - END_OF_HEAD.length()) < 0) {
            int next = input.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        String[] words = head.toString().split(" ", 3);
        requests.add(new Request(words[0], words[1], header(head, "range").orElse("")));
        Thread.sleep(delay);
        output.write(head.toString().getBytes(StandardCharsets.ISO_8859_1));
        output.write(input.readNBytes(
                header(head, "content-length").map(Integer::parseInt).orElse(0)));
    }

    private static Optional<String> header(CharSequence head, String name) {
        Matcher matcher = Pattern.compile("(?im)^" + name + ": *(.*)$").matcher(head);
        return matcher.find() ? Optional.of(matcher.group(1)) : Optional.empty();
    }
}
