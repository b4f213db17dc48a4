/**
 * Orders the rows of new files, within the write memory, and spills to local disk beyond it. Keys are bytes that
 * compare as their values do.
 */
package dev.sluice.datafile.sort;
