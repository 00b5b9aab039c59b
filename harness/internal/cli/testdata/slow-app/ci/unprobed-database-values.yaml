# The database counts as ready long before it listens.
args: [serve, --needs, "db:5432"]
database: [serve, --listen-after, 45s]
