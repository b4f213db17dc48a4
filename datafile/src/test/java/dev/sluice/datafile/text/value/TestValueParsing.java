package dev.sluice.datafile.text.value;

import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.datafile.text.format.DayOrder;
import dev.sluice.datafile.text.format.DecimalMark;
import dev.sluice.datafile.text.format.TextOptions;
import java.math.BigDecimal;
import java.text.ParsePosition;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the parsers of numbers and times against the JDK's, on valid and on random text. */
final class TestValueParsing {
    private static final int ROUNDS = 20_000;

    private final Random random = new Random(1);
    private final NumberText number = new NumberText();
    private final TimeText time = new TimeText(TextOptions.NONE);

    private String randomText(String alphabet, int maxLength) {
        return random.ints(random.nextInt(maxLength + 1), 0, alphabet.length())
                .mapToObj(index -> alphabet.substring(index, index + 1))
                .collect(joining());
    }

    @Test
    void numbersAgreeWithBigDecimal() {
        for (int round = 0; round < ROUNDS; round++) {
            String text = randomText("-+", 1)
                    + randomText("00123456789", 21)
                    + randomText(".", 1)
                    + randomText("0000123456789", 12)
                    + (random.nextInt(3) == 0 ? "e" + (random.nextInt(700) - 350) / (1 + random.nextInt(30)) : "");
            boolean valid = text.matches("[-+]?(\\d+\\.?\\d*|\\.\\d+)(e.*)?");
            assertThat(number.parse(text.toCharArray(), 0, text.length(), '.'))
                    .as(text)
                    .isEqualTo(valid);
            if (valid) {
                BigDecimal expected = new BigDecimal(text);
                assertThat(number.toBigDecimal()).as(text).isEqualByComparingTo(expected);
                assertThat(number.toDouble()).as(text).isEqualTo(Double.valueOf(text));
                int places = random.nextInt(20);
                BigDecimal moved = expected.movePointRight(places).stripTrailingZeros();
                boolean fits = moved.scale() <= 0 && moved.toBigInteger().bitLength() < Long.SIZE;
                assertThat(number.rescale(places)).as(text).isEqualTo(fits);
                if (fits) {
                    assertThat(number.rescaled()).as(text).isEqualTo(moved.longValueExact());
                }
            }
        }
    }

    @Test
    void aNumberIsAmbiguousExactlyIfItHasTwoReadings() {
        for (int round = 0; round < ROUNDS; round++) {
            String text = randomText("0111222.,.,-(e) ", 9);
            char[] characters = text.toCharArray();
            List<BigDecimal> readings = new ArrayList<>();
            for (char mark : new char[] {'.', ','}) {
                if (number.parse(characters, 0, characters.length, mark) && !text.contains("e")) {
                    readings.add(number.toBigDecimal());
                }
            }
            boolean differ = readings.size() == 2 && readings.get(0).compareTo(readings.get(1)) != 0;
            assertThat(number.read(characters, 0, characters.length, DecimalMark.UNKNOWN) == Misfit.AMBIGUOUS_NUMBER)
                    .as(text)
                    .isEqualTo(differ);
        }
    }

    @Test
    void timesAgreeWithTheJdk() {
        List<DateTimeFormatter> formats = Stream.of(
                        "uuuu-MM-dd'T'HH:mm:ss.SSSSSSSSSXXX",
                        "uuuu/M/d H:mm:ss,SSSSSSSSS xx",
                        "d.M.uuuu h:mm:ss.SSSSSSSSS a X",
                        "MMMM d, uuuu, HH:mm:ss.SSSSSSSSSX")
                .map(pattern -> DateTimeFormatter.ofPattern(pattern, ENGLISH))
                .toList();
        for (int round = 0; round < ROUNDS; round++) {
            Instant instant = Instant.ofEpochSecond(
                    random.nextLong(-62_000_000_000L, 250_000_000_000L), random.nextInt(1_000_000_000));
            String text = formats.get(round % formats.size())
                    .format(instant.atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-56, 57))));
            assertThat(time.read(text.toCharArray(), 0, text.length(), DayOrder.DAY_FIRST))
                    .as(text)
                    .isNull();
            assertThat(Instant.ofEpochSecond(time.epochSeconds(ZoneOffset.UTC), time.nanos()))
                    .as(text)
                    .isEqualTo(instant);
        }
    }

    @Test
    void aDamagedTimeIsReadAsTheJdkReadsItOrNotAtAll() {
        for (int round = 0; round < ROUNDS; round++) {
            char[] characters = "2024-02-29T23:59:50.12+01:30".toCharArray();
            characters[random.nextInt(characters.length)] = "0123456789:Tx".charAt(random.nextInt(13));
            int length = random.nextBoolean() ? characters.length : random.nextInt(characters.length);
            String text = new String(characters, 0, length);
            boolean read = time.read(characters, 0, length, DayOrder.UNKNOWN) == null;
            if (text.matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d+\\+\\d\\d:\\d\\d")) {
                ParsePosition position = new ParsePosition(0);
                Object prefix =
                        DateTimeFormatter.ISO_OFFSET_DATE_TIME.toFormat().parseObject(text, position);
                Object expected = position.getIndex() == length ? prefix : null;
                assertThat(read).as(text).isEqualTo(expected != null);
                if (expected instanceof TemporalAccessor parsed) {
                    assertThat(time.epochSeconds(ZoneOffset.UTC))
                            .as(text)
                            .isEqualTo(parsed.getLong(ChronoField.INSTANT_SECONDS));
                }
            }
        }
    }
}
