/** Sluice's error codes, and the wording of failures of storage. A code's number never changes. */
package dev.sluice.log.error;
