/**
 * A log's files as values: one file, a listing, and the segment that gives one version. Nothing here makes a request.
 */
package dev.sluice.log.segment;
