"""The subcommands of ``pu-lib``. Each module has an ``add_commands``."""
