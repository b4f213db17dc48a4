/**
 * Durations, sizes and names as people type them. Each has one reader here, for SQL and for catalog files alike. What
 * could mean two things is refused with its cause. Bytes become text here too. Nothing here knows of tables.
 */
package dev.sluice.log.text;
