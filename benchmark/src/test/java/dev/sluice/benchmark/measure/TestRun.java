package dev.sluice.benchmark.measure;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

final class TestRun {
    @Test
    void answersAgreeInAnyOrderButNotInOtherNumbers() {
        answer(1, 2, 2).checkSameAnswer(answer(2, 1, 2), "the query");

        assertThatThrownBy(() -> answer(1, 2, 2).checkSameAnswer(answer(1, 1, 2), "the query"))
                .isInstanceOf(WrongAnswerException.class)
                .hasMessageContainingAll("the query", "[[1], [2], [2]]", "[[1], [1], [2]]");
    }

    @Test
    void aMissingRowIsAWrongAnswer() {
        assertThatThrownBy(() -> answer().checkRowCount(1, "the query")).isInstanceOf(WrongAnswerException.class);
    }

    @Test
    void doublesAgreeWhenOnlyTheOrderOfASumDiffers() {
        Run sums = rows(List.of("a", 406181.01149999), List.of("a", 7.0), List.of("b", 0.0));
        sums.checkSameAnswer(rows(List.of("b", 0.0), List.of("a", 7.0), List.of("a", 406181.01150001)), "the query");

        for (Run other : List.of(
                rows(List.of("a", 406181.02), List.of("a", 7.0), List.of("b", 0.0)),
                rows(List.of("a", 7.0), List.of("a", 7.0), List.of("b", 0.0)),
                rows(List.of("b", 406181.0115), List.of("a", 7.0), List.of("a", 0.0)),
                rows(List.of("a", 406181.0115), List.of("a", 7.0)))) {
            assertThatThrownBy(() -> sums.checkSameAnswer(other, "the query")).isInstanceOf(WrongAnswerException.class);
            assertThatThrownBy(() -> other.checkSameAnswer(sums, "the query")).isInstanceOf(WrongAnswerException.class);
        }
    }

    private static Run rows(List<?>... rows) {
        return new Run("engine", Arrays.stream(rows).map(List::<Object>copyOf).toList(), 0, 0);
    }

    private static Run answer(int... values) {
        return new Run(
                "engine",
                Arrays.stream(values).mapToObj(value -> List.<Object>of(value)).toList(),
                0,
                0);
    }
}
