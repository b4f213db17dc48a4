/** The keys of cached files, and the ranges of bytes that are held of them. Nothing here reads or writes. */
package dev.sluice.cache.range;
