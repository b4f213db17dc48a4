/** Writes the version checksum, {@code N.crc}, after a commit. Other engines trust it, so it is exact or it is not written. */
package dev.sluice.log.checksum;
