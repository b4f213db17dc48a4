package dev.sluice.log.managed;

/** A catalog's answer to one request for a commit. */
public sealed interface Verdict {
    record Accepted() implements Verdict {}

    /** The version has a commit, which may be this one if the request was sent before. */
    record VersionTaken() implements Verdict {}

    /** Not now: the catalog holds too many unpublished commits, or gets too many requests. */
    record Busy(Throwable cause) implements Verdict {}

    /** The request may have been carried out, or may yet be. */
    record Unknown(Throwable cause) implements Verdict {}
}
