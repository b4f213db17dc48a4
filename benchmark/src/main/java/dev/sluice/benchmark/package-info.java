/** The command behind {@code bin/benchmark}. It chooses the workloads, runs them and prints their results. */
package dev.sluice.benchmark;
