/** Immutable, compact columns of numbers and strings, which know their size in memory and nothing of tables. */
package dev.sluice.log.column;
