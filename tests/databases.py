"""Running a query on a frame, which is called data."""

import sqlite3

import duckdb
import pandas as pd


def in_sqlite(query, data):
    database = sqlite3.connect(":memory:")
    data.to_sql("data", database, index=False)
    result = pd.read_sql(query, database)
    database.close()
    return result


def in_duckdb(query, data):
    with duckdb.connect() as database:
        database.register("data", data)
        return database.sql(query).df()
