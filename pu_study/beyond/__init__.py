"""The experiments that go past the papers."""
