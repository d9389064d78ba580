"""A module for each subject. To add one, give it a TABLES list and name that below."""

from . import command, convert, lint, logs, proxy, reader, replay, traffic, turn, validator

TABLES = [
    *traffic.TABLES,
    *reader.TABLES,
    *validator.TABLES,
    *lint.TABLES,
    *convert.TABLES,
    *turn.TABLES,
    *replay.TABLES,
    *proxy.TABLES,
    *command.TABLES,
    *logs.TABLES,
]
