package dev.sluice.log.storage;

/** @param name its path below the folder that was listed */
public record ListedFile(String name, long size, long modifiedMillis) {}
