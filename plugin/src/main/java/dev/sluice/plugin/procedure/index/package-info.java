/**
 * The table properties that declare indexes, {@code build_index} and {@code $indexes}. Building an index commits nothing.
 */
package dev.sluice.plugin.procedure.index;
