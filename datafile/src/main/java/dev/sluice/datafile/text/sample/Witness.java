package dev.sluice.datafile.text.sample;

import io.trino.filesystem.Location;

/** A sampled value that may turn out to be ambiguous, and where it stands. */
record Witness(Location file, long line, String value) {}
