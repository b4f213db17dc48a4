package dev.sluice.log.lists;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.function.Predicate;

public final class MoreLists {
    private MoreLists() {}

    public static <T> List<T> append(List<? extends T> list, T last) {
        return ImmutableList.<T>builder().addAll(list).add(last).build();
    }

    /** A binary search, for a test that holds up to some element and for none after it. */
    public static <T> int countWhile(List<T> sorted, Predicate<T> test) {
        int low = 0;
        int high = sorted.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (test.test(sorted.get(middle))) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
