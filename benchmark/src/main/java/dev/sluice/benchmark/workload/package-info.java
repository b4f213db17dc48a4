/** One class for each workload: its tables, its queries and its targets. Every target is a ratio within one run. */
package dev.sluice.benchmark.workload;
