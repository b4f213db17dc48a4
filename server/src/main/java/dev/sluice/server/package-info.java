/** Stock Trino and an S3 server as child processes, for the scripts, the tests and the benchmark. Each binds to loopback and ends with its parent. */
package dev.sluice.server;
