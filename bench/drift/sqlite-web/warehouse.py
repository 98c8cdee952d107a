"""Fills warehouse.db in the current folder, and serves it with the installed release of sqlite-web."""

import sqlite3
import sys

from sqlite_web import sqlite_web

SCHEMA = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id), total INTEGER);
CREATE TABLE products (id INTEGER PRIMARY KEY, title TEXT NOT NULL, stock INTEGER);
CREATE TABLE staging (id INTEGER PRIMARY KEY, note TEXT);
CREATE INDEX orders_by_customer ON orders (customer_id);
"""
CUSTOMERS = [("Alder Foods", "Oslo"), ("Birch Labs", "Lyon"), ("Cedar Works", "Oslo"), ("Damson Tools", "Porto")]

db = sqlite3.connect("warehouse.db")
db.executescript(SCHEMA)
db.executemany("INSERT INTO customers (name, city) VALUES (?, ?)", CUSTOMERS)
db.executemany("INSERT INTO orders (customer_id, total) VALUES (?, ?)", [(n % 4 + 1, 100 + n) for n in range(120)])
db.executemany("INSERT INTO products (title, stock) VALUES (?, ?)", [("Bolt", 40), ("Hinge", 12), ("Washer", 0)])
db.commit()
db.close()

sqlite_web.install_auth_handler("admin")  # The old release's --password can only prompt.
sys.argv[1:] = ["--no-browser", "--host", "127.0.0.1", "--port", sys.argv[1], "warehouse.db"]
sqlite_web.main()
