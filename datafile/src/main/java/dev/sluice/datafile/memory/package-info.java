/**
 * The memory that all writers and sorters of a server share. Whoever gets none must flush or spill.
 */
package dev.sluice.datafile.memory;
