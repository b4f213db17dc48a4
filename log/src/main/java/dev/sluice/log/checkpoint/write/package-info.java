/** The Parquet form of a checkpoint. Statistics may lose detail on the way, but a bound never becomes narrower. */
package dev.sluice.log.checkpoint.write;
