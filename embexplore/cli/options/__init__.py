"""The options that commands share. Each module has one group of them, which a command gets as one dataclass."""
