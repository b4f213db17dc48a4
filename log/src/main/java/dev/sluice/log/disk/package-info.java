/**
 * Room on the coordinator's disk for what would not fit its memory. All of it is a cache: a read gives the very bytes
 * that were written or fails, and no file has a name or outlives the process.
 */
package dev.sluice.log.disk;
