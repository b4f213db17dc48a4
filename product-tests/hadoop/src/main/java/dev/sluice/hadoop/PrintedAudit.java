package dev.sluice.hadoop;

import java.net.InetAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hdfs.server.namenode.AuditLogger;

/** Prints each create and rename that the NameNode does, so that a test can tell how a file got its name. */
public final class PrintedAudit implements AuditLogger {
    @Override
    public void initialize(Configuration configuration) {}

    @Override
    public void logAuditEvent(
            boolean succeeded,
            String user,
            InetAddress client,
            String command,
            String source,
            String target,
            FileStatus status) {
        if (succeeded && (command.equals("create") || command.startsWith("rename"))) {
            System.out.println(String.join("\t", "audit", command, target == null ? source : target));
        }
    }
}
