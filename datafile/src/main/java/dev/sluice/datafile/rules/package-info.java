/**
 * Applies a table's rules to rows before they are written: constraints, length limits, defaults, and generated and
 * identity columns. A rule sees the row as it will be read, and one that cannot be evaluated exactly refuses the write.
 */
package dev.sluice.datafile.rules;
