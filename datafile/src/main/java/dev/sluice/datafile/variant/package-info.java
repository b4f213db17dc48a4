/**
 * Variants in their three forms: shredded in a file, binary, and as JSON. JSON loses types, so it serves only queries,
 * and rewrites keep the binary form.
 */
package dev.sluice.datafile.variant;
