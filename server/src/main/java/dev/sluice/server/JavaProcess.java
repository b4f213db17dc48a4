package dev.sluice.server;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A Java program in a JVM of its own, which cannot outlive this one. Its output is appended to a log file. */
public final class JavaProcess extends ChildProcess {
    private JavaProcess(ProcessBuilder builder, Path log) {
        super(builder, log);
    }

    /** Starts the program in the folder of its log. A class path entry may end in a wildcard. */
    public static JavaProcess start(
            Path log, List<String> jvmOptions, List<Path> classPath, String mainClass, List<String> arguments) {
        return new JavaProcess(
                builder(jvmOptions, classPath, mainClass, arguments)
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile())),
                log);
    }

    /** Likewise, but only standard error goes to the log: the caller must read {@link #output()}. */
    public static JavaProcess startPiped(
            Path log, List<String> jvmOptions, List<Path> classPath, String mainClass, List<String> arguments) {
        return new JavaProcess(
                builder(jvmOptions, classPath, mainClass, arguments)
                        .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile())),
                log);
    }

    private static ProcessBuilder builder(
            List<String> jvmOptions, List<Path> classPath, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(BuildOutput.jdkProgram("java").toString());
        command.addAll(jvmOptions);
        command.add("-cp");
        command.add(Stream.concat(classPath.stream(), Stream.of(BuildOutput.launcher()))
                .map(Path::toString)
                .collect(joining(File.pathSeparator)));
        command.addAll(List.of(
                ChildMain.class.getName(), Long.toString(ProcessHandle.current().pid()), mainClass));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }
}
