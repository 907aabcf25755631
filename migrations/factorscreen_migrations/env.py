"""Alembic's entry point. `store.migrate` hands it a connection inside a transaction."""

from alembic import context

from factorscreen.server.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    # On SQLite, DBOS keeps its tables beside ours.
    include_name=lambda name, kind, _parents: kind != "table" or name in metadata.tables,
    render_as_batch=True,
)
context.run_migrations()
