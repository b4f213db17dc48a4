package dev.sluice.log.testing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/**
 * One mishap to a stored file.
 *
 * @param content empty for a file that is deleted
 */
public record Damage(String kind, String file, Optional<byte[]> content) {
    /** The file is deleted, emptied and cut, and has some bits flipped, one at a time. */
    public static List<Damage> allOf(String file, byte[] whole, int flips, Random random) {
        List<Damage> damages = new ArrayList<>();
        damages.add(new Damage("deletion", file, Optional.empty()));
        for (int length : new int[] {0, random.nextInt(whole.length), whole.length - 1}) {
            damages.add(cut(file, whole, length));
        }
        for (int flip = 0; flip < flips; flip++) {
            int bit = random.nextInt(whole.length * Byte.SIZE);
            byte[] flipped = whole.clone();
            flipped[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            damages.add(new Damage("a flip of bit " + bit, file, Optional.of(flipped)));
        }
        return damages;
    }

    public static Damage cut(String file, byte[] whole, int length) {
        return new Damage("a cut at " + length, file, Optional.of(Arrays.copyOf(whole, length)));
    }

    public static Damage swap(String file, String other, byte[] contentOfOther) {
        return new Damage("a swap with " + other, file, Optional.of(contentOfOther));
    }

    @Override
    public String toString() {
        return kind + " of " + file;
    }
}
