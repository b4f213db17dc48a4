package dev.sluice.optimizeprocedure.clustering;

import static java.lang.Math.toIntExact;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestHilbertCurve {
    @ParameterizedTest
    @CsvSource({"1, 5", "2, 5", "3, 4", "4, 3", "7, 2"})
    void visitsEveryCellInStepsOfOne(int dimensions, int bits) {
        int[][] cells = new int[1 << (dimensions * bits)][];
        for (int cell = 0; cell < cells.length; cell++) {
            int[] point = new int[dimensions];
            for (int axis = 0; axis < dimensions; axis++) {
                point[axis] = (cell >> (axis * bits)) % (1 << bits);
            }
            cells[toIntExact(HilbertCurve.position(point.clone(), bits))] = point;
        }
        assertThat(Arrays.asList(cells)).doesNotContainNull();
        for (int position = 1; position < cells.length; position++) {
            int[] before = cells[position - 1];
            int[] after = cells[position];
            assertThat(IntStream.range(0, dimensions)
                            .map(axis -> Math.abs(after[axis] - before[axis]))
                            .sum())
                    .isOne();
        }
    }
}
