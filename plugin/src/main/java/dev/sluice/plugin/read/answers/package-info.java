/**
 * Plans aggregations, limits and top-N from the log, without opening a data file.
 * A pushed aggregation is final, so it is accepted only once its plan is made.
 */
package dev.sluice.plugin.read.answers;
