package dev.sluice.datafile.index;

/**
 * A zone on its way into a new segment.
 *
 * @param slot its place in the source
 * @param zone as the new segment will name it
 */
record KeptZone(SegmentSource source, int slot, Zone zone) {}
