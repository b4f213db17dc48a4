package dev.sluice.plugin.read.computed;

import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.Function;

/**
 * Evaluates formulas on pages.
 *
 * @param columns of each page
 */
record Calculator(List<SluiceColumn> columns, Function<Formula.Call, EngineCall> calls) {
    Page evaluate(List<Formula> formulas, SourcePage page) {
        return new Page(
                page.getPositionCount(),
                formulas.stream().map(formula -> evaluate(formula, page)).toArray(Block[]::new));
    }

    Block evaluate(Formula formula, SourcePage page) {
        return switch (formula) {
            case Formula.Column stored -> page.getBlock(columns.indexOf(stored.column()));
            case Formula.Literal literal ->
                RunLengthEncodedBlock.create(literal.value().asBlock(), page.getPositionCount());
            case Formula.Arithmetic arithmetic ->
                Numbers.calculate(
                        arithmetic,
                        evaluate(arithmetic.operands().getFirst(), page),
                        evaluate(arithmetic.operands().getLast(), page));
            case Formula.Widened widened -> Numbers.widen(widened, evaluate(widened.number(), page));
            case Formula.Start(Period period, Type type, Formula time) ->
                ofTimes(time, page, type, value -> Times.write(type, period.start(value)));
            case Formula.Part part -> ofTimes(part.time(), page, part.type(), part.part()::of);
            case Formula.Call call
            when !EngineCall.canEvaluate(call) -> coalesce(call.type(), evaluate(call.operands(), page));
            case Formula.Call call -> {
                EngineCall engine = calls.apply(call);
                yield engine.evaluate(evaluate(engine.inputs(), page));
            }
        };
    }

    private static Block coalesce(Type type, Page operands) {
        BlockBuilder result = type.createBlockBuilder(null, operands.getPositionCount());
        for (int row = 0; row < operands.getPositionCount(); row++) {
            Object value = null;
            for (int operand = 0; value == null && operand < operands.getChannelCount(); operand++) {
                value = TypeUtils.readNativeValue(type, operands.getBlock(operand), row);
            }
            TypeUtils.writeNativeValue(type, result, value);
        }
        return result.build();
    }

    private Block ofTimes(Formula time, SourcePage page, Type type, Function<LocalDateTime, Object> function) {
        Block times = evaluate(time, page);
        BlockBuilder result = type.createBlockBuilder(null, times.getPositionCount());
        for (int row = 0; row < times.getPositionCount(); row++) {
            Object value = TypeUtils.readNativeValue(time.type(), times, row);
            TypeUtils.writeNativeValue(
                    type, result, value == null ? null : function.apply(Times.read(time.type(), value)));
        }
        return result.build();
    }
}
