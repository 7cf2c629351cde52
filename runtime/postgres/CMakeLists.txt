twolane_add_database(postgres PostgreSQL::PostgreSQL connection.cpp link.cpp postgres.cpp)
