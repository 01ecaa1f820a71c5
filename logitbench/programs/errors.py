class ProgramError(RuntimeError):
    """A program failed, or broke the protocol."""
