package dev.sluice.log.concurrent;

public final class Interrupts {
    private Interrupts() {}

    /** For cleaning up. A cancelled statement arrives as an interrupt, under which storage would refuse to delete. */
    public static void setAside(Runnable cleanup) {
        boolean interrupted = Thread.interrupted();
        try {
            cleanup.run();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Returns false if an interrupt, which stays set, has cut it short. */
    public static boolean sleep(long millis) {
        try {
            Thread.sleep(millis);
            return true;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
