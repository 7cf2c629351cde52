twolane_add_database(sqlite SQLite::SQLite3 connection.cpp sqlite.cpp statement.cpp)
