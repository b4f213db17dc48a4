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
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Stands between one node and the S3 server: it notes each request that passes, and can hold it back or fail it. */
final class S3Relay implements AutoCloseable {
    private static final String END_OF_HEAD = "\r\n\r\n";

    private final URI target;
    private final ServerSocket listener;
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private volatile Duration delay = Duration.ZERO;

    private volatile Function<Request, Fault> faults = _ -> Fault.NONE;

    /** @param range empty for a whole object */
    record Request(String method, String path, String range, boolean retry) {}

    /** Whether the server gets a request, and what the client gets in place of its answer. */
    enum Fault {
        NONE(true, ""),
        SLOW_DOWN(false, "503 Slow Down"),
        HANG_UP(false, ""),
        ERROR_AFTER_EFFECT(true, "500 Internal Server Error"),
        HANG_UP_AFTER_EFFECT(true, "");

        private final boolean takesEffect;
        private final String status;

        Fault(boolean takesEffect, String status) {
            this.takesEffect = takesEffect;
            this.status = status;
        }
    }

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

    void failRequests(Function<Request, Fault> faultOfRequest) {
        faults = faultOfRequest;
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
            boolean open = true;
            while (open) {
                open = relayRequest(input, client.getOutputStream(), server.getOutputStream());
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

    /** Returns whether the connection stays open. */
    private boolean relayRequest(InputStream fromClient, OutputStream toClient, OutputStream toServer)
            throws IOException, InterruptedException {
        String head = readHead(fromClient);
        String[] words = head.split(" ", 3);
        boolean retry = header(head, "amz-sdk-request")
                .filter(attempt -> !attempt.matches(".*attempt=1\\b.*"))
                .isPresent();
        Request request = new Request(words[0], words[1], header(head, "range").orElse(""), retry);
        requests.add(request);
        Thread.sleep(delay);
        Fault fault = faults.apply(request);
        if (fault == Fault.NONE) {
            write(toServer, head);
            toServer.write(readBody(head, fromClient));
            return true;
        }
        if (header(head, "expect").isPresent()) {
            write(toClient, "HTTP/1.1 100 Continue" + END_OF_HEAD);
        }
        byte[] body = readBody(head, fromClient);
        if (fault.takesEffect) {
            sendAndDropAnswer(head, body);
        }
        if (!fault.status.isEmpty()) {
            write(toClient, "HTTP/1.1 " + fault.status + "\r\nContent-Length: 0\r\nConnection: close" + END_OF_HEAD);
        }
        return false;
    }

    private void sendAndDropAnswer(String head, byte[] body) throws IOException {
        try (Socket server = new Socket(target.getHost(), target.getPort())) {
            write(server.getOutputStream(), head);
            server.getOutputStream().write(body);
            InputStream answer = new BufferedInputStream(server.getInputStream());
            if (readHead(answer).startsWith("HTTP/1.1 100")) {
                readHead(answer);
            }
        }
    }

    private static String readHead(InputStream input) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf(END_OF_HEAD, head.length() - END_OF_HEAD.length()) < 0) {
            int next = input.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString();
    }

    /** The SDK always states a body's length. */
    private static byte[] readBody(String head, InputStream input) throws IOException {
        int length = header(head, "content-length").map(Integer::parseInt).orElse(0);
        byte[] body = input.readNBytes(length);
        if (body.length < length) {
            throw new EOFException();
        }
        return body;
    }

    private static void write(OutputStream output, String head) throws IOException {
        output.write(head.getBytes(StandardCharsets.ISO_8859_1));
    }

    private static Optional<String> header(CharSequence head, String name) {
        Matcher matcher = Pattern.compile("(?im)^" + name + ": *(.*)$").matcher(head);
        return matcher.find() ? Optional.of(matcher.group(1)) : Optional.empty();
    }
}
