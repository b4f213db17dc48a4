"""Writes, reflects and reads tables through SQLAlchemy and pandas, in the schema that its argument is the URL of."""
import datetime
import sys
from decimal import Decimal

import pandas
import sqlalchemy as sa

engine = sa.create_engine(sys.argv[1])


def same(actual, expected):
    assert actual == expected, f"{actual!r} is not {expected!r}"


def read(table):
    return pandas.read_sql_table(table, engine).sort_values("id", ignore_index=True)


frame = pandas.DataFrame({
    "id": [1, 2, 3],
    "name": ["it's", None, "Zürich"],
    "price": [1.5, None, -2.25],
    "paid": [True, False, True],
    "day": [datetime.date(2026, 3, 1), None, datetime.date(1999, 12, 31)],
    "seen": pandas.to_datetime(["2026-03-01 10:00:00.123456", None, "2026-03-02 00:00:00.000000"]),
})
expected = frame.assign(day=pandas.to_datetime(frame["day"]))

frame.head(1).to_sql("frame", engine, index=False)
frame.tail(2).to_sql("frame", engine, index=False, if_exists="append", method="multi")
pandas.testing.assert_frame_equal(read("frame"), expected, check_dtype=False)
frame.head(2).to_sql("frame", engine, index=False, if_exists="replace", method="multi")
pandas.testing.assert_frame_equal(read("frame"), expected.head(2), check_dtype=False)

with engine.connect() as connection:
    connection.exec_driver_sql("""
        CREATE TABLE orders (
            id bigint WITH (identity = 'always'), amount decimal(10, 2) NOT NULL,
            placed timestamp(6) with time zone, tags array(varchar), region varchar)
        COMMENT 'what was sold' WITH (partitioned_by = ARRAY['region'])""")
    connection.exec_driver_sql("CREATE VIEW large AS SELECT id FROM orders WHERE amount > 10")

inspector = sa.inspect(engine)
same(sorted(inspector.get_table_names()), ["frame", "orders"])
same(inspector.get_view_names(), ["large"])
same(inspector.get_table_comment("orders"), {"text": "what was sold"})
orders = sa.Table("orders", sa.MetaData(), autoload_with=engine)
same([(column.name, type(column.type).__name__, column.nullable) for column in orders.columns], [
    ("id", "BIGINT", True), ("amount", "DECIMAL", False), ("placed", "TIMESTAMP", True),
    ("tags", "ARRAY", True), ("region", "VARCHAR", True)])

placed = datetime.datetime(2026, 3, 1, 10, 0, 0, 123456, datetime.timezone.utc)
with engine.connect() as connection:
    connection.execute(orders.insert().values(amount=Decimal("9.99"), placed=placed, tags=["a"], region="north"))
    connection.execute(orders.insert().values(amount=Decimal("1.00"), region="south"))
    connection.execute(orders.update().where(orders.c.region == "north").values(amount=orders.c.amount * 2))
    connection.execute(orders.delete().where(orders.c.amount < 5))
    same([tuple(row) for row in connection.execute(orders.select())], [(1, Decimal("19.98"), placed, ["a"], "north")])
same(pandas.read_sql_query("SELECT * FROM large", engine)["id"].tolist(), [1])
print("done")
