/** What Sluice adds to Trino's HDFS client so that commits are atomic. Trino loads it apart from the plugin, so it imports nothing else of Sluice. */
package dev.sluice.hdfs;
