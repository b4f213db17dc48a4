/** Seeded generators of the tables. They write the log themselves, so that no engine reads a table made in its own favour. */
package dev.sluice.benchmark.table;
