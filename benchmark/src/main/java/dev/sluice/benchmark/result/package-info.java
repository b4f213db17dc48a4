/** The stored result of each workload, and the chart and table drawn from those. The stored form has a version. */
package dev.sluice.benchmark.result;
