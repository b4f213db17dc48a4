package dev.sluice.producttests.services;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Storage as a test sees it, past the connector. */
public interface Store {
    /** The location of a path below the store's root. */
    String location(String path);

    /** What a catalog needs to reach the store. */
    Map<String, String> catalogProperties();

    /** The names, without their folders, of all files under a location. */
    List<String> fileNames(String location) throws IOException;

    void deleteFile(String location) throws IOException;
}
