package dev.sluice.datafile.index;

import io.airlift.slice.Slice;

/** A block of a segment's body whose checksum has been verified. */
record SegmentBlock(int number, Slice bytes) {}
